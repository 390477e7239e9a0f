package convert

import (
	"context"
	"fmt"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
)

func (e *entry) job(t task, o Options) *fileJob {
	job := &fileJob{Options: o, task: t, input: e.input, output: e.output}
	job.Part = Part{}
	for _, link := range e.links {
		job.links = append(job.links, link.input)
	}
	return job
}

// compressEntry compresses a file of a tree, unless an earlier run has. A file that would not get smaller is copied.
func compressEntry(ctx context.Context, e *entry, o Options) (Result, error) {
	job := e.job(compressing, o)
	if o.Replace || o.DryRun {
		return job.run(ctx)
	}
	if exists(e.output) && !o.Force {
		upToDate, err := checkEarlierOutput(ctx, e, o)
		if err != nil || upToDate {
			return Result{Status: UpToDate}, err
		}
		job.refresh = true
	}
	left, err := job.run(ctx)
	if err != nil || left.Status != Unchanged {
		return left, err
	}
	result, err := copyFile(ctx, e, o.Force || job.refresh)
	result.Reason = left.Reason
	return result, err
}

// checkEarlierOutput reports whether an entry's output is up to date. It fails unless the output may be replaced.
func checkEarlierOutput(ctx context.Context, e *entry, o Options) (upToDate bool, err error) {
	refuse := func(why string) error { return fileerror.About(e.output, fmt.Errorf("%s, and %w", why, ErrExists)) }
	isCopy, err := sameContents(ctx, e.input, e.output)
	if err != nil || isCopy {
		return false, err
	}
	made, err := o.readProvenance(ctx, e.output)
	if err != nil {
		return false, refuse("it cannot be read")
	}
	if made.isCompressed() {
		if made.Settings != o.String() {
			return false, refuse("it was made with other options")
		}
		hash, err := hashFile(ctx, e.input)
		if err != nil || hash == made.InputSHA256 {
			return true, err
		}
	}
	if !draft.IsUnchangedOutput(e.output) {
		return false, refuse("it may have been edited since it was made")
	}
	return false, nil
}

// decompressEntry restores an HDF5 file of a tree, unless an earlier run has. One that is not compressed is copied.
func decompressEntry(ctx context.Context, e *entry, o Options) (Result, error) {
	made, err := o.readProvenance(ctx, e.input)
	switch {
	case err != nil:
		return Result{}, err
	case !made.isCompressed():
		return copyFile(ctx, e, o.Force || draft.IsUnchangedOutput(e.output))
	case exists(e.output) && !o.Force && isRestored(ctx, e, o):
		return Result{Status: UpToDate}, nil
	}
	return e.job(restoring, o).run(ctx)
}

// isRestored reports whether an entry's output is what restoring it would give.
func isRestored(ctx context.Context, e *entry, o Options) bool {
	output, err := o.readProvenance(ctx, e.output)
	if err != nil || output.isCompressed() {
		return false
	}
	verdict, err := verifyInWorker(ctx, e.output, e.input, o)
	return err == nil && verdict.OK
}
