package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// FolderResult is what was done with a folder tree.
type FolderResult struct {
	Input  string `json:"input"`
	Output string `json:"output"`
	// The sizes are of the files that this run converted.
	InputBytes  int64    `json:"input_bytes"`
	OutputBytes int64    `json:"output_bytes"`
	Ratio       float64  `json:"ratio"`
	Seconds     float64  `json:"seconds"`
	Failures    []string `json:"failures"`
	// Notes are what the user should know about the tree as a whole.
	Notes []string `json:"notes,omitempty"`
	Files []Result `json:"files"`
}

// folderRun is a conversion of a tree.
type folderRun struct {
	Options
	task     task
	entries  []*entry // of the whole tree, whatever the part
	result   FolderResult
	outcomes map[*entry]outcome // of the first names of files that have several
}

// outcome is what became of an entry.
type outcome struct {
	Result
	err error
}

// CompressFolder compresses the netCDF and HDF5 files of a tree, and with GRIB those too. It copies the rest, and those
// that would not get smaller.
// It goes on past a file that fails, and leaves alone what an earlier run made from the same source.
// With Replace, output may be empty.
func CompressFolder(ctx context.Context, input, output string, o Options) (FolderResult, error) {
	if o.Plan != nil {
		return FolderResult{}, wrongArgument("a plan is for one file, not a folder")
	}
	if err := o.Validate(); err != nil {
		return FolderResult{}, err
	}
	run := folderRun{Options: o, task: compressing}
	return run.convert(ctx, input, output)
}

// DecompressFolder restores the compressed files of a tree, and copies the rest. With Replace, output may be empty.
func DecompressFolder(ctx context.Context, input, output string, o Options) (FolderResult, error) {
	run := folderRun{Options: o.forRestoring(), task: restoring}
	return run.convert(ctx, input, output)
}

func (f *folderRun) convert(ctx context.Context, input, output string) (FolderResult, error) {
	began := time.Now()
	f.result = FolderResult{Input: input, Output: output, Failures: []string{}, Files: []Result{}}
	f.outcomes = map[*entry]outcome{}
	if err := errors.Join(f.Part.validate(), f.checkOutput(input, output)); err != nil {
		return f.result, err
	}
	var err error
	f.entries, err = listTree(input, cmp.Or(output, input))
	if err != nil {
		return f.result, err
	}
	if err := f.checkNames(ctx); err != nil {
		return f.result, fileerror.About(input, err)
	}

	err = eachEntry(ctx, f.Part.of(f.entries), f.Options, func(e *entry, o Options) func() {
		if e.first != nil {
			return func() {
				result, err := f.followFirstName(e)
				f.record(e, outcome{result, err})
			}
		}
		result, err := f.handle(ctx, e, o)
		return func() { f.record(e, outcome{result, err}) }
	})
	if err != nil {
		return f.result, err
	}
	if !f.DryRun {
		f.finishFolders()
	}
	f.noteGRIB(f.Part.of(f.entries))
	f.noteStores()
	f.result.Ratio = ratio(f.result.InputBytes, f.result.OutputBytes)
	f.result.Seconds = time.Since(began).Seconds()
	return f.result, nil
}

func (f *folderRun) checkOutput(input, output string) error {
	if output == "" && !f.Replace && !f.DryRun {
		return errNoOutput
	}
	from, to, err := resolveBoth(input, cmp.Or(output, input))
	switch {
	case err != nil:
		return err
	case f.Replace && from != to:
		return errNotInPlace
	case f.Replace || f.DryRun:
		return nil
	case from == to:
		return fileerror.About(output, draft.ErrOwnOutput)
	case strings.HasPrefix(from, to+"/"):
		return fileerror.About(output, errors.New("the output folder holds the input"))
	}
	return nil
}

// checkNames refuses, before any work, a variable or dimension that no file has.
func (f *folderRun) checkNames(ctx context.Context) error {
	if len(f.Require)+len(f.Chunks) == 0 {
		return nil
	}
	o := f.Options
	o.worker = o.Launch.newWorker()
	defer o.worker.Stop()
	var unknown []string
	for _, e := range f.entries {
		if !f.converts(e) || ctx.Err() != nil {
			continue
		}
		answer, err := o.ask(ctx, request{Task: checkingNames, Path: e.input})
		if err != nil {
			continue // A bad file is reported in its turn.
		}
		if unknown == nil {
			unknown = answer.Complaints
		}
		unknown = slices.DeleteFunc(slices.Clone(unknown), func(complaint string) bool {
			return !slices.Contains(answer.Complaints, complaint)
		})
		if len(unknown) == 0 {
			return nil
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("%s in any file", strings.Join(unknown, ", and "))
	}
	return nil
}

// converts reports whether an entry is of a kind that this run converts.
func (f *folderRun) converts(e *entry) bool {
	if f.task == restoring {
		return e.kind == source.HDF5
	}
	return e.kind != source.Other && (e.kind != source.GRIB || f.GRIB)
}

func (f *folderRun) handle(ctx context.Context, e *entry, o Options) (Result, error) {
	switch {
	case e.err != nil:
		return Result{}, e.err
	case f.converts(e) && f.task == compressing:
		return compressEntry(ctx, e, o)
	case f.converts(e):
		return decompressEntry(ctx, e, o)
	case f.Replace || f.DryRun:
		return Result{Status: Unchanged, Notes: misnamed(e)}, nil
	case e.isFolder():
		return Result{}, makeFolder(e)
	case e.isSymlink():
		return copySymlink(e, f.Force)
	case !e.isRegular():
		return Result{}, errors.New("not a regular file, a folder or a link")
	}
	result, err := copyUnread(ctx, e, f.Force)
	result.Notes = misnamed(e)
	return result, err
}

// misnamed returns a note on a file that is named as data and is none, since it may have been emptied or overwritten.
func misnamed(e *entry) []string {
	if e.isRegular() && e.kind == source.Other && source.IsNamedAsData(e.name) {
		return []string{"despite its name, it is " + source.WhyOtherKind(e.input).Error()}
	}
	return nil
}

// followFirstName does for a hard link what was done for the file's first name.
func (f *folderRun) followFirstName(e *entry) (Result, error) {
	first := f.outcomes[e.first]
	switch {
	case first.err != nil:
		return Result{}, fmt.Errorf("it is a hard link to %s, which failed", e.first.input)
	case f.DryRun:
		return Result{Status: Unchanged}, nil
	case f.Replace && (first.Status == UpToDate || first.Status == Unchanged):
		return Result{Status: first.Status}, nil
	case f.Replace:
		return Result{Status: Linked}, nil // It was replaced together with the first name.
	case draft.AreLinked(e.first.output, e.output):
		return Result{Status: UpToDate}, nil
	}
	return linkCopy(e, f.Force)
}

func (f *folderRun) record(e *entry, o outcome) {
	if e.links != nil {
		f.outcomes[e] = o
	}
	if o.err == nil && e.isFolder() {
		return
	}
	r := o.Result
	if o.err != nil {
		r = Result{Status: Failed, Error: fileerror.About(e.input, o.err).Error()}
		f.result.Failures = append(f.result.Failures, r.Error)
	}
	r.Input = e.input
	r.Output = e.output
	if r.Status.isConverted() || r.Status == Estimated {
		f.result.InputBytes += r.InputBytes
		f.result.OutputBytes += r.OutputBytes
	}
	f.result.Files = append(f.result.Files, r)
}

// makeFolder leaves the folder open to its owner, so that it can be filled.
func makeFolder(e *entry) error {
	if err := os.MkdirAll(e.output, 0o777); err != nil {
		return err
	}
	return os.Chmod(e.output, e.info.Mode()|ownerAll)
}

// finishFolders comes last, since writing in a folder needs permission and changes its time.
func (f *folderRun) finishFolders() {
	for _, e := range slices.Backward(f.entries) {
		if !e.isFolder() {
			continue
		}
		if f.Part.isWhole() && len(f.result.Failures) == 0 {
			// No draft that is left can be one that a later run would resume.
			draft.Sweep(e.output)
		}
		mode := e.info.Mode()
		if !f.Part.isWhole() && !f.Replace {
			// The other parts may still be filling it.
			mode |= ownerAll
		}
		err := draft.CopyMetadata(e.output, e.input, withMode{e.info, mode})
		if err != nil && !f.Replace {
			f.record(e, outcome{err: err})
		}
	}
}

// withMode is a file's description with another mode.
type withMode struct {
	os.FileInfo
	mode os.FileMode
}

func (w withMode) Mode() os.FileMode { return w.mode }

func (f *folderRun) noteStores() {
	for _, e := range foldStores(f.entries) {
		if e.isStore {
			note := e.input + " is a Zarr store, whose files stay as they are: give its own path to convert it"
			f.result.Notes = append(f.result.Notes, note)
		}
	}
}
