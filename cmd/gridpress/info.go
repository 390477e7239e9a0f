package main

import (
	"context"
	"fmt"
	"io"

	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/source"
)

type infoCommand struct {
	File string `arg:"" help:"A netCDF, HDF5 or GRIB file, or a Zarr store."`
	JSON bool   `help:"Print the result as JSON."`
}

func (c *infoCommand) Run(ctx context.Context, out io.Writer) error {
	kind, _ := source.KindOf(c.File) // Info reports the error.
	if kind == source.GRIB || kind == source.Other && grib2.SniffFile(c.File) {
		return gribInfo(out, c.File, c.JSON)
	}
	info, err := describe(ctx, c.File)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(out, info)
	}
	return printInfo(out, info)
}

func describe(ctx context.Context, name string) (info convert.FileInfo, err error) {
	if !namesStore(name) {
		return convert.Info(ctx, name)
	}
	err = newRequest("info", []string{name}, "", convert.Options{}, storeOptions{}).sendToPython(ctx, &info)
	return info, err
}

func printInfo(out io.Writer, info convert.FileInfo) error {
	var p page
	p.line("%s: %s, %s", info.Path, info.Format, size(info.Bytes))
	from := info.Source
	if from != nil {
		hash := ""
		if from["sha256"] != "" { // Several GRIB files have none together.
			hash = ", SHA-256 " + from["sha256"]
		}
		p.line("made from %s: %s, %s bytes%s", from["name"], from["format"], from["size"], hash)
	}
	if info.EarlierSource != nil {
		p.line("its attributes name %s as a source, but it may have been changed since", info.EarlierSource["name"])
	}
	switch {
	case info.Restorable && from != nil:
		p.line("the source can be restored byte for byte")
	case info.Restorable:
		p.line("the source can be restored byte for byte if no value was changed, which verify tells")
	case from != nil || info.EarlierSource != nil:
		p.line("the source's bytes cannot be restored, only values and metadata")
	}
	p.row("variable", "type", "shape", "chunks", "stored", "ratio", "bits/value", "lattice", "method")
	for _, v := range info.Variables {
		lattice := "-"
		if v.Lattice != nil {
			lattice = fmt.Sprintf("step %.6g", v.Lattice.Step)
		}
		method := v.Method
		if v.Requirement != "" {
			method += " (lossy: " + v.Requirement + ")"
		}
		shortType := fmt.Sprintf("%.24s", v.Type)
		p.row(v.Name, shortType, shape(v.Shape), shape(v.Chunks),
			size(v.StoredBytes), v.Ratio, v.BitsPerValue, lattice, method)
	}
	return p.print(out)
}
