package grib2

import (
	"encoding/hex"
	"errors"
	"fmt"
	"sort"
	"sync"

	"github.com/zeebo/xxh3"
)

// Grid places a field's values on the Earth (section 3). Fields that were read together and lie on the same grid share
// one. A grid that the package cannot follow is a list of points, whose values can be read but not placed.
//
// Rows and columns are those of the values as they are stored, wherever they start and whichever way they run.
type Grid struct {
	Template int    // 3.N, or edition 1's data representation type
	Type     string // what ecCodes calls it, such as regular_ll or lambert
	Points   int
	Rows     int // 0 if the points have no order
	Columns  int // 0 unless every row has as many

	// Transposed says that a row runs along the y axis, such as a meridian, and not along the x axis.
	Transposed bool
	// RelativeWinds says that vector components point along the grid's axes, not east and north; see [Grid.WindAngle].
	RelativeWinds bool
	Earth         Earth

	alternating bool        // every other row is stored backwards
	rowStarts   []int       // of a grid whose rows differ in length, with the end of the last row
	nested      healpix     // not 0 if the points are not stored row by row, but in HEALPix's nested order
	identity    []Attribute // what says which grid it is, where coordinates do not
	reference   int         // which of an unstructured grid's meshes: of cells, edges or vertices
	undecided   bool        // edition 1's section alone does not settle the number of points
	section     string      // in hexadecimal, without a list of row lengths
	id          string      // a short hash of the section

	geometry func() (*geometry, error)
	err      error // why not even the number of points is known
}

// geometry is a grid's points in the plane of its projection.
type geometry struct {
	projection projection
	x, y       axis
	rows       []axis // in place of x, where rows differ in length
}

var errNoSuchPoint = errors.New("the grid has no such point")

func newGrid(template int, section, rowLengths octets) *Grid {
	const longestTemplate = 256
	hash := xxh3.HashSeed(rowLengths, xxh3.Hash(section[5:]))
	return &Grid{
		Template: template,
		Type:     "unknown",
		section:  hex.EncodeToString(section[:min(len(section), longestTemplate)]),
		id:       fmt.Sprintf("g%08x", uint32(hash)),
	}
}

// define sets how to work out the geometry, which few callers need, on first use.
func (g *Grid) define(build func() (*geometry, error)) { g.geometry = sync.OnceValues(build) }

// listPoints makes the grid a list of points without coordinates, for a reason.
func (g *Grid) listPoints(points int, reason error) {
	g.Points, g.Rows, g.Columns = points, 0, 0
	g.rowStarts = nil
	g.Transposed, g.alternating = false, false
	g.define(func() (*geometry, error) { return nil, reason })
	switch {
	case points <= 0:
		g.Points, g.err = 0, fmt.Errorf("the number of points is not known: %w", reason)
	case points > MaxPoints:
		// The grid is left empty, so that no caller allocates for it.
		g.Points, g.err = 0, unsupported("a field of %d points; the limit is %d", points, MaxPoints)
	}
}

func (g *Grid) locate() (*geometry, error) {
	if g.err != nil {
		return nil, g.err
	}
	return g.geometry()
}

// Shape returns the rows and columns, or the number of points where those make no rectangle.
func (g *Grid) Shape() []int {
	if g.Columns == 0 {
		return []int{g.Points}
	}
	return []int{g.Rows, g.Columns}
}

// RowLengths returns the number of points in each row of a reduced grid, or nil.
func (g *Grid) RowLengths() []int {
	if g.rowStarts == nil || g.Type == healpixType {
		return nil
	}
	lengths := make([]int, g.Rows)
	for row := range lengths {
		lengths[row] = g.rowStarts[row+1] - g.rowStarts[row]
	}
	return lengths
}

func (g *Grid) rowExtent(row int) (start, end int) {
	if g.rowStarts != nil {
		return g.rowStarts[row], g.rowStarts[row+1]
	}
	return row * g.Columns, (row + 1) * g.Columns
}

func (g *Grid) rowOf(point int) int {
	if g.rowStarts != nil {
		return sort.SearchInts(g.rowStarts, point+1) - 1
	}
	return point / g.Columns
}

// place returns the coordinates in the plane of a row and column.
func (g *Grid) place(plane *geometry, row, column int) (x, y float64) {
	switch {
	case plane.rows != nil:
		return plane.rows[row].at(column), plane.y.at(row)
	case g.Transposed:
		return plane.x.at(row), plane.y.at(column)
	}
	return plane.x.at(column), plane.y.at(row)
}

// each visits the points from first on, up to count of them.
func (g *Grid) each(first, count int, visit func(i int, p projection, x, y float64)) error {
	plane, err := g.locate()
	if err != nil {
		return err
	}
	if first < 0 || count > g.Points-first {
		return errNoSuchPoint
	}
	if g.nested != 0 {
		for i := range count {
			row, column := g.nested.fromNested(first + i)
			x, y := g.place(plane, row, column)
			visit(i, plane.projection, x, y)
		}
		return nil
	}
	for i := 0; i < count; {
		row := g.rowOf(first + i)
		start, end := g.rowExtent(row)
		for ; i < count && first+i < end; i++ {
			x, y := g.place(plane, row, first+i-start)
			visit(i, plane.projection, x, y)
		}
	}
	return nil
}
