package grib2

import (
	"errors"
	"fmt"
)

// Errors of this package wrap one of these, or an error of the reader.
var (
	ErrDamaged     = errors.New("damaged GRIB data")
	ErrUnsupported = errors.ErrUnsupported
)

// MessageError is a fault in one message.
type MessageError struct {
	Offset int64 // of the message in its file
	Err    error
}

func (e *MessageError) Error() string {
	return fmt.Sprintf("the message at offset %d: %v", e.Offset, e.Err)
}

func (e *MessageError) Unwrap() error { return e.Err }

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnsupported, fmt.Sprintf(format, args...))
}

// fromDecoder classifies an error of a packing's decoder.
func fromDecoder(err error) error {
	if err == nil || errors.Is(err, ErrUnsupported) {
		return err
	}
	return damaged("%v", err)
}
