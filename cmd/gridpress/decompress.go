package main

import (
	"context"
	"io"
)

type decompressCommand struct {
	Input  string `arg:"" help:"A compressed file, folder or Zarr store."`
	Output string `arg:"" help:"The file, folder or store to write."`
	Force  bool   `help:"Overwrite an output."`

	commonFlags
}

func (c *decompressCommand) Run(ctx context.Context, out io.Writer) error {
	options := c.options()
	options.Force = c.Force
	r := newRequest("decompress", []string{c.Input}, c.Output, options, storeOptions{Scheduler: c.Scheduler})
	return decompressor.run(ctx, out, r, c.JSON)
}
