// Package fileerror makes an error name the file that it is about, exactly once however many callers add to it.
package fileerror

import (
	"errors"
	"io/fs"
)

// Error is an error that names its file.
type Error struct {
	Path string
	Err  error
}

func (e Error) Error() string { return e.Path + ": " + e.Err.Error() }

func (e Error) Unwrap() error { return e.Err }

// NamesFile reports whether an error already says which file it is about.
func NamesFile(err error) bool {
	_, named := errors.AsType[Error](err)
	return named
}

// About puts a path before an error, unless the error is nil or already names a file.
func About(path string, err error) error {
	if err == nil || NamesFile(err) {
		return err
	}
	failure, ok := errors.AsType[*fs.PathError](err)
	if ok && failure.Path == path {
		err = failure.Err
	}
	return Error{Path: path, Err: err}
}
