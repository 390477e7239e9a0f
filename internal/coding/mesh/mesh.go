// Package mesh interpolates a smooth plane of angles from a coarse mesh of its points.
//
// Rounding a smooth function leaves about a bit of noise at each point, which no predictor removes. So the latitudes
// and longitudes of a projected grid are not rounded but made by this interpolation ([Fit]), and the codec, which
// recognizes such a plane ([Detect]), stores its nodes alone. Where the function is less smooth, as around a pole, a
// rectangle of the mesh is refined, again and again. docs/format.md has the arithmetic, under "Interpolated planes".
package mesh

import (
	"slices"
	"sort"
)

// Spacings are the greatest distances between nodes that a first mesh may have, the widest first.
var Spacings = [...]int{64, 32, 16, 8, 4, 2}

const (
	// stencil is the number of nodes that a value depends on, along each axis.
	stencil = 4
	// leastPoints spares small planes the time that Detect takes.
	leastPoints = 1 << 11
)

// Axis lists the points at which nodes lie. The cells are between them.
type Axis []int

func newAxis(points, spacing int) Axis {
	a := make(Axis, cellsOf(points, spacing)+1)
	for i := range a {
		a[i] = nodeOf(i, points, spacing)
	}
	return a
}

func cellsOf(points, spacing int) int { return (points + spacing - 2) / spacing }

// nodeOf spreads the nodes evenly from the first point to the last.
func nodeOf(index, points, spacing int) int { return index * (points - 1) / cellsOf(points, spacing) }

func (a Axis) cells() int { return len(a) - 1 }

// firstNode returns the first of the nodes that a cell's values depend on.
func (a Axis) firstNode(cell int) int { return min(max(cell-1, 0), len(a)-stencil) }

// end returns the point after a cell's last. Only the last cell holds its second node.
func (a Axis) end(cell int) int {
	if cell == a.cells()-1 {
		return a[cell+1] + 1
	}
	return a[cell+1]
}

// weights returns Lagrange's weights of a cell's nodes at a point.
func (a Axis) weights(cell, point int) (weights [stencil]float64) {
	nodes := a[a.firstNode(cell):][:stencil]
	for i, node := range nodes {
		numerator, denominator := 1, 1
		for _, other := range nodes {
			if other != node {
				numerator *= point - other
				denominator *= node - other
			}
		}
		weights[i] = float64(numerator) / float64(denominator)
	}
	return weights
}

// Span is the nodes of an axis from First to Last, by their indices.
type Span struct{ First, Last int }

// around returns the least span that holds two points and has enough nodes for a stencil.
func (a Axis) around(first, last int) Span {
	s := Span{sort.SearchInts(a, first+1) - 1, sort.SearchInts(a, last)}
	s.Last = min(max(s.Last, s.First+stencil-1), a.cells())
	s.First = min(s.First, s.Last-stencil+1)
	return s
}

// holds reports whether a span lies on the axis and has enough nodes for a stencil.
func (a Axis) holds(s Span) bool {
	return s.First >= 0 && s.Last-s.First >= stencil-1 && s.Last < len(a)
}

// refine returns the nodes of a span, and one more in the middle of each cell that has room for it.
func (a Axis) refine(s Span) (finer Axis) {
	for i := s.First; i < s.Last; i++ {
		finer = append(finer, a[i], (a[i]+a[i+1])/2)
	}
	return slices.Compact(append(finer, a[s.Last]))
}

// Mesh is nodes in a rectangle of a plane.
type Mesh struct {
	Rows, Cols Axis
	stride     int // the plane's columns
}

// Fits reports whether a plane is large enough for a mesh.
func Fits(rows, cols, spacing int) bool {
	return min(cellsOf(rows, spacing), cellsOf(cols, spacing)) >= stencil && rows*cols >= leastPoints
}

// New returns the first mesh of a plane that [Fits].
func New(rows, cols, spacing int) Mesh {
	return Mesh{newAxis(rows, spacing), newAxis(cols, spacing), cols}
}

// Refine returns a finer mesh in a part of this one, and whether there is such a part.
func (m Mesh) Refine(rows, cols Span) (Mesh, bool) {
	if !m.Rows.holds(rows) || !m.Cols.holds(cols) {
		return Mesh{}, false
	}
	return Mesh{m.Rows.refine(rows), m.Cols.refine(cols), m.stride}, true
}

// Nodes returns the values of a plane at the nodes.
func (m Mesh) Nodes(plane []float32) []float32 {
	nodes := make([]float32, 0, len(m.Rows)*len(m.Cols))
	for _, row := range m.Rows {
		for _, col := range m.Cols {
			nodes = append(nodes, plane[row*m.stride+col])
		}
	}
	return nodes
}

// A box grows to hold points.
type box struct {
	top, bottom, left, right int
	filled                   bool
}

func (b *box) add(row, col int) {
	if !b.filled {
		*b = box{row, row, col, col, true}
	}
	*b = box{min(b.top, row), max(b.bottom, row), min(b.left, col), max(b.right, col), true}
}

func (m Mesh) around(b box) (rows, cols Span) {
	return m.Rows.around(b.top, b.bottom), m.Cols.around(b.left, b.right)
}
