package convert

import (
	"context"
	"fmt"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

func (e *entry) job(t task, o Options) *fileJob {
	job := newJob(t, e.input, e.output, o)
	job.Part = Part{}
	job.inFolder = true
	for _, link := range e.links {
		job.links = append(job.links, link.input)
	}
	return job
}

// compressEntry compresses a file of a tree. A file that would not get smaller is copied.
func compressEntry(ctx context.Context, e *entry, o Options) (Result, error) {
	if e.kind == source.GRIB {
		return compressGRIBEntry(ctx, e, o)
	}
	job := e.job(compressing, o)
	result, err := compressUnlessUpToDate(ctx, job)
	if err != nil || result.Status != Unchanged || o.Replace || o.DryRun {
		return result, err
	}
	copied, err := copyFile(ctx, e, o.Force || job.refresh)
	copied.Reason = result.Reason
	return copied, err
}

func compressUnlessUpToDate(ctx context.Context, job *fileJob) (Result, error) {
	if !job.Replace && !job.DryRun && !job.Force && exists(job.output) {
		upToDate, err := job.checkEarlierOutput(ctx)
		if err != nil || upToDate {
			return Result{Status: UpToDate}, err
		}
		job.refresh = true
	}
	return job.run(ctx)
}

// checkEarlierOutput reports whether the output is up to date. If it is not, it fails unless that may be replaced.
func (j *fileJob) checkEarlierOutput(ctx context.Context) (upToDate bool, err error) {
	refuse := func(why string) error { return fileerror.About(j.output, fmt.Errorf("%s, and %w", why, ErrExists)) }
	isCopy, err := sameContents(ctx, j.input, j.output)
	if err != nil || isCopy {
		return false, err
	}
	made, err := j.readProvenance(ctx, j.output)
	if err != nil {
		return false, refuse("it cannot be read")
	}
	if made.isCompressed() {
		if made.Settings != j.String() {
			return false, refuse("it was made with other options")
		}
		hash, err := hashFile(ctx, j.input)
		if err != nil || hash == made.InputSHA256 {
			return true, err
		}
	}
	if !draft.IsUnchangedOutput(j.output) {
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
	case !made.isCompressed() && o.Replace:
		return Result{Status: Unchanged}, nil
	case !made.isCompressed():
		return copyFile(ctx, e, o.Force || draft.IsUnchangedOutput(e.output))
	}
	job := e.job(restoring, o)
	result, err := job.decompress(ctx, made)
	if result.SameBytes && made.isFromGRIB() {
		e.renameOutputs(gribName)
	}
	return result, err
}

// holdsSource reports whether the job's output already has the bytes of a compressed file's source.
func (j *fileJob) holdsSource(ctx context.Context, made provenance) bool {
	hash, err := hashFile(ctx, j.output)
	return err == nil && hash == made.SHA256 && (made.Sealed || j.DiscardEdits || j.holdsValues(ctx))
}

// holdsValues reports whether the job's output is a plain file with the input's values and metadata.
func (j *fileJob) holdsValues(ctx context.Context) bool {
	output, err := j.readProvenance(ctx, j.output)
	if err != nil || output.isCompressed() {
		return false
	}
	verdict, err := verifyInWorker(ctx, j.output, j.input, j.Options)
	return err == nil && verdict.OK
}
