package ncfile

import (
	"errors"
	"io"
	"slices"
	"unsafe"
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
	if inner == 0 {
		if err := readFull(f.file, dst, f.offsetOfRow(box, 0, 0)); err != nil {
			return err
		}
	} else if len(dst) > 0 {
		// A row is the runs along the axis before those.
		rowSize := run * box.Count[inner-1]
		for row := range len(dst) / rowSize {
			offset := f.offsetOfRow(box, inner-1, row)
			if err := f.readRow(dst[row*rowSize:][:rowSize], offset, run, f.strides[inner-1]); err != nil {
				return err
			}
		}
	}
	if f.Swapped {
		f.valueType.Element.Swap(dst, dst)
	}
	return nil
}

// offsetOfRow returns where a row starts, given its index in C order over the box's first axes.
func (f *flatValues) offsetOfRow(box Box, axes, index int) int64 {
	offset := f.Offset
	for axis := len(box.Start) - 1; axis >= 0; axis-- {
		position := box.Start[axis]
		if axis < axes {
			position += index % box.Count[axis]
			index /= box.Count[axis]
		}
		offset += int64(position) * f.strides[axis]
	}
	return offset
}

// readRow fills dst with runs that lie a stride apart in the file.
func (f *flatValues) readRow(dst []byte, offset int64, run int, stride int64) error {
	if stride > closeRuns {
		for part := range slices.Chunk(dst, run) {
			if err := readFull(f.file, part, offset); err != nil {
				return err
			}
			offset += stride
		}
		return nil
	}
	window := Borrow(windowSize)
	defer window.Return()
	step := int(stride)
	for part := range slices.Chunk(dst, windowSize/step*run) {
		count := len(part) / run
		if err := readFull(f.file, window.Data[:(count-1)*step+run], offset); err != nil {
			return err
		}
		CopyRuns(part, run, window.Data, step, run, count)
		offset += int64(count) * stride
	}
	return nil
}

func readFull(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file is truncated")
	}
	return err
}

// CopyRuns copies count runs of size bytes, which lie a step apart in each slice.
func CopyRuns(dst []byte, dstStep int, src []byte, srcStep, size, count int) {
	// A run is often one value, for which a call of copy would cost several times the work.
	switch size {
	case 0:
	case 1:
		copyValues[[1]byte](dst, dstStep, src, srcStep, count)
	case 2:
		copyValues[[2]byte](dst, dstStep, src, srcStep, count)
	case 4:
		copyValues[[4]byte](dst, dstStep, src, srcStep, count)
	case 8:
		copyValues[[8]byte](dst, dstStep, src, srcStep, count)
	default:
		for i := range count {
			copy(dst[i*dstStep:][:size], src[i*srcStep:])
		}
	}
}

func copyValues[T [1]byte | [2]byte | [4]byte | [8]byte](dst []byte, dstStep int, src []byte, srcStep, count int) {
	if count == 0 {
		return
	}
	// Indexing the last value of each slice proves that all before it lie inside.
	var value T
	_ = dst[(count-1)*dstStep+len(value)-1]
	_ = src[(count-1)*srcStep+len(value)-1]
	to := unsafe.Pointer(&dst[0])
	from := unsafe.Pointer(&src[0])
	for i := range count {
		*(*T)(unsafe.Add(to, i*dstStep)) = *(*T)(unsafe.Add(from, i*srcStep))
	}
}
