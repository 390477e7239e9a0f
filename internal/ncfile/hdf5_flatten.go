package ncfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

var native = binary.LittleEndian

// flatten appends the flattened form of values that HDF5 has read, and frees what they point to.
// Paths names the objects that references may lead to.
func (s *session) flatten(dst []byte, t *Type, values []byte, paths map[uint64]string) []byte {
	start := len(dst)
	dst = append(dst, values...)
	for at := 0; !t.IsFlat() && at < len(values); at += t.Size {
		for _, p := range t.pointers {
			place, item, address := values[at+p.offset:], []byte(nil), uint64(0)
			clear(dst[start+at+p.offset:][:8])
			switch p.kind {
			case toString:
				if address = native.Uint64(place); address != 0 {
					item = append([]byte(stringAt(address)), 0)
				}
			case toSequence: // hvl_t
				clear(dst[start+at+p.offset:][:16])
				count := native.Uint64(place)
				address = native.Uint64(place[8:])
				item = s.flatten(binary.AppendUvarint(nil, count), p.base, bytesAt(address, int(count)*p.base.Size), paths)
			case toObject: // one to a deleted object leads nowhere, as a null one does
				item = []byte(paths[native.Uint64(place)])
			}
			if address != 0 {
				s.int("H5free_memory", address)
			}
			dst = appendItem(dst, item)
		}
	}
	return dst
}

// unflattener turns flattened values into those that HDF5 can write to a file.
type unflattener struct {
	addresses map[string]uint64 // of the file's objects
	allocated []uint64
}

func (u *unflattener) unflatten(s *session, t *Type, count int, flat []byte) []byte {
	if t.IsFlat() {
		return flat
	}
	values, rest := bytes.Clone(flat[:count*t.Size]), flat[count*t.Size:]
	for at := 0; at < len(values); at += t.Size {
		for _, p := range t.pointers {
			var item []byte
			if item, rest = cutItem(rest); len(item) == 0 {
				continue
			}
			switch place := values[at+p.offset:]; p.kind {
			case toString:
				native.PutUint64(place, u.allocate(item))
			case toSequence:
				if length, n := binary.Uvarint(item); length > 0 {
					native.PutUint64(place, length)
					native.PutUint64(place[8:], u.allocate(u.unflatten(s, p.base, int(length), item[n:])))
				}
			case toObject:
				address, ok := u.addresses[string(item)]
				if !ok {
					s.fail(fmt.Errorf("a reference to %s cannot be carried over", item))
				}
				native.PutUint64(place, address)
			}
		}
	}
	return values
}

func (u *unflattener) allocate(data []byte) uint64 {
	u.allocated = append(u.allocated, allocate(data))
	return u.allocated[len(u.allocated)-1]
}

func (u *unflattener) free() {
	for _, address := range u.allocated {
		free(address)
	}
}

// address returns the object reference to a path, which identifies the object within its file.
func (s *session) address(location hid, path string) (address uint64) {
	s.int("H5Rcreate", &address, location, path, 0, -1)
	return address
}
