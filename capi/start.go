package main

import "C"

import (
	"runtime"
)

// gridpress_go_start is the loader's first call. cores is how many the process's limits leave room for.
//
//export gridpress_go_start
func gridpress_go_start(cores C.int) {
	if int(cores) < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(int(cores))
	}
	// The first timer opens the runtime's descriptors. That must happen now, while the loader knows them to be free.
	noteActivity()
}
