package requirement

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/lossy/internal/finite"
)

// Err is wrapped by every error about a requirement's spelling, or about its fit to a variable.
var Err = errors.New("requirement")

const (
	// MaxText bounds a requirement's length in bytes, and with it the work at each point.
	MaxText = 4096
	// maxStride keeps index arithmetic from overflowing.
	maxStride = 1 << 30
	// maxKeptBits is the length of float64's mantissa, which is the longest.
	maxKeptBits = 52
)

// Parse reads a requirement such as "mean-abs=1e-5,min=0" or "abs=0.01|rel=5%". Case and spaces do not matter.
func Parse(text string) (Requirement, error) {
	if len(text) > MaxText {
		return Requirement{}, fmt.Errorf("%w: %d bytes are more than the limit of %d", Err, len(text), MaxText)
	}
	var r Requirement
	for i, part := range strings.Split(text, ",") {
		c, err := parseClause(part)
		if err != nil && i > 0 && startsWithDigit(part) {
			err = errors.New("a comma joins terms: write numbers with a decimal point, as in abs=0.01")
		}
		if err != nil {
			return Requirement{}, Refuse(text, err)
		}
		r.clauses = append(r.clauses, c)
	}
	return r, nil
}

func startsWithDigit(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && '0' <= text[0] && text[0] <= '9'
}

// Refuse returns an error that wraps [Err], and quotes the requirement before its cause.
func Refuse(text string, cause error) error {
	return fmt.Errorf("%w %q: %w", Err, text, cause)
}

// ParseScoped reads "[VAR:]REQUIREMENT". The name ends at the last colon before the first "=".
// It is empty where there is no such colon.
func ParseScoped(text string) (variable string, r Requirement, err error) {
	head, _, _ := strings.Cut(text, "=")
	colon := strings.LastIndexByte(head, ':')
	if colon >= 0 {
		variable = strings.TrimSpace(text[:colon])
		if variable == "" {
			return "", r, Refuse(text, errors.New("no variable's name stands before the colon"))
		}
	}
	r, err = Parse(text[colon+1:])
	return variable, r, err
}

func parseClause(text string) (Clause, error) {
	var c Clause
	parts := strings.Split(text, "|")
	for _, part := range parts {
		t, err := parseTerm(part)
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 && !t.Kind.Pointwise() {
			return nil, fmt.Errorf("| joins pointwise terms only, and %v is not one: use a comma", t.Kind)
		}
		c = append(c, t)
	}
	return c, nil
}

func parseTerm(text string) (Term, error) {
	name, argument, hasValue := strings.Cut(text, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" && !hasValue {
		return Term{}, errors.New("a term is empty: write one such as abs=0.01")
	}
	index := slices.Index(kindNames, name)
	if index < 0 {
		return Term{}, fmt.Errorf("unknown term %q: use %s", name, strings.Join(kindNames, ", "))
	}
	t := Term{Kind: Kind(index)}
	if !t.Kind.hasValue() {
		if hasValue {
			return t, fmt.Errorf("%s takes no value", name)
		}
		return t, nil
	}
	if !hasValue {
		return t, fmt.Errorf("%s needs a value, as in %[1]s=1", name)
	}
	err := t.parseArgument(argument)
	return t, err
}

// parseArgument reads what follows a term's "=".
func (t *Term) parseArgument(text string) error {
	number, details, hasDetails := strings.Cut(text, "@")
	value, err := parseNumber(number, t.Kind == Missing)
	if err != nil {
		return fmt.Errorf("%v: %w", t.Kind, err)
	}
	t.Value = value
	switch {
	case value < 0 && !t.Kind.NamesValue():
		return fmt.Errorf("%v is negative: a bound is zero or more", t.Kind)
	case t.Kind == KeepBits && (value != math.Trunc(value) || value > maxKeptBits):
		return fmt.Errorf("keep-bits takes a whole number from 0 to %d", maxKeptBits)
	case t.Kind == Quadratic:
		return t.parseLimits(details)
	case t.Kind == Gradient:
		return t.parseAxis(details)
	case hasDetails:
		return fmt.Errorf("%v takes nothing after @", t.Kind)
	}
	return nil
}

// parseNumber reads a number or a percentage. It may be NaN or infinite only where allowSpecial is set.
func parseNumber(text string, allowSpecial bool) (float64, error) {
	text = strings.TrimSpace(text)
	digits, percent := strings.CutSuffix(text, "%")
	// Text that was copied from a paper has the typographic minus sign.
	digits = strings.ReplaceAll(strings.TrimSpace(digits), "−", "-")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || !allowSpecial && !finite.Is(number) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	if !percent || !finite.Is(number) {
		return number, nil
	}
	// Moving the decimal point gives what typing the fraction would, whereas dividing by 100 rounds twice.
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'e', -1, 64), "e")
	power, err := strconv.Atoi(exponent)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(mantissa+"e"+strconv.Itoa(power-2), 64)
}

// parseLimits reads a quadratic term's "LOW:HIGH".
func (t *Term) parseLimits(text string) (err error) {
	low, high, found := strings.Cut(text, ":")
	if !found {
		return errors.New("quadratic needs its limits, as in quadratic=0.01@0:1")
	}
	t.Low, err = parseNumber(low, false)
	if err != nil {
		return fmt.Errorf("quadratic: %w", err)
	}
	t.High, err = parseNumber(high, false)
	if err != nil {
		return fmt.Errorf("quadratic: %w", err)
	}
	if t.Low > t.High {
		return errors.New("quadratic's low limit is above its high one")
	}
	return nil
}

// parseAxis reads a gradient term's "AXIS[:STRIDE][:periodic]".
func (t *Term) parseAxis(text string) error {
	parts := strings.Split(text, ":")
	t.Axis = strings.TrimSpace(parts[0])
	if t.Axis == "" {
		return errors.New("gradient needs an axis, as in gradient=1e-6@-1 or gradient=1e-6@longitude")
	}
	options := parts[1:]
	last := len(options) - 1
	if last >= 0 && strings.EqualFold(strings.TrimSpace(options[last]), "periodic") {
		t.Periodic = true
		options = options[:last]
	}
	t.Stride = 1
	if len(options) == 0 {
		return nil
	}
	stride, err := strconv.Atoi(strings.TrimSpace(options[0]))
	if err != nil || stride < 1 || stride > maxStride || len(options) > 1 {
		return errors.New("after gradient's axis come a stride of 1 or more, then periodic, " +
			"as in gradient=1e-6@-1:2:periodic")
	}
	t.Stride = stride
	return nil
}
