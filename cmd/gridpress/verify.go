package main

import (
	"context"
	"io"

	"github.com/gridpress/gridpress/convert"
)

type verifyCommand struct {
	First   string `arg:"" name:"original" help:"The original; or, given alone, the compressed file, whose checksums are tested."`
	Second  string `arg:"" name:"compressed" optional:"" help:"The compressed file, to compare in every value and attribute."`
	Threads uint   `placeholder:"N" help:"How many cores to use. The default is all."`
	JSON    bool   `help:"Print the result as JSON."`
}

func (c *verifyCommand) Run(ctx context.Context, out io.Writer) error {
	original, compressed := c.First, c.Second
	if compressed == "" {
		original, compressed = "", c.First
	}
	show, finish := progressBar()
	verdict, err := convert.Verify(ctx, original, compressed, convert.Options{Threads: int(c.Threads), Progress: show})
	if finish(); err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(out, verdict)
	} else {
		err = printVerdict(out, verdict)
	}
	if err == nil && !verdict.OK {
		warn("%s: %s", compressed, verdict.Differences[0])
		return errReported
	}
	return err
}

func printVerdict(out io.Writer, verdict convert.Verdict) error {
	var p page
	p.row("variable", "check", "result", "")
	summary := "every value and attribute is the same as in " + verdict.Original
	for _, v := range verdict.Variables {
		result := "ok"
		if !v.OK {
			result = "FAILED"
		}
		if v.Report == nil {
			p.row(v.Name, v.Check, result, "")
			continue
		}
		summary = "every requirement holds, and all else is the same as in " + verdict.Original
		p.row(v.Name, v.Requirement, result, "max error", v.MaxError, "mean error", v.MeanError, "bias", v.Bias, "rms/std", v.ErrorOverStd)
	}
	for _, difference := range verdict.Differences {
		p.line("%s", difference)
	}
	if !verdict.OK {
		summary = "FAILED"
	} else if verdict.Original == "" {
		summary = "every value can be read, and holds to its checksum where it has one"
	}
	p.line("%s: %s", verdict.Compressed, summary)
	return p.print(out)
}
