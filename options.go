package gridpress

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/wire"
)

// Version is the release of this library, its command and its Python package.
const Version = "0.2.0"

// Every error of encoding and decoding wraps one of these.
var (
	// ErrArgument means that the caller's options, shape, type or buffer are wrong.
	ErrArgument = errors.New("invalid argument")
	// ErrDamaged means that a stream is truncated, changed, or not ours.
	ErrDamaged = wire.ErrDamaged
	// ErrUnsupported means that a stream is from a later version.
	ErrUnsupported = wire.ErrUnsupported
)

// argumentError is an ErrArgument whose text is the cause alone.
type argumentError struct{ error }

func (e argumentError) Unwrap() []error { return []error{ErrArgument, e.error} }

func wrongArgument(format string, args ...any) error {
	return argumentError{fmt.Errorf(format, args...)}
}

// Options steer an encoder. The zero value is bit-exact, at the default level, on one thread.
type Options struct {
	Level Level
	// Require states what must hold of the decoded values, such as "abs=0.01". Empty means every bit.
	Require string
	// Threads is how many blocks are coded at once. 0 means 1, and AllCores means one for each core.
	Threads  int
	Checksum Checksum
	Model    Model
	Coder    Coder
	// Rows may tell the exact encoder that the last axis holds rows of different lengths, as a reduced grid has.
	Rows *codecs.Rows
}

// AllCores as a thread count uses every core.
const AllCores = -1

type (
	// Level trades time for size.
	Level = codecs.Level
	// Model forces a predictor: "none", "spatial", "dt", "lagN" or "fitted". Empty is automatic.
	Model = codecs.Model
	// Coder forces an entropy coder: "rice", "rans", "packed", "zstd", "zlib", "huff", "lzma2", "rc0" or "rc1". Empty
	// is automatic.
	Coder = codecs.Coder
)

// The levels.
const (
	Default = codecs.Default
	Fast    = codecs.Fast
	Max     = codecs.Max
)

// Validate returns an ErrArgument that names the level, model, coder or checksum that is wrong.
func (o Options) Validate() error {
	if err := o.block().Validate(); err != nil {
		return argumentError{err}
	}
	if o.Checksum > SHA256 {
		return unknownChecksum(o.Checksum.String())
	}
	return nil
}

func (o Options) block() codecs.Options {
	return codecs.Options{Level: o.Level, Model: o.Model, Coder: o.Coder, Rows: o.Rows}
}

// workers returns how many goroutines share that many blocks.
func workers(threads, blocks int) int {
	if threads < 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return max(1, min(threads, blocks))
}
