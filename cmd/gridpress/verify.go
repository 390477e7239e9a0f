package main

import (
	"context"
	"io"
	"slices"

	"github.com/gridpress/gridpress/convert"
)

type verifyCommand struct {
	Paths []string `arg:"" sep:"none" help:"[ORIGINAL...] COMPRESSED. Given alone, the latter is tested by itself."`

	Manifest string `placeholder:"SHA256SUMS" help:"Check a folder against a published list of its files' hashes."`

	commonFlags
}

func (c *verifyCommand) Run(ctx context.Context, out io.Writer) error {
	verdict, err := c.verify(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(out, verdict)
	} else {
		err = printVerdict(out, verdict, c.Manifest)
	}
	if err != nil {
		return err
	}
	return failUnlessOK(verdict)
}

func (c *verifyCommand) verify(ctx context.Context) (verdict convert.Verdict, err error) {
	originals, compressed := c.Paths[:len(c.Paths)-1], c.Paths[len(c.Paths)-1]
	if len(originals) == 0 {
		originals = []string{""}
	}
	options := c.options()
	options.Manifest = c.Manifest
	r := newRequest("verify", originals, compressed, options, storeOptions{Scheduler: c.Scheduler})
	if r.isAboutStore() {
		err = r.sendToPython(ctx, &verdict)
		return verdict, err
	}
	if err := r.refuseStoreOptions(); err != nil {
		return verdict, err
	}
	var clearBar func()
	options.Progress, clearBar = progressBar()
	defer clearBar()
	options.MoreInputs = originals[1:]
	options.VerifyStore = func(ctx context.Context, path string) (verdict convert.Verdict, err error) {
		store := newRequest("verify", []string{""}, path, convert.Options{Threads: options.Threads}, storeOptions{})
		err = store.sendToPython(ctx, &verdict)
		return verdict, err
	}
	return convert.Verify(ctx, originals[0], compressed, options)
}

func failUnlessOK(verdict convert.Verdict) error {
	if verdict.OK {
		return nil
	}
	warn("%s: %s", verdict.Compressed, verdict.Differences[0])
	return errReported
}

func printVerdict(out io.Writer, verdict convert.Verdict, manifest string) error {
	var p page
	if len(verdict.Variables) > 0 {
		p.row("variable", "check", "result", "")
	}
	for _, v := range verdict.Variables {
		result := "ok"
		if !v.OK {
			result = "FAILED"
		}
		if v.Report == nil {
			p.row(v.Name, v.Check, result, "")
			continue
		}
		p.row(v.Name, v.Requirement, result,
			"max error", v.MaxError, "mean error", v.MeanError, "bias", v.Bias, "rms/std", v.ErrorOverStd)
	}
	for _, line := range slices.Concat(verdict.Notes, verdict.Differences) {
		p.line("%s", line)
	}
	if verdict.SHA256 != "" {
		p.line("its source was rebuilt byte for byte, and has the recorded SHA-256 %s", verdict.SHA256)
	} else if verdict.Original == "" && verdict.Checked > 1 {
		p.line("sources rebuilt byte for byte, with the recorded SHA-256: %d", verdict.Rebuilt)
	}
	p.line("files: %d checked, %d skipped", verdict.Checked, verdict.Skipped)
	p.line("%s: %s", verdict.Compressed, conclusion(verdict, manifest))
	return p.print(out)
}

func conclusion(verdict convert.Verdict, manifest string) string {
	isLossy := func(v convert.VariableVerdict) bool { return v.Report != nil }
	switch {
	case !verdict.OK:
		return "FAILED"
	case manifest != "":
		return "every file in " + manifest + " is there or can be restored, with the listed SHA-256"
	case verdict.Original == "":
		return "every value that was checked can be read, and holds to its checksum where it has one"
	case slices.ContainsFunc(verdict.Variables, isLossy):
		return "every requirement holds, and all else is the same as in " + verdict.Original
	}
	return "every value and attribute is the same as in " + verdict.Original
}
