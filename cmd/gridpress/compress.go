package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
)

type compressCommand struct {
	Input    string             `arg:"" help:"A netCDF, HDF5 or GRIB file, or a folder."`
	Output   string             `arg:"" optional:"" help:"The file or folder to write. Not needed with --replace or --dry-run."`
	Level    gridpress.Level    `default:"default" placeholder:"LEVEL" help:"fast, default or max."`
	Require  []string           `sep:"none" placeholder:"[VAR:]REQUIREMENT" help:"Allow loss within a requirement, such as t2m:abs=0.01. May be repeated."`
	Chunks   map[string]int     `mapsep:"," placeholder:"DIM=N,..." help:"The length of chunks along these dimensions."`
	Threads  uint               `placeholder:"N" help:"How many cores to use. The default is all."`
	Checksum gridpress.Checksum `default:"xxh3" placeholder:"HASH" help:"xxh3 or sha256, for each block."`
	Portable bool               `help:"Write standard gzip, for readers without the plugin."`
	Replace  bool               `help:"Work in place, swapping each file after reading the new one back in full."`
	DryRun   bool               `help:"Estimate the saving from samples, and write nothing."`
	Force    bool               `help:"Overwrite an output, and let a lossy variable lose again."`
	JSON     bool               `help:"Print the result as JSON."`
	Plan     string             `placeholder:"FILE" help:"Rebuild what an earlier --json describes, with its settings and no search."`
	Model    gridpress.Model    `placeholder:"MODEL" group:"For experts" help:"Force none, spatial, dt, lagN or fitted."`
	Coder    gridpress.Coder    `placeholder:"CODER" group:"For experts" help:"Force rans, zstd, zlib, huff, lzma2, rc0 or rc1."`
}

func (c *compressCommand) Help() string {
	return `Examples:

  gridpress compress era5.nc small.nc --level max
  gridpress compress archive/ small/
  gridpress compress era5.nc series.nc --chunks time=744,latitude=32,longitude=32
  gridpress compress era5.nc lossy.nc --require t2m:abs=0.01 --require tp:mean-abs=1e-5,min=0`
}

func (c *compressCommand) Run(ctx context.Context, out io.Writer) error {
	options := convert.Options{
		Settings: convert.Settings{
			Level: c.Level, Require: c.Require, Chunks: c.Chunks, Checksum: c.Checksum, Portable: c.Portable, Model: c.Model, Coder: c.Coder,
		},
		Threads: int(c.Threads), Force: c.Force, Replace: c.Replace, DryRun: c.DryRun,
	}
	if c.Plan != "" {
		text, err := os.ReadFile(c.Plan)
		if err != nil {
			return err
		}
		options.Plan = new(convert.Result)
		if err := json.Unmarshal(text, options.Plan); err != nil {
			return fmt.Errorf("%s: not what compress --json prints: %w", c.Plan, err)
		}
	}
	return converter{convert.Compress, convert.CompressFolder}.run(ctx, out, c.Input, c.Output, options, c.JSON)
}

type decompressCommand struct {
	Input   string `arg:"" help:"A compressed file, or a folder."`
	Output  string `arg:"" help:"The file or folder to write."`
	Threads uint   `placeholder:"N" help:"How many cores to use. The default is all."`
	Force   bool   `help:"Overwrite an output."`
	JSON    bool   `help:"Print the result as JSON."`
}

func (c *decompressCommand) Run(ctx context.Context, out io.Writer) error {
	options := convert.Options{Threads: int(c.Threads), Force: c.Force}
	return converter{convert.Decompress, convert.DecompressFolder}.run(ctx, out, c.Input, c.Output, options, c.JSON)
}
