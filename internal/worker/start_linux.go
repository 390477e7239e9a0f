package worker

import (
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// timerSlack is how late the child's timers may fire on one core. Calls of libhdf5 keep Go's monitor thread waking
// every 20 microseconds, which there takes up to a fifth of the time for small files.
const timerSlack = time.Millisecond

// startChild passes timerSlack on to the child, which inherits it from the thread that starts it.
func startChild(process *exec.Cmd) error {
	const usualSlack = 0
	if runtime.GOMAXPROCS(0) > 1 { // A thread that looks for work also sleeps, and would be late for it.
		return process.Start()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// If this is refused, the work only takes longer.
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0)
	err := process.Start()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, usualSlack, 0, 0, 0)
	return err
}
