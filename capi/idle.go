package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// Buffers are pooled between calls, and only garbage collections empty a pool. A host that has stopped calling causes
// none, so the library runs them itself once it has been idle for a while.
const (
	// idleInterval trades memory held after the last call against page faults in the next.
	idleInterval = time.Second
	// smallHeap is not worth giving back.
	smallHeap = 16 << 20
)

const (
	asleep  = iota // No timer runs.
	active         // A call has ended since the timer last fired.
	waiting        // None has.
)

var activity atomic.Int32

// noteActivity is called as each call ends. While calls keep coming, it only reads a word.
func noteActivity() {
	if activity.Load() != active && activity.Swap(active) == asleep {
		time.AfterFunc(idleInterval, checkIdle)
	}
}

func checkIdle() {
	if activity.CompareAndSwap(waiting, asleep) {
		releaseMemory()
		return
	}
	activity.Store(waiting)
	time.AfterFunc(idleInterval, checkIdle)
}

func releaseMemory() {
	if mappedBytes()-readMetric("/memory/classes/heap/released:bytes") < smallHeap {
		return
	}
	// A pooled buffer survives one collection, and FreeOSMemory runs the second.
	runtime.GC()
	debug.FreeOSMemory()
}

// mappedBytes is all the memory that the runtime has mapped for writing, in use or not.
func mappedBytes() int64 {
	return readMetric("/memory/classes/total:bytes")
}

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
