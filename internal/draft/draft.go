// Package draft makes an output appear whole or not at all. A draft is written in a hidden folder beside its place,
// synced, and renamed. The folder's name follows from the output's, so the next run clears away what a killed one left.
package draft

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridpress/gridpress/internal/fileerror"
)

const (
	folderPrefix = ".gridpress-"
	folderSuffix = ".part"
	syncInterval = 100 * time.Millisecond
)

// ErrExists is for an output that is already there.
var ErrExists = errors.New("already exists: use --force to overwrite it")

// Draft is an output that does not have its name yet.
type Draft struct {
	// Path is where to write.
	Path string

	output    string
	overwrite bool
	folder    *os.File // the hidden folder, locked for as long as the draft lives
}

// IsFolder reports whether a name is that of a draft's hidden folder.
func IsFolder(name string) bool {
	return strings.HasPrefix(name, folderPrefix) && strings.HasSuffix(name, folderSuffix)
}

// New makes room for a draft of an output. The caller must call [Draft.Discard].
func New(output string, overwrite bool) (*Draft, error) {
	hash := sha256.Sum256([]byte(filepath.Base(output)))
	parent, _ := filepath.Split(output)
	name := fmt.Sprintf("%s%s%x%s", parent, folderPrefix, hash[:8], folderSuffix)
	if err := os.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fileerror.About(output, errors.Unwrap(err))
	}
	folder, err := os.Open(name)
	if err != nil {
		return nil, fileerror.About(output, err)
	}
	// Any other error means that the file system has no such locks.
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fileerror.About(output, errors.Join(errors.New("another process is writing it"), folder.Close()))
	}
	d := &Draft{Path: name + "/output", output: output, overwrite: overwrite, folder: folder}
	if err := os.RemoveAll(d.Path); err != nil {
		d.Discard()
		return nil, fileerror.About(output, err)
	}
	return d, nil
}

// Discard removes what is left of the draft. If that fails, the next run does it.
func (d *Draft) Discard() {
	_ = os.RemoveAll(d.folder.Name())
	_ = d.folder.Close()
}

// Finish syncs a draft that was made from an input, and gives it that input's metadata. Before is how the input was
// when reading began: if it has changed since, the draft may mix two versions, and Finish fails.
func (d *Draft) Finish(input string, before fs.FileInfo) error {
	now, err := os.Stat(input)
	if err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
		return fileerror.About(input, errors.New("it changed while it was being read"))
	}
	if err := Sync(d.Path); err != nil {
		return fileerror.About(d.output, err)
	}
	return fileerror.About(d.output, CopyMetadata(d.Path, input, before))
}

// Publish gives the draft the output's name.
func (d *Draft) Publish() error {
	if _, err := os.Lstat(d.output); err == nil && !d.overwrite {
		return fileerror.About(d.output, ErrExists)
	}
	if err := os.Rename(d.Path, d.output); err != nil {
		return fileerror.About(d.output, err)
	}
	err := Sync(filepath.Dir(d.output))
	if errors.Is(err, unix.EINVAL) {
		// Some file systems cannot sync a folder.
		return nil
	}
	return fileerror.About(d.output, err)
}

// Sync waits until a file or a folder is on the disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// SyncUntil lets the disk work alongside whatever writes a file, so that little is left for the last sync.
func SyncUntil(path string, done <-chan struct{}) error {
	for {
		select {
		case <-done:
			return nil
		case <-time.After(syncInterval):
			if err := Sync(path); err != nil {
				return err
			}
		}
	}
}
