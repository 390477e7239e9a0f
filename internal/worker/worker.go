// Package worker runs requests in a child process, so that a file which crashes or hangs libhdf5 takes nothing else
// with it. The parent sends each request on the child's standard input, and the child answers on a pipe with any
// number of progress messages and then one final message. A child only ever writes drafts, so it can be killed at any
// time.
package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Progress is told how much of a request is done.
type Progress = func(done, total int64)

// Client sends requests to one child process in turn. It starts the child on demand.
type Client[Request, Reply any] struct {
	// Program is the child's executable, which must call [Serve]. If it is empty, this program is started again.
	Program string
	// Environment is the child's environment, or nil for this process's.
	Environment []string

	process  *exec.Cmd // nil unless the child runs
	requests *gob.Encoder
	replies  *gob.Decoder
	pipe     *os.File // the end that replies reads from
	stderr   strings.Builder
}

// Ask has the child serve a request. Progress may be nil.
func (c *Client[Request, Reply]) Ask(ctx context.Context, request Request, progress Progress) (Reply, error) {
	servedBefore := c.process != nil
	reply, err := c.exchange(ctx, request, progress)
	if servedBefore && errors.Is(err, errDied) {
		// An earlier file may have done the harm, so this one gets a fresh process.
		reply, err = c.exchange(ctx, request, progress)
	}
	if err != nil && ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, err
}

func (c *Client[Request, Reply]) exchange(ctx context.Context, request Request, progress Progress) (Reply, error) {
	var none Reply
	if c.process == nil {
		if err := c.start(); err != nil {
			return none, withLimits(fmt.Errorf("cannot start the process that reads files: %w", err))
		}
	}
	process := c.process.Process
	release := context.AfterFunc(ctx, func() {
		_ = process.Kill() // It may have ended already.
	})
	defer release()

	if err := c.requests.Encode(order[Request]{Request: request, WantsProgress: progress != nil}); err != nil {
		return none, c.causeOfDeath()
	}
	for {
		var m message[Reply]
		if err := c.replies.Decode(&m); err != nil {
			return none, c.causeOfDeath()
		}
		switch {
		case !m.Final:
			progress(m.Done, m.Total)
		case m.Failure != nil:
			// The libraries' state is not to be trusted after an error.
			c.Stop()
			return m.Reply, m.Failure.asError()
		default:
			return m.Reply, nil
		}
	}
}

func (c *Client[Request, Reply]) start() (err error) {
	program := c.Program
	if program == "" {
		program, err = os.Executable()
		if err != nil {
			return err
		}
	}
	// Replies do not use standard output, where a filter's plugin may print.
	replies, childsEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childsEnd.Close()

	c.stderr.Reset()
	process := &exec.Cmd{
		Path:       program,
		Args:       []string{processName},
		Env:        c.Environment,
		Stderr:     &c.stderr,
		ExtraFiles: []*os.File{childsEnd},
		WaitDelay:  time.Second,
	}
	requests, err := process.StdinPipe()
	if err == nil {
		err = startChild(process)
	}
	if err != nil {
		return errors.Join(err, replies.Close())
	}
	c.process = process
	c.pipe = replies
	c.requests = gob.NewEncoder(requests)
	c.replies = gob.NewDecoder(replies)
	return nil
}

// Stop returns once the child is gone. The child has nothing to save, so how it ends does not matter.
func (c *Client[Request, Reply]) Stop() {
	if c.process == nil {
		return
	}
	_ = c.process.Process.Kill()
	_ = c.process.Wait()
	_ = c.pipe.Close()
	c.process = nil
}

func (c *Client[Request, Reply]) causeOfDeath() error {
	process := c.process
	c.Stop()
	return explainDeath(c.stderr.String(), process.ProcessState)
}
