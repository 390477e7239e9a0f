package worker

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

// errDied is for a child that ended without a reply.
var errDied = errors.New("the process that was reading it ended")

var (
	// crashed matches the first line that Go's runtime or the C library prints when bad input has misled some code.
	crashed = regexp.MustCompile(`^(SIG(SEGV|BUS|FPE|ILL|ABRT)|panic:|free\(|malloc\(|double free|corrupted|munmap_)`)
	// refusedThread matches what is printed or returned when the system allows no further thread or process.
	refusedThread = regexp.MustCompile(`(?i)pthread_create|new OS thread|resource temporarily unavailable`)
	// refusedMemory matches the same for memory, in the words of Go, the loader, libhdf5 and libnetcdf.
	refusedMemory = regexp.MustCompile(`(?i)out of memory|allocat|failed to (map|reserve)|cannot (map|load)`)
)

// explainDeath says why a child ended, from what it printed. A file is only blamed for a crash that no limit explains.
func explainDeath(stderr string, state *os.ProcessState) error {
	lastWords, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	if lastWords == "" {
		lastWords = state.String()
	}
	err := fmt.Errorf("%w (%.250s)", errDied, lastWords)
	seconds, timeIsLimited := currentLimit(unix.RLIMIT_CPU)
	switch {
	case timeIsLimited && (state.UserTime()+state.SystemTime()).Seconds() > float64(seconds)-1:
		return fmt.Errorf("%w: processor time is limited to %d s (ulimit -t)", err, seconds)
	case strings.Contains(lastWords, "ulimit"):
		// The child has checked the limits itself.
		return err
	case !crashed.MatchString(lastWords):
		return withLimits(err)
	case memoryLimits() != nil:
		// C code that is refused memory often crashes just as it does on a damaged file.
		return fmt.Errorf("%w: %s", err, adviceOn(memoryLimits()))
	}
	return fmt.Errorf("%w: the file is probably damaged", err)
}

// withLimits adds to an error the limits on this process, which its child inherits, that may have caused it.
func withLimits(err error) error {
	var limits []string
	if refusedThread.MatchString(err.Error()) {
		// A thread also needs memory for its stack.
		limits = append(memoryLimits(), threadLimit())
	} else if refusedMemory.MatchString(err.Error()) {
		limits = memoryLimits()
	}
	if limits == nil {
		return err
	}
	return fmt.Errorf("%w: %s", err, adviceOn(limits))
}

func adviceOn(limits []string) string {
	return strings.Join(limits, ", and ") + ": raise the limit, or use fewer threads"
}

func currentLimit(resource int) (value uint64, limited bool) {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	// Systems write "unlimited" as the largest signed or unsigned number.
	return limit.Cur, err == nil && limit.Cur < math.MaxInt64
}

func memoryLimits() (limits []string) {
	bytes, limited := currentLimit(unix.RLIMIT_AS)
	if limited {
		limits = append(limits, fmt.Sprintf("address space is limited to %s (ulimit -v)", humanize.IBytes(bytes)))
	}
	bytes, limited = currentLimit(unix.RLIMIT_DATA)
	if limited {
		limits = append(limits, fmt.Sprintf("memory is limited to %s (ulimit -d)", humanize.IBytes(bytes)))
	}
	return limits
}

func threadLimit() string {
	count, limited := currentLimit(unix.RLIMIT_NPROC)
	if !limited {
		return "the system or the container allows no more threads"
	}
	return fmt.Sprintf("processes and threads are limited to %d (ulimit -u)", count)
}
