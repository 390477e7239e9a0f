package ncfile

/*
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "library.h"
*/
import "C"

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/gridpress/gridpress/filter"
)

// LibraryVariable is the environment variable that may name the libnetcdf to load in place of the system's.
const LibraryVariable = "GRIDPRESS_LIBNETCDF"

var systemLibraries = []string{
	"libnetcdf.so", "libnetcdf.so.22", "libnetcdf.so.19", "libnetcdf.so.18", "libnetcdf.dylib",
}

// freeBlockBytes keeps short the lists that HDF5 searches for each allocation. A header that grows by one attribute
// after another leaves a block of every size in them.
const freeBlockBytes = 32 << 10

var loading sync.Mutex

// Load loads libnetcdf, unless it is loaded already. Opening or creating a file does so too.
func Load() error {
	path := os.Getenv(LibraryVariable)
	if path != "" {
		return loadFirst(path)
	}
	return loadFirst(systemLibraries...)
}

// loadFirst loads the first candidate that can be loaded. If none can, it reports why the first could not.
func loadFirst(candidates ...string) error {
	loading.Lock()
	defer loading.Unlock()
	if library.handle != nil {
		return nil
	}
	var reasons []error
	for _, candidate := range candidates {
		handle, err := openWithSiblings(candidate)
		if err == nil && C.ncfile_start(handle) == 0 {
			err = errors.New("it was built without netCDF-4")
		}
		if err == nil {
			return start(handle, candidate)
		}
		reasons = append(reasons, err)
	}
	return fmt.Errorf("cannot load %s (%w): install it (apt install libnetcdf-dev, or use the command that pip "+
		"installs), or set %s to its path", candidates[0], reasons[0], LibraryVariable)
}

func openLibrary(path string) (unsafe.Pointer, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var reason [maxPathSize]C.char
	handle := C.ncfile_open_library(name, &reason[0], maxPathSize)
	if handle == nil {
		return nil, errors.New(C.GoString(&reason[0]))
	}
	return handle, nil
}

// openWithSiblings opens a library, and if need be first those beside it that it depends on. The libraries in the
// netCDF4 wheels before 1.7.5 carry no search path, because they rely on that of Python's extension module.
func openWithSiblings(path string) (unsafe.Pointer, error) {
	handle, err := openLibrary(path)
	if err == nil {
		return handle, nil
	}
	file, notELF := elf.Open(path)
	if notELF != nil {
		return nil, err
	}
	defer file.Close()
	needed, _ := file.ImportedLibraries() // Without the list, the last attempt fails as the first did.
	for _, name := range needed {
		sibling := filepath.Join(filepath.Dir(path), name)
		if !exists(sibling) {
			continue
		}
		if _, err := openWithSiblings(sibling); err != nil {
			return nil, err
		}
	}
	return openLibrary(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// start prepares the libraries behind a libnetcdf that was loaded from path.
func start(handle unsafe.Pointer, path string) error {
	library.handle = handle
	library.symbols = map[string]unsafe.Pointer{}
	var s session
	// When libnetcdf starts, it resets HDF5's list of plugin folders. So it must start before any folder is added.
	s.ncInitialize()
	s.startHDF5()
	s.limitFreeBlocks(freeBlockBytes)
	s.registerFilter(C.ncfile_filter_class(filter.ID))
	// The netCDF4 package keeps its plugins for bzip2 and Blosc beside its libraries.
	bundled := filepath.Join(path, "../../netCDF4/plugins")
	if filepath.IsAbs(path) && exists(bundled) {
		s.addPluginFolder(bundled)
	}
	return s.err
}

// mendBlosc replaces netCDF's Blosc plugin, if it is installed, by a copy that can write a chunk which Blosc cannot
// shrink. The plugin itself then hands HDF5 a null pointer.
var mendBlosc = sync.OnceValue(func() error {
	var s session
	for _, folder := range s.pluginFolders() {
		plugin, err := openLibrary(filepath.Join(folder, "lib__nch5blosc.so"))
		if err == nil {
			s.registerFilter(C.ncfile_mended_blosc_class(plugin))
			break
		}
	}
	return s.err
})

// SystemPluginFolder returns the first folder in which HDF5 looks for plugins: the system's HDF5, which tools such
// as ncdump and CDO use, where there is one. It must come before any other call.
func SystemPluginFolder() (string, error) {
	if loadFirst(systemLibraries...) != nil {
		if err := Load(); err != nil {
			return "", err
		}
	}
	var s session
	folder := s.pluginFolder(0)
	return folder, s.err
}
