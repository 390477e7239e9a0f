// Package draft makes an output appear whole or not at all. A draft is written in a hidden folder beside its place,
// synced, and renamed. The folder's name follows from the output's, so the next run clears away what a killed one left.
package draft

import (
	"cmp"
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

var (
	// ErrExists is for an output that is already there.
	ErrExists = errors.New("already exists: use --force to overwrite it")
	// ErrOwnOutput is for an output that is its own input.
	ErrOwnOutput = errors.New("the output is the input: only --replace works in place")
)

// Draft is an output that does not have its name yet.
type Draft struct {
	// Path is where to write.
	Path string

	output    string
	overwrite bool
	folder    *os.File // the hidden folder, locked for as long as the draft lives
	removed   bool     // the folder is gone
	resumable bool     // the draft has replaced some of a file's names, so it must stay until it has replaced them all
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
	if err := lock(folder); errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fileerror.About(output, errors.Join(errors.New("another process is writing it"), folder.Close()))
	}
	d := &Draft{Path: name + "/output", output: output, overwrite: overwrite, folder: folder}
	if err := os.RemoveAll(d.Path); err != nil {
		d.Discard()
		return nil, fileerror.About(output, err)
	}
	return d, nil
}

func lock(folder *os.File) error { return unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// Sweep removes the drafts that killed runs have left in a folder. It goes only by locks, so it removes nothing where
// the file system has none.
func Sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !IsFolder(entry.Name()) {
			continue
		}
		folder, err := os.Open(filepath.Join(parent, entry.Name()))
		if err != nil {
			continue
		}
		if lock(folder) == nil {
			_ = os.RemoveAll(folder.Name())
		}
		_ = folder.Close()
	}
}

// Discard removes what is left of the draft. If that fails, the next run does it.
func (d *Draft) Discard() {
	if !d.resumable {
		d.removeFolder()
	}
	_ = d.folder.Close()
}

// removeFolder acts only once, since another process may then make a folder of the same name.
func (d *Draft) removeFolder() {
	if !d.removed {
		_ = os.RemoveAll(d.folder.Name())
		d.removed = true
	}
}

// Finish syncs a draft that was made from an input, and gives it that input's metadata. Before is how the input was
// when reading began: if it has changed since, the draft may mix two versions, and Finish fails.
func (d *Draft) Finish(input string, before fs.FileInfo) error {
	if err := Sync(d.Path); err != nil {
		return fileerror.About(d.output, err)
	}
	now, err := os.Stat(input)
	if err != nil || !isSameVersion(before, now) {
		return fileerror.About(input, errors.New("it changed while it was being read"))
	}
	return fileerror.About(d.output, CopyMetadata(d.Path, input, before))
}

func isSameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// Publish gives the draft the output's name. It never replaces a file that a program has open for writing.
func (d *Draft) Publish() error {
	if _, err := os.Lstat(d.output); err == nil && !d.overwrite {
		return fileerror.About(d.output, ErrExists)
	}
	if err := CheckNoWriter(d.output); err != nil {
		return err
	}
	if err := os.Rename(d.Path, d.output); err != nil {
		return fileerror.About(d.output, err)
	}
	// The folder goes before the slow sync, since a later run has no reason to look for it any more.
	d.removeFolder()
	return syncFolderOf(d.output)
}

func syncFolderOf(path string) error {
	err := Sync(filepath.Dir(path))
	if errors.Is(err, unix.EINVAL) {
		// Some file systems cannot sync a folder.
		return nil
	}
	return fileerror.About(path, err)
}

// Sync waits until a file or a folder is on the disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// SyncDuring lets the disk work alongside a function that writes a file, so that little is left for the last sync.
func SyncDuring(path string, write func() error) error {
	done := make(chan struct{})
	synced := make(chan error)
	go func() { synced <- syncUntil(path, done) }()
	err := write()
	close(done)
	return cmp.Or(err, fileerror.About(path, <-synced))
}

func syncUntil(path string, done <-chan struct{}) error {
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

// Create has a function make a draft, which has no input whose metadata it would take, and publishes that.
func Create(output string, overwrite bool, write func(path string) error) error {
	if _, err := os.Lstat(output); err == nil && !overwrite {
		return fileerror.About(output, ErrExists)
	}
	d, err := New(output, overwrite)
	if err != nil {
		return err
	}
	defer d.Discard()
	if err := write(d.Path); err != nil {
		return fileerror.About(output, err)
	}
	return d.Publish()
}

// CheckOutput fails if writing an output would destroy one of its inputs, or something that is not a regular file.
func CheckOutput(output string, inputs ...string) error {
	existing, err := os.Stat(output)
	if err != nil {
		return nil
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err == nil && os.SameFile(info, existing) {
			return fileerror.About(output, ErrOwnOutput)
		}
	}
	if !existing.Mode().IsRegular() {
		return fileerror.About(output, errors.New("the output must be a regular file, not a folder or a device"))
	}
	return nil
}
