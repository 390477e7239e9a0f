package main

import (
	"context"
	"io"

	"github.com/gridpress/gridpress/convert"
)

type benchCommand struct {
	File string `arg:"" help:"A netCDF, HDF5 or GRIB file."`
	JSON bool   `help:"Print the result as JSON."`
}

func (c *benchCommand) Run(ctx context.Context, out io.Writer) error {
	timings, err := convert.Bench(ctx, c.File)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(out, map[string]any{"path": c.File, "codecs": timings})
	}
	var p page
	p.line("%s: %s of its values, in memory, on one thread", c.File, size(timings[0].Bytes))
	p.row("codec", "size", "ratio", "encode MB/s", "decode MB/s")
	for _, t := range timings {
		p.row(t.Codec, size(t.StoredBytes), t.Ratio, t.EncodeSpeed, t.DecodeSpeed)
	}
	return p.print(out)
}
