package grib2

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/zeebo/xxh3"
)

// Grid places a field's values on the Earth (section 3). Fields of one file that lie on the same grid share one.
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
	// RelativeWinds says that vector components point along the grid's axes and not east and north; see [Grid.WindAngle].
	RelativeWinds bool
	Earth         Earth

	alternating bool
	rowStarts   []int // of a reduced grid, with the end of the last row
	identity    []Attribute
	reference   int    // which of an unstructured grid's meshes: of cells, edges or vertices
	section     string // in hexadecimal, without a list of row lengths
	id          string // a short hash of the section

	geometry func() (*geometry, error)
	err      error // why not even the order of the values is known
}

// Earth is the figure of the Earth, by its semi-axes in metres. They are NaN if the file does not give them.
type Earth struct {
	Major, Minor float64
}

// geometry is a grid's points in the plane of its projection.
type geometry struct {
	projection projection
	x, y       axis
	rows       []axis // in place of x, on a reduced grid
}

func newGrid(template int, section, rowLengths octets) *Grid {
	const longestTemplate = 256
	hash := xxh3.HashSeed(rowLengths, xxh3.Hash(section[5:]))
	return &Grid{Template: template, Type: "unknown", section: hex.EncodeToString(section[:min(len(section), longestTemplate)]), id: fmt.Sprintf("g%08x", uint32(hash))}
}

// define sets how to work out the geometry, which few callers need, on first use.
func (g *Grid) define(build func() (*geometry, error)) { g.geometry = sync.OnceValues(build) }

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

// storedIndex returns where in the message a point's value is.
func (g *Grid) storedIndex(point int) int {
	if !g.alternating || g.rowOf(point)%2 == 0 {
		return point
	}
	start, end := g.rowExtent(g.rowOf(point))
	return start + end - 1 - point
}

// place returns a point's coordinates in the plane.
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
	for i := 0; i < count; {
		row := g.rowOf(first + i)
		for start, end := g.rowExtent(row); i < count && first+i < end; i++ {
			x, y := g.place(plane, row, first+i-start)
			visit(i, plane.projection, x, y)
		}
	}
	return nil
}

// LatLon returns a point's latitude and longitude in degrees.
func (g *Grid) LatLon(point int) (lat, lon float64, err error) {
	err = g.each(point, 1, func(_ int, p projection, x, y float64) { lat, lon = p.inverse(x, y) })
	return lat, lon, err
}

// LatLons fills two slices of one length with the coordinates of the points from first on.
func (g *Grid) LatLons(first int, lats, lons []float64) error {
	return g.each(first, len(lats), func(i int, p projection, x, y float64) { lats[i], lons[i] = p.inverse(x, y) })
}

// Index returns the fractional row and column of a place, and whether it is on the grid: within half a step of a
// point. On a reduced grid the column counts along the nearest row.
func (g *Grid) Index(lat, lon float64) (row, column float64, inside bool, err error) {
	plane, err := g.locate()
	if err != nil {
		return 0, 0, false, err
	}
	x, y := plane.projection.forward(lat, lon)
	row, insideY := plane.y.index(y)
	column, insideX := plane.along(y).index(x)
	if g.Transposed {
		row, column = column, row
	}
	return row, column, insideX && insideY, nil
}

// along returns the x axis of the row that is nearest to y.
func (p *geometry) along(y float64) axis {
	if p.rows == nil {
		return p.x
	}
	row, _ := p.y.nearest(y)
	return p.rows[row]
}

// Nearest returns the point of the nearest row and column to a place, or -1 if that is off the grid.
func (g *Grid) Nearest(lat, lon float64) (int, error) {
	plane, err := g.locate()
	if err != nil {
		return -1, err
	}
	x, y := plane.projection.forward(lat, lon)
	row, insideY := plane.y.nearest(y)
	column, insideX := plane.along(y).nearest(x)
	if !insideX || !insideY {
		return -1, nil
	}
	if g.Transposed {
		row, column = column, row
	}
	start, _ := g.rowExtent(row)
	return start + column, nil
}

// WindAngle returns how far a point's v component is turned clockwise from north, in radians: 0 unless the grid has
// RelativeWinds.
func (g *Grid) WindAngle(point int) (angle float64, err error) {
	if g.RelativeWinds {
		err = g.each(point, 1, func(_ int, p projection, x, y float64) { angle = p.convergence(x, y) })
	}
	return angle, err
}

// TurnWinds turns the components of the points from first on to east and north, in place.
func (g *Grid) TurnWinds(first int, u, v []float64) error {
	if !g.RelativeWinds {
		return nil
	}
	return g.each(first, len(u), func(i int, p projection, x, y float64) {
		sin, cos := math.Sincos(p.convergence(x, y))
		u[i], v[i] = cos*u[i]+sin*v[i], cos*v[i]-sin*u[i]
	})
}

// RowLengths returns the number of points in each row of a reduced grid, or nil.
func (g *Grid) RowLengths() []int {
	if g.rowStarts == nil {
		return nil
	}
	lengths := slices.Clone(g.rowStarts[1:])
	for i := range lengths {
		lengths[i] -= g.rowStarts[i]
	}
	return lengths
}
