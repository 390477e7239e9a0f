package convert

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// argumentError is a [gridpress.ErrArgument] in words of its own.
type argumentError struct{ error }

func (e argumentError) Unwrap() []error { return []error{e.error, gridpress.ErrArgument} }

func wrongArgument(format string, values ...any) error {
	return argumentError{fmt.Errorf(format, values...)}
}

// fileError is an error that already names its file.
type fileError struct {
	path string
	err  error
}

func (e fileError) Error() string { return e.path + ": " + e.err.Error() }
func (e fileError) Unwrap() error { return e.err }

// about names a file in an error, once.
func about(path string, err error) error {
	if _, named := errors.AsType[fileError](err); err == nil || named {
		return err
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		err = failure.Err
	}
	return fileError{path, err}
}

func inVariable(v *ncfile.Variable, err error) error {
	if _, named := errors.AsType[fileError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", Name(v), err)
}
