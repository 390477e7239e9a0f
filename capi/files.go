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
	"github.com/gridpress/gridpress/internal/ncfile"
)

// stopInterval is how often a call looks whether its caller wants it to stop.
const stopInterval = 20 * time.Millisecond

//export gridpress_go_files
func gridpress_go_files(message, task, program *C.char, environment **C.char, first, second, options *C.char, stop *C.int, result **C.char) C.gridpress_status {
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
		given.Launch = convert.Launch{Program: C.GoString(program), Environment: goStrings(environment)}
		if given.Library != "" {
			given.Launch.Environment = append(given.Launch.Environment, ncfile.LibraryVariable+"="+given.Library)
		}
		ctx, cancel := context.WithCancel(context.Background())
		var watcher sync.WaitGroup
		defer watcher.Wait() // stop is the caller's again once the call returns
		defer cancel()
		if stop != nil {
			watcher.Go(func() { cancelOnStop(ctx, cancel, (*atomic.Int32)(unsafe.Pointer(stop))) })
		}
		outcome, err := onFiles(ctx, C.GoString(task), C.GoString(first), C.GoString(second), given.Options)
		if err != nil {
			return err
		}
		return putJSON(result, outcome)
	}, unsafe.Pointer(result))
}

func onFiles(ctx context.Context, task, first, second string, o convert.Options) (any, error) {
	info, err := os.Stat(first)
	switch folder := err == nil && info.IsDir(); {
	case task == "verify":
		return convert.Verify(ctx, first, second, o)
	case task == "compress" && folder:
		return convert.CompressFolder(ctx, first, second, o)
	case task == "compress":
		return convert.Compress(ctx, first, second, o)
	case folder:
		return convert.DecompressFolder(ctx, first, second, o)
	}
	return convert.Decompress(ctx, first, second, o)
}

// goStrings copies a list that ends in a null pointer.
func goStrings(list **C.char) []string {
	texts := []string{}
	for ; list != nil && *list != nil; list = (**C.char)(unsafe.Add(unsafe.Pointer(list), unsafe.Sizeof(*list))) {
		texts = append(texts, C.GoString(*list))
	}
	return texts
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
