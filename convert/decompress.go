package convert

import (
	"context"
	"fmt"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

// Decompress writes a file that needs no plugin, with the format, chunks and filters that its original had.
// Of the options, it follows Force, Part, Threads, Progress and Launch.
func Decompress(ctx context.Context, input, output string, o Options) (Result, error) {
	job := fileJob{Options: o.forRestoring(), task: restoring, input: input, output: output}
	return job.run(ctx)
}

func (o Options) forRestoring() Options {
	return Options{Force: o.Force, Part: o.Part, Threads: o.Threads, Progress: o.Progress, Launch: o.Launch}
}

// planRestoring describes a target that has the source's values and metadata, stored as they first were.
func (c *conversion) planRestoring() error {
	if !c.source.IsHDF5View() {
		return fmt.Errorf("it is not a compressed file: its format is %s", c.source.Format)
	}
	format := ncfile.Format(c.earlier.Format)
	toClassic := format.IsClassic()
	if toClassic {
		unfit, err := c.reopenAsClassic(format)
		if err != nil {
			return err
		}
		if unfit != nil {
			toClassic = false
			c.note("it stays netCDF-4, since it has been changed and no longer fits %s: %v", format, unfit)
		}
	}

	c.result.Status = Restored
	c.target = editable(c.source)
	c.target.Root().Remove(fileAttributes...)
	if toClassic {
		c.target.Format = format
	}
	for i, v := range c.target.Variables {
		if toClassic {
			v.Storage = ncfile.Storage{}
		} else if !storeRestored(v) {
			c.note("%s has gzip in place of its own filters, which are lossy or not installed", source.Name(v))
		}
		v.Remove(storageAttribute)
		c.transfers = append(c.transfers, &transfer{source: c.source.Variables[i], target: v})
	}
	return nil
}

// reopenAsClassic switches the source to netCDF's view, if all that it holds fits a netCDF-3 format.
// If not, it says why, and the source stays in HDF5's view.
func (c *conversion) reopenAsClassic(format ncfile.Format) (unfit, err error) {
	// libnetcdf 4.7 cannot open a file that is open in HDF5's view.
	c.source.Close()
	d, unfit := source.OpenNetCDF4(c.Path)
	if unfit == nil {
		unfit = d.FitsClassic(format)
		c.source = d
	}
	if unfit == nil {
		return nil, nil
	}
	c.source.Close()
	d, err = source.Open(c.Path)
	if err == nil {
		c.source = d
	}
	return unfit, err
}
