package grib2

import (
	"cmp"
	"math"
)

// Scanning modes (flag table 3.4) and component flags (3.3); edition 1 has the same bits.
const (
	scanWestward    = 0x80
	scanNorthward   = 0x40
	scanTransposed  = 0x20
	scanAlternating = 0x10
	scanStaggered   = 0x0e // some rows or columns are offset by half a step
	scanShortRows   = 0x01 // and those have one point fewer

	flagLatStepGiven  = 0x10
	flagRelativeWinds = 0x08
)

// layout is what both editions say of a grid with rows, in degrees and metres.
type layout struct {
	nx, ny          int
	scanning, flags int
	lat1, lon1      float64   // of the first point
	projection      projector // nil for plain latitudes and longitudes

	// A projected grid is evenly spaced in metres.
	projected bool
	dx, dy    float64
	origin    *[2]float64 // x and y of the first point, where the file has those in place of lat1 and lon1

	// Any other grid is spaced in angles.
	lat2, lon2       float64   // of the last point
	latStep, unit    float64   // the increment that the file states, or 0; and what its angles are rounded to
	listedLats       []float64 // of each row, where the file has them
	gaussian         int       // the number of latitudes from a pole to the equator
	geographicBounds bool      // the first and last point are not given in the rotated coordinates

	// A reduced grid has rows of different lengths.
	rowLengths []int
	rowRule    rowRule // how the rows that are stored follow from that list
}

// apply gives a grid the rows of a layout, or makes it a list if they contradict the number of points that are stored.
func (l *layout) apply(g *Grid, stored pointCount) {
	g.Transposed = l.scanning&scanTransposed != 0
	g.alternating = l.scanning&scanAlternating != 0
	g.RelativeWinds = l.flags&flagRelativeWinds != 0 && l.projection != nil
	g.Rows, g.Columns = l.ny, l.nx
	if g.Transposed {
		g.Rows, g.Columns = l.nx, l.ny
	}
	g.Points = min(l.nx, MaxPoints+1) * min(l.ny, MaxPoints+1)
	if l.rowLengths != nil {
		g.Columns = 0
		g.rowStarts = l.chooseRows(stored)
		g.Points = g.rowStarts[l.ny]
	}
	switch {
	case l.rowLengths != nil && (g.Transposed || l.projected):
		g.listPoints(stored.likely, unsupported("coordinates of a %s grid with rows of varying length", g.Type))
	case l.scanning&scanShortRows != 0 && l.scanning&scanStaggered != 0:
		g.listPoints(stored.likely, unsupported("coordinates of staggered rows (scanning mode %d)", l.scanning))
	case g.Points == 0 || g.Points > MaxPoints || !stored.allows(g.Points):
		reason := damaged("a grid of %d points whose %d rows hold %d", stored.likely, g.Rows, g.Points)
		g.listPoints(cmp.Or(stored.likely, g.Points), reason)
	default:
		g.define(func() (*geometry, error) { return l.geometry(g.Earth) })
	}
}

func (l *layout) geometry(earth Earth) (plane *geometry, err error) {
	if l.scanning&scanStaggered != 0 {
		return nil, unsupported("coordinates of staggered rows (scanning mode %d)", l.scanning)
	}
	plane = &geometry{projection: geographic{}}
	if l.projection != nil {
		plane.projection, err = l.projection(earth)
		if err != nil {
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
	return plane, bounds.angularAxes(plane)
}

// steps returns the spacing of a projected grid, with the signs of its scanning directions.
func (l *layout) steps() (x, y float64) {
	x, y = l.dx, -l.dy
	if l.scanning&scanWestward != 0 {
		x = -x
	}
	if l.scanning&scanNorthward != 0 {
		y = -y
	}
	return x, y
}

func (l *layout) projectedAxes(plane *geometry) error {
	x, y := plane.projection.forward(l.lat1, l.lon1)
	if l.origin != nil {
		x, y = l.origin[0], l.origin[1]
	}
	if !finite(x + y) {
		return damaged("a grid that starts at %g, %g, which its projection cannot show", l.lat1, l.lon1)
	}
	stepX, stepY := l.steps()
	plane.x = axis{count: l.nx, first: x, step: stepX}
	plane.y = axis{count: l.ny, first: y, step: stepY}
	return nil
}

// angleTolerance covers edition 1's angles, which are rounded or cut to a thousandth of a degree.
const angleTolerance = 1.001e-3

// angularAxes spaces points between the first and the last, since the increments that files give are rounded.
func (l *layout) angularAxes(plane *geometry) (err error) {
	if max(math.Abs(l.lat1), math.Abs(l.lat2)) > 90+angleTolerance {
		return damaged("a grid from latitude %g to %g", l.lat1, l.lat2)
	}
	plane.y = l.latitudes()
	if l.gaussian > 0 && l.listedLats == nil {
		plane.y, err = gaussianAxis(l.gaussian, l.ny, l.lat1, l.lat2)
		if err != nil {
			return err
		}
	}
	first, last := l.longitudes()
	plane.x = evenAxis(l.nx, first, last)
	plane.x.angular = true
	for _, length := range l.rowLengths {
		along := l.rowRule(length, first, last)
		along.angular = true
		plane.rows = append(plane.rows, along)
	}
	return nil
}

// longitudes returns the first and last longitude such that they run in the scanning direction.
func (l *layout) longitudes() (first, last float64) {
	westward := l.scanning&scanWestward != 0
	west, east := l.lon1, l.lon2
	if westward {
		west, east = east, west
	}
	// The grid crosses the meridian at which longitudes start again. It keeps to -180 and above.
	if east < west || east == west && l.nx > 1 {
		west -= 360
		if west < -180 {
			west, east = west+360, east+360
		}
	}
	if westward {
		return east, west
	}
	return west, east
}

// latitudes follows ecCodes where a file contradicts itself by more than rounding: the stated increment holds up to
// the last row, which lies at the stated last latitude.
func (l *layout) latitudes() axis {
	if l.listedLats != nil {
		return axis{count: l.ny, first: l.listedLats[0], listed: l.listedLats}
	}
	even := evenAxis(l.ny, l.lat1, l.lat2)
	stated := axis{count: l.ny, first: l.lat1, step: math.Copysign(l.latStep, even.step)}
	withinRounding := math.Abs(stated.step-even.step) < 2*l.unit
	overshoots := (l.lat2-stated.at(l.ny-2))*even.step <= 0
	if l.latStep == 0 || l.ny < 3 || withinRounding || overshoots {
		return even
	}
	stated.listed = stated.values()
	stated.listed[l.ny-1] = l.lat2
	return stated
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
