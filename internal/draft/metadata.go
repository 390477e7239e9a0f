package draft

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridpress/gridpress/internal/fileerror"
)

const (
	// outputMark is an extended attribute with the size and time that an output was given. It tells an earlier run's
	// output, which a folder run may replace, from a file that someone else wrote or changed.
	outputMark = "user.gridpress.output"
	// dataMark is an extended attribute on an output that was netCDF, HDF5 or GRIB when it was written. It still says
	// so once the file's signature is lost.
	dataMark = "user.gridpress.data"
	// longestAttribute is Linux's limit on an extended attribute's value, and on the list of their names.
	longestAttribute = 64 << 10
)

func markOf(path string) []byte {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return fmt.Append(nil, info.Size(), info.ModTime().UnixNano())
}

// IsUnchangedOutput reports whether a file is a published draft that nobody has written to since.
func IsUnchangedOutput(path string) bool {
	mark := make([]byte, 64)
	n, err := unix.Lgetxattr(path, outputMark, mark)
	return err == nil && bytes.Equal(mark[:n], markOf(path))
}

// MarkAsData notes that the draft is netCDF, HDF5 or GRIB, where the file system has extended attributes.
func (d *Draft) MarkAsData() {
	_ = unix.Setxattr(d.Path, dataMark, []byte{'1'}, 0)
}

// IsMarkedAsData reports whether a file was a draft on which [Draft.MarkAsData] was called.
func IsMarkedAsData(path string) bool {
	_, err := unix.Lgetxattr(path, dataMark, nil)
	return err == nil
}

// CanKeepOwner reports whether the output can be given the owner and group of a file. Only a trial tells, since that
// depends on the folder and the file server as well as on the user.
func (d *Draft) CanKeepOwner(info fs.FileInfo) (bool, error) {
	if err := os.WriteFile(d.Path, nil, 0o600); err != nil {
		return false, fileerror.About(d.output, err)
	}
	copyOwner(d.Path, info)
	trial, err := os.Stat(d.Path)
	if err != nil {
		return false, fileerror.About(d.output, err)
	}
	want := info.Sys().(*syscall.Stat_t)
	got := trial.Sys().(*syscall.Stat_t)
	return got.Uid == want.Uid && got.Gid == want.Gid, fileerror.About(d.output, os.Remove(d.Path))
}

func copyOwner(path string, info fs.FileInfo) {
	owner := info.Sys().(*syscall.Stat_t)
	if os.Chown(path, int(owner.Uid), int(owner.Gid)) != nil {
		// Only root may give a file away, but others may still choose among their own groups.
		_ = os.Chown(path, -1, int(owner.Gid))
	}
}

// CopyMetadata gives a file or a folder the time, owner, extended attributes and mode of an input.
func CopyMetadata(path, input string, info fs.FileInfo) error {
	if err := os.Chtimes(path, time.Time{}, info.ModTime()); err != nil {
		return err
	}
	if !info.IsDir() {
		// If this fails, replacing the output later takes --force.
		_ = unix.Setxattr(path, outputMark, markOf(path), 0)
	}
	copyOwner(path, info)
	copyExtendedAttributes(path, input)
	return os.Chmod(path, info.Mode())
}

// copyExtendedAttributes copies users' own attributes and access control lists, as far as the file systems have them.
// The rest belong to the system, such as a file's stripes or its place on tape.
func copyExtendedAttributes(path, input string) {
	size, err := unix.Listxattr(input, nil)
	if err != nil || size == 0 {
		return
	}
	names := make([]byte, longestAttribute)
	size, err = unix.Listxattr(input, names)
	if err != nil {
		return
	}
	value := make([]byte, longestAttribute)
	for name := range strings.SplitSeq(string(names[:size]), "\x00") {
		wanted := strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "system.")
		if !wanted || name == outputMark || name == dataMark {
			continue
		}
		n, err := unix.Getxattr(input, name, value)
		if err == nil {
			_ = unix.Setxattr(path, name, value[:n], 0)
		}
	}
}
