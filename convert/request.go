package convert

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/lossy"
)

// task is what a worker can be asked to do with a file.
type task int

const (
	compressing task = iota
	restoring
	verifying
	describing
	timing
	readingRecord
	checkingNames
)

// request is what a worker is sent.
type request struct {
	Task          task
	Path          string
	Original      string // to verify against, if any
	Output, Draft string // the name for messages, and where to write
	InPlace       bool
	InFolder      bool // a file need not have every variable and dimension that the options name
	WantsProgress bool
	Options       Options
}

func (r request) files() string {
	if r.Original != "" {
		return r.Original + " or " + r.Path
	}
	return r.Path
}

// reply is progress, or else final, with a failure or the task's own field.
type reply struct {
	Done, Total int64
	Final       bool
	Failure     *failure

	Result     Result
	Verdict    Verdict
	Info       FileInfo
	Timings    []Timing
	Record     map[string]string
	Complaints []string
}

// errorKinds are what callers can test a worker's error for.
var errorKinds = []error{
	gridpress.ErrArgument, gridpress.ErrDamaged, gridpress.ErrUnsupported, grib2.ErrDamaged, grib2.ErrUnsupported,
	ErrOtherKind, fs.ErrNotExist, fs.ErrPermission,
}

// failure is an error on its way from a worker.
type failure struct {
	Path, Text string
	Kinds      []int // among errorKinds
}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Text: err.Error()}
	if named, ok := errors.AsType[fileError](err); ok {
		f.Path, f.Text = named.path, named.err.Error()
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
		return f
	}
	return fileError{f.Path, f}
}

// listed returns items as a list even if there are none: a reply brings nil for that, which JSON prints as null.
func listed[T any](items []T) []T { return append([]T{}, items...) }

func listFailures(report *lossy.Report) {
	if report != nil {
		report.Failures = listed(report.Failures)
	}
}
