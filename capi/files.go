//go:build linux && !reader

package main

/*
#include "gridpress.h"
*/
import "C"

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// stopInterval is how often a call looks whether its caller wants it to stop.
const stopInterval = 20 * time.Millisecond

//export gridpress_go_files
func gridpress_go_files(
	message, task, program *C.char, environment **C.char, first, second, options *C.char, stop *C.int,
	result **C.char,
) C.gridpress_status {
	return gribStatus(message, func() error {
		given, err := fileOptionsOf(options, program, environment)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(context.Background())
		var watcher sync.WaitGroup
		// The watcher must end first, because the caller may free the flag once the call has returned.
		defer watcher.Wait()
		defer cancel()
		if stop != nil {
			watcher.Go(func() { cancelOnStop(ctx, cancel, (*atomic.Int32)(unsafe.Pointer(stop))) })
		}
		outcome, err := onFiles(ctx, C.GoString(task), C.GoString(first), C.GoString(second), given)
		if err != nil {
			return err
		}
		return putJSON(result, outcome)
	}, unsafe.Pointer(result))
}

// fileOptionsOf reads the JSON that include/gridpress/files.h describes, and adds how to start the child process.
func fileOptionsOf(text, program *C.char, environment **C.char) (convert.Options, error) {
	var given struct {
		convert.Options
		Library string `json:"libnetcdf"`
	}
	if text != nil {
		decoder := json.NewDecoder(strings.NewReader(C.GoString(text)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&given); err != nil {
			return convert.Options{}, asArgumentError(err)
		}
	}
	given.Launch = convert.Launch{Program: C.GoString(program), Environment: goStrings(environment)}
	if given.Library != "" {
		given.Launch.Environment = append(given.Launch.Environment, ncfile.LibraryVariable+"="+given.Library)
	}
	return given.Options, nil
}

// onFiles runs the task "compress", "decompress" or "verify" on two files or folders.
func onFiles(ctx context.Context, task, first, second string, options convert.Options) (any, error) {
	info, err := os.Stat(first)
	isFolder := err == nil && info.IsDir() && len(options.MoreInputs) == 0
	switch {
	case task == "verify":
		return convert.Verify(ctx, first, second, options)
	case task == "compress" && isFolder:
		return convert.CompressFolder(ctx, first, second, options)
	case task == "compress":
		return convert.Compress(ctx, first, second, options)
	case isFolder:
		return convert.DecompressFolder(ctx, first, second, options)
	default:
		return convert.Decompress(ctx, first, second, options)
	}
}

// goStrings copies a list that ends in a null pointer.
func goStrings(list **C.char) []string {
	texts := []string{}
	for list != nil && *list != nil {
		texts = append(texts, C.GoString(*list))
		list = (**C.char)(unsafe.Add(unsafe.Pointer(list), unsafe.Sizeof(*list)))
	}
	return texts
}

// cancelOnStop polls the caller's flag until it is set or the call ends.
func cancelOnStop(ctx context.Context, cancel func(), stop *atomic.Int32) {
	for stop.Load() == 0 {
		select {
		case <-ctx.Done():
			return
		case <-time.After(stopInterval):
		}
	}
	cancel()
}
