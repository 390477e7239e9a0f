package lossy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Report is the verdict on a variable, with the errors found. Errors are in physical units.
type Report struct {
	// OK says that every term holds. Failures has a line for each that does not.
	OK       bool     `json:"ok"`
	Failures []string `json:"failures"`
	// Count is the number of points that are finite and not missing. The figures below are over those.
	Count            int     `json:"count"`
	MaxError         float64 `json:"max_error"`
	MeanError        float64 `json:"mean_error"`
	RMSError         float64 `json:"rms_error"`
	Bias             float64 `json:"bias"`
	MaxRelativeError float64 `json:"max_relative_error"`
	// ErrorOverStd is the root-mean-square error as a share of the standard deviation, on the worst level that varies.
	ErrorOverStd float64 `json:"error_over_std"`
	// The distinct values are counted up to DistinctLimit.
	DistinctOriginal int `json:"distinct_original"`
	DistinctDecoded  int `json:"distinct_decoded"`
	// The shares of points that are zero.
	ZerosOriginal float64 `json:"zeros_original"`
	ZerosDecoded  float64 `json:"zeros_decoded"`
	// GuardOK says that no level was erased under a mean or range term. The encoder sees to that beyond the terms.
	GuardOK bool `json:"guard_ok"`
}

// Report returns the verdict on all of v's chunks, whose tallies have been merged.
func (v *Variable) Report(t Tally) Report {
	var all level
	r := Report{GuardOK: true, Failures: []string{}, DistinctOriginal: len(t.original), DistinctDecoded: len(t.decoded)}
	for _, index := range slices.Sorted(maps.Keys(t.levels)) {
		l := t.levels[index]
		all.merge(l)
		if l.values.Squares > 0 {
			r.ErrorOverStd = max(r.ErrorOverStd, l.errorOverDeviation())
		}
		r.GuardOK = r.GuardOK && (l.guardHolds() || !v.Require.guarded())
	}
	scale, n, e := cmp.Or(v.Scale, 1), float64(max(1, all.values.Count)), all.errors
	r.Count = all.values.Count
	r.MaxError, r.MeanError, r.Bias = saturate(e.max*scale), saturate(e.sumAbs/n*scale), saturate(e.sum/n*scale)
	r.RMSError, r.MaxRelativeError = saturate(math.Sqrt(e.squares/n)*scale), saturate(e.maxRelative)
	r.ZerosOriginal, r.ZerosDecoded = float64(all.values.Count-all.values.Nonzero)/n, float64(t.decodedZeros)/n

	units := ""
	if scale != 1 || v.Zero != 0 {
		units = " (in stored units)"
	}
	for _, b := range t.breaches {
		r.Failures = append(r.Failures, fmt.Sprintf("%s%s: broken at %d points, first at %v, where %v became %v",
			b.rule, units, b.count, b.place, b.x, b.y))
	}
	for term := range v.Require.terms() {
		if found, allowed := term.sum(e), term.budget(all.values); !term.kind.pointwise() && !(found <= allowed) && term.kind != gradient {
			r.Failures = append(r.Failures, fmt.Sprintf("%v%s: the mean is %.6g, where %.6g is allowed", term, units, found/n, allowed/n))
		}
	}
	r.OK = len(r.Failures) == 0
	return r
}

// sum returns the sum of errors that a mean term bounds.
func (t term) sum(e errorSums) float64 {
	if t.kind == bias {
		return math.Abs(e.sum)
	}
	return e.sumAbs
}

// budget returns the sum of errors that a term allows over those values.
func (t term) budget(values Survey) float64 {
	switch t.kind {
	case meanAbsolute, bias:
		return t.value * float64(values.Count)
	case meanRelative:
		return t.value * values.SumAbs
	case meanRangeRelative:
		return t.value * values.spread() * float64(values.Count)
	}
	return math.Inf(1)
}
