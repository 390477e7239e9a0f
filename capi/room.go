package main

import (
	"runtime"
	"sync/atomic"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/codecs"
)

// Go ends the process when it cannot grow its heap, so under a limit on memory a large job first asks whether there
// is room. These are the most working memory that one thread was seen to take, in bytes for each value of a block.
const (
	// plainCost is for decoding, and for exact encoding at levels fast and default.
	plainCost = 64
	// searchCost is for level max and for lossy encoding, which hold several candidates at once.
	searchCost = 192
)

// smallJob is the working memory that the room checked at loading covers. Such a job pays for no system call.
const smallJob = 4 << 20

// promised is the working memory of the large jobs that are running.
var promised atomic.Int64

// workingMemory estimates the bytes that coding so many values takes, at a cost for each value.
func workingMemory(values, cost, threads int) int64 {
	if threads < 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return int64(min(values, max(threads, 1)*codecs.MaxValues)) * int64(cost)
}

// encodingMemory includes the stream, which may be drafted on Go's heap and be as large as the array.
func encodingMemory(layout gridpress.Layout, options gridpress.Options) int64 {
	cost := plainCost
	if options.Level == gridpress.Max || options.Require != "" {
		cost = searchCost
	}
	return workingMemory(layout.Len(), cost, options.Threads) + int64(layout.Size())
}

// decodingMemory goes by the array's size alone, and takes its values to be as wide as float32.
func decodingMemory(size, threads int) int64 {
	return workingMemory(size/gridpress.Float32.Size(), plainCost, threads)
}

// withRoom runs a job that takes so many bytes of working memory, or returns an error that names the limit in its way.
func withRoom(bytes int64, job func() error) error {
	if bytes <= smallJob {
		return job()
	}
	total := promised.Add(bytes)
	defer promised.Add(-bytes)
	if err := checkHeapCanReach(total); err != nil {
		return err
	}
	return job()
}
