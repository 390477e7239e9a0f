package ncfile

import (
	"errors"
	"io"
	"os"

	"github.com/gridpress/gridpress/codecs/element"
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
	for index := 0; index*run < len(dst); index++ {
		at, rest, part := offset, index, dst[index*run:][:run]
		for axis := outer - 1; axis >= 0; axis-- {
			at, rest = at+int64(rest%box.Count[axis])*f.strides[axis], rest/box.Count[axis]
		}
		if err := f.readRun(part, at); err != nil {
			return err
		}
	}
	return nil
}

func (f *flatValues) readRun(dst []byte, at int64) error {
	const cached = 256 << 10 // bytes are swapped while the processor's cache still holds them
	for done := 0; done < len(dst); done += cached {
		part := dst[done:min(done+cached, len(dst))]
		if _, err := f.file.ReadAt(part, at+int64(done)); errors.Is(err, io.EOF) {
			return errors.New("the file is truncated")
		} else if err != nil {
			return err
		}
		if f.swap.Size() > 1 {
			f.swap.Swap(part, part)
		}
	}
	return nil
}
