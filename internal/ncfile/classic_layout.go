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

// The grammar of a netCDF-3 header is in "File Format Specifications" of the netCDF User's Guide.
// Sizes that follow from a header's claims are floats here, so that no claim can overflow.

// classicWordSize is the size of the header's tags and types, and what names and values are padded to.
const classicWordSize = 4

var errClassicHeader = errors.New("the netCDF header is truncated or damaged")

// classicLayout is where a netCDF-3 file's names and values lie, which libnetcdf does not tell.
type classicLayout struct {
	offsets    []int64 // of each variable's first value
	names      []int64 // where each name's characters start
	recordSize int64
	records    int
	end        float64 // of the last value
}

// paddedEnd is where the file ends: only the records of a lone variable may leave out the padding to four bytes.
func (l classicLayout) paddedEnd() int64 {
	if l.records > 0 && l.recordSize%classicWordSize != 0 {
		return int64(l.end)
	}
	return int64(padded(int(l.end)))
}

func padded(size int) int { return (size + classicWordSize - 1) &^ (classicWordSize - 1) }

// checkClassicLayout refuses a netCDF-3 file that ends before its data does, which libnetcdf reads as zeros.
// It also keeps a damaged header from libnetcdf, which would allocate whatever that claims.
func checkClassicLayout(file *os.File, size int64) (classicLayout, error) {
	layout, err := readClassicLayout(io.NewSectionReader(file, 0, size), size)
	if err == nil && layout.end > float64(size) {
		err = fmt.Errorf("the file is truncated: it has %d bytes, but its header describes %.0f", size, layout.end)
	}
	return layout, err
}

// classicHeader reads a header. After its first error, every number is zero.
type classicHeader struct {
	r          *bufio.Reader
	fileSize   int64
	offset     int64 // of the next byte
	countSize  int   // the bytes in a count or a length
	offsetSize int   // the bytes in a variable's offset
	names      []int64
	err        error
}

// classicVariable is what a header says of a variable's values.
type classicVariable struct {
	offset    uint64
	size      float64 // of all values, or of those in one record
	inRecords bool
}

func (h *classicHeader) number(size int) uint64 {
	var number [8]byte
	_, err := io.ReadFull(h.r, number[len(number)-size:])
	if err != nil || h.err != nil {
		h.err = errClassicHeader
		return 0
	}
	h.offset += int64(size)
	return binary.BigEndian.Uint64(number[:])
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

// count reads a number of things, each of which takes at least a byte of the rest of the file.
func (h *classicHeader) count() int { return h.below(h.countSize, h.fileSize-h.offset) }

// skip passes over so many bytes and their padding.
func (h *classicHeader) skip(size int) {
	n, err := h.r.Discard(padded(size))
	h.offset += int64(n)
	if err != nil {
		h.err = errClassicHeader
	}
}

// typeSize reads an nc_type.
func (h *classicHeader) typeSize() int {
	return ncElements[h.below(classicWordSize, int64(len(ncElements)))].Size()
}

// list reads the name of each item in a list, and calls readRest for what follows the name.
func (h *classicHeader) list(readRest func()) {
	h.number(classicWordSize) // the list's tag
	for left := h.count(); left > 0 && h.err == nil; left-- {
		length := h.below(h.countSize, ncMaxName+1)
		h.names = append(h.names, h.offset)
		h.skip(length)
		readRest()
	}
}

func (h *classicHeader) skipAttributes() {
	h.list(func() {
		size := h.typeSize()
		h.skip(size * h.count())
	})
}

// readMagic learns from the first four bytes which of the three formats this is.
func (h *classicHeader) readMagic() {
	const cdf = 'C'<<24 | 'D'<<16 | 'F'<<8
	switch h.number(classicWordSize) {
	case cdf | 1:
		h.countSize, h.offsetSize = 4, 4
	case cdf | 2:
		h.countSize, h.offsetSize = 4, 8
	case cdf | 5:
		h.countSize, h.offsetSize = 8, 8
	default:
		h.err = errClassicHeader
	}
}

// readVariable takes the lengths of the dimensions, where 0 marks the unlimited one.
func (h *classicHeader) readVariable(lengths []float64) classicVariable {
	v := classicVariable{size: 1}
	for rank := h.count(); rank > 0; rank-- {
		id := h.below(h.countSize, int64(len(lengths)))
		if h.err != nil {
			return v
		}
		v.inRecords = v.inRecords || lengths[id] == 0
		v.size *= max(lengths[id], 1)
	}
	h.skipAttributes()
	v.size *= float64(h.typeSize())
	h.number(h.countSize) // vsize, which is wrong for large variables
	v.offset = h.number(h.offsetSize)
	return v
}

func readClassicLayout(r io.Reader, size int64) (classicLayout, error) {
	h := classicHeader{r: bufio.NewReader(r), fileSize: size}
	h.readMagic()
	recordCount := h.number(h.countSize)
	var lengths []float64
	h.list(func() { lengths = append(lengths, float64(h.number(h.countSize))) })
	h.skipAttributes()
	var variables []classicVariable
	h.list(func() { variables = append(variables, h.readVariable(lengths)) })
	if h.err != nil {
		return classicLayout{}, h.err
	}

	l := classicLayout{names: h.names, end: float64(h.offset)}
	for _, v := range variables {
		l.offsets = append(l.offsets, int64(v.offset))
		if !v.inRecords {
			l.end = max(l.end, float64(v.offset)+v.size)
		}
	}
	start, end, recordSize := firstRecord(variables)
	records := float64(recordCount)
	streaming := uint64(math.MaxUint64) >> (64 - 8*h.countSize)
	if recordCount == streaming { // The file's length tells, and a record that was begun must be whole.
		records = math.Ceil(max(float64(size)-start, 0) / max(recordSize, 1))
	}
	if records > 0 {
		l.end = max(l.end, end+(records-1)*recordSize)
	}
	l.recordSize = int64(recordSize)
	l.records = int(min(records, maxValueCount))
	return l, nil
}

// firstRecord returns where the values of the first record start and end, and how far it is to the second.
func firstRecord(variables []classicVariable) (start, end, recordSize float64) {
	start = math.Inf(1)
	var sizes []float64
	for _, v := range variables {
		if v.inRecords {
			start = min(start, float64(v.offset))
			end = max(end, float64(v.offset)+v.size)
			sizes = append(sizes, v.size)
			recordSize += classicWordSize * math.Ceil(v.size/classicWordSize)
		}
	}
	if len(sizes) == 1 { // A lone record variable is not padded.
		recordSize = sizes[0]
	}
	return start, end, recordSize
}
