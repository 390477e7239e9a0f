package n320

import (
	"bytes"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/pool"
)

// window says where on the target grid a field lies.
type window struct {
	top, left  int // of its first point
	southUp    bool
	rows, cols int
}

// row returns the target row of the field's row y.
func (w window) row(y int) int {
	if w.southUp {
		return w.top - y
	}
	return w.top + y
}

// isPole reports whether the field's row y lies on a pole.
func (w window) isPole(y int) bool { return w.row(y)%(targetRows-1) == 0 }

// fits reports whether the window lies on the globe and has a row that is no pole.
func (w window) fits() bool {
	last := w.row(w.rows - 1)
	return w.rows > 1 && w.cols > 0 && w.cols <= targetCols && min(w.top, last) >= 0 && max(w.top, last) < targetRows
}

// band is a rectangle of source points, on rows of equal length.
type band struct {
	top, rows  int
	left, cols int     // left may be negative
	start      int     // of its values among a plane's sources
	guides     []guide // made when first needed
}

// link says how one point of the field follows from the sources.
type link struct {
	point   int32
	sources [3]int32
	weights [3]int32
}

// mesh is the part of the source grid that a window needs.
type mesh struct {
	window
	bands  []band
	links  []link // one for each point that is neither a hole nor at a pole, in the field's order
	unused []byte // for each source, 1 where no link has it
	holes  []byte
	// Buffers for all planes' sources, and for one band of them.
	sources []int32
	part    field.Field
	// An encoder makes these when it first needs them.
	solver  *solver
	rounder *rounder
}

// idleMeshes saves a third of the time, since the chunks of a file mostly lie in one window.
var idleMeshes pool.Of[mesh]

// takeMesh returns a mesh for the caller alone, to be put in idleMeshes afterwards.
func takeMesh(w window, holes []byte) *mesh {
	if holes != nil {
		holes = holes[:w.rows*w.cols]
	}
	m := idleMeshes.Get()
	if m.window == w && bytes.Equal(m.holes, holes) {
		return m
	}
	return newMesh(w, holes)
}

// newMesh returns the mesh of a window, whose planes have those holes, or nil.
func newMesh(w window, holes []byte) *mesh {
	m := &mesh{window: w, holes: slices.Clone(holes), links: make([]link, 0, w.rows*w.cols)}
	starts, lefts := m.layOut()
	missing := make([]bool, len(m.unused))
	for y := range w.rows {
		if w.isPole(y) {
			continue
		}
		row := cornersOn(w.row(y))
		for x := range w.cols {
			c := &row[(w.left+x)%targetCols]
			l := link{point: int32(y*w.cols + x), weights: c.weights}
			for i, n := range c.nodes {
				l.sources[i] = int32(starts[n.row] + wrap(int(n.index)-lefts[n.row], pointsOn[n.row]))
			}
			if holes != nil && holes[l.point] != 0 {
				missing[l.sources[l.heaviest()]] = true
			} else {
				m.links = append(m.links, l)
			}
		}
	}
	for i := range m.links {
		l := &m.links[i]
		if holes != nil {
			l.spare(missing)
		}
		for _, source := range l.sources {
			m.unused[source] = 0
		}
	}
	return m
}

// wrap returns i modulo n, for i from -n to 2n.
func wrap(i, n int) int {
	if i < 0 {
		return i + n
	}
	if i >= n {
		return i - n
	}
	return i
}

// layOut sets the bands, and returns where each source row starts among the sources, and at which of its points.
func (m *mesh) layOut() (starts, lefts *[sourceRows]int) {
	first, _ := between(min(m.top, m.row(m.rows-1)))
	last, _ := between(max(m.top, m.row(m.rows-1)))
	starts, lefts = new([sourceRows]int), new([sourceRows]int)
	size := 0
	for j := max(first-1, 0); j <= min(last+2, sourceRows-1); j++ {
		n := pointsOn[j]
		if m.bands == nil || n != pointsOn[j-1] {
			left := m.left*n/targetCols - 1
			right := (m.left+m.cols-1)*n/targetCols + 2
			m.bands = append(m.bands, band{top: j, left: left, cols: min(right-left+1, n), start: size})
		}
		b := &m.bands[len(m.bands)-1]
		starts[j], lefts[j] = size, b.left
		b.rows++
		size += b.cols
	}
	m.unused = slices.Repeat([]byte{1}, size)
	return starts, lefts
}

func (l *link) heaviest() int { return slices.Index(l.weights[:], slices.Max(l.weights[:])) }

// spare shares the weights of missing sources among the others. ECMWF does so, and leaves a hole just where the
// heaviest source is missing.
func (l *link) spare(missing []bool) {
	heaviest, rest := l.heaviest(), int64(one)
	for i, source := range l.sources {
		if i != heaviest && missing[source] {
			rest -= int64(l.weights[i])
			l.sources[i], l.weights[i] = l.sources[heaviest], 0
		}
	}
	if rest != one {
		for i, weight := range l.weights {
			l.weights[i] = int32(int64(weight) * one / rest)
		}
		l.weights[heaviest] += one - l.weights[0] - l.weights[1] - l.weights[2]
	}
}

// at returns the interpolation of the sources, in fixed point.
func (l *link) at(sources []int32) int64 {
	return int64(sources[l.sources[0]])*int64(l.weights[0]) + int64(sources[l.sources[1]])*int64(l.weights[1]) +
		int64(sources[l.sources[2]])*int64(l.weights[2])
}
