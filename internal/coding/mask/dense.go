package mask

import (
	"slices"

	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// A ragged mask, such as that of scattered observations, has edges that the row above says nothing of. It is stored as
// its bitmap, eight points to a symbol, which also decodes much faster.

// dense stands in the place of a general coder's number where a mask is a bitmap.
const dense = 16

const (
	// raggedRun is the mean length of runs and gaps below which a bitmap is tried.
	raggedRun = 32
	// scatteredRun is that length below which the edges are not tried.
	scatteredRun = 8
	// fewEdges take too little room and time for that to matter.
	fewEdges = 32
)

// isScattered reports whether a mask has so many edges, and changes so from plane to plane, that only a bitmap suits.
func isScattered(runs Runs, shape Shape) bool {
	size := shape.Rows * shape.Cols
	if len(runs) <= fewEdges || len(runs)*scatteredRun < shape.Planes*size {
		return false
	}
	inOnePlane, _ := slices.BinarySearch(runs, int32(size+1))
	inTwoPlanes, _ := slices.BinarySearch(runs, int32(2*size+1))
	// A run that crosses from one plane into the next hides two edges.
	const hiddenEdges = 2
	change := inTwoPlanes - 2*inOnePlane
	return max(change, -change) > hiddenEdges
}

// AppendShortest is Append, or a bitmap where that is shorter.
func (c *Coder) AppendShortest(dst []byte, runs Runs, shape Shape, coder bytecoder.Coder) []byte {
	start := len(dst)
	n := shape.Planes * shape.Rows * shape.Cols
	if !isScattered(runs, shape) {
		dst = c.Append(dst, runs, shape, coder)
	}
	if len(runs) <= fewEdges || len(runs)*raggedRun < n {
		return dst
	}
	middle := len(dst)
	c.bitmap = runs.Bitmap(c.bitmap, n)
	dst = append(dst, dense)
	dst = bytecoder.AppendSkewed(dst, element.AsBytes(c.bitmap)[:(n+7)/8])
	return wire.Shorter(dst, start, middle)
}

// DecodeBitmap returns the bitmap of what AppendShortest wrote, in buffer.
func (c *Coder) DecodeBitmap(buffer Bitmap, r *wire.Reader, shape Shape) (_ Bitmap, err error) {
	n := shape.Planes * shape.Rows * shape.Cols
	ahead := *r
	if ahead.Byte() != dense {
		c.runs, err = c.Decode(c.runs, r, shape)
		return c.runs.Bitmap(buffer, n), err
	}
	*r = ahead
	bitmap := element.Resize(buffer, n/64+1)
	bitmap[n/64] = 0
	return bitmap, bytecoder.DecodeSkewed(element.AsBytes(bitmap)[:(n+7)/8], r)
}

// Union returns the runs of the points that are in a or in b, in buffer. No point is in both.
func Union(buffer, a, b Runs) Runs {
	union := buffer[:0]
	for len(a) > 0 || len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0] < a[0] {
			a, b = b, a
		}
		if len(union) > 0 && union[len(union)-1] == a[0] {
			union[len(union)-1] = a[1]
		} else {
			union = append(union, a[0], a[1])
		}
		a = a[2:]
	}
	return union
}
