package pyramid

import "github.com/gridpress/gridpress/internal/element"

const (
	// width is how many points are coded at once.
	width = 8
	// slack follows every buffer, because kernels work in whole vectors.
	slack = 4 * width
	// stripPoints is about how many points go through all stages together, so that they stay in cache.
	stripPoints = 4096
)

// Shape is that of a stack of planes, in C order.
type Shape struct{ Planes, Rows, Cols int }

func (s Shape) len() int { return s.Planes * s.Rows * s.Cols }

// stripRows returns how many rows make a strip. Their points fill whole vectors.
func (s Shape) stripRows() int { return width * max(1, stripPoints/width/s.Cols) }

// split is the parting of a level into even and odd columns, or rows.
type split struct {
	byRows           bool
	whole, even, odd Shape
	// The points of the band lie that many rows and columns apart in the planes.
	rowPitch, colPitch int
}

// appendSplits appends those of a shape, finest first.
func appendSplits(splits []split, shape Shape) []split {
	rowPitch, colPitch := 1, 1
	for byRows := false; shape.Rows > 1 || shape.Cols > 1; byRows = !byRows {
		s := split{byRows: byRows, whole: shape, even: shape, odd: shape}
		if byRows {
			rowPitch *= 2
			s.even.Rows, s.odd.Rows = (shape.Rows+1)/2, shape.Rows/2
		} else {
			colPitch *= 2
			s.even.Cols, s.odd.Cols = (shape.Cols+1)/2, shape.Cols/2
		}
		if s.rowPitch, s.colPitch = rowPitch, colPitch; s.odd.len() > 0 {
			splits, shape = append(splits, s), s.even
		}
	}
	return splits
}

// room returns a slice of n values and the slack, that reuses buffer. Its contents are undefined.
func room(buffer []float32, n int) []float32 { return element.Resize(buffer, n+slack) }

// grid holds the even points of a split, with a border of copies around each plane for interpolation to reach into.
type grid struct {
	Shape
	data                     []float32
	left, right, top, bottom int
	stride, planeSize        int
}

func (g *grid) reset(s split) {
	g.Shape, g.left, g.right, g.top, g.bottom = s.even, 2, 3, 1, 1
	if s.byRows {
		g.left, g.right, g.top, g.bottom = 1, 1, 2, 3
	}
	g.stride = g.left + g.Cols + g.right
	g.planeSize = (g.top + g.Rows + g.bottom) * g.stride
	g.data = room(g.data, g.Planes*g.planeSize)
}

// at returns the index of a row's first point.
func (g *grid) at(plane, row int) int { return plane*g.planeSize + (g.top+row)*g.stride + g.left }

// fillSides sets the border beside n rows, and above and below the plane where they are its last.
func (g *grid) fillSides(plane, row, n int) {
	left, cols, stride, start := g.left, g.Cols, g.stride, g.at(plane, row)-g.left
	for rows := g.data[start : start+n*stride]; len(rows) > 0; rows = rows[stride:] {
		first, last := rows[left], rows[left+cols-1]
		rows[0], rows[left-1] = first, first
		rows[left+cols], rows[(left+cols+stride)/2], rows[stride-1] = last, last, last
	}
	if row+n < g.Rows {
		return
	}
	whole, end := g.data[plane*g.planeSize:][:g.planeSize], (g.top+g.Rows)*stride
	for at := 0; at < g.top*stride; at += stride {
		copy(whole[at:at+stride], whole[g.top*stride:])
	}
	for at := end; at < len(whole); at += stride {
		copy(whole[at:at+stride], whole[end-stride:])
	}
}

// merge writes the rows of s.whole that n rows of the band stand for, from those and from even, to dst at that stride.
// It returns how many they are.
func (s *split) merge(dst []float32, stride int, even *grid, odd []float32, plane, row, n int) int {
	if !s.byRows {
		interleave(dst, stride, even.data[even.at(plane, row):], even.stride, odd, s.odd.Cols, n, s.even.Cols)
		return n
	}
	cols, count := s.whole.Cols, 2*n
	if row+n == s.odd.Rows {
		count += s.whole.Rows % 2
	}
	copyRows(dst, 2*stride, even.data[even.at(plane, row):], even.stride, count-n, cols)
	copyRows(dst[stride:], 2*stride, odd, cols, n, cols)
	return count
}

func copyRows(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride:], src[i*srcStride:][:cols])
	}
}

// mergeInto is merge into the grid of the next finer split.
func (s *split) mergeInto(next, even *grid, odd []float32, plane, row, n int) {
	first := row
	if s.byRows {
		first *= 2
	}
	next.fillSides(plane, first, s.merge(next.data[next.at(plane, first):], next.stride, even, odd, plane, row, n))
}

// part divides rows of s.whole, which are whole planes where s is by rows, into even and odd.
func (s *split) part(even, odd, whole []float32, rows int) {
	cols := s.whole.Cols
	if !s.byRows {
		deinterleave(even, s.even.Cols, odd, s.odd.Cols, whole, cols, rows, s.even.Cols)
		return
	}
	for plane := range rows / s.whole.Rows {
		src := whole[plane*s.whole.Rows*cols:]
		copyRows(even[plane*s.even.Rows*cols:], cols, src, 2*cols, s.even.Rows, cols)
		copyRows(odd[plane*s.odd.Rows*cols:], cols, src[cols:], 2*cols, s.odd.Rows, cols)
	}
}
