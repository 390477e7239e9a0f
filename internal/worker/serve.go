package worker

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/gridpress/gridpress/internal/ncfile"
)

const (
	// processName, as a program's only argument, makes it a worker.
	processName = "gridpress-worker"
	// replyDescriptor is the first file descriptor after the standard three.
	replyDescriptor = 3
	// memoryTarget keeps garbage from doubling a conversion's memory, and leaves room under 512 MB for the libraries.
	memoryTarget = 340 << 20
)

// Serve returns at once unless a [Client] started this process. In that case it answers requests with handle and never
// returns: the process ends when its parent does, whatever it is in the middle of. Call it from an init function, so
// that it takes over before the program's main. The progress that handle gets is nil if the parent wants none.
func Serve[Request, Reply any](handle func(Request, Progress) (Reply, error)) {
	if len(os.Args) != 1 || os.Args[0] != processName {
		return
	}
	// A terminal sends these signals to the parent too, and the parent decides.
	signal.Ignore(os.Interrupt, syscall.SIGHUP)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryTarget)
	}
	requests := gob.NewDecoder(os.Stdin)
	replies := gob.NewEncoder(os.NewFile(replyDescriptor, "replies"))
	send := func(m message[Reply]) {
		if replies.Encode(m) != nil {
			os.Exit(1)
		}
	}
	for {
		var next order[Request]
		if requests.Decode(&next) != nil {
			os.Exit(0)
		}
		// This goroutine goes back to reading, so that it notices at once when the parent is gone.
		go answer(next, handle, send)
	}
}

func answer[Request, Reply any](
	o order[Request], handle func(Request, Progress) (Reply, error), send func(message[Reply]),
) {
	var progress Progress
	if o.WantsProgress {
		progress = func(done, total int64) { send(message[Reply]{Done: done, Total: total}) }
	}
	stopWatching := ncfile.Watch(func(stuck error) {
		send(message[Reply]{Final: true, Failure: newFailure(stuck)})
	})
	reply, err := handle(o.Request, progress)
	stopWatching()
	send(message[Reply]{Final: true, Reply: reply, Failure: newFailure(err)})
}
