//go:build !reader

package main

/*
#include "gridpress/grib.h"

static int call_read(const gridpress_grib_source *source, int64_t offset, void *buffer, size_t size) {
    return source->read(source->context, offset, buffer, size);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"unsafe"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/grib2"
)

// attached has the sources that callers read for us, by the keys that stand in place of their paths.
var attached sync.Map

// callerReader reads through the caller's function.
type callerReader struct {
	source *C.gridpress_grib_source
}

func (r callerReader) ReadAt(dst []byte, offset int64) (int, error) {
	if len(dst) > 0 && C.call_read(r.source, C.int64_t(offset), unsafe.Pointer(&dst[0]), C.size_t(len(dst))) != 0 {
		return 0, errors.New("the source could not be read")
	}
	return len(dst), nil
}

// attach makes a key stand for a source, or for nothing again if that is nil.
func attach(key string, pointer unsafe.Pointer) error {
	source := (*C.gridpress_grib_source)(pointer)
	if source == nil {
		attached.Delete(key)
		return nil
	}
	if source.read == nil || source.size < 0 {
		return fmt.Errorf("%w: a source needs a size and a function that reads it", gridpress.ErrArgument)
	}
	one := grib2.Source{Name: C.GoString(source.name), Reader: callerReader{source}, Size: int64(source.size)}
	if source.messages != nil {
		one.Messages = unsafe.Slice((*int64)(unsafe.Pointer(source.messages)), source.message_count)
	}
	attached.Store(key, one)
	return nil
}

func attachedSource(key string) (grib2.Source, bool) {
	value, _ := attached.Load(key)
	source, found := value.(grib2.Source)
	return source, found
}

// openAll scans files, or sources that are all attached. The caller closes a file that is not nil.
func openAll(paths []string) (*grib2.File, error) {
	var sources []grib2.Source
	for _, path := range paths {
		if source, found := attachedSource(path); found {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		return grib2.OpenAll(paths)
	}
	if len(sources) < len(paths) {
		return nil, fmt.Errorf("%w: either all the sources must be attached, or none", gridpress.ErrArgument)
	}
	fields, err := grib2.ScanAll(sources)
	if len(fields) == 0 {
		return nil, err
	}
	return &grib2.File{Fields: fields}, err
}

// openField opens the field at an address of a file or an attached source.
func openField(path string, address grib2.Address, forValues bool) (*grib2.File, error) {
	source, found := attachedSource(path)
	if !found {
		return grib2.OpenField(path, address)
	}
	if forValues {
		const slack = 2048 // the reader of headers looks a little past the end of a small field
		from, to := address.OwnBytes()
		source.Reader = &readAhead{ReaderAt: source.Reader, from: from, to: min(to+slack, source.Size)}
	}
	field, err := source.Field(address)
	if err != nil {
		return nil, err
	}
	return &grib2.File{Fields: []*grib2.Field{field}}, nil
}

// readAhead fetches all of a field's own bytes as soon as any is wanted, since each read may be a request over a
// network.
type readAhead struct {
	io.ReaderAt
	from, to int64
	start    int64 // of held
	held     []byte
}

func (r *readAhead) ReadAt(dst []byte, offset int64) (int, error) {
	end := offset + int64(len(dst))
	if r.held == nil && end > r.from && end <= r.to {
		r.start = min(offset, r.from)
		held := make([]byte, r.to-r.start)
		if _, err := r.ReaderAt.ReadAt(held, r.start); err != nil {
			return 0, err
		}
		r.held = held
	}
	if offset < r.start || end > r.start+int64(len(r.held)) {
		return r.ReaderAt.ReadAt(dst, offset)
	}
	return copy(dst, r.held[offset-r.start:]), nil
}
