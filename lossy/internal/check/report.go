package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/finite"
)

// Report is the verdict on a variable, with the errors found. Errors are in physical units.
type Report struct {
	// OK says that every term holds. Failures has a line for each that does not.
	OK       bool     `json:"ok"`
	Failures []string `json:"failures"`
	// Count is the number of points that are finite and not missing. The figures below are over those points.
	Count            int     `json:"count"`
	MaxError         float64 `json:"max_error"`
	MeanError        float64 `json:"mean_error"`
	RMSError         float64 `json:"rms_error"`
	Bias             float64 `json:"bias"`
	MaxRelativeError float64 `json:"max_relative_error"`
	// RelativeBias is Bias, the change of the mean, as a share of the mean magnitude.
	RelativeBias float64 `json:"relative_bias"`
	// ErrorOverStd is the root-mean-square error as a share of the standard deviation, on the worst level that varies.
	ErrorOverStd float64 `json:"error_over_std"`
	// The distinct values are counted up to DistinctLimit.
	DistinctOriginal int `json:"distinct_original"`
	DistinctDecoded  int `json:"distinct_decoded"`
	// These are the shares of points that are zero.
	ZerosOriginal float64 `json:"zeros_original"`
	ZerosDecoded  float64 `json:"zeros_decoded"`
	// GuardOK says that the guard holds on every level, or does not apply. OK does not depend on it.
	GuardOK bool `json:"guard_ok"`
}

// Report returns the verdict on all of v's chunks, whose tallies have been merged.
func (v *Variable) Report(t Tally) Report {
	r := Report{GuardOK: true, DistinctOriginal: len(t.original), DistinctDecoded: len(t.decoded)}
	var all Level
	for _, index := range slices.Sorted(maps.Keys(t.levels)) {
		level := t.levels[index]
		all.merge(level)
		if level.Values.Squares > 0 {
			r.ErrorOverStd = max(r.ErrorOverStd, level.ErrorOverStd())
		}
		if v.Guarded() && !level.guardHolds() {
			r.GuardOK = false
		}
	}
	scale := cmp.Or(v.Scale, 1)
	n := float64(max(1, all.Values.Count))
	r.Count = all.Values.Count
	r.MaxError = finite.Clamp(all.Errors.Max * scale)
	r.MeanError = finite.Clamp(all.Errors.SumAbs / n * scale)
	r.RMSError = finite.Clamp(math.Sqrt(all.Errors.Squares/n) * scale)
	r.Bias = finite.Clamp(all.Errors.Sum / n * scale)
	if all.Values.SumAbs > 0 {
		r.RelativeBias = finite.Clamp(all.Errors.Sum / all.Values.SumAbs)
	}
	r.MaxRelativeError = finite.Clamp(all.Errors.MaxRelative)
	r.ZerosOriginal = float64(all.Values.Count-all.Values.Nonzero) / n
	r.ZerosDecoded = float64(t.decodedZeros) / n
	r.Failures = v.failures(t.breaches, all)
	r.OK = len(r.Failures) == 0
	return r
}

// failures returns a line for each rule that points break, and for each mean term that all of them together break.
func (v *Variable) failures(breaches []breach, all Level) []string {
	units := ""
	if cmp.Or(v.Scale, 1) != 1 || v.Zero != 0 {
		units = " (in stored units)"
	}
	lines := []string{} // JSON would print nil as null.
	for _, b := range breaches {
		lines = append(lines, fmt.Sprintf("%s%s: broken at %d points, first at %v, where %v became %v",
			b.Rule, units, b.Count, b.Place, b.Original, b.Decoded))
	}
	n := float64(max(1, all.Values.Count))
	for t := range v.Require.Terms() {
		if !t.Kind.IsMean() {
			continue
		}
		spent := all.Errors.Spent(t)
		allowed := Budget(t, all.Values)
		if spent <= allowed {
			continue
		}
		lines = append(lines, fmt.Sprintf("%v%s: the mean is %.6g, where %.6g is allowed",
			t, units, spent/n, allowed/n))
	}
	return lines
}
