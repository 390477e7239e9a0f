package draft

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/gridpress/gridpress/internal/fileerror"
)

// Name is one name of a file that is being replaced. The two paths differ where the new file has another extension.
type Name struct{ Old, New string }

// CheckNoWriter fails if a program has a file open for writing. If the file were replaced or removed, all that the
// program wrote afterwards would be lost.
func CheckNoWriter(path string) error {
	info, err := os.Lstat(path)
	if err == nil && info.Mode().IsRegular() && hasWriter(path) {
		return fileerror.About(path, errors.New("a program has it open for writing"))
	}
	return nil
}

// readyPath is where a finished draft waits while it replaces several names. It follows from the version of the old
// file and from how the draft was made, so that only the same job on the same file finds it again.
func (d *Draft) readyPath(old fs.FileInfo, job string) string {
	inode := old.Sys().(*syscall.Stat_t).Ino
	hash := sha256.Sum256(fmt.Append(nil, inode, old.Size(), old.ModTime().UnixNano(), job))
	return fmt.Sprintf("%s/ready-%x", d.folder.Name(), hash[:16])
}

// Resume reports whether a run was killed in the middle of [Draft.Replace] with the same arguments. If so, the draft is
// that run's finished one, and Replace completes the work.
func (d *Draft) Resume(old fs.FileInfo, job string) bool {
	ready := d.readyPath(old, job)
	if _, err := os.Lstat(ready); err != nil {
		return false
	}
	d.Path = ready
	d.resumable = true
	return true
}

// Replace puts a finished draft in the place of a file, under each of its names. The first name is the one that the
// draft was made for. It is replaced last, so a run that is killed on the way leaves the hard links split only until
// the next run, which finds the draft through that name.
func (d *Draft) Replace(names []Name, old fs.FileInfo, job string) error {
	first := names[0]
	if err := CheckNoWriter(first.Old); err != nil {
		return err
	}
	if len(names) == 1 && !d.resumable {
		// This needs no hard links, which some file systems lack.
		if err := d.Publish(); err != nil {
			return err
		}
		return first.removeOld()
	}
	ready := d.readyPath(old, job)
	if err := os.Rename(d.Path, ready); err != nil {
		return fileerror.About(first.Old, err)
	}
	d.Path = ready
	for _, name := range slices.Backward(names) {
		if err := d.linkAs(name.New); err != nil {
			return fileerror.About(name.New, err)
		}
		d.resumable = true
		if err := name.removeOld(); err != nil {
			return err
		}
	}
	d.removeFolder()
	return syncFolderOf(first.New)
}

// linkAs gives the draft another name in one step. It works in the draft's own folder, so it leaves nothing elsewhere.
func (d *Draft) linkAs(name string) error {
	link := d.folder.Name() + "/link"
	if err := os.RemoveAll(link); err != nil {
		return err
	}
	if err := os.Link(d.Path, link); err != nil {
		return err
	}
	return os.Rename(link, name)
}

// removeOld waits until the new name is on the disk, so that a power cut cannot lose both.
func (n Name) removeOld() error {
	if n.Old == n.New {
		return nil
	}
	if err := syncFolderOf(n.New); err != nil {
		return err
	}
	return fileerror.About(n.Old, os.Remove(n.Old))
}

// Link gives a file another name in one step, unless it has that name already.
func Link(file, name string, overwrite bool) error {
	if AreLinked(file, name) {
		return nil
	}
	return Create(name, overwrite, func(path string) error { return os.Link(file, path) })
}

// AreLinked reports whether two paths are hard links to one file.
func AreLinked(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
