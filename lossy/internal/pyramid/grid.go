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

// appendSplits appends the splits of a shape, finest first.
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
		s.rowPitch, s.colPitch = rowPitch, colPitch
		if s.odd.len() > 0 {
			splits = append(splits, s)
			shape = s.even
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
	// Interpolation reaches two points back and three on along the split axis, and one to either side across it.
	g.Shape = s.even
	g.left, g.right, g.top, g.bottom = 2, 3, 1, 1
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
	left, cols, stride := g.left, g.Cols, g.stride
	start := g.at(plane, row) - left
	for rows := g.data[start : start+n*stride]; len(rows) > 0; rows = rows[stride:] {
		// A border has at most two points on the left and three on the right, so these stores cover it without a loop.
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

// rowsFrom returns the rows of a plane from that one on.
func (g *grid) rowsFrom(plane, row int) matrix { return matrix{g.data[g.at(plane, row):], g.stride} }

// evenRows and oddRows return every second row of a matrix.
func (m matrix) evenRows() matrix { return matrix{m.values, 2 * m.stride} }

func (m matrix) oddRows() matrix { return matrix{m.values[m.stride:], 2 * m.stride} }

func copyRows(dst, src matrix, rows, cols int) {
	for i := range rows {
		copy(dst.row(i, cols), src.row(i, cols))
	}
}

// merge joins n rows of the band with their even points, writes the rows of s.whole that they make to dst, and returns
// how many rows those are.
func (s *split) merge(dst matrix, even *grid, odd []float32, plane, row, n int) int {
	evens, odds := even.rowsFrom(plane, row), matrix{odd, s.odd.Cols}
	if !s.byRows {
		interleave(dst, evens, odds, n, s.even.Cols)
		return n
	}
	count := 2 * n
	if row+n == s.odd.Rows {
		count += s.whole.Rows % 2
	}
	copyRows(dst.evenRows(), evens, count-n, s.whole.Cols)
	copyRows(dst.oddRows(), odds, n, s.whole.Cols)
	return count
}

// mergeInto is merge into the grid of the next finer split.
func (s *split) mergeInto(next, even *grid, odd []float32, plane, row, n int) {
	first := row
	if s.byRows {
		first *= 2
	}
	rows := s.merge(next.rowsFrom(plane, first), even, odd, plane, row, n)
	next.fillSides(plane, first, rows)
}

// part divides rows of s.whole, which are whole planes where s is by rows, into even and odd.
func (s *split) part(even, odd, whole []float32, rows int) {
	cols := s.whole.Cols
	if !s.byRows {
		deinterleave(matrix{whole, cols}, matrix{even, s.even.Cols}, matrix{odd, s.odd.Cols}, rows, s.even.Cols)
		return
	}
	for plane := range rows / s.whole.Rows {
		src := matrix{whole[plane*s.whole.Rows*cols:], cols}
		copyRows(matrix{even[plane*s.even.Rows*cols:], cols}, src.evenRows(), s.even.Rows, cols)
		copyRows(matrix{odd[plane*s.odd.Rows*cols:], cols}, src.oddRows(), s.odd.Rows, cols)
	}
}
