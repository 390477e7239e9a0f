package convert

import (
	"context"
	"fmt"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

// Decompress gives back the bytes of a compressed file's source, and checks their SHA-256. Where the file cannot do so,
// or with ValuesOnly, it writes a file that needs no plugin, with the format, chunks and filters that the source had.
// With Replace, output may be empty. It also follows DiscardEdits, Force, Threads, Progress and Launch.
func Decompress(ctx context.Context, input, output string, o Options) (Result, error) {
	job := newJob(restoring, input, output, o.forRestoring())
	if err := job.checkArguments(); err != nil {
		return Result{}, err
	}
	job.worker = o.Launch.newWorker()
	defer job.worker.Stop()
	made, err := job.readProvenance(ctx, input)
	if err != nil {
		return Result{}, err
	}
	if o.Replace && !made.isCompressed() {
		return Result{Input: input, Output: input, Status: Unchanged, Reason: "it is not compressed"}, nil
	}
	return job.decompress(ctx, made)
}

func (o Options) forRestoring() Options {
	return Options{
		Settings:     Settings{ValuesOnly: o.ValuesOnly},
		Threads:      o.Threads,
		Force:        o.Force,
		Replace:      o.Replace,
		DiscardEdits: o.DiscardEdits,
		Part:         o.Part,
		Progress:     o.Progress,
		Launch:       o.Launch,
	}
}

// decompress rebuilds the source's bytes if it can, and restores values and metadata otherwise.
func (j *fileJob) decompress(ctx context.Context, made provenance) (Result, error) {
	var notes []string
	if made.HasRecord && !j.ValuesOnly {
		result, err := j.rebuild(ctx, made)
		if err != nil || result.Status != Unchanged {
			return result, err
		}
		notes = append(notes, "it has the present values and metadata, not the source's bytes, since "+result.Reason)
	}
	if j.mayBeUpToDate() && j.holdsValues(ctx) {
		return Result{Status: UpToDate}, nil
	}
	result, err := j.run(ctx)
	result.Notes = append(notes, result.Notes...)
	return result, err
}

// mayBeUpToDate reports whether the output is one that an earlier folder run may have left.
func (j *fileJob) mayBeUpToDate() bool {
	return j.inFolder && !j.Replace && exists(j.output) && !j.Force
}

// rebuild works on a copy of the job, whose output may have another name.
func (j fileJob) rebuild(ctx context.Context, made provenance) (Result, error) {
	j.task = rebuilding
	if made.isFromGRIB() {
		j.rename = gribName
	}
	if j.inFolder && !j.Replace {
		// The tree's own file of that name is never overwritten.
		j.Force = j.Force && (j.rename(j.input) == j.input || !exists(j.rename(j.input)))
		j.output = j.rename(j.output)
	}
	if j.mayBeUpToDate() && j.holdsSource(ctx, made) {
		return Result{Status: UpToDate, SameBytes: true, SHA256: made.SHA256}, nil
	}
	if j.mayBeUpToDate() && !made.Sealed && j.holdsValues(ctx) {
		return Result{Status: UpToDate}, nil
	}
	return j.run(ctx)
}

// planRestoring describes a target that has the source's values and metadata, stored as they first were.
func (c *conversion) planRestoring() error {
	if !c.source.IsHDF5View() {
		return fmt.Errorf("it is not a compressed file: its format is %s", c.source.Format)
	}
	if err := c.checkSeal(); err != nil && !c.ValuesOnly {
		return fmt.Errorf("%w; --values-only restores it as it is", err)
	} else if err != nil {
		c.note("its input may have wrong values, since %v", err)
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
