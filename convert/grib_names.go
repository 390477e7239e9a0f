package convert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// convertedSuffix is what a GRIB file's name gains where the command chooses the output's name: in a folder run, and
// with --replace. Restoring takes it off again. No name that a file records is ever used as a path.
const convertedSuffix = ".nc"

func sameName(path string) string { return path }

func convertedName(path string) string { return path + convertedSuffix }

func gribName(path string) string {
	name := strings.TrimSuffix(path, convertedSuffix)
	if name == "" || strings.HasSuffix(name, "/") {
		return path
	}
	return name
}

// names returns the entry and its hard links.
func (e *entry) names() []*entry { return append([]*entry{e}, e.links...) }

// renameOutputs changes the outputs of an entry and of its hard links.
func (e *entry) renameOutputs(rename func(string) string) {
	for _, name := range e.names() {
		name.output = rename(name.output)
	}
}

// compressGRIBEntry converts a GRIB file of a tree to NAME.nc, or copies it to NAME where that is better.
func compressGRIBEntry(ctx context.Context, e *entry, o Options) (Result, error) {
	result, err := convertGRIBEntry(ctx, e, o)
	if errors.Is(err, grib2.ErrUnsupported) {
		result = Result{Status: Unchanged, Reason: errors.Unwrap(err).Error()}
		err = nil
	}
	if err != nil {
		return result, err
	}
	if result.Status != Unchanged {
		err = removeCopies(ctx, e)
		e.renameOutputs(convertedName)
		return result, err
	}
	if o.Replace || o.DryRun {
		return result, nil
	}
	copied, err := copyUnread(ctx, e, o.Force)
	copied.Reason = result.Reason
	return copied, err
}

func convertGRIBEntry(ctx context.Context, e *entry, o Options) (Result, error) {
	job := e.job(compressing, o)
	if o.Replace {
		job.rename = convertedName
		return job.run(ctx)
	}
	for _, name := range e.names() {
		if exists(convertedName(name.input)) {
			return Result{Status: Unchanged, Reason: "the name " + convertedName(name.name) + " is taken"}, nil
		}
	}
	job.output = convertedName(e.output)
	result, err := compressUnlessUpToDate(ctx, job)
	if err == nil && result.Status == Unchanged && job.refresh {
		// The source has changed, and its copy takes the place of what was made from it before.
		err = os.Remove(job.output)
	}
	return result, err
}

// removeCopies removes the copies of a GRIB file that an earlier run made, now that the file has been converted.
func removeCopies(ctx context.Context, e *entry) error {
	for _, name := range e.names() {
		if draft.AreLinked(name.input, name.output) || !draft.IsUnchangedOutput(name.output) {
			continue
		}
		same, err := sameContents(ctx, name.input, name.output)
		if err == nil && same {
			err = os.Remove(name.output)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkNewName refuses to replace a file under another name that is taken, unless by the same data in the form that is
// about to be written, as a killed run may leave it. Force does not help, since the other file may be anything.
func (j *fileJob) checkNewName(ctx context.Context, name draft.Name) error {
	if name.Old == name.New || !exists(name.New) {
		return nil
	}
	original, compressed := name.Old, name.New
	if j.task == rebuilding {
		original, compressed = compressed, original
	}
	made, err := j.readProvenance(ctx, compressed)
	if err == nil && made.Sealed {
		hash, err := hashFile(ctx, original)
		if err != nil || hash == made.SHA256 {
			return err
		}
	}
	return fileerror.About(name.Old, fmt.Errorf("it would become %s, which is another file", name.New))
}

func (f *folderRun) noteGRIB(entries []*entry) {
	count := 0
	for _, e := range entries {
		if e.kind == source.GRIB {
			count++
		}
	}
	if count == 0 || f.GRIB || f.task != compressing {
		return
	}
	fate := "copied"
	if f.Replace || f.DryRun {
		fate = "left"
	}
	note := fmt.Sprintf("%d GRIB files were %s as they are: --grib converts them", count, fate)
	if count == 1 {
		note = fmt.Sprintf("1 GRIB file was %s as it is: --grib converts it", fate)
	}
	f.result.Notes = append(f.result.Notes, note)
}
