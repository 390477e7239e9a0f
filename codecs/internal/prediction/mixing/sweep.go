package mixing

import "github.com/gridpress/gridpress/codecs/internal/field"

// This file has the section "Order" of docs/format-max.md.

// sweep is the order in which a field's points are coded. The rows of all planes, one after another, are dealt to the
// lanes in turn, and each starts skew steps after the one above.
type sweep struct {
	planes, rows, cols int
	length             int // points in a plane; less than rows*cols where lines were folded
	lines              int // how many planes were folded from one of the field's, or 1
	// How far apart in the field lie its planes, the lines of one, and the sweep's rows and columns.
	planeStride, lineStride, rowStride, columnStride int
	steps                                            []float32
	back                                             [depths]int // how many planes back each depth lies
	skew                                             int
	period                                           int // steps from one row of a lane to its next
}

const (
	smallPlane     = 48      // planes with fewer points than this leave most lanes idle, so time becomes the row
	foldedCols     = 4096    // the longest row that a line is folded to
	longestRow     = 1 << 15 // longer ones are folded
	longestHistory = 1 << 18 // steps, of 512 bytes each; planes further back are not looked at
	maxSkew        = 8
)

var lastPlanes = [depths]int{0, 1, 2, 3}

// plainSweep takes f as it lies.
func plainSweep(f *field.Field) sweep {
	size := f.Rows * f.Cols
	s := sweep{
		planes: f.Planes, rows: f.Rows, cols: f.Cols, planeStride: size, rowStride: f.Cols, columnStride: 1,
		length: size, steps: f.Steps, lines: 1, back: lastPlanes,
	}
	if f.Lag > 1 && f.Lag < f.Planes {
		s.back[older], s.back[oldest] = f.Lag, f.Lag+1
	}
	return s
}

// newSweep transposes and folds f so that the lanes are kept busy.
func newSweep(f *field.Field) sweep {
	s := plainSweep(f)
	switch {
	case s.length < smallPlane && f.Planes > s.length:
		// Each place becomes a row, with time along it.
		s.planes, s.rows, s.cols = 1, s.length, f.Planes
		s.rowStride, s.columnStride = 1, s.length
		s.steps = nil
		s.length = f.Len()
	case f.Cols < 2*width && f.Rows > f.Cols:
		s.rows, s.cols = f.Cols, f.Rows
		s.rowStride, s.columnStride = 1, f.Cols
	}
	fewRows := s.rows == 1 || s.planes*s.rows < width/2
	if s.cols > longestRow || fewRows && s.cols >= width*width {
		s.fold()
	}
	s.pace(s.cols)
	return s
}

// fold makes each row a plane.
func (s *sweep) fold() {
	if s.rows > 1 {
		s.planes *= s.rows
		s.lines, s.lineStride = s.rows, s.rowStride
		s.back = lastPlanes
	}
	s.length = s.cols
	s.rows = width * (1 + s.length/(width*foldedCols))
	s.cols = (s.length + s.rows - 1) / s.rows
	s.rowStride = s.cols * s.columnStride
}

// pace sets the rows as far apart as rows of that many cols allow: a lane then sees further right on the row above.
func (s *sweep) pace(cols int) {
	s.skew = min(max((cols+width/2)/width, 2), maxSkew)
	s.period = max(s.cols, width*s.skew)
}

// memory returns how many steps must be remembered to see that many rows up.
func (s *sweep) memory(rows int) int { return (rows/width+1)*s.period + reach }

// depth returns how many planes a prediction can look at.
func (s *sweep) depth() int {
	depth := 1
	for depth < depths && s.back[depth] < s.planes && s.memory(s.back[depth]*s.rows+reach) < longestHistory {
		depth++
	}
	return depth
}

// scale returns the size of a unit at that depth, in units of the plane.
func (s *sweep) scale(plane, depth int) float32 {
	earlier := plane - s.back[depth]
	switch {
	case earlier < 0:
		return 0
	case s.steps == nil:
		return 1
	default:
		const limit = 1 << 10
		return lesser(greater(s.steps[earlier/s.lines]/s.steps[plane/s.lines], 1.0/limit), limit)
	}
}

// places says where each lane is.
type places struct {
	row, column ints
	scales      [depths]floats
	index       [width]int // of the lane's point in the field
	left        [width]int // points left in the lane's row
	rows, cols  int32
	_           [14]int32 // keeps what follows on a cache line's boundary
}

// start puts a lane at the head of the n-th row of the sweep.
func (p *places) start(s *sweep, n int) {
	l, plane, row := n%width, n/s.rows, n%s.rows
	p.row[l], p.column[l] = int32(row), 0
	p.index[l] = plane/s.lines*s.planeStride + plane%s.lines*s.lineStride + row*s.rowStride
	p.left[l] = min(s.cols, s.length-row*s.cols)
	for depth := range depths {
		p.scales[depth][l] = s.scale(plane, depth)
	}
}

// inland reports whether every lane is out of reach of the plane's edges.
func (p *places) inland() bool {
	const last = width - 1
	// While the lanes hold consecutive rows of one plane, the first and the last are the furthest out.
	return p.row[last] == p.row[0]+last && p.row[0] >= reach && p.row[last] < p.rows-reach &&
		p.column[0] < p.cols-reach && p.column[last] >= reach
}
