package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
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

// entry is something in the input tree.
type entry struct {
	input, output string
	info          fs.FileInfo
	kind          kind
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
	o.inFolder = true
	return (&folderRun{Options: o, convert: compressEntry}).run(ctx, input, output)
}

// DecompressFolder restores the compressed files of a tree, and copies the rest.
func DecompressFolder(ctx context.Context, input, output string, o Options) (FolderResult, error) {
	o = Options{Force: o.Force, Threads: o.Threads, Progress: o.Progress}
	return (&folderRun{Options: o, convert: decompressEntry}).run(ctx, input, output)
}

func (f *folderRun) run(ctx context.Context, input, output string) (FolderResult, error) {
	began := time.Now()
	f.result, f.linked = FolderResult{Input: input, Output: output, Failures: []string{}, Files: []Result{}}, map[[2]uint64]*firstName{}
	if err := f.list(input, output); err != nil {
		return f.result, err
	}
	if err := f.checkNames(); err != nil {
		return f.result, about(input, err)
	}
	err := f.each(ctx, f.Options, func(e entry, o Options) {
		if result, err := f.handle(ctx, e, o); err != nil || !e.info.IsDir() {
			f.record(e, result, err)
		}
	})
	if err != nil {
		return f.result, err
	}
	for _, e := range slices.Backward(f.entries) { // last, since writing in a folder needs leave and changes its time
		if e.info.IsDir() && !f.DryRun {
			if err := copyMetadata(e.output, e.info); err != nil && !f.Replace {
				f.record(e, Result{}, err)
			}
		}
	}
	f.result.Ratio, f.result.Seconds = ratio(f.result.InputBytes, f.result.OutputBytes), time.Since(began).Seconds()
	return f.result, nil
}

// each calls work on every entry, with options whose progress counts towards the whole tree's.
func (f *folderRun) each(ctx context.Context, o Options, work func(entry, Options)) error {
	var done, total int64
	for _, e := range f.entries {
		total += e.info.Size()
	}
	for _, e := range f.entries {
		if f.Progress != nil {
			o.Progress = func(part, whole int64) { f.Progress(done+int64(ratio(part, whole)*float64(e.info.Size())), total) }
		}
		if work(e, o); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		done += e.info.Size()
	}
	return nil
}

func (f *folderRun) record(e entry, r Result, err error) {
	if r.Input, r.Output = e.input, e.output; err != nil {
		r = Result{Input: e.input, Output: e.output, Status: Failed, Error: about(e.input, err).Error()}
		f.result.Failures = append(f.result.Failures, r.Error)
	}
	if r.Status == Compressed || r.Status == Restored || r.Status == Estimated {
		f.result.InputBytes += r.InputBytes
		f.result.OutputBytes += r.OutputBytes
	}
	f.result.Files = append(f.result.Files, r)
}

// resolve returns the real, absolute path of something that need not exist yet.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if clean := filepath.Clean(path); errors.Is(err, fs.ErrNotExist) && filepath.Dir(clean) != clean {
		resolved, err = resolve(filepath.Dir(clean))
		return filepath.Join(resolved, filepath.Base(clean)), err
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return resolve(working + "/" + resolved)
}

func (f *folderRun) list(input, output string) error {
	if output == "" && !f.Replace && !f.DryRun {
		return wrongArgument("an output is needed, or --replace")
	} else if output == "" {
		output = input
	}
	from, err := resolve(input)
	to, outputErr := resolve(output)
	switch {
	case err != nil || outputErr != nil:
		return errors.Join(about(input, err), about(output, outputErr))
	case f.Replace && from != to:
		return wrongArgument("--replace works in place: give no output, or the input again")
	case f.Replace || f.DryRun:
	case from == to:
		return about(output, errors.New("the output is the input: only compress --replace works in place"))
	case strings.HasPrefix(from, to+"/"):
		return about(output, errors.New("the output folder holds the input"))
	}
	return filepath.WalkDir(from, func(path string, found fs.DirEntry, err error) error {
		below := strings.TrimPrefix(path, from)
		e := entry{input: filepath.Join(input, below), output: filepath.Join(output, below)}
		if err == nil && found.IsDir() && (isDraft(found.Name()) || path == to && to != from) {
			return filepath.SkipDir
		}
		if err == nil {
			e.info, err = found.Info()
		}
		if err == nil && e.info.Mode().IsRegular() {
			e.kind, err = kindOf(e.input)
		}
		if err != nil {
			f.record(e, Result{}, err)
		} else {
			f.entries = append(f.entries, e)
		}
		return nil
	})
}

// checkNames refuses, before any work, a variable or dimension that no file has.
func (f *folderRun) checkNames() error {
	if len(f.Require)+len(f.Chunks) == 0 {
		return nil
	}
	var unknown []string
	first := true
	for _, e := range f.entries {
		if e.kind == otherKind || !first && len(unknown) == 0 {
			continue
		}
		if d, err := Open(e.input); err == nil { // a bad file is reported in its turn
			lacks := unknownNames(d, f.Settings)
			if d.Close(); first {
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
	stat := e.info.Sys().(*syscall.Stat_t)
	identity := [2]uint64{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs by platform
	replaced, _ := os.Lstat(e.output)
	switch first := f.linked[identity]; {
	case e.kind == otherKind && (f.Replace || f.DryRun), first != nil && f.DryRun:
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
	case e.kind == otherKind:
		result, err = copyFile(ctx, e, f.Force)
	default:
		result, err = f.convert(ctx, e, o)
	}
	if err == nil && stat.Nlink > 1 {
		f.linked[identity] = &firstName{e.output, replaced}
	}
	return result, err
}

// recordOf returns the bookkeeping attributes of a file, which are empty unless it is a compressed one.
func recordOf(path string) map[string]string {
	record := map[string]string{}
	if d, err := Open(path); err == nil {
		defer d.Close()
		for _, name := range []string{nameAttribute, sizeAttribute, hashAttribute, settingsAttribute} {
			record[name] = d.Root().Text(name)
		}
	}
	return record
}

func compressEntry(ctx context.Context, e entry, o Options) (Result, error) {
	if _, err := os.Stat(e.output); err != nil || o.Force || o.Replace || e.input == e.output {
		return Compress(ctx, e.input, e.output, o)
	}
	record := recordOf(e.output)
	if record[nameAttribute] != recordedName(e.input) {
		return Result{}, about(e.output, ErrExists)
	}
	if record[settingsAttribute] != o.String() {
		return Result{}, about(e.output, fmt.Errorf("made with other options, it %w", ErrExists))
	}
	if record[sizeAttribute] == strconv.FormatInt(e.info.Size(), 10) {
		if hash, err := hashFile(ctx, e.input); err != nil || hash == record[hashAttribute] {
			return Result{Status: UpToDate}, err
		}
	}
	o.refresh = true
	return Compress(ctx, e.input, e.output, o)
}

func decompressEntry(ctx context.Context, e entry, o Options) (Result, error) {
	if e.kind != hdf5Kind {
		return copyFile(ctx, e, o.Force)
	}
	if _, err := os.Stat(e.output); err == nil && !o.Force {
		if verdict, err := Verify(ctx, e.output, e.input, o); err == nil && verdict.OK && recordOf(e.output)[nameAttribute] == "" {
			return Result{Status: UpToDate}, nil
		}
	}
	return Decompress(ctx, e.input, e.output, o)
}
