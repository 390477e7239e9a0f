package convert

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// entry is something in the input tree.
type entry struct {
	input, output string
	info          fs.FileInfo
	kind          source.Kind
	err           error // why it cannot be read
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

func resolveBoth(input, output string) (from, to string, err error) {
	from, err = resolve(input)
	to, outputErr := resolve(output)
	return from, to, errors.Join(fileerror.About(input, err), fileerror.About(output, outputErr))
}

// listTree returns what lies in the input folder, but for drafts and an output folder inside it.
func listTree(input, output string) (entries []entry, err error) {
	from, to, err := resolveBoth(input, output)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(from, func(path string, found fs.DirEntry, err error) error {
		below := strings.TrimPrefix(path, from)
		e := entry{input: filepath.Join(input, below), output: filepath.Join(output, below), err: err}
		if err == nil && found.IsDir() && (draft.IsFolder(found.Name()) || path == to && to != from) {
			return filepath.SkipDir
		}
		if e.err == nil {
			e.info, e.err = found.Info()
		}
		if e.err == nil && e.info.Mode().IsRegular() {
			e.kind, e.err = source.KindOf(e.input)
		}
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

func (e entry) size() int64 {
	if e.err != nil {
		return 0
	}
	return e.info.Size()
}

func (e entry) isCopied() bool { return e.kind == source.Other || e.kind == source.GRIB }

func (e entry) isFolder() bool { return e.err == nil && e.info.IsDir() }

// eachEntry calls work on every entry, with options whose progress counts towards the whole tree's.
func eachEntry(ctx context.Context, entries []entry, o Options, work func(entry, Options)) error {
	var done, total int64
	for _, e := range entries {
		total += e.size()
	}
	show := o.Progress
	for _, e := range entries {
		if show != nil {
			o.Progress = func(part, whole int64) { show(done+int64(ratio(part, whole)*float64(e.size())), total) }
		}
		if work(e, o); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		done += e.size()
	}
	return nil
}
