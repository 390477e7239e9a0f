package requests

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gridpress/gridpress/internal/units"
)

// catalogue is what the package compression-recommendations publishes. It is read from the user's own copy, because
// its community keeps changing it.
type catalogue struct{ Recommendations []recommendation }

// recommendation holds for the variables that pass all its filters.
type recommendation struct {
	Filters      []filter
	Requirements []published
}

// filter tests one marker of a variable, or combines other filters.
type filter struct {
	Kind    string
	Value   string
	Filters []filter
}

// published is one requirement, or a combination of others.
type published struct {
	Kind             string
	Value            float64
	Minimum, Maximum *float64
	Requirements     []published
}

func loadCatalogue(path string) (catalogue, error) {
	var c catalogue
	if path == "" {
		return c, errors.New(`"recommended" needs the Python package's extra: pip install "gridpress[recommended]"`)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, &c)
	}
	if err != nil {
		return c, fmt.Errorf("the published requirements cannot be read: %w", err)
	}
	return c, nil
}

// passes reports whether a variable passes a filter, given its markers by the kind of filter that tests them.
func (f filter) passes(markers map[string]string) bool {
	switch f.Kind {
	case "any":
		return slices.ContainsFunc(f.Filters, func(inner filter) bool { return inner.passes(markers) })
	case "all":
		return !slices.ContainsFunc(f.Filters, func(inner filter) bool { return !inner.passes(markers) })
	}
	return f.Value != "" && markers[f.Kind] == f.Value
}

// shortNames returns ECMWF's names of the quantities that a filter is for.
func (f filter) shortNames() (names []string) {
	if f.Kind == "grib-short-name" {
		return []string{f.Value}
	}
	for _, inner := range f.Filters {
		names = append(names, inner.shortNames()...)
	}
	return names
}

// These are our terms for the kinds of bound that have the variable's units, and for those that have none.
var (
	absoluteTerms = map[string]string{
		"max-pointwise-absolute-error-bound": "abs",
		"mean-absolute-error-bound":          "mean-abs",
	}
	relativeTerms = map[string]string{
		"max-pointwise-relative-error-bound":       "rel",
		"max-pointwise-range-relative-error-bound": "range-rel",
		"mean-relative-error-bound":                "mean-rel",
		"mean-range-relative-error-bound":          "mean-range-rel",
	}
)

// hasUnits reports whether a requirement means something else in other units.
func (p published) hasUnits() bool {
	isNotZero := func(limit *float64) bool { return limit != nil && *limit != 0 }
	if p.Requirements != nil || p.Kind == "data-limits" {
		return isNotZero(p.Minimum) || isNotZero(p.Maximum) || slices.ContainsFunc(p.Requirements, published.hasUnits)
	}
	return relativeTerms[p.Kind] == "" && p.Kind != "lossless"
}

// clauses spells a requirement in our terms, after a conversion of units. A kind that we do not know keeps every bit.
func (p published) clauses(c units.Conversion) (clauses []string) {
	digits := -1
	if c != (units.Conversion{Scale: 1}) {
		digits = 12 // This drops what the conversion's own rounding adds.
	}
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', digits, 64) }
	place := func(x float64) string { return number(x*c.Scale + c.Offset) }
	switch {
	case p.Kind == "all":
		for _, inner := range p.Requirements {
			clauses = append(clauses, inner.clauses(c)...)
		}
		return clauses
	case p.Kind == "any" && len(p.Requirements) > 0:
		return p.choices(c)
	case p.Kind == "data-limits":
		if p.Minimum != nil {
			clauses = append(clauses, "min="+place(*p.Minimum))
		}
		if p.Maximum != nil {
			clauses = append(clauses, "max="+place(*p.Maximum))
		}
		return clauses
	case absoluteTerms[p.Kind] != "":
		return []string{absoluteTerms[p.Kind] + "=" + number(p.Value*c.Scale)}
	case relativeTerms[p.Kind] != "" && c.Offset == 0:
		return []string{relativeTerms[p.Kind] + "=" + number(p.Value)}
	case p.Kind == "max-pointwise-quadratic-error-bound" && p.Minimum != nil && p.Maximum != nil:
		return []string{"quadratic=" + number(p.Value*c.Scale) + "@" + place(*p.Minimum) + ":" + place(*p.Maximum)}
	case p.Kind == "isovalue":
		return []string{"isovalue=" + place(p.Value)}
	case p.Kind == "missing-value":
		return []string{"missing=" + number(p.Value)}
	}
	return []string{"lossless"}
}

// choices joins the requirements of which one must hold. Where our spelling cannot, the first alone meets them.
func (p published) choices(c units.Conversion) []string {
	var options []string
	for _, inner := range p.Requirements {
		clauses := inner.clauses(c)
		if len(clauses) != 1 || strings.HasPrefix(clauses[0], "mean-") {
			return p.Requirements[0].clauses(c)
		}
		options = append(options, clauses[0])
	}
	return []string{strings.Join(options, "|")}
}
