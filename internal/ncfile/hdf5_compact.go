package ncfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"
)

// HDF5 moves an object's attributes to a heap with two indexes once there are more than eight, which takes 3 KB more
// than keeping them in the object's header. A higher limit can be set, but it is stored in the header, and pyfive
// refuses such headers. So objects are created with the higher limit, and it is cut out of them afterwards. The format
// allows any number of attributes in a header, whatever the limit; libhdf5 only consults that when it adds one.

const (
	usualCompactAttributes = 8
	// mostCompactAttributes bounds the time to find an attribute, which in a header takes a scan of them all.
	mostCompactAttributes = 128
	// mostCompactLinks does the same for the members of a group, whose heap and indexes take 2 KB.
	mostCompactLinks = 64
)

// keepsAttributesCompact reports whether an object is created with the higher limit. The root group gains attributes
// while the file is written. Without a recorded order, the kind of storage would decide how attributes are listed.
func keepsAttributesCompact(o *Object) bool {
	return !o.Unordered && (len(o.Attributes) > usualCompactAttributes || o.Path == "/")
}

// dropAttributeLimits rewrites the object headers at some offsets of a closed file.
func dropAttributeLimits(name string, offsets []int64) error {
	file, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	for _, offset := range offsets {
		if err == nil {
			err = dropAttributeLimit(file, offset)
		}
	}
	return errors.Join(err, file.Close())
}

// dropAttributeLimit makes a version 2 object header four bytes shorter (section IV.A.1.b of HDF5's file format).
func dropAttributeLimit(file *os.File, offset int64) error {
	const (
		flagsAt, limitsAt, sizeAt = 5, 6, 10 // in a header without times
		flagsSizeWidth            = 0b11
		flagLimits, flagTimes     = 1 << 4, 1 << 5
		checksumSize              = 4
	)
	var prefix [sizeAt + 8]byte
	if _, err := file.ReadAt(prefix[:], offset); err != nil {
		return err
	}
	flags := prefix[flagsAt]
	if string(prefix[:flagsAt]) != "OHDR\x02" || flags&(flagLimits|flagTimes) != flagLimits {
		return fmt.Errorf("libhdf5 wrote an object header of an unexpected form at byte %d", offset)
	}
	sizeWidth := 1 << (flags & flagsSizeWidth)
	clear(prefix[sizeAt+sizeWidth:])
	header := make([]byte, sizeAt+sizeWidth+int(binary.LittleEndian.Uint64(prefix[sizeAt:])))
	if _, err := file.ReadAt(header, offset); err != nil {
		return err
	}
	header[flagsAt] &^= flagLimits
	header = slices.Delete(header, limitsAt, sizeAt)
	header = binary.LittleEndian.AppendUint32(header, lookup3(header))
	_, err := file.WriteAt(append(header, make([]byte, checksumSize)...), offset)
	return err
}

// lookup3 is Bob Jenkins' hash of that name, with which HDF5 checks its metadata. The data is not empty.
func lookup3(data []byte) uint32 {
	const blockSize = 12
	start := 0xdeadbeef + uint32(len(data))
	state := [3]uint32{start, start, start}
	for {
		var block [blockSize]byte
		data = data[copy(block[:], data):]
		for i := range state {
			state[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
		if len(data) == 0 {
			break
		}
		for step, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
			word, next, previous := &state[step%3], &state[(step+1)%3], &state[(step+2)%3]
			*word = (*word - *previous) ^ bits.RotateLeft32(*previous, rotation)
			*previous += *next
		}
	}
	for step, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		word, previous := &state[(step+2)%3], state[(step+1)%3]
		*word = (*word ^ previous) - bits.RotateLeft32(previous, rotation)
	}
	return state[2]
}
