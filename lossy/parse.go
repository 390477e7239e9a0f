package lossy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ErrRequirement is wrapped by every error about a requirement's spelling, or its fit to a variable.
var ErrRequirement = errors.New("requirement")

const (
	// maxText bounds a requirement's length, and with it the work at each point.
	maxText = 4096
	// maxStride keeps index arithmetic from overflowing.
	maxStride = 1 << 30
	// mantissaBits is the most that any type has.
	mantissaBits = 52
)

// Parse reads a requirement such as "mean-abs=1e-5,min=0" or "abs=0.01|rel=5%". Case and spaces do not matter.
func Parse(text string) (Requirement, error) {
	if len(text) > maxText {
		return Requirement{}, fmt.Errorf("%w: %d bytes are more than the limit of %d", ErrRequirement, len(text), maxText)
	}
	var r Requirement
	for i, part := range strings.Split(text, ",") {
		c, err := parseClause(part)
		if digits := strings.TrimSpace(part); err != nil && i > 0 && digits != "" && '0' <= digits[0] && digits[0] <= '9' {
			err = errors.New("a comma joins terms: write numbers with a decimal point, as in abs=0.01")
		}
		if err != nil {
			return Requirement{}, refuse(text, err)
		}
		r.clauses = append(r.clauses, c)
	}
	return r, nil
}

func refuse(text string, cause error) error {
	return fmt.Errorf("%w %q: %w", ErrRequirement, text, cause)
}

// ParseScoped reads "[VAR:]REQUIREMENT". The name ends at the last colon before the first "=", and may be empty.
func ParseScoped(text string) (variable string, r Requirement, err error) {
	head, _, _ := strings.Cut(text, "=")
	colon := strings.LastIndexByte(head, ':')
	if colon >= 0 {
		if variable = strings.TrimSpace(text[:colon]); variable == "" {
			return "", r, refuse(text, errors.New("no variable's name stands before the colon"))
		}
	}
	r, err = Parse(text[colon+1:])
	return variable, r, err
}

func parseClause(text string) (clause, error) {
	var c clause
	for part := range strings.SplitSeq(text, "|") {
		t, err := parseTerm(part)
		if err != nil {
			return nil, err
		}
		if !t.kind.pointwise() && part != text {
			return nil, fmt.Errorf("| joins pointwise terms only, and %s is not one: use a comma", kindNames[t.kind])
		}
		c = append(c, t)
	}
	return c, nil
}

func parseTerm(text string) (t term, err error) {
	name, argument, hasValue := strings.Cut(text, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	index := slices.Index(kindNames, name)
	switch t.kind = kind(index); {
	case name == "" && !hasValue:
		return t, errors.New("a term is empty: write one such as abs=0.01")
	case index < 0:
		return t, fmt.Errorf("unknown term %q: use %s", name, strings.Join(kindNames, ", "))
	case t.kind == lossless && hasValue:
		return t, errors.New("lossless takes no value")
	case t.kind == lossless:
		return t, nil
	case !hasValue:
		return t, fmt.Errorf("%s needs a value, as in %[1]s=1", name)
	}
	number, where, hasWhere := strings.Cut(argument, "@")
	if t.value, err = parseNumber(number, t.kind == missing); err != nil {
		return t, fmt.Errorf("%s: %w", name, err)
	}
	switch {
	case t.value < 0 && !t.kind.namesValue():
		return t, fmt.Errorf("%s is negative: a bound is zero or more", name)
	case t.kind == keepBits && (t.value != math.Trunc(t.value) || t.value > mantissaBits):
		return t, fmt.Errorf("keep-bits takes a whole number from 0 to %d", mantissaBits)
	case t.kind == quadratic:
		return t, t.parseLimits(where)
	case t.kind == gradient:
		return t, t.parseAxis(where)
	case hasWhere:
		return t, fmt.Errorf("%s takes nothing after @", name)
	}
	return t, nil
}

// parseNumber reads a number or a percentage. Only where special is set may it be NaN or infinite.
func parseNumber(text string, special bool) (float64, error) {
	text = strings.TrimSpace(text)
	digits, percent := strings.CutSuffix(text, "%")
	number, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(digits), "−", "-"), 64)
	if err != nil || !special && !finite(number) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	if !percent || !finite(number) {
		return number, nil
	}
	// Moving the decimal point gives what typing the fraction would; dividing rounds twice.
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'e', -1, 64), "e")
	power, err := strconv.Atoi(exponent)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(mantissa+"e"+strconv.Itoa(power-2), 64)
}

func (t *term) parseLimits(text string) (err error) {
	low, high, found := strings.Cut(text, ":")
	if !found {
		return errors.New("quadratic needs its limits, as in quadratic=0.01@0:1")
	}
	if t.low, err = parseNumber(low, false); err == nil {
		t.high, err = parseNumber(high, false)
	}
	if err != nil {
		return fmt.Errorf("quadratic: %w", err)
	}
	if t.low > t.high {
		return errors.New("quadratic's low limit is above its high one")
	}
	return nil
}

func (t *term) parseAxis(text string) error {
	parts := strings.Split(text, ":")
	if t.axis, parts = strings.TrimSpace(parts[0]), parts[1:]; t.axis == "" {
		return errors.New("gradient needs an axis, as in gradient=1e-6@-1 or gradient=1e-6@longitude")
	}
	if last := len(parts) - 1; last >= 0 && strings.EqualFold(strings.TrimSpace(parts[last]), "periodic") {
		t.periodic, parts = true, parts[:last]
	}
	t.stride = 1
	if len(parts) == 0 {
		return nil
	}
	stride, err := strconv.Atoi(strings.TrimSpace(parts[0]))
	if err != nil || stride < 1 || stride > maxStride || len(parts) > 1 {
		return errors.New("after gradient's axis come a stride of 1 or more, then periodic, as in gradient=1e-6@-1:2:periodic")
	}
	t.stride = stride
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
