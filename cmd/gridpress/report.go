package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gridpress/gridpress/cmd/gridpress/internal/report"
	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/internal/draft"
)

type reportCommand struct {
	Original   string `arg:"" help:"The original."`
	Compressed string `arg:"" help:"The compressed file."`
	Output     string `arg:"" name:"out.html" help:"The page, which needs no other file."`
	Force      bool   `help:"Overwrite an existing page."`
}

func (c *reportCommand) Run(ctx context.Context, out io.Writer) error {
	if err := draft.CheckOutput(c.Output, c.Original, c.Compressed); err != nil {
		return err
	}
	var verdict convert.Verdict
	err := draft.Create(c.Output, c.Force, func(path string) (err error) {
		show, clearBar := progressBar()
		verdict, err = convert.Verify(ctx, c.Original, c.Compressed, convert.Options{Progress: show})
		clearBar()
		if err != nil {
			return err
		}
		// The files are only opened in this process once a worker has survived reading all of them.
		var page bytes.Buffer
		if err := report.Write(ctx, &page, verdict); err != nil {
			return err
		}
		return errors.Join(os.WriteFile(path, page.Bytes(), 0o666), draft.Sync(path))
	})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(out, printable(c.Output)); err != nil {
		return err
	}
	return failUnlessOK(verdict)
}
