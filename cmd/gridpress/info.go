package main

import (
	"context"
	"fmt"
	"io"

	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/internal/source"
)

type infoCommand struct {
	File string `arg:"" help:"A netCDF, HDF5 or GRIB file."`
	JSON bool   `help:"Print the result as JSON."`
}

func (c *infoCommand) Run(ctx context.Context, out io.Writer) error {
	kind, _ := source.KindOf(c.File) // Info reports the error.
	if kind == source.GRIB {
		return gribInfo(out, c.File, c.JSON)
	}
	info, err := convert.Info(ctx, c.File)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(out, info)
	}
	var p page
	if p.line("%s: %s, %s", info.Path, info.Format, size(info.Bytes)); len(info.Source) > 0 {
		p.line("made from %s: %s, %s bytes, SHA-256 %s", info.Source["name"], info.Source["format"], info.Source["size"], info.Source["sha256"])
	}
	p.row("variable", "type", "shape", "chunks", "stored", "ratio", "bits/value", "lattice", "method")
	for _, v := range info.Variables {
		lattice := "-"
		if v.Lattice != nil {
			lattice = fmt.Sprintf("step %.6g", v.Lattice.Step)
		}
		if v.Requirement != "" {
			v.Method += " (lossy: " + v.Requirement + ")"
		}
		p.row(v.Name, fmt.Sprintf("%.24s", v.Type), shape(v.Shape), shape(v.Chunks), size(v.StoredBytes), v.Ratio, v.BitsPerValue, lattice, v.Method)
	}
	return p.print(out)
}
