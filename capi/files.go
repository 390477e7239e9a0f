package main

/*
#include "gridpress.h"
*/
import "C"

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/ncfile"
)

// stopInterval is how often a call looks whether its caller wants it to stop.
const stopInterval = 20 * time.Millisecond

//export gridpress_go_compress_file
func gridpress_go_compress_file(message, input, output, options *C.char, stop *C.int, result **C.char) C.gridpress_status {
	return onFiles(message, input, output, options, stop, result, fileOrFolder(convert.Compress, convert.CompressFolder))
}

//export gridpress_go_decompress_file
func gridpress_go_decompress_file(message, input, output, options *C.char, stop *C.int, result **C.char) C.gridpress_status {
	return onFiles(message, input, output, options, stop, result, fileOrFolder(convert.Decompress, convert.DecompressFolder))
}

//export gridpress_go_verify_file
func gridpress_go_verify_file(message, original, compressed, options *C.char, stop *C.int, result **C.char) C.gridpress_status {
	return onFiles(message, original, compressed, options, stop, result, convert.Verify)
}

type fileCall[T any] = func(ctx context.Context, first, second string, o convert.Options) (T, error)

func fileOrFolder(file fileCall[convert.Result], folder fileCall[convert.FolderResult]) fileCall[any] {
	return func(ctx context.Context, input, output string, o convert.Options) (any, error) {
		if info, err := os.Stat(input); err == nil && info.IsDir() {
			return folder(ctx, input, output, o)
		}
		return file(ctx, input, output, o)
	}
}

func onFiles[T any](message, first, second, options *C.char, stop *C.int, result **C.char, call fileCall[T]) C.gridpress_status {
	return gribStatus(message, func() error {
		var given struct {
			convert.Options
			Library string `json:"libnetcdf"`
		}
		decoder := json.NewDecoder(strings.NewReader(C.GoString(options)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&given); options != nil && err != nil {
			return fmt.Errorf("%w: %w", gridpress.ErrArgument, err)
		}
		if err := ncfile.Load(given.Library, true); err != nil {
			return err
		}
		defer convert.LimitMemory()()
		ctx, cancel := context.WithCancel(context.Background())
		var watcher sync.WaitGroup
		defer watcher.Wait() // stop is the caller's again once the call returns
		defer cancel()
		if stop != nil {
			watcher.Go(func() { cancelOnStop(ctx, cancel, (*atomic.Int32)(unsafe.Pointer(stop))) })
		}
		outcome, err := call(ctx, C.GoString(first), C.GoString(second), given.Options)
		if err != nil {
			return err
		}
		return putJSON(result, outcome)
	}, unsafe.Pointer(result))
}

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
