package ncfile

import (
	"errors"
	"io"
	"os"

	"github.com/gridpress/gridpress/internal/element"
)

const (
	// closeRuns is the distance in bytes under which reading what lies between runs costs less than a read for each.
	closeRuns  = 2 << 10
	windowSize = 64 << 10
)

// flatValues reads values that lie plainly in a file. The libraries would read them one call at a time, through a
// buffer that costs many times the size of a narrow box.
type flatValues struct {
	file    *os.File
	offset  int64
	strides []int64 // in bytes, for each axis
	size    int
	swap    element.Type // what to reverse the bytes of; Bytes for nothing
}

// newFlatValues takes recordSize as the stride of the first axis, unless it is 0.
func newFlatValues(file *os.File, v *Variable, offset, recordSize int64) *flatValues {
	f := &flatValues{file: file, offset: offset, strides: make([]int64, len(v.Shape)), size: v.Type.Size}
	for axis, stride := len(v.Shape)-1, int64(f.size); axis >= 0; axis-- {
		f.strides[axis], stride = stride, stride*int64(v.Shape[axis])
	}
	if recordSize != 0 {
		f.strides[0] = recordSize
	}
	return f
}

func (*flatValues) Grain() []int { return nil }

func (f *flatValues) Read(box Box, dst []byte) error {
	offset, run, outer := f.offset, f.size, len(box.Count) // the axes from outer on are one run of bytes
	for axis := len(box.Count) - 1; axis >= 0; axis-- {
		if offset += int64(box.Start[axis]) * f.strides[axis]; outer == axis+1 && f.strides[axis] == int64(run) {
			run, outer = run*box.Count[axis], axis
		}
	}
	var window []byte // holds the file from windowAt on, where runs lie too close for a read each
	var windowAt int64
	for index := 0; index*run < len(dst); index++ {
		at, rest, part := offset, index, dst[index*run:][:run]
		for axis := outer - 1; axis >= 0; axis-- {
			at, rest = at+int64(rest%box.Count[axis])*f.strides[axis], rest/box.Count[axis]
		}
		if outer == 0 || f.strides[outer-1] > closeRuns {
			if _, err := f.readAt(part, at, run); err != nil {
				return err
			}
			continue
		}
		if at+int64(run) > windowAt+int64(len(window)) {
			size := min(windowSize, box.Count[outer-1]*int(f.strides[outer-1]))
			window = element.Resize(window, size)
			n, err := f.readAt(window, at, run)
			if window, windowAt = window[:n], at; err != nil {
				return err
			}
		}
		copy(part, window[at-windowAt:])
	}
	if f.swap.Size() > 1 {
		f.swap.Swap(dst, dst)
	}
	return nil
}

// readAt fails unless it gets the bytes that are needed.
func (f *flatValues) readAt(dst []byte, at int64, needed int) (int, error) {
	n, err := f.file.ReadAt(dst, at)
	switch {
	case n >= needed:
		return n, nil
	case errors.Is(err, io.EOF):
		return n, errors.New("the file is truncated")
	}
	return n, err
}
