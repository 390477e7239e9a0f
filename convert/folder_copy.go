package convert

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
)

// outdated reports whether a link is older than its source. A link keeps its source's time, so an earlier run's
// is older once the source changes.
func outdated(e entry) bool {
	existing, err := os.Lstat(e.output)
	return err == nil && existing.Mode().Type() == e.info.Mode().Type() && existing.ModTime().Before(e.info.ModTime())
}

func sameContents(ctx context.Context, e entry) (bool, error) {
	first, err := hashFile(ctx, e.input)
	if err != nil {
		return false, err
	}
	second, err := hashFile(ctx, e.output)
	return first == second, err
}

func copyFile(ctx context.Context, e entry, force bool) (Result, error) {
	if existing, err := os.Lstat(e.output); err == nil && existing.Mode().IsRegular() && existing.Size() == e.info.Size() {
		if same, err := sameContents(ctx, e); err != nil || same {
			return Result{Status: UpToDate}, err
		}
	}
	d, err := draft.New(e.output, force || draft.IsUnchangedOutput(e.output))
	if err != nil {
		return Result{}, err
	}
	defer d.Discard()
	file, err := os.Create(d.Path)
	if err != nil {
		return Result{}, err
	}
	if err := errors.Join(readInto(ctx, file, e.input), file.Close()); err != nil {
		return Result{}, fileerror.About(e.output, err)
	}
	return Result{Status: Copied, InputBytes: e.info.Size(), OutputBytes: e.info.Size(), Ratio: 1}, publish(ctx, d, e.input, e.info)
}

func copySymlink(e entry, force bool) (Result, error) {
	target, err := os.Readlink(e.input)
	if existing, _ := os.Readlink(e.output); err != nil || existing == target {
		return Result{Status: UpToDate}, err
	}
	return placeLink(e.output, force || outdated(e), func(path string) error {
		if err := os.Symlink(target, path); err != nil {
			return err
		}
		modified := unix.NsecToTimeval(e.info.ModTime().UnixNano())
		return unix.Lutimes(path, []unix.Timeval{modified, modified})
	})
}

// linkAgain gives the output of a file's first name another name.
func linkAgain(first *firstName, e entry, force bool) (Result, error) {
	made, err := os.Stat(first.output)
	existing, _ := os.Lstat(e.output)
	if err != nil || os.SameFile(made, existing) {
		return Result{Status: UpToDate}, err
	}
	return placeLink(e.output, force || os.SameFile(first.replaced, existing), func(path string) error { return os.Link(first.output, path) })
}

func placeLink(output string, overwrite bool, create func(path string) error) (Result, error) {
	d, err := draft.New(output, overwrite)
	if err != nil {
		return Result{}, err
	}
	defer d.Discard()
	if err := create(d.Path); err != nil {
		return Result{}, err
	}
	return Result{Status: Linked}, d.Publish()
}
