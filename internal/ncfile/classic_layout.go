package ncfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

var errClassicHeader = errors.New("the netCDF header is truncated or damaged")

// classicLayout is where a netCDF-3 file's names and values lie, which libnetcdf does not tell.
type classicLayout struct {
	offsets    []int64 // of each variable
	names      []int64 // where each name's characters start
	recordSize int64
	records    int
	end        float64 // of the last value; a float, so that no claim overflows
}

// paddedEnd is where the file ends: only the records of a lone variable may leave out the padding to four bytes.
func (l classicLayout) paddedEnd() int64 {
	if l.records > 0 && l.recordSize%4 != 0 {
		return int64(l.end)
	}
	return int64(padded(int(l.end)))
}

func padded(size int) int { return (size + 3) &^ 3 }

// checkClassicLayout refuses a netCDF-3 file that ends before its data does, which libnetcdf reads as zeros.
// It also keeps a damaged header from libnetcdf, which would allocate whatever that claims.
func checkClassicLayout(file *os.File, size int64) (classicLayout, error) {
	layout, err := readClassicLayout(file, size)
	if err == nil && layout.end > float64(size) {
		err = fmt.Errorf("the file is truncated: it has %d bytes, but its header describes %.0f", size, layout.end)
	}
	return layout, err
}

// classicHeader reads the grammar in "File Format Specifications" of the netCDF User's Guide.
type classicHeader struct {
	r         *bufio.Reader
	size      int64
	left      int64 // bytes in the rest of the file
	names     []int64
	countSize int
	err       error
}

func (h *classicHeader) number(size int) uint64 {
	var word [8]byte
	if _, err := io.ReadFull(h.r, word[8-size:]); err != nil || h.err != nil {
		h.err = errClassicHeader
		return 0
	}
	h.left -= int64(size)
	return binary.BigEndian.Uint64(word[:])
}

// below reads a number that must be less than limit.
func (h *classicHeader) below(size int, limit int64) int {
	n := h.number(size)
	if n >= uint64(max(limit, 0)) {
		h.err = errClassicHeader
		return 0
	}
	return int(n)
}

func (h *classicHeader) skip(size int) {
	n, err := h.r.Discard(padded(size))
	if h.left -= int64(n); err != nil {
		h.err = errClassicHeader
	}
}

func (h *classicHeader) typeSize() int { return ncTypes[h.below(4, int64(len(ncTypes)))].Size() }

// list reads each named item of a list.
func (h *classicHeader) list(item func()) {
	h.number(4) // its tag
	for n := h.below(h.countSize, h.left); n > 0 && h.err == nil; n-- {
		length := h.below(h.countSize, ncMaxName+1)
		h.names = append(h.names, h.size-h.left)
		h.skip(length)
		item()
	}
}

func (h *classicHeader) skipAttributes() {
	h.list(func() { h.skip(h.typeSize() * h.below(h.countSize, h.left)) })
}

func readClassicLayout(r io.Reader, size int64) (l classicLayout, err error) {
	h := classicHeader{r: bufio.NewReader(r), size: size, left: size, countSize: 4}
	magic, offsetSize := h.number(4), 8
	switch magic {
	case 'C'<<24 | 'D'<<16 | 'F'<<8 | 1:
		offsetSize = 4
	case 'C'<<24 | 'D'<<16 | 'F'<<8 | 2:
	case 'C'<<24 | 'D'<<16 | 'F'<<8 | 5:
		h.countSize = 8
	default:
		return l, errClassicHeader
	}
	count := h.number(h.countSize)
	records, streaming := float64(count), count == math.MaxUint64>>(64-8*h.countSize)
	var lengths []float64
	h.list(func() { lengths = append(lengths, float64(h.number(h.countSize))) })
	h.skipAttributes()
	var recordVariables int
	var paddedRecord, bareRecord, firstRecordEnd float64
	firstRecord := math.Inf(1)
	h.list(func() {
		bytes, inRecords := 1.0, false
		for rank := h.below(h.countSize, h.left); rank > 0 && h.err == nil; rank-- {
			if id := h.below(h.countSize, int64(len(lengths))); h.err == nil {
				inRecords, bytes = inRecords || lengths[id] == 0, bytes*max(lengths[id], 1)
			}
		}
		h.skipAttributes()
		bytes *= float64(h.typeSize())
		h.number(h.countSize) // vsize, which is wrong for large variables
		offset := h.number(offsetSize)
		l.offsets = append(l.offsets, int64(offset))
		if last := float64(offset) + bytes; inRecords {
			recordVariables, firstRecordEnd = recordVariables+1, max(firstRecordEnd, last)
			firstRecord = min(firstRecord, float64(offset))
			paddedRecord, bareRecord = paddedRecord+4*math.Ceil(bytes/4), bytes
		} else {
			l.end = max(l.end, last)
		}
	})
	if recordVariables == 1 { // a lone record variable is not padded
		paddedRecord = bareRecord
	}
	if streaming { // the file's length tells, and a record that was begun must be whole
		records = math.Ceil(max(float64(size)-firstRecord, 0) / max(paddedRecord, 1))
	}
	if l.end = max(l.end, float64(size-h.left)); records > 0 {
		l.end = max(l.end, firstRecordEnd+(records-1)*paddedRecord)
	}
	l.names, l.recordSize, l.records = h.names, int64(paddedRecord), int(min(records, maxValueCount))
	return l, h.err
}
