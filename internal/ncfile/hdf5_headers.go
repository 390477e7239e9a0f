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

// mendHeaders makes the changes to a closed file's object headers that libhdf5 has no calls for.
func (w *HDF5Writer) mendHeaders() error {
	file, err := os.OpenFile(w.name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	err = dropExtensionTimes(file, int64(len(w.given.UserBlock)))
	for _, offset := range w.compact {
		if err == nil {
			err = dropOptionalFields(file, offset)
		}
	}
	return errors.Join(err, file.Close())
}

// dropExtensionTimes makes the same input give the same bytes. The size of index nodes is kept in an extension of the
// superblock, which is an object header that libhdf5 always stamps with the time.
func dropExtensionTimes(file *os.File, superblock int64) error {
	const extensionAt = 20 // in a superblock of version 2 (section II.A of HDF5's file format)
	var field [wordSize]byte
	if _, err := file.ReadAt(field[:], superblock+extensionAt); err != nil {
		return err
	}
	address := int64(binary.LittleEndian.Uint64(field[:]))
	if address < 0 { // There is no extension.
		return nil
	}
	return dropOptionalFields(file, superblock+address)
}

// dropOptionalFields cuts the times and the limits for attributes out of a version 2 object header
// (section IV.A.1.b of HDF5's file format).
func dropOptionalFields(file *os.File, offset int64) error {
	const (
		flagsAt, optionalAt   = 5, 6
		flagsSizeWidth        = 0b11
		flagLimits, flagTimes = 1 << 4, 1 << 5
		limitsSize, timesSize = 4, 16
	)
	var prefix [optionalAt + timesSize + limitsSize + wordSize]byte
	if _, err := file.ReadAt(prefix[:], offset); err != nil {
		return err
	}
	if string(prefix[:flagsAt]) != "OHDR\x02" {
		return fmt.Errorf("libhdf5 wrote an object header of an unexpected form at byte %d", offset)
	}
	flags := prefix[flagsAt]
	sizeAt := optionalAt
	if flags&flagTimes != 0 {
		sizeAt += timesSize
	}
	if flags&flagLimits != 0 {
		sizeAt += limitsSize
	}
	sizeWidth := 1 << (flags & flagsSizeWidth)
	clear(prefix[sizeAt+sizeWidth:])
	header := make([]byte, sizeAt+sizeWidth+int(binary.LittleEndian.Uint64(prefix[sizeAt:])))
	if _, err := file.ReadAt(header, offset); err != nil {
		return err
	}
	header[flagsAt] &^= flagLimits | flagTimes
	header = slices.Delete(header, optionalAt, sizeAt)
	header = binary.LittleEndian.AppendUint32(header, lookup3(header))
	_, err := file.WriteAt(append(header, make([]byte, sizeAt-optionalAt)...), offset)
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
