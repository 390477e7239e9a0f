package restore

import (
	"bytes"
	"encoding/binary"

	"github.com/gridpress/gridpress/internal/wire"
)

// HDF5's index of chunks repeats each chunk's size, start and address, which the extents say already. Under zstd
// that takes about ten bytes a chunk, so such entries are left out of the skeleton and made again. See "Index entries"
// in docs/format-restore.md.

// A leaf of the index is a node of a version 1 B-tree (section III.A.1 of HDF5's file format).
const (
	// leafStart is the signature, the type of a node of chunks, and the level of a leaf.
	leafStart = "TREE\x01\x00"
	// leafHeaderSize adds the number of entries and the addresses of two siblings.
	leafHeaderSize = len(leafStart) + 2 + 2*addressSize
	addressSize    = 8
	// maxRank is the most axes that a dataset of HDF5 can have.
	maxRank = 32
)

// appendEntry appends the entry that a leaf has for an extent, if that is a chunk which skipped no filter.
func appendEntry(dst []byte, e *Extent) []byte {
	const skippedFilters, offsetInValue = 0, 0
	dst = binary.LittleEndian.AppendUint32(dst, uint32(e.Size))
	dst = binary.LittleEndian.AppendUint32(dst, skippedFilters)
	for _, start := range e.Parts[0].Box.Start {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(start))
	}
	dst = binary.LittleEndian.AppendUint64(dst, offsetInValue)
	return binary.LittleEndian.AppendUint64(dst, uint64(e.Offset))
}

// entrySize returns the size of an entry for a chunk of a rank.
func entrySize(rank int) int { return 4 + 4 + 8*(rank+1) + addressSize }

// entryFinder recognizes the entries of a segment's extents, each of them once.
type entryFinder struct {
	extents  []*Extent
	byOffset map[uint64]int // the number of each chunk whose entry has not been found
	rank     int            // of the last entry that was found
	scratch  []byte
}

// find returns the number of the extent whose entry data starts with, if there is one.
func (f *entryFinder) find(data []byte) (number int, found bool) {
	// A leaf does not say its rank, so each is tried, starting with the likeliest.
	for range maxRank {
		size := entrySize(f.rank)
		if size <= len(data) {
			offset := binary.LittleEndian.Uint64(data[size-addressSize:])
			number, found = f.byOffset[offset]
			if found && f.isEntry(data[:size], number) {
				delete(f.byOffset, offset)
				return number, true
			}
		}
		f.rank = f.rank%maxRank + 1
	}
	return 0, false
}

func (f *entryFinder) isEntry(data []byte, number int) bool {
	f.scratch = appendEntry(f.scratch[:0], f.extents[number])
	return bytes.Equal(data, f.scratch)
}

// takeOutEntries returns a skeleton without the entries for some extents, and the column that says where those belong.
func takeOutEntries(skeleton []byte, extents []*Extent) (column, rest []byte) {
	finder := entryFinder{extents: extents, byOffset: map[uint64]int{}, rank: 1}
	for number, e := range extents {
		if e.Recipe == Chunk {
			finder.byOffset[uint64(e.Offset)] = number
		}
	}
	copied, lastNumber := 0, 0
	for at := 0; len(finder.byOffset) > 0; {
		before := bytes.Index(skeleton[at:], []byte(leafStart))
		if before < 0 || at+before+leafHeaderSize > len(skeleton) {
			break
		}
		count := binary.LittleEndian.Uint16(skeleton[at+before+len(leafStart):])
		at += before + leafHeaderSize
		for ; count > 0 && at < len(skeleton); count-- {
			number, found := finder.find(skeleton[at:])
			end := min(at+entrySize(finder.rank), len(skeleton))
			if found {
				column = wire.AppendCount(column, at-copied)
				column = binary.AppendVarint(column, int64(number-lastNumber))
				rest = append(rest, skeleton[copied:at]...)
				copied = end
				lastNumber = number
			}
			at = end
		}
	}
	if column == nil {
		return nil, skeleton
	}
	return column, append(rest, skeleton[copied:]...)
}

// putBackEntries is the inverse of takeOutEntries.
func putBackEntries(column, rest []byte, extents []*Extent) (skeleton []byte, err error) {
	if len(column) == 0 {
		return rest, nil
	}
	r := wire.NewReader(column)
	number := 0
	for count := 0; r.Len() > 0; count++ {
		gap := r.Count(len(rest))
		number += int(r.Varint())
		if r.Err() != nil {
			return nil, r.Err()
		}
		if number < 0 || number >= len(extents) || count >= len(extents) {
			return nil, wire.Damaged("an entry of the index has no extent")
		}
		skeleton = appendEntry(append(skeleton, rest[:gap]...), extents[number])
		rest = rest[gap:]
	}
	return append(skeleton, rest...), nil
}
