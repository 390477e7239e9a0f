package convert

import (
	"context"
	"fmt"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// Decompress writes a file that needs no plugin, with the format, chunks and filters that its original had.
// Of the options, it follows Force, Threads, Progress and Launch.
func Decompress(ctx context.Context, input, output string, o Options) (Result, error) {
	return convertFile(ctx, restoring, input, output, o.forRestoring())
}

func (o Options) forRestoring() Options {
	return Options{Force: o.Force, Threads: o.Threads, Progress: o.Progress, Launch: o.Launch, worker: o.worker}
}

func (c *conversion) planRestoring() error {
	if !c.source.IsHDF5View() {
		return fmt.Errorf("it is not a compressed file: its format is %s", c.source.Format)
	}
	format := ncfile.Format(c.source.Root().Text(formatAttribute))
	if c.InFolder && format == "" && !usesFilter(c.source) { // to be copied
		c.result.Status = Unchanged
		return nil
	}
	if format.IsClassic() {
		if err := c.reopenAsClassic(format); err != nil {
			c.result.Notes = append(c.result.Notes, fmt.Sprintf("it stays netCDF-4, since it has been changed and no longer fits %s: %v", format, err))
		}
	}
	c.target, c.result.Status = editable(c.source), Restored
	c.target.Root().Remove(readmeAttribute, settingsAttribute, formatAttribute, nameAttribute, sizeAttribute, hashAttribute)
	for i, v := range c.target.Variables {
		if !c.source.IsHDF5View() {
			v.Storage = ncfile.Storage{}
			v.Remove(storageAttribute)
		} else if note := storeRestored(v); note != "" {
			c.result.Notes = append(c.result.Notes, note)
		}
		c.transfers = append(c.transfers, &transfer{source: c.source.Variables[i], target: v})
	}
	if !c.source.IsHDF5View() {
		c.target.Format = format
	}
	return nil
}

func (c *conversion) reopenAsClassic(format ncfile.Format) error {
	d, err := ncfile.OpenNetCDF4(c.Path)
	if err != nil {
		return err
	}
	if err := d.FitsClassic(format); err != nil {
		d.Close()
		return err
	}
	c.source.Close()
	c.source = d
	return nil
}
