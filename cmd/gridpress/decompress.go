package main

import (
	"context"
	"io"
)

type decompressCommand struct {
	Input  string `arg:"" help:"A compressed file, or a folder."`
	Output string `arg:"" help:"The file or folder to write."`
	Force  bool   `help:"Overwrite an output."`

	commonFlags
}

func (c *decompressCommand) Run(ctx context.Context, out io.Writer) error {
	options := c.options()
	options.Force = c.Force
	return decompressor.run(ctx, out, c.Input, c.Output, options, c.JSON)
}
