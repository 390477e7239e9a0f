package grib2

import "math"

// LatLon returns a point's latitude and longitude in degrees. Both are NaN where a satellite looks past the Earth.
func (g *Grid) LatLon(point int) (lat, lon float64, err error) {
	err = g.each(point, 1, func(_ int, p projection, x, y float64) { lat, lon = p.inverse(x, y) })
	return lat, lon, err
}

// LatLons fills two slices of one length with the coordinates of the points from first on.
func (g *Grid) LatLons(first int, lats, lons []float64) error {
	return g.each(first, len(lats), func(i int, p projection, x, y float64) { lats[i], lons[i] = p.inverse(x, y) })
}

// Index returns the fractional row and column of a place, and whether it is on the grid: within half a step of a
// point. On a reduced grid the column counts along the nearest row, and on HEALPix the rows are its rings.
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
	switch {
	case !insideX || !insideY:
		return -1, nil
	case g.nested != 0:
		return g.nested.toNested(row, column), nil
	case g.Transposed:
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
