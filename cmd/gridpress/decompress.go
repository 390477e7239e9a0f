package main

import (
	"context"
	"io"
)

type decompressCommand struct {
	Input  string `arg:"" help:"A compressed file, folder or Zarr store."`
	Output string `arg:"" optional:"" help:"The file, folder or store to write. Not needed with --replace."`

	Replace      bool `help:"Work in place."`
	ValuesOnly   bool `xor:"form" help:"Restore values and metadata, not the source's bytes: GRIB gives netCDF-4."`
	DiscardEdits bool `xor:"form" help:"Give the source's bytes even if the compressed file has been edited."`
	Force        bool `help:"Overwrite an output, and replace a protected file."`

	commonFlags
}

func (c *decompressCommand) Run(ctx context.Context, out io.Writer) error {
	options := c.options()
	options.Replace = c.Replace
	options.ValuesOnly = c.ValuesOnly
	options.DiscardEdits = c.DiscardEdits
	options.Force = c.Force
	r := newRequest("decompress", []string{c.Input}, c.Output, options, storeOptions{Scheduler: c.Scheduler})
	return decompressor.run(ctx, out, r, c.JSON)
}
