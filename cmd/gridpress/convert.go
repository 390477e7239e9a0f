package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gridpress/gridpress/convert"
)

// converter is one direction of conversion.
type converter struct {
	file   func(context.Context, string, string, convert.Options) (convert.Result, error)
	folder func(context.Context, string, string, convert.Options) (convert.FolderResult, error)
}

var (
	compressor   = converter{convert.Compress, convert.CompressFolder}
	decompressor = converter{convert.Decompress, convert.DecompressFolder}
)

// summaryOrder is the order in which a folder's summary counts its files.
var summaryOrder = []convert.Status{
	convert.Compressed, convert.Restored, convert.Estimated, convert.Copied,
	convert.Linked, convert.UpToDate, convert.Unchanged, convert.Failed,
}

func (c converter) run(ctx context.Context, out io.Writer, r request, asJSON bool) error {
	if r.isAboutStore() {
		var result convert.Result
		if err := r.sendToPython(ctx, &result); err != nil {
			return err
		}
		return reportFile(out, result, r.Options.Options, asJSON)
	}
	if err := r.refuseStoreOptions(); err != nil {
		return err
	}
	input, output, o := r.inputs[0], r.output, r.Options.Options
	o.MoreInputs = r.inputs[1:]
	var clearBar func()
	o.Progress, clearBar = progressBar()
	info, err := os.Stat(input)
	if err == nil && info.IsDir() && len(o.MoreInputs) == 0 {
		result, err := c.folder(ctx, input, output, o)
		clearBar()
		if err != nil {
			return err
		}
		return reportFolder(out, result, asJSON)
	}
	result, err := c.file(ctx, input, output, o)
	clearBar()
	if err != nil {
		return err
	}
	return reportFile(out, result, o, asJSON)
}

func reportFile(out io.Writer, result convert.Result, o convert.Options, asJSON bool) error {
	warnOfNotes(result)
	if asJSON {
		return printJSON(out, result)
	}
	return printFile(out, result, len(o.Require) > 0)
}

func printFile(out io.Writer, result convert.Result, lossAllowed bool) error {
	var p page
	anyLoss := p.addLosses(result.Variables, result.Status == convert.Estimated)
	if !anyLoss && lossAllowed && result.Settings != nil {
		warn("the requirement applies to no variable, so every bit is kept")
	}
	p.line("%s: %s", result.Output, outcome(result))
	return p.print(out)
}

func warnOfNotes(result convert.Result) {
	for _, note := range result.Notes {
		warn("%s: %s", result.Output, note)
	}
}

func outcome(r convert.Result) string {
	switch {
	case r.Reason != "":
		return "kept as it is, since " + r.Reason
	case r.Status == convert.UpToDate:
		return "already compressed with these options"
	case r.Status == convert.Linked:
		return "put in place, as an interrupted run had begun to"
	}
	return fmt.Sprintf("%s, %s%s", r.Status, saving(r.InputBytes, r.OutputBytes, r.Seconds), fidelity(r))
}

// fidelity says whether the source's bytes can be restored, or have been.
func fidelity(r convert.Result) string {
	switch {
	case r.Status == convert.Estimated:
		return ""
	case r.SameBytes && r.Status == convert.Restored:
		return "; the source's own bytes, SHA-256 checked"
	case r.SameBytes:
		return "; restores byte for byte"
	}
	return "; values only"
}

func saving(before, after int64, seconds float64) string {
	change := fmt.Sprintf("%.2fx smaller", float64(before)/float64(max(after, 1)))
	if after > before {
		change = fmt.Sprintf("%.2fx larger", float64(after)/float64(max(before, 1)))
	}
	return fmt.Sprintf("%s -> %s (%s) in %.1f s", size(before), size(after), change, seconds)
}

// reportFolder prints a folder's result, and then fails if one of its files did.
func reportFolder(out io.Writer, result convert.FolderResult, asJSON bool) (err error) {
	for _, file := range result.Files {
		warnOfNotes(file)
	}
	if asJSON {
		err = printJSON(out, result)
	} else {
		err = printFolder(out, result)
	}
	for _, failure := range result.Failures {
		warn("%s", failure)
	}
	if err == nil && len(result.Failures) > 0 {
		return errReported
	}
	return err
}

func printFolder(out io.Writer, result convert.FolderResult) error {
	var p page
	counts := map[convert.Status]int{}
	kept := 0
	for _, file := range result.Files {
		counts[file.Status]++
		if file.Reason != "" {
			kept++
		}
		if file.Seconds > 0 || file.Reason != "" {
			p.line("%s: %s", file.Output, outcome(file))
		}
	}
	if p.addLosses(worstLosses(result.Files), counts[convert.Estimated] > 0) {
		p.line("Sizes are summed over the files. Errors are those of the file with the largest rms/std.")
	}
	var parts []string
	for _, status := range summaryOrder {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if result.InputBytes > 0 {
		parts = append(parts, saving(result.InputBytes, result.OutputBytes, result.Seconds))
	}
	p.line("%d files: %s", len(result.Files), strings.Join(parts, ", "))
	if kept > 0 {
		p.line("%d kept as they are, for the reasons above", kept)
	}
	for _, note := range result.Notes {
		p.line("%s", note)
	}
	return p.print(out)
}
