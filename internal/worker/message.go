package worker

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// order is what the parent sends.
type order[Request any] struct {
	Request       Request
	WantsProgress bool
}

// message is what the child sends: progress, or else the final reply with any failure.
type message[Reply any] struct {
	Done, Total int64
	Final       bool
	Reply       Reply
	Failure     *failure
}

// errorKinds are the errors that [errors.Is] still finds after the trip from the child.
var errorKinds = []error{
	gridpress.ErrArgument, gridpress.ErrDamaged, gridpress.ErrUnsupported,
	grib2.ErrDamaged, grib2.ErrUnsupported,
	source.ErrOtherKind, fs.ErrNotExist, fs.ErrPermission,
}

// failure is an error on its way from the child.
type failure struct {
	Path  string // the file that it is about, if it names one
	Text  string
	Kinds []int // indices into errorKinds
}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Text: err.Error()}
	named, ok := errors.AsType[fileerror.Error](err)
	if ok {
		f.Path = named.Path
		f.Text = named.Err.Error()
	}
	for i, kind := range errorKinds {
		if errors.Is(err, kind) {
			f.Kinds = append(f.Kinds, i)
		}
	}
	return f
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(kind error) bool {
	return slices.Contains(f.Kinds, slices.Index(errorKinds, kind))
}

func (f *failure) asError() error {
	if f.Path == "" {
		return withLimits(f)
	}
	return fileerror.Error{Path: f.Path, Err: withLimits(f)}
}
