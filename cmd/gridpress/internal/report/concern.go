package report

import (
	"fmt"

	"github.com/gridpress/gridpress/lossy"
)

// LargeError is the share of a level's standard deviation from which its root-mean-square error is pointed out.
const LargeError = 0.05

// Concern returns how large a variable's error is beside its own variation, or 0 if that is too small to point out.
// The report is nil for a variable that keeps every bit.
func Concern(r *lossy.Report) float64 {
	if r == nil || r.ErrorOverStd < LargeError {
		return 0
	}
	return r.ErrorOverStd
}

// Percent spells a share.
func Percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

// ChangeOfMean spells the change of a variable's mean, in its units and as a share of its mean magnitude.
func ChangeOfMean(r *lossy.Report) string {
	if r.Bias == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.3g (%+.3g%%)", r.Bias, 100*r.RelativeBias)
}
