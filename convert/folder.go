package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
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
	Files       []Result `json:"files"`
}

// folderRun is a conversion of a tree.
type folderRun struct {
	Options
	result  FolderResult
	entries []entry
	convert func(ctx context.Context, e entry, o Options) (Result, error)
	linked  map[[2]uint64]*firstName // of each file that has several, by device and inode
}

// firstName is the output of a file's first name, which its other names are linked to.
type firstName struct {
	output   string
	replaced fs.FileInfo // what was there before, if anything; links to that are outdated
}

// CompressFolder compresses the netCDF and HDF5 files of a tree, and copies the rest. It goes on past a file that
// fails, and leaves alone what an earlier run made from the same source. With Replace, output may be empty.
func CompressFolder(ctx context.Context, input, output string, o Options) (FolderResult, error) {
	if o.Plan != nil {
		return FolderResult{}, wrongArgument("a plan is for one file, not a folder")
	}
	if err := o.Validate(); err != nil {
		return FolderResult{}, err
	}
	return (&folderRun{Options: o, convert: compressEntry}).run(ctx, input, output)
}

// DecompressFolder restores the compressed files of a tree, and copies the rest.
func DecompressFolder(ctx context.Context, input, output string, o Options) (FolderResult, error) {
	return (&folderRun{Options: o.forRestoring(), convert: decompressEntry}).run(ctx, input, output)
}

func (f *folderRun) run(ctx context.Context, input, output string) (FolderResult, error) {
	began := time.Now()
	f.result, f.linked = FolderResult{Input: input, Output: output, Failures: []string{}, Files: []Result{}}, map[[2]uint64]*firstName{}
	output, err := chooseOutputFolder(input, output, f.Options)
	if err != nil {
		return f.result, err
	}
	if f.entries, err = listTree(input, output); err != nil {
		return f.result, err
	}
	f.worker = f.Launch.newWorker()
	defer f.worker.Stop()
	if err := f.checkNames(ctx); err != nil {
		return f.result, fileerror.About(input, err)
	}
	err = eachEntry(ctx, f.entries, f.Options, func(e entry, o Options) {
		if result, err := f.handle(ctx, e, o); err != nil || !e.isFolder() {
			f.record(e, result, err)
		}
	})
	if err != nil {
		return f.result, err
	}
	for _, e := range slices.Backward(f.entries) { // last, since writing in a folder needs leave and changes its time
		if e.isFolder() && !f.DryRun {
			if err := draft.CopyMetadata(e.output, e.input, e.info); err != nil && !f.Replace {
				f.record(e, Result{}, err)
			}
		}
	}
	f.result.Ratio, f.result.Seconds = ratio(f.result.InputBytes, f.result.OutputBytes), time.Since(began).Seconds()
	return f.result, nil
}

func (f *folderRun) record(e entry, r Result, err error) {
	if r.Input, r.Output = e.input, e.output; err != nil {
		r = Result{Input: e.input, Output: e.output, Status: Failed, Error: fileerror.About(e.input, err).Error()}
		f.result.Failures = append(f.result.Failures, r.Error)
	}
	if r.Status == Compressed || r.Status == Restored || r.Status == Estimated {
		f.result.InputBytes += r.InputBytes
		f.result.OutputBytes += r.OutputBytes
	}
	f.result.Files = append(f.result.Files, r)
}

// checkNames refuses, before any work, a variable or dimension that no file has.
func (f *folderRun) checkNames(ctx context.Context) error {
	if len(f.Require)+len(f.Chunks) == 0 {
		return nil
	}
	var unknown []string
	first := true
	for _, e := range f.entries {
		if e.isCopied() || ctx.Err() != nil || !first && len(unknown) == 0 {
			continue
		}
		if answer, err := f.ask(ctx, request{Task: checkingNames, Path: e.input}); err == nil { // a bad file is reported in its turn
			lacks := answer.Complaints
			if first {
				unknown, first = lacks, false
			}
			unknown = slices.DeleteFunc(unknown, func(complaint string) bool { return !slices.Contains(lacks, complaint) })
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("%s in any file", strings.Join(unknown, ", and "))
	}
	return nil
}

func (f *folderRun) handle(ctx context.Context, e entry, o Options) (result Result, err error) {
	if e.err != nil {
		return result, e.err
	}
	stat := e.info.Sys().(*syscall.Stat_t)
	identity := [2]uint64{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs by platform
	replaced, _ := os.Lstat(e.output)
	switch first := f.linked[identity]; {
	case e.isCopied() && (f.Replace || f.DryRun), first != nil && f.DryRun:
		return Result{Status: Unchanged}, nil
	case e.info.IsDir():
		if err = os.MkdirAll(e.output, 0o777); err == nil {
			err = os.Chmod(e.output, e.info.Mode()|0o700)
		}
		return result, err
	case e.info.Mode()&fs.ModeSymlink != 0:
		return copySymlink(e, f.Force)
	case !e.info.Mode().IsRegular():
		return result, errors.New("not a regular file, a folder or a link")
	case first != nil:
		return linkAgain(first, e, f.Force || f.Replace)
	case e.isCopied():
		result, err = copyFile(ctx, e, f.Force)
	default:
		result, err = f.convert(ctx, e, o)
	}
	if err == nil && stat.Nlink > 1 {
		f.linked[identity] = &firstName{e.output, replaced}
	}
	return result, err
}

// readRecord returns the bookkeeping attributes of a file, which are empty unless it is a compressed one.
func readRecord(ctx context.Context, path string, o Options) map[string]string {
	answer, _ := o.ask(ctx, request{Task: readingRecord, Path: path})
	return answer.Record
}

func compressEntry(ctx context.Context, e entry, o Options) (Result, error) {
	if _, err := os.Stat(e.output); err != nil || o.Force || o.Replace || e.input == e.output {
		return Compress(ctx, e.input, e.output, o)
	}
	record := readRecord(ctx, e.output, o)
	if record[nameAttribute] != recordedName(e.input) {
		return Result{}, fileerror.About(e.output, ErrExists)
	}
	if record[settingsAttribute] != o.String() {
		return Result{}, fileerror.About(e.output, fmt.Errorf("made with other options, it %w", ErrExists))
	}
	if record[sizeAttribute] == strconv.FormatInt(e.info.Size(), 10) {
		if hash, err := hashFile(ctx, e.input); err != nil || hash == record[hashAttribute] {
			return Result{Status: UpToDate}, err
		}
	}
	if o.refresh = draft.IsUnchangedOutput(e.output); !o.refresh {
		return Result{}, fileerror.About(e.output, fmt.Errorf("it may have been edited since it was made, and %w", ErrExists))
	}
	return Compress(ctx, e.input, e.output, o)
}

func decompressEntry(ctx context.Context, e entry, o Options) (Result, error) {
	if e.kind != source.HDF5 {
		return copyFile(ctx, e, o.Force)
	}
	if _, err := os.Stat(e.output); err == nil && !o.Force {
		if verdict, err := Verify(ctx, e.output, e.input, o); err == nil && verdict.OK && readRecord(ctx, e.output, o)[nameAttribute] == "" {
			return Result{Status: UpToDate}, nil
		}
	}
	result, err := Decompress(ctx, e.input, e.output, o)
	if err == nil && result.Status == Unchanged {
		return copyFile(ctx, e, o.Force)
	}
	return result, err
}
