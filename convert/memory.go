package convert

import (
	"os"
	"runtime/debug"
	"sync"
)

// memoryTarget leaves room under 512 MB for the libraries, and for a Python interpreter.
const memoryTarget = 340 << 20

var limited struct {
	sync.Mutex
	users  int
	before int64
}

// LimitMemory makes the whole process's collector keep garbage from doubling a conversion's memory, until the function
// that it returns is called. It yields to GOMEMLIMIT.
func LimitMemory() (restore func()) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	limited.Lock()
	defer limited.Unlock()
	if limited.users++; limited.users == 1 {
		limited.before = debug.SetMemoryLimit(memoryTarget)
	}
	return func() {
		limited.Lock()
		defer limited.Unlock()
		if limited.users--; limited.users == 0 {
			debug.SetMemoryLimit(limited.before)
		}
	}
}
