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
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// library is libnetcdf, through which the libhdf5 that it uses is reached too.
var library struct {
	sync.Mutex // Neither library may be entered twice at once.
	handle     unsafe.Pointer
	symbols    map[string]unsafe.Pointer // nil for a name that this version lacks
}

// request is the call that is under way, which is too large to allocate each time. The library's lock guards it.
var request = new(C.ncfile_request)

// symbol returns the address of a function or variable in the libraries, or nil. The caller holds the lock.
func symbol(name string) unsafe.Pointer {
	address, known := library.symbols[name]
	if !known {
		cName := C.CString(name)
		address = C.dlsym(library.handle, cName)
		C.free(unsafe.Pointer(cName))
		library.symbols[name] = address
	}
	return address
}

// has reports whether this version of the libraries has a function.
func has(function string) bool {
	library.Lock()
	defer library.Unlock()
	return symbol(function) != nil
}

// hid is HDF5's handle for anything: a file, an object, a type, a dataspace or a list of properties.
type hid int64

// predefined returns one of the handles that HDF5 keeps in a global variable.
func predefined(name string) hid {
	library.Lock()
	defer library.Unlock()
	return *(*hid)(symbol(name + "_g"))
}

// argument is an integer or a pointer on its way to a C function. The zero value is 0, NULL and H5P_DEFAULT.
type argument struct {
	integer uintptr
	pointer unsafe.Pointer
}

// none is the argument for a null pointer, or for HDF5's default list of properties.
var none argument

func word[T ~int | ~int32 | ~int64 | ~uint32 | ~uint64](n T) argument {
	return argument{integer: uintptr(n)}
}

func flag(set bool) argument {
	if set {
		return word(1)
	}
	return word(0)
}

// result passes a variable that the function sets. Go's int stands for size_t and hsize_t, and int32 for C's int.
func result[T any](variable *T) argument { return argument{pointer: unsafe.Pointer(variable)} }

func array[T any](values []T) argument {
	return argument{pointer: unsafe.Pointer(unsafe.SliceData(values))}
}

func text(s string) argument { return array(append([]byte(s), 0)) }

// session makes a series of calls. After the first that fails, the rest do nothing and give zero, so a caller checks
// once, at the end. Its typed methods are in the files named calls_*.go, and nothing else calls the libraries.
type session struct {
	err      error
	open     []hid         // the handles to release at the end
	patience time.Duration // what each call may take beyond the usual; see Watch
}

// resultWidth is the size of the integer that a function returns.
type resultWidth C.int

const (
	returns32Bits resultWidth = iota
	returns64Bits
)

func (s *session) call(function string, width resultWidth, arguments []argument) int64 {
	if s.err != nil {
		return 0
	}
	library.Lock()
	defer library.Unlock()
	*request = C.ncfile_request{function: C.uintptr_t(uintptr(symbol(function))), wide: C.int(width)}
	if request.function == 0 {
		s.err = fmt.Errorf("the netCDF and HDF5 libraries lack %s: HDF5 1.10.5 or later is needed", function)
		return 0
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	for i, a := range arguments {
		request.arguments[i] = C.uintptr_t(a.integer)
		if a.pointer != nil {
			pinner.Pin(a.pointer)
			request.arguments[i] = C.uintptr_t(uintptr(a.pointer))
		}
	}
	currentCall.Store(&call{function, s.patience})
	returned := int64(C.ncfile_call(request))
	currentCall.Store(nil)
	if returned < 0 && strings.HasPrefix(function, "H5") {
		s.err = hdf5Error(function, C.GoString(&request.message[0]))
		return 0
	}
	return returned
}

// hdf5Error keeps the cause alone, of the many lines that HDF5 has about a failed system call.
func hdf5Error(function, message string) error {
	_, cause, found := strings.Cut(message, "error message = '")
	if found {
		cause, _, _ = strings.Cut(cause, "'")
		return errors.New(cause)
	}
	return fmt.Errorf("%s (%s)", strings.Join(strings.Fields(message), " "), function)
}

// callInt calls a function that returns a C int or an enum, such as HDF5's herr_t and htri_t.
func (s *session) callInt(function string, arguments ...argument) int {
	return int(s.call(function, returns32Bits, arguments))
}

// callSize calls a function that returns a size or an address.
func (s *session) callSize(function string, arguments ...argument) int {
	return int(s.call(function, returns64Bits, arguments))
}

// callHandle calls a function that returns a handle, which lasts until the session ends.
func (s *session) callHandle(function string, arguments ...argument) hid {
	id := hid(s.call(function, returns64Bits, arguments))
	if id > 0 {
		s.open = append(s.open, id)
	}
	return id
}

// callString calls a function of HDF5 that returns a string for the caller to free.
func (s *session) callString(function string, arguments ...argument) string {
	address := uint64(s.callSize(function, arguments...))
	defer s.freeMemory(address)
	return stringAt(address)
}

// callNetCDF calls a function of libnetcdf, all of which return a status.
func (s *session) callNetCDF(function string, arguments ...argument) {
	status := s.callInt(function, arguments...)
	if status != 0 {
		s.err = errors.New(stringAt(uint64(s.callSize("nc_strerror", word(status)))))
	}
}

// keep makes a handle outlast the session, until it is released.
func (s *session) keep(id hid) hid {
	s.callInt("H5Iinc_ref", word(id))
	return id
}

func release(id hid) error {
	var s session
	s.callInt("H5Idec_ref", word(id))
	return s.err
}

// end releases the session's handles, and returns its first error.
func (s *session) end() error {
	for _, id := range slices.Backward(s.open) {
		s.fail(release(id))
	}
	s.open = nil
	return s.err
}

// fail records an error, unless there is one already. The error may be nil.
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
