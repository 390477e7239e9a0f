package convert

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/gridpress/gridpress/internal/ncfile"
)

const (
	// workerName, as a program's only argument, makes it a worker.
	workerName = "gridpress-worker"
	// replyDescriptor is the first after the standard three.
	replyDescriptor = 3
	// memoryTarget keeps garbage from doubling a conversion's memory, and leaves room under 512 MB for the libraries.
	memoryTarget = 340 << 20
)

// A worker takes over before its program's main, and ends when its parent does, whatever it is in the middle of.
func init() {
	if len(os.Args) != 1 || os.Args[0] != workerName {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGHUP) // a terminal sends them to the parent too, which decides
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryTarget)
	}
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.NewFile(replyDescriptor, "replies"))
	send := func(r reply) {
		if replies.Encode(r) != nil {
			os.Exit(1)
		}
	}
	for {
		var r request
		if requests.Decode(&r) != nil {
			os.Exit(0)
		}
		if r.WantsProgress {
			r.Options.Progress = func(done, total int64) { send(reply{Done: done, Total: total}) }
		}
		go func() {
			stop := ncfile.Watch(func(stuck error) { send(reply{Final: true, Failure: newFailure(stuck)}) })
			answer, err := r.serve()
			stop()
			answer.Final, answer.Failure = true, newFailure(err)
			send(answer)
		}()
	}
}

func (r request) serve() (answer reply, err error) {
	switch r.Task {
	case compressing, restoring:
		answer.Result, err = runConversion(r)
	case verifying:
		answer.Verdict, err = verifyFile(r.Original, r.Path, r.Options)
	default:
		d, err := Open(r.Path)
		if err != nil {
			return answer, err
		}
		defer d.Close()
		return r.examine(d)
	}
	return answer, err
}

func (r request) examine(d *ncfile.Dataset) (answer reply, err error) {
	switch r.Task {
	case describing:
		answer.Info, err = describeFile(r.Path, d)
	case timing:
		answer.Timings, err = timeCodecs(d)
	case readingRecord:
		answer.Record = recordOf(d)
	case checkingNames:
		answer.Complaints = unknownNames(d, r.Options.Settings)
	}
	return answer, err
}
