package convert

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/internal/worker"
	"github.com/gridpress/gridpress/lossy"
)

// Launch says how to start the child process that opens files. The zero value starts this program again, in its own
// environment. Importing this package is all that a program needs to serve as that child.
type Launch struct {
	Program     string
	Environment []string
}

// task is what a worker can be asked to do with a file.
type task int

const (
	compressing task = iota
	rebuilding       // the source's bytes
	restoring        // values and metadata
	verifying
	describing
	timing
	readingProvenance
	checkingNames
	suggesting
)

// request is what a worker is sent.
type request struct {
	Task     task
	Path     string
	Original string // the file to verify against, if any
	Output   string // the output's name, for messages
	Draft    string // where to write the output
	PlanOnly bool   // only say whether there is anything to do
	InFolder bool   // the file need not have every variable and dimension that the options name
	Options  Options
}

// reply is what a worker answers. Each task sets one field.
type reply struct {
	Result      Result
	Verdict     Verdict
	Info        FileInfo
	Timings     []Timing
	Provenance  provenance
	Complaints  []string
	Suggestions []Suggestion
}

type workerClient = worker.Client[request, reply]

func init() { worker.Serve(serve) }

func (l Launch) newWorker() *workerClient {
	return &workerClient{Program: l.Program, Environment: l.Environment}
}

// ask serves a request in the options' worker, or else in a worker of its own.
func (o Options) ask(ctx context.Context, r request) (reply, error) {
	w := o.worker
	if w == nil {
		w = o.Launch.newWorker()
		defer w.Stop()
	}
	r.Options = o
	r.Path = pathForChild(r.Path)
	r.Original = pathForChild(r.Original)
	answer, err := w.Ask(ctx, r, o.Progress)
	if err != nil && ctx.Err() != nil {
		return answer, err
	}
	if r.Original != "" {
		return answer, fileerror.About(r.Original+" or "+r.Path, err)
	}
	return answer, fileerror.About(r.Path, err)
}

// pathForChild resolves names such as /dev/stdin and /proc/self/fd/3, which mean something else in another process.
func pathForChild(path string) string {
	if !strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/proc/") {
		return path
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}

// serve runs in the worker.
func serve(r request, progress worker.Progress) (answer reply, err error) {
	r.Options.Progress = progress
	switch r.Task {
	case compressing, restoring:
		answer.Result, err = runConversion(r)
	case rebuilding:
		answer.Result, err = rebuildFile(r)
	case verifying:
		answer.Verdict, err = verifyFile(r.Original, r.Path, r.Options)
	case readingProvenance:
		answer.Provenance, err = provenanceOfFile(r.Path)
	default:
		return examine(r)
	}
	return answer, err
}

// examine serves the tasks that only look at one file.
func examine(r request) (answer reply, err error) {
	d, err := source.Open(r.Path)
	if err != nil {
		return answer, err
	}
	defer d.Close()
	switch r.Task {
	case describing:
		answer.Info, err = describeFile(r.Path, d)
	case timing:
		answer.Timings, err = timeCodecs(d)
	case suggesting:
		answer.Suggestions, err = suggestAll(d, r.Options)
	case checkingNames:
		answer.Complaints = unknownNames(d, r.Options.Settings)
	}
	return answer, err
}

// listed returns items as a list even if there are none. A reply brings nil for that, which JSON prints as null.
func listed[T any](items []T) []T { return append([]T{}, items...) }

func listFailures(report *lossy.Report) {
	if report != nil {
		report.Failures = listed(report.Failures)
	}
}
