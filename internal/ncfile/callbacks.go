package ncfile

// #include "library.h"
import "C"

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/gridpress/gridpress/filter"
)

// visited collects what HDF5's iterating functions hand to their callbacks. Whoever iterates holds its lock.
var visited struct {
	sync.Mutex
	names  []visitedName
	chunks []Chunk
}

// visitedName is a link or an attribute, with the start of its H5L_info_t or H5A_info_t.
type visitedName struct {
	name string
	info [5]int32
}

// Places in visitedName.info.
const (
	linkKindAt         = 0
	linkCharsetAt      = 4
	attributeCharsetAt = 2
)

// iterateNames calls H5Literate or H5Aiterate2, which take the same arguments.
func (s *session) iterateNames(function string, location hid, index, order int) []visitedName {
	visited.Lock()
	defer visited.Unlock()
	visitor := argument{pointer: C.ncfile_name_visitor()}
	s.callInt(function, word(location), word(index), word(order), none, visitor, none)
	names := visited.names
	visited.names = nil
	return names
}

//export ncfileVisitName
func ncfileVisitName(name *C.char, info unsafe.Pointer) {
	visited.names = append(visited.names, visitedName{C.GoString(name), *(*[5]int32)(info)})
}

// canIterateChunks reports whether this HDF5 can list a dataset's chunks in one walk of the index, as 1.14 can.
func canIterateChunks() bool { return has("H5Dchunk_iter") }

func (s *session) iterateChunks(dataset hid, rank int) []Chunk {
	visited.Lock()
	defer visited.Unlock()
	s.callInt("H5Dchunk_iter", word(dataset), none, argument{pointer: C.ncfile_chunk_visitor()}, word(rank))
	chunks := visited.chunks
	visited.chunks = nil
	return chunks
}

//export ncfileVisitChunk
func ncfileVisitChunk(start unsafe.Pointer, rank C.size_t, address C.int64_t) {
	chunk := Chunk{Start: slices.Clone(unsafe.Slice((*int)(start), rank)), Offset: int64(address)}
	visited.chunks = append(visited.chunks, chunk)
}

// ncfileFilter runs the gridpress filter on chunks that HDF5 itself filters. It returns memory from malloc, or nil.
//
//export ncfileFilter
func ncfileFilter(reverse C.uint, params *C.uint, count C.size_t, data unsafe.Pointer, size *C.size_t) unsafe.Pointer {
	run := stages[filter.ID].encode
	if reverse != 0 {
		run = stages[filter.ID].decode
	}
	filtered, err := run(nil, unsafe.Slice((*byte)(data), *size), unsafe.Slice((*uint32)(params), count), 0)
	if err != nil {
		return nil
	}
	*size = C.size_t(len(filtered))
	return C.CBytes(filtered)
}
