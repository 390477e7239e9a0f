package ncfile

import (
	"errors"
	"io"

	"github.com/gridpress/gridpress/internal/element"
)

const (
	// closeRuns is the distance in bytes under which reading what lies between runs costs less than a read for each.
	closeRuns = 2 << 10
	// windowSize is how much is read at once where runs lie that close.
	windowSize = 64 << 10
)

// Placement says where an array's values lie in a file that holds them plainly, in C order.
type Placement struct {
	Offset int64 // of the first value
	// RecordSize is the distance between steps of the first axis, where netCDF-3 puts other variables between them.
	// It is 0 for any other array.
	RecordSize int64
	Swapped    bool // the file has each value's bytes in the reverse of the type's order
}

// Placement reports false unless the variable was read from a file that holds its values plainly.
func (v *Variable) Placement() (Placement, bool) {
	switch values := v.Values.(type) {
	case *flatValues:
		return values.Placement, true
	case *hdf5Values:
		if values.flat != nil {
			return values.flat.Placement, true
		}
	}
	return Placement{}, false
}

// InFile returns the Values of an array that lies plainly in a file.
func InFile(file io.ReaderAt, shape []int, t *Type, place Placement) Values {
	return newFlatValues(file, shape, t, place)
}

// flatValues reads values that lie plainly in a file. The libraries would read them one call at a time, through a
// buffer that costs many times the size of a narrow box.
type flatValues struct {
	Placement
	file      io.ReaderAt
	valueType *Type
	strides   []int64 // in bytes, for each axis
}

func newFlatValues(file io.ReaderAt, shape []int, t *Type, place Placement) *flatValues {
	f := &flatValues{Placement: place, file: file, valueType: t, strides: make([]int64, len(shape))}
	stride := int64(t.Size)
	for axis := len(shape) - 1; axis >= 0; axis-- {
		f.strides[axis] = stride
		stride *= int64(shape[axis])
	}
	if place.RecordSize != 0 {
		f.strides[0] = place.RecordSize
	}
	return f
}

func (*flatValues) Grain() []int { return nil }

func (f *flatValues) Read(box Box, dst []byte) error {
	// The axes from inner on make one run of bytes in the file.
	run := f.valueType.Size
	inner := len(box.Count)
	for inner > 0 && f.strides[inner-1] == int64(run) {
		inner--
		run *= box.Count[inner]
	}
	w := window{file: f.file}
	if inner > 0 && f.strides[inner-1] <= closeRuns {
		w.size = min(windowSize, box.Count[inner-1]*int(f.strides[inner-1]))
	}
	for index := 0; index*run < len(dst); index++ {
		if err := w.read(dst[index*run:][:run], f.offsetOfRun(box, inner, index)); err != nil {
			return err
		}
	}
	if f.Swapped {
		f.valueType.Element.Swap(dst, dst)
	}
	return nil
}

// offsetOfRun returns where a run lies, given its index in C order over the box's axes before inner.
func (f *flatValues) offsetOfRun(box Box, inner, index int) int64 {
	offset := f.Offset
	for axis := len(box.Start) - 1; axis >= 0; axis-- {
		position := box.Start[axis]
		if axis < inner {
			position += index % box.Count[axis]
			index /= box.Count[axis]
		}
		offset += int64(position) * f.strides[axis]
	}
	return offset
}

// window serves reads at rising offsets from one larger read.
type window struct {
	file   io.ReaderAt
	size   int // how much to read ahead; 0 for nothing
	data   []byte
	offset int64 // of data in the file
}

func (w *window) read(dst []byte, offset int64) error {
	if w.size <= len(dst) {
		_, err := readAtLeast(w.file, dst, offset, len(dst))
		return err
	}
	if offset+int64(len(dst)) > w.offset+int64(len(w.data)) {
		w.data = element.Resize(w.data, w.size)
		n, err := readAtLeast(w.file, w.data, offset, len(dst))
		if err != nil {
			return err
		}
		w.data = w.data[:n]
		w.offset = offset
	}
	copy(dst, w.data[offset-w.offset:])
	return nil
}

// readAtLeast fills as much of dst as the file has, and fails unless that is the bytes that are needed.
func readAtLeast(file io.ReaderAt, dst []byte, offset int64, needed int) (int, error) {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n >= needed:
		return n, nil
	case errors.Is(err, io.EOF):
		return n, errors.New("the file is truncated")
	}
	return n, err
}
