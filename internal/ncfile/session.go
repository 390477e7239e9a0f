package ncfile

/*
#include <dlfcn.h>
#include <stdlib.h>
#include "library.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gridpress/gridpress/filter"
)

// library is libnetcdf, through which the libhdf5 that it uses is reached too.
var library struct {
	sync.Mutex // neither library may be entered twice at once
	handle     unsafe.Pointer
	symbols    map[string]unsafe.Pointer
	visited    []visit
}

// symbol finds the first of names, joined by "|", that this version of the libraries has. The library is locked.
func symbol(names string) unsafe.Pointer {
	address, known := library.symbols[names]
	if !known {
		for name := range strings.SplitSeq(names, "|") {
			text := C.CString(name)
			address = C.dlsym(library.handle, text)
			C.free(unsafe.Pointer(text))
			if address != nil {
				break
			}
		}
		library.symbols[names] = address
	}
	return address
}

// hid is HDF5's handle for anything.
type hid int64

// session makes a series of calls. After the first that fails, the rest do nothing and give zero.
type session struct {
	err      error
	open     []hid
	patience time.Duration // what each call may take beyond the usual
}

// call passes integers as they are, strings as C strings, and pointers and slices as addresses.
func (s *session) call(name string, wide bool, arguments []any) int64 {
	library.Lock()
	defer library.Unlock()
	return s.callLocked(name, wide, arguments)
}

func (s *session) callLocked(name string, wide bool, arguments []any) int64 {
	if s.err != nil {
		return 0
	}
	request := C.ncfile_request{function: C.uintptr_t(uintptr(symbol(name)))}
	if request.function == 0 {
		s.err = fmt.Errorf("the netCDF and HDF5 libraries lack %s: HDF5 1.10.5 or later is needed", name)
		return 0
	}
	if wide {
		request.wide = 1
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	for i, argument := range arguments {
		if text, ok := argument.(string); ok {
			argument = append([]byte(text), 0)
		}
		switch value := reflect.ValueOf(argument); {
		case !value.IsValid():
		case value.CanInt():
			request.arguments[i] = C.uintptr_t(value.Int())
		case value.CanUint():
			request.arguments[i] = C.uintptr_t(value.Uint())
		case !value.IsNil():
			pinner.Pin(value.UnsafePointer())
			request.arguments[i] = C.uintptr_t(value.Pointer())
		}
	}
	name, _, _ = strings.Cut(name, "|")
	currentCall.Store(&call{name, s.patience})
	result := int64(C.ncfile_call(&request))
	currentCall.Store(nil)
	if result < 0 && strings.HasPrefix(name, "H5") {
		s.err = hdf5Error(name, C.GoString(&request.message[0]))
		return 0
	}
	return result
}

// hdf5Error keeps the cause alone, of the many lines that HDF5 has about a failed system call.
func hdf5Error(function, message string) error {
	if _, cause, found := strings.Cut(message, "error message = '"); found {
		message, _, _ = strings.Cut(cause, "'")
		return errors.New(message)
	}
	return fmt.Errorf("%s (%s)", strings.Join(strings.Fields(message), " "), function)
}

// int calls a function that returns a C int or an enum.
func (s *session) int(name string, arguments ...any) int { return int(s.call(name, false, arguments)) }

// size calls a function that returns 64 bits.
func (s *session) size(name string, arguments ...any) int { return int(s.call(name, true, arguments)) }

// id calls a function that returns a handle, which lasts until the session ends.
func (s *session) id(name string, arguments ...any) hid {
	id := hid(s.call(name, true, arguments))
	if id > 0 {
		s.open = append(s.open, id)
	}
	return id
}

// keep makes a handle outlast the session, until it is released.
func (s *session) keep(id hid) hid {
	s.int("H5Iinc_ref", id)
	return id
}

func release(id hid) error {
	var s session
	s.int("H5Idec_ref", id)
	return s.err
}

// end releases the session's handles, and returns its first error.
func (s *session) end() error {
	for i := len(s.open) - 1; i >= 0; i-- {
		s.fail(release(s.open[i]))
	}
	s.open = nil
	return s.err
}

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// within runs calls whose handles are released at once, and names what they were about in an error.
func (s *session) within(what string, calls func(*session)) {
	if s.err != nil {
		return
	}
	var inner session
	calls(&inner)
	if err := inner.end(); err != nil {
		s.err = fmt.Errorf("%s: %w", what, err)
	}
}

// global returns one of HDF5's predefined handles.
func global(name string) hid {
	library.Lock()
	defer library.Unlock()
	return *(*hid)(symbol(name + "_g"))
}

// nc calls a function of libnetcdf, which returns a status.
func (s *session) nc(name string, arguments ...any) {
	if status := s.int(name, arguments...); status != 0 {
		s.err = errors.New(stringAt(uint64(s.size("nc_strerror", status))))
	}
}

// owned calls a function of HDF5 that returns a string for the caller to free.
func (s *session) owned(name string, arguments ...any) string {
	address := s.size(name, arguments...)
	defer s.int("H5free_memory", address)
	return stringAt(uint64(address))
}

// visit is a link or an attribute, with the start of its H5L_info_t or H5A_info_t.
type visit struct {
	name string
	info [5]int32
}

// list calls H5Literate or H5Aiterate2, in the order of creation or else in the other one given.
func (s *session) list(name string, location hid, byCreation bool, otherwise int) []visit {
	library.Lock()
	defer library.Unlock()
	library.visited = nil
	s.callLocked(name, false, []any{location, number(byCreation), number(!byCreation) * otherwise, nil, C.ncfile_visitor(), nil})
	return library.visited
}

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}

//export ncfileVisit
func ncfileVisit(name *C.char, info unsafe.Pointer) {
	library.visited = append(library.visited, visit{C.GoString(name), *(*[5]int32)(info)})
}

// ncfileFilter serves chunks that HDF5 itself filters. It returns memory from malloc, or nil.
//
//export ncfileFilter
func ncfileFilter(reverse C.uint, params *C.uint, count C.size_t, data unsafe.Pointer, size *C.size_t) unsafe.Pointer {
	run := stages[filter.ID].encode
	if reverse != 0 {
		run = stages[filter.ID].decode
	}
	result, err := run(nil, unsafe.Slice((*byte)(data), *size), unsafe.Slice((*uint32)(params), count), 0)
	if err != nil {
		return nil
	}
	*size = C.size_t(len(result))
	return C.CBytes(result)
}

// The libraries hand over, and take, addresses of C memory inside the bytes of values.

func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func stringAt(address uint64) string { return C.GoString((*C.char)(pointerTo(address))) }

func bytesAt(address uint64, size int) []byte { return unsafe.Slice((*byte)(pointerTo(address)), size) }

func allocate(data []byte) uint64 { return uint64(uintptr(C.CBytes(data))) }

func free(address uint64) { C.free(pointerTo(address)) }
