package convert

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Launch says how to start the process that handles files. The zero value starts this program again, in its own
// environment; importing this package is all that a program needs to serve as one.
type Launch struct {
	Program     string
	Environment []string
}

// worker is a child process that serves requests in turn, so that a file which crashes or hangs libhdf5 takes nothing
// else with it. It starts on demand. It only ever writes drafts, so it can be killed at any time.
type worker struct {
	process  *exec.Cmd // nil unless it runs
	requests *gob.Encoder
	replies  *gob.Decoder
	pipe     *os.File // of the replies
	stderr   strings.Builder
}

// errDied is for a worker that ended without a reply.
var errDied = errors.New("the process that was reading it ended")

// ask serves a request in the options' worker, or else in one of its own.
func (o Options) ask(ctx context.Context, r request) (reply, error) {
	w := o.worker
	if w == nil {
		w = new(worker)
		defer w.stop()
	}
	r.Options, r.InFolder, r.WantsProgress = o, o.worker != nil, o.Progress != nil
	r.Path, r.Original = forChild(r.Path), forChild(r.Original)
	used := w.process != nil
	answer, err := w.exchange(ctx, r)
	if used && errors.Is(err, errDied) { // an earlier file may have done the harm
		answer, err = w.exchange(ctx, r)
	}
	if err != nil && ctx.Err() != nil {
		return answer, context.Cause(ctx)
	}
	return answer, about(r.files(), err)
}

// forChild resolves names such as /dev/stdin and /proc/self/fd/3, which mean something else in another process.
func forChild(path string) string {
	if strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/") {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
	}
	return path
}

// exchange stops the worker after any error, since the libraries' state is not to be trusted then.
func (w *worker) exchange(ctx context.Context, r request) (answer reply, err error) {
	if w.process == nil {
		if err := w.start(r.Options.Launch); err != nil {
			return answer, fmt.Errorf("cannot start the process that reads files: %w", err)
		}
	}
	process := w.process.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })() // it may have ended already
	for err = w.requests.Encode(r); err == nil; r.Options.Progress(answer.Done, answer.Total) {
		answer = reply{}
		if err = w.replies.Decode(&answer); err != nil || answer.Final {
			break
		}
	}
	switch {
	case err != nil:
		return reply{}, w.causeOfDeath()
	case answer.Failure != nil:
		w.stop()
		return answer, answer.Failure.asError()
	}
	return answer, nil
}

func (w *worker) start(launch Launch) (err error) {
	if launch.Program == "" {
		if launch.Program, err = os.Executable(); err != nil {
			return err
		}
	}
	replies, theirs, err := os.Pipe() // not standard output, where a filter's plugin may print
	if err != nil {
		return err
	}
	defer theirs.Close()
	w.stderr.Reset()
	process := &exec.Cmd{
		Path: launch.Program, Args: []string{workerName}, Env: launch.Environment,
		Stderr: &w.stderr, ExtraFiles: []*os.File{theirs}, WaitDelay: time.Second,
	}
	requests, err := process.StdinPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return errors.Join(err, replies.Close())
	}
	w.process, w.pipe, w.requests, w.replies = process, replies, gob.NewEncoder(requests), gob.NewDecoder(replies)
	return nil
}

// stop returns once the worker is gone. It has nothing to save, and how it ends does not matter.
func (w *worker) stop() {
	if w.process != nil {
		_, _, _ = w.process.Process.Kill(), w.process.Wait(), w.pipe.Close()
		w.process = nil
	}
}

func (w *worker) causeOfDeath() error {
	process := w.process
	w.stop()
	if lastWords, _, _ := strings.Cut(strings.TrimSpace(w.stderr.String()), "\n"); lastWords != "" {
		return fmt.Errorf("%w (%.200s): the file is probably damaged", errDied, lastWords)
	}
	return fmt.Errorf("%w (%v)", errDied, process.ProcessState)
}
