package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/cmd/gridpress/internal/report"
	"github.com/gridpress/gridpress/convert"
)

// largeMark starts the row of a variable whose error is large beside its own variation.
const largeMark = "! "

// addLosses adds a table of the variables that have lost, with the largest errors first, and reports whether there are
// any. With everyVariable, it goes on to list those that keep every bit.
func (p *page) addLosses(variables []convert.VariableResult, everyVariable bool) (anyLoss bool) {
	isExact := func(v convert.VariableResult) bool { return v.Report == nil }
	lossy := slices.DeleteFunc(slices.Clone(variables), isExact)
	if len(lossy) == 0 {
		return false
	}
	slices.SortStableFunc(lossy, func(a, b convert.VariableResult) int {
		return cmp.Compare(report.Concern(b.Report), report.Concern(a.Report))
	})
	p.row("variable", "requirement", "family", "size", "ratio", "max error", "mean error", "change of mean", "rms/std")
	for _, v := range lossy {
		name := v.Name
		if report.Concern(v.Report) > 0 {
			name = largeMark + name
		}
		p.row(name, v.Requirement, v.Family, size(v.StoredBytes), ratioOf(v),
			v.MaxError, v.MeanError, report.ChangeOfMean(v.Report), report.Percent(v.ErrorOverStd))
	}
	for _, v := range variables {
		if everyVariable && isExact(v) {
			p.row(v.Name, "lossless", "-", size(v.StoredBytes), ratioOf(v), 0, 0, 0, 0)
		}
	}
	p.line("Errors are in each variable's units. The change of the mean is also in %% of the mean magnitude.")
	p.line("rms/std is the root-mean-square error over the standard deviation, on the worst level.")
	if report.Concern(lossy[0].Report) > 0 {
		p.line("%smarks an rms/std of %s or more: the requirement may be too loose for this variable.",
			largeMark, report.Percent(report.LargeError))
	}
	return true
}

func ratioOf(v convert.VariableResult) float64 {
	return float64(v.Bytes) / float64(max(v.StoredBytes, 1))
}

// worstLosses returns one result for each variable of a folder's files: the sum of its sizes, and the errors of the
// file in which they are largest beside its variation.
func worstLosses(files []convert.Result) (worst []convert.VariableResult) {
	places := map[string]int{}
	for _, file := range files {
		for _, v := range file.Variables {
			key := fmt.Sprintf("%q %q", v.Name, v.Requirement)
			place, found := places[key]
			if !found {
				places[key] = len(worst)
				worst = append(worst, v)
				continue
			}
			total := &worst[place]
			total.Bytes += v.Bytes
			total.StoredBytes += v.StoredBytes
			if v.Report != nil && v.ErrorOverStd > total.ErrorOverStd {
				total.Report, total.Family = v.Report, v.Family
			}
		}
	}
	return worst
}
