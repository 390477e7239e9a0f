package convert

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	draftPrefix  = ".gridpress-"
	draftSuffix  = ".part"
	syncInterval = 100 * time.Millisecond
)

// draft is an output that does not have its name yet. It lies in a hidden folder beside its place, whose name follows
// from the output's, so that the next run clears away what a killed one left.
type draft struct {
	path      string // where to write
	output    string
	overwrite bool
	folder    *os.File // locked
}

func isDraft(name string) bool {
	return strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

func newDraft(output string, overwrite bool) (*draft, error) {
	hash := sha256.Sum256([]byte(filepath.Base(output)))
	parent, _ := filepath.Split(output)
	name := fmt.Sprintf("%s%s%x%s", parent, draftPrefix, hash[:8], draftSuffix)
	if err := os.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, about(output, errors.Unwrap(err))
	}
	folder, err := os.Open(name)
	if err != nil {
		return nil, about(output, err)
	}
	// Other errors mean that the file system has no such locks.
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return nil, about(output, errors.Join(errors.New("another process is writing it"), folder.Close()))
	}
	d := &draft{name + "/output", output, overwrite, folder}
	if err := os.RemoveAll(d.path); err != nil {
		d.discard()
		return nil, about(output, err)
	}
	return d, nil
}

// discard removes what is left of the draft. If that fails, the next run does it.
func (d *draft) discard() {
	_ = os.RemoveAll(d.folder.Name())
	_ = d.folder.Close()
}

// syncUntil lets the disk work alongside the encoders, so that little is left for the last sync.
func syncUntil(path string, done <-chan struct{}) error {
	for {
		select {
		case <-done:
			return nil
		case <-time.After(syncInterval):
			if err := syncPath(path); err != nil {
				return err
			}
		}
	}
}

// publish gives the draft its source's mode and time, syncs it and renames it.
func (d *draft) publish(ctx context.Context, input string, source fs.FileInfo) error {
	if now, err := os.Stat(input); err != nil || now.Size() != source.Size() || !now.ModTime().Equal(source.ModTime()) {
		return about(input, errors.New("it changed while it was being read"))
	}
	if err := syncPath(d.path); err != nil {
		return about(d.output, err)
	}
	if err := copyMetadata(d.path, input, source); err != nil {
		return about(d.output, err)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.rename()
}

func (d *draft) rename() error {
	if _, err := os.Lstat(d.output); err == nil && !d.overwrite {
		return about(d.output, ErrExists)
	}
	if err := os.Rename(d.path, d.output); err != nil {
		return about(d.output, err)
	}
	// Some file systems cannot sync a folder.
	if err := syncPath(filepath.Dir(d.output)); !errors.Is(err, unix.EINVAL) {
		return about(d.output, err)
	}
	return nil
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
