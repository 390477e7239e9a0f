package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/gridpress/gridpress/cmd/gridpress/internal/report"
	"github.com/gridpress/gridpress/convert"
)

type reportCommand struct {
	Original   string `arg:"" help:"The original."`
	Compressed string `arg:"" help:"The compressed file."`
	Output     string `arg:"" name:"out.html" help:"The page, which needs no other file."`
	Force      bool   `help:"Overwrite an existing page."`
}

func (c *reportCommand) Run(ctx context.Context, out io.Writer) error {
	var verdict convert.Verdict
	err := convert.WriteDerived(c.Output, []string{c.Original, c.Compressed}, c.Force, func() (_ []byte, err error) {
		show, finish := progressBar()
		verdict, err = convert.Verify(ctx, c.Original, c.Compressed, convert.Options{Progress: show})
		if finish(); err != nil {
			return nil, err
		}
		// The files are only opened in this process once a worker has survived reading all of them.
		var page bytes.Buffer
		err = report.Write(ctx, &page, verdict)
		return page.Bytes(), err
	})
	if err != nil {
		return err
	}
	if _, err = fmt.Fprintln(out, printable(c.Output)); err == nil && !verdict.OK {
		warn("%s: %s", c.Compressed, verdict.Differences[0])
		return errReported
	}
	return err
}
