package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// copyUnread copies a file that nothing has shown to be sound. Without force, it replaces an earlier run's output only
// if the file does not look like the wreck of what that was made from.
func copyUnread(ctx context.Context, e *entry, force bool) (Result, error) {
	if force || !draft.IsUnchangedOutput(e.output) {
		return copyFile(ctx, e, force)
	}
	kind, err := source.KindOf(e.output)
	if err != nil {
		return Result{}, fileerror.About(e.output, err)
	}
	if kind != source.Other && e.kind == source.Other {
		return Result{}, fmt.Errorf("it is no longer netCDF, HDF5 or GRIB, and its output %w", ErrExists)
	}
	cut, err := isCutFrom(ctx, e.input, e.output)
	if err != nil {
		return Result{}, err
	}
	if cut {
		return Result{}, fmt.Errorf("it has been cut short, and its whole copy %w", ErrExists)
	}
	return copyFile(ctx, e, true)
}

func copyFile(ctx context.Context, e *entry, overwrite bool) (Result, error) {
	same, err := sameContents(ctx, e.input, e.output)
	if err != nil || same {
		return Result{Status: UpToDate}, err
	}
	if exists(e.output) && !overwrite {
		return Result{}, fileerror.About(e.output, ErrExists)
	}
	d, err := draft.New(e.output, overwrite)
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
	if e.kind != source.Other {
		d.MarkAsData()
	}
	if err := d.Finish(e.input, e.info); err != nil {
		return Result{}, err
	}
	return Result{Status: Copied, InputBytes: e.info.Size(), OutputBytes: e.info.Size(), Ratio: 1}, d.Publish()
}

// copySymlink never puts a link in the place of a file, even with force: the link may lead to that very file, or to
// another output that is replaced in its turn.
func copySymlink(e *entry, force bool) (Result, error) {
	target, err := os.Readlink(e.input)
	if err != nil {
		return Result{}, err
	}
	existing, err := os.Lstat(e.output)
	if err == nil {
		if existing.Mode()&fs.ModeSymlink == 0 {
			return Result{}, fmt.Errorf("it is a symbolic link, and its output %s is not: that is kept", e.output)
		}
		earlier, _ := os.Readlink(e.output)
		if earlier == target {
			return Result{Status: UpToDate}, nil
		}
		// A link keeps its source's time, so an earlier run's link is the older one once the source has changed.
		force = force || existing.ModTime().Before(e.info.ModTime())
	}
	return Result{Status: Linked}, draft.Create(e.output, force, func(path string) error {
		if err := os.Symlink(target, path); err != nil {
			return err
		}
		modified := unix.NsecToTimeval(e.info.ModTime().UnixNano())
		return unix.Lutimes(path, []unix.Timeval{modified, modified})
	})
}

// linkCopy makes the output of a hard link a hard link to the output of the file's first name.
func linkCopy(e *entry, force bool) (Result, error) {
	overwrite := force
	if !force && draft.IsUnchangedOutput(e.output) {
		// A file that is no data, such as an emptied one, does not take the place of one that is.
		kind, _ := source.KindOf(e.output)
		overwrite = kind == source.Other || e.kind != source.Other
	}
	return Result{Status: Linked}, draft.Link(e.first.output, e.output, overwrite)
}
