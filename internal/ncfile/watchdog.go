package ncfile

// #include "library.h"
import "C"

import (
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// Damaged metadata can send libhdf5 into an endless loop. Honest work returns from each call within a time that follows
// from the file. That is counted on the calling thread's processor clock, so a slow disk, a busy machine or a suspended
// process uses none of it.
const (
	basePatience = 5 * time.Second
	// perFileByte is for calls that walk an index, or all of a file's metadata.
	perFileByte = 200 * time.Nanosecond
	// perFilteredByte is for the slowest plugins, such as zstd at its highest level.
	perFilteredByte = 5 * time.Microsecond
	// perChunkPlace is for indexes that are arrays.
	perChunkPlace = time.Microsecond
	// perObjectPair is for libnetcdf, which takes quadratic time to open a netCDF-4 file.
	perObjectPair = 5 * time.Microsecond

	watchInterval = 250 * time.Millisecond
)

// writingCalls are not watched: they parse no input, and may take the time of an output of any size.
var writingCalls = []string{
	"H5Dwrite", "H5Fflush", "H5Idec_ref", "nc_close", "nc_enddef", "nc_put_vara", "nc_sync",
}

// call is one that is under way.
type call struct {
	function string
	patience time.Duration
}

var (
	currentCall  atomic.Pointer[call]
	largestInput atomic.Int64 // in bytes, since Watch began
)

// Watch calls stuck, once, if a call of the libraries runs for far longer than any sound file needs. Nothing can end
// that call but the end of the process.
func Watch(stuck func(error)) (stop func()) {
	largestInput.Store(0)
	done := make(chan struct{})
	go watch(stuck, done)
	return func() { close(done) }
}

func watch(stuck func(error), done <-chan struct{}) {
	var watched *call
	var began time.Duration
	tick := time.Tick(watchInterval)
	for {
		select {
		case <-done:
			return
		case <-tick:
		}
		current, now := sampleCall()
		if current == nil || current != watched {
			watched = current
			began = now
			continue
		}
		patience := basePatience + perFileByte*time.Duration(largestInput.Load()) + current.patience
		if now-began > patience {
			stuck(fmt.Errorf("%s made no progress in %.0f s of work: the file is probably damaged",
				current.function, (now - began).Seconds()))
			return
		}
	}
}

// sampleCall returns the call that is under way and its thread's processor time, or nil if there is none to watch.
func sampleCall() (*call, time.Duration) {
	current := currentCall.Load()
	now := time.Duration(C.ncfile_caller_nanoseconds())
	// If another call has begun meanwhile, the clock may be that of another thread.
	if current == nil || now == 0 || current != currentCall.Load() || slices.Contains(writingCalls, current.function) {
		return nil, 0
	}
	return current, now
}

// openInput opens a file, and gives later calls the time that one of its size may need.
func openInput(name string) (*os.File, int64, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	largestInput.Store(max(largestInput.Load(), info.Size()))
	file, err := os.Open(name)
	return file, info.Size(), err
}
