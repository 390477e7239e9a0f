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

func (c converter) run(ctx context.Context, out io.Writer, input, output string, options convert.Options, asJSON bool) error {
	var finish func()
	options.Progress, finish = progressBar()
	if info, err := os.Stat(input); err == nil && info.IsDir() {
		result, err := c.folder(ctx, input, output, options)
		if finish(); err != nil {
			return err
		}
		return printFolder(out, result, asJSON)
	}
	result, err := c.file(ctx, input, output, options)
	if finish(); err != nil {
		return err
	}
	if warnOfNotes(result); asJSON {
		return printJSON(out, result)
	}
	return printFile(out, result, len(options.Require) > 0)
}

func printFile(out io.Writer, result convert.Result, lossAllowed bool) error {
	var p page
	heading := true
	for _, v := range result.Variables {
		if v.Report == nil {
			continue
		}
		if heading {
			p.row("variable", "requirement", "family", "ratio", "max error", "mean error", "rms/std")
		}
		heading = false
		p.row(v.Name, v.Requirement, v.Family, float64(v.Bytes)/float64(max(v.StoredBytes, 1)), v.MaxError, v.MeanError, v.ErrorOverStd)
	}
	if heading && lossAllowed && result.Status != convert.UpToDate {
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
	if r.Status == convert.UpToDate {
		return "already compressed with these options"
	}
	return fmt.Sprintf("%s, %s", r.Status, saving(r.InputBytes, r.OutputBytes, r.Seconds))
}

func saving(before, after int64, seconds float64) string {
	change := fmt.Sprintf("%.2fx smaller", float64(before)/float64(max(after, 1)))
	if after > before {
		change = fmt.Sprintf("%.2fx larger", float64(after)/float64(max(before, 1)))
	}
	return fmt.Sprintf("%s -> %s (%s) in %.1f s", size(before), size(after), change, seconds)
}

func printFolder(out io.Writer, result convert.FolderResult, asJSON bool) (err error) {
	var p page
	counts := map[convert.Status]int{}
	for _, file := range result.Files {
		if warnOfNotes(file); file.Seconds > 0 {
			p.line("%s: %s", file.Output, outcome(file))
		}
		counts[file.Status]++
	}
	var parts []string
	for _, status := range []convert.Status{
		convert.Compressed, convert.Restored, convert.Estimated, convert.Copied, convert.Linked, convert.UpToDate, convert.Unchanged, convert.Failed,
	} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if result.InputBytes > 0 {
		parts = append(parts, saving(result.InputBytes, result.OutputBytes, result.Seconds))
	}
	if p.line("%d files: %s", len(result.Files), strings.Join(parts, ", ")); asJSON {
		err = printJSON(out, result)
	} else {
		err = p.print(out)
	}
	for _, failure := range result.Failures {
		warn("%s", failure)
	}
	if err == nil && len(result.Failures) > 0 {
		return errReported
	}
	return err
}
