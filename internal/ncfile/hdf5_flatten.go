package ncfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Values that are not flat are kept flattened: their bytes with every pointer zeroed, then an item for each pointer
// in turn. That form is the same in any file and process, so it can be compared and written elsewhere.

// pointer is a place in a value that leads elsewhere.
type pointer struct {
	offset int
	kind   pointerKind
	base   *Type // of a sequence's elements
}

type pointerKind int

const (
	toString   pointerKind = iota // The item is the text and its NUL, or empty for a null pointer.
	toSequence                    // The item is a count and the flattened elements.
	toObject                      // The item is a path, or empty for a null reference.
)

const (
	// wordSize is the size of a C pointer, of a size_t and of an object reference.
	wordSize = 8
	// sequenceSize is the size of an hvl_t: a count, then a pointer.
	sequenceSize = 2 * wordSize
)

var native = binary.LittleEndian

func appendItem(dst, item []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(item))), item...)
}

func cutItem(src []byte) (item, rest []byte) {
	size, n := binary.Uvarint(src)
	return src[n:][:size], src[n:][size:]
}

// flatten appends the flattened form of values that HDF5 has read, and frees what they point to.
// Paths names the objects that references may lead to, by address.
func (s *session) flatten(dst []byte, t *Type, values []byte, paths map[uint64]string) []byte {
	start := len(dst)
	dst = append(dst, values...)
	if t.IsFlat() {
		return dst
	}
	for at := 0; at < len(values); at += t.Size {
		for _, p := range t.pointers {
			size := wordSize
			if p.kind == toSequence {
				size = sequenceSize
			}
			clear(dst[start+at+p.offset:][:size])
			dst = appendItem(dst, s.follow(p, values[at+p.offset:], paths))
		}
	}
	return dst
}

// follow returns the item for the pointer at the start of place, and frees what it leads to.
func (s *session) follow(p pointer, place []byte, paths map[uint64]string) []byte {
	switch p.kind {
	case toString:
		address := native.Uint64(place)
		if address == 0 {
			return nil
		}
		defer s.freeMemory(address)
		return append([]byte(stringAt(address)), 0)
	case toSequence:
		count := native.Uint64(place)
		address := native.Uint64(place[wordSize:])
		defer s.freeMemory(address)
		return s.flatten(binary.AppendUvarint(nil, count), p.base, bytesAt(address, int(count)*p.base.Size), paths)
	default: // A reference to a deleted object leads nowhere, as a null one does.
		return []byte(paths[native.Uint64(place)])
	}
}

// unflattener turns flattened values into those that HDF5 can write to a file.
type unflattener struct {
	addresses map[string]uint64 // of the file's objects, by path
	allocated []uint64          // the C memory that the values point to
}

func (u *unflattener) unflatten(s *session, t *Type, count int, flat []byte) []byte {
	if t.IsFlat() {
		return flat
	}
	values := bytes.Clone(flat[:count*t.Size])
	items := flat[count*t.Size:]
	for at := 0; at < len(values); at += t.Size {
		for _, p := range t.pointers {
			var item []byte
			item, items = cutItem(items)
			if len(item) > 0 {
				u.point(s, p, values[at+p.offset:], item)
			}
		}
	}
	return values
}

// point makes the pointer at the start of place lead to what an item describes.
func (u *unflattener) point(s *session, p pointer, place, item []byte) {
	switch p.kind {
	case toString:
		native.PutUint64(place, u.allocate(item))
	case toSequence:
		count, n := binary.Uvarint(item)
		if count > 0 {
			native.PutUint64(place, count)
			native.PutUint64(place[wordSize:], u.allocate(u.unflatten(s, p.base, int(count), item[n:])))
		}
	case toObject:
		address, ok := u.addresses[string(item)]
		if !ok {
			s.fail(fmt.Errorf("a reference to %s cannot be carried over", item))
		}
		native.PutUint64(place, address)
	}
}

func (u *unflattener) allocate(data []byte) uint64 {
	address := allocate(data)
	u.allocated = append(u.allocated, address)
	return address
}

func (u *unflattener) free() {
	for _, address := range u.allocated {
		free(address)
	}
}
