package grib2

import (
	"errors"
	"math"
	"slices"
)

var errNoSuchPoint = errors.New("the grid has no such point")

// Scanning modes (flag table 3.4) and component flags (3.3); edition 1 has the same bits.
const (
	scanWestward    = 0x80
	scanNorthward   = 0x40
	scanTransposed  = 0x20
	scanAlternating = 0x10
	scanStaggered   = 0x0f
	scanShortRows   = 0x01

	flagLatStepGiven  = 0x10
	flagRelativeWinds = 0x08
)

// layout is what both editions say of a grid with rows, in degrees and metres.
type layout struct {
	nx, ny           int
	rowLengths       []int // of a reduced grid
	scanning, flags  int
	lat1, lon1       float64   // of the first point
	lat2, lon2       float64   // of the last point
	dx, dy           float64   // on a projected grid
	latStep, unit    float64   // the increment that a grid of angles states, or 0; and what angles are rounded to
	listedLats       []float64 // of each row, where the file has them
	gaussian         int       // the number of latitudes from a pole to the equator
	projection       func(Earth) (projection, error)
	projected        bool
	geographicBounds bool // the first and last point are not given in the rotated coordinates
}

// apply gives a grid the rows of a layout. Points is 0 in edition 1, which leaves it to the layout.
func (l *layout) apply(g *Grid) error {
	g.Transposed, g.alternating = l.scanning&scanTransposed != 0, l.scanning&scanAlternating != 0
	g.RelativeWinds = l.flags&flagRelativeWinds != 0 && l.projection != nil
	g.Rows, g.Columns = l.ny, l.nx
	if g.Transposed {
		g.Rows, g.Columns = l.nx, l.ny
	}
	points := min(l.nx, MaxPoints+1) * min(l.ny, MaxPoints+1)
	if l.rowLengths != nil {
		if g.Transposed || l.projected {
			g.Columns, g.err = 0, unsupported("grid template %d with columns of varying length", g.Template)
			return nil
		}
		g.Columns, g.rowStarts = 0, make([]int, 1, l.ny+1)
		points = l.countRows(g)
	}
	if g.Points == 0 {
		g.Points = points
	}
	switch {
	case l.scanning&scanShortRows != 0 && l.scanning&scanStaggered != scanShortRows:
		g.Columns, g.err = 0, unsupported("staggered rows of two lengths (scanning mode %d)", l.scanning)
	case points != g.Points || points == 0:
		return damaged("a grid of %d points whose %d rows hold %d", g.Points, g.Rows, points)
	case points > MaxPoints:
		g.refuseSize()
	}
	g.define(func() (*geometry, error) { return l.geometry(g) })
	return nil
}

// refuseSize leaves the grid empty, so that no caller allocates for it.
func (g *Grid) refuseSize() {
	g.err = unsupported("a field of %d points; the limit is %d", g.Points, MaxPoints)
	g.Points, g.Rows, g.Columns = 0, 0, 0
}

// countRows finds where the rows of a reduced grid start. On a part of the globe, the list may count whole
// circles of latitude, of which only the points between the two longitudes are stored. Edition 2's number of points
// tells; edition 1 does so for Gaussian grids only.
func (l *layout) countRows(g *Grid) (points int) {
	listed := 0
	for _, length := range l.rowLengths {
		listed += length
	}
	circles := (l.gaussian > 0 || g.Points > 0) && listed != g.Points && !l.roundTheWorld()
	for row, length := range l.rowLengths {
		if circles {
			length = l.partOfCircle(row).count
		}
		points += length
		g.rowStarts = append(g.rowStarts, points)
	}
	return points
}

// longitudes returns the first and last longitude such that they run in the scanning direction.
func (l *layout) longitudes() (first, last float64) {
	first, last = l.lon1, l.lon2
	if l.scanning&scanWestward != 0 {
		first, last = last, first
	}
	if last < first || last == first && l.nx > 1 {
		if first -= 360; first < -180 {
			first, last = first+360, last+360
		}
	}
	if l.scanning&scanWestward != 0 {
		return last, first
	}
	return first, last
}

// angleTolerance covers edition 1's angles, which are rounded or cut to a thousandth of a degree.
const angleTolerance = 1.001e-3

func (l *layout) roundTheWorld() bool {
	first, last := l.longitudes()
	return math.Abs(last-first)+1.5*360/float64(max(slices.Max(l.rowLengths), 1)) > 360
}

func (l *layout) partOfCircle(row int) axis {
	first, last := l.longitudes()
	step := math.Copysign(360/float64(max(l.rowLengths[row], 1)), last-first)
	slack := angleTolerance / math.Abs(step)
	from, to := math.Ceil(first/step-slack), math.Floor(last/step+slack)
	return axis{count: int(max(0, min(to-from+1, float64(l.rowLengths[row])))), first: from * step, step: step, angular: true}
}

func (l *layout) geometry(g *Grid) (plane *geometry, err error) {
	if l.scanning&scanStaggered&^scanShortRows != 0 {
		return nil, unsupported("coordinates of staggered rows (scanning mode %d)", l.scanning)
	}
	plane = &geometry{projection: geographic{}}
	if l.projection != nil {
		if plane.projection, err = l.projection(g.Earth); err != nil {
			return nil, err
		}
	}
	if l.projected {
		return plane, l.projectedAxes(plane)
	}
	bounds := *l
	if l.geographicBounds {
		bounds.lon1, bounds.lat1 = plane.projection.forward(l.lat1, l.lon1)
		bounds.lon2, bounds.lat2 = plane.projection.forward(l.lat2, l.lon2)
	}
	return plane, bounds.angularAxes(g, plane)
}

func (l *layout) projectedAxes(plane *geometry) error {
	x, y := plane.projection.forward(l.lat1, l.lon1)
	if sum := x + y; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return damaged("a grid that starts at %g, %g, which its projection cannot show", l.lat1, l.lon1)
	}
	plane.x, plane.y = axis{count: l.nx, first: x, step: l.dx}, axis{count: l.ny, first: y, step: -l.dy}
	if l.scanning&scanWestward != 0 {
		plane.x.step = -l.dx
	}
	if l.scanning&scanNorthward != 0 {
		plane.y.step = l.dy
	}
	return nil
}

// angularAxes spaces points between the first and the last, since the increments that files give are rounded.
func (l *layout) angularAxes(g *Grid, plane *geometry) (err error) {
	if max(math.Abs(l.lat1), math.Abs(l.lat2)) > 90+angleTolerance {
		return damaged("a grid from latitude %g to %g", l.lat1, l.lat2)
	}
	plane.y = l.latitudes()
	if l.gaussian > 0 && l.listedLats == nil {
		if plane.y, err = gaussianAxis(l.gaussian, l.ny, l.lat1, l.lat2); err != nil {
			return err
		}
	}
	first, last := l.longitudes()
	plane.x = evenAxis(l.nx, first, last)
	plane.x.angular = true
	circles := l.rowLengths != nil && l.roundTheWorld()
	for row, length := range l.rowLengths {
		along := evenAxis(length, first, last)
		if start, end := g.rowExtent(row); end-start != length {
			along = l.partOfCircle(row)
		} else if circles {
			along.step = math.Copysign(360/float64(max(length, 1)), last-first)
		}
		along.angular = true
		plane.rows = append(plane.rows, along)
	}
	return nil
}

// latitudes follows ecCodes where a file contradicts itself by more than rounding: the stated increment holds up to
// the last row, which lies at the stated last latitude.
func (l *layout) latitudes() axis {
	if l.listedLats != nil {
		return axis{count: l.ny, first: l.listedLats[0], listed: l.listedLats}
	}
	even := evenAxis(l.ny, l.lat1, l.lat2)
	stated := axis{count: l.ny, first: l.lat1, step: math.Copysign(l.latStep, even.step)}
	if l.latStep == 0 || l.ny < 3 || math.Abs(stated.step-even.step) < 2*l.unit || (l.lat2-stated.at(l.ny-2))*even.step <= 0 {
		return even
	}
	stated.listed = stated.values()
	stated.listed[l.ny-1] = l.lat2
	return stated
}

// readRowLengths reads the list of a reduced grid.
func (l *layout) readRowLengths(list octets, size int) error {
	if size < 1 || size > 4 || l.ny < 1 || len(list)/size < l.ny {
		return damaged("%d bytes for the lengths of %d rows", len(list), l.ny)
	}
	l.nx, l.rowLengths = 0, make([]int, l.ny)
	for row := range l.rowLengths {
		l.rowLengths[row] = list.unsigned(1+row*size, size)
	}
	return nil
}

// angularType returns ecCodes' name for a grid of latitudes and longitudes.
func (l *layout) angularType() string {
	kind, spacing := "regular", "_ll"
	switch {
	case l.rowLengths != nil && l.projection != nil:
		kind = "reduced_rotated"
	case l.rowLengths != nil:
		kind = "reduced"
	case l.projection != nil:
		kind = "rotated"
	}
	if l.gaussian > 0 {
		spacing = "_gg"
	}
	return kind + spacing
}
