package ncfile

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include "library.h"
*/
import "C"

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/gridpress/gridpress/filter"
)

// LibraryVariable is the environment variable that may name the libnetcdf to load in place of the system's.
const LibraryVariable = "GRIDPRESS_LIBNETCDF"

var systemLibraries = []string{"libnetcdf.so", "libnetcdf.so.22", "libnetcdf.so.19", "libnetcdf.dylib"}

var loading sync.Mutex

// Load loads libnetcdf, unless it is loaded already. Opening or creating a file does so too.
func Load() error {
	if path := os.Getenv(LibraryVariable); path != "" {
		return loadFirst(path)
	}
	return loadFirst(systemLibraries...)
}

func loadFirst(candidates ...string) error {
	loading.Lock()
	defer loading.Unlock()
	if library.handle != nil {
		return nil
	}
	for _, candidate := range candidates {
		name := C.CString(candidate)
		handle := C.dlopen(name, C.RTLD_NOW|C.RTLD_LOCAL)
		C.free(unsafe.Pointer(name))
		if handle != nil && C.ncfile_start(handle) != 0 {
			library.handle, library.symbols = handle, map[string]unsafe.Pointer{}
			var s session
			s.int("H5open")
			s.int("H5Zregister", C.ncfile_filter_class(filter.ID))
			// The netCDF4 package keeps its plugins for bzip2 and Blosc beside its libraries.
			bundled := filepath.Join(candidate, "../../netCDF4/plugins")
			if _, err := os.Stat(bundled); err == nil && filepath.IsAbs(candidate) {
				s.int("H5PLappend", bundled)
			}
			return s.err
		}
	}
	return fmt.Errorf("cannot load %s with netCDF-4 support: install it (apt install libnetcdf-dev, or use the "+
		"command that pip installs), or set %s to its path", candidates[0], LibraryVariable)
}

// SystemPluginFolder returns the first folder in which HDF5 looks for plugins: the system's HDF5, which tools such
// as ncdump and CDO use, where there is one. It must come before any other call.
func SystemPluginFolder() (string, error) {
	if loadFirst(systemLibraries...) != nil {
		if err := Load(); err != nil {
			return "", err
		}
	}
	var s session
	folder := make([]byte, 4096)
	s.size("H5PLget", 0, folder, len(folder))
	return cString(folder), s.err
}
