package convert

import (
	"fmt"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/source"
)

var (
	// ErrExists is for an output that is already there.
	ErrExists = draft.ErrExists
	// ErrOtherKind is for a file that is not netCDF, HDF5 or GRIB.
	ErrOtherKind = source.ErrOtherKind
)

// argumentError is a [gridpress.ErrArgument] in words of its own.
type argumentError struct{ error }

func (e argumentError) Unwrap() []error { return []error{e.error, gridpress.ErrArgument} }

func wrongArgument(format string, values ...any) error {
	return argumentError{fmt.Errorf(format, values...)}
}
