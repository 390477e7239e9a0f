package grib2

import "math"

// spaceView is what both editions say of the image of a geostationary satellite. Its pixels are counted from the corner
// of the full disc at which scanning starts.
type spaceView struct {
	lat, lon, orientation float64 // of the point below the satellite, and of the image, in degrees
	distance              float64 // from the Earth's centre, in equatorial radii; 0 for an orthographic view
	width, height         float64 // of the Earth, in pixels
	centreX, centreY      float64 // the pixel below the satellite
	firstX, firstY        float64 // the first pixel that is stored
}

// applySpaceView sets the projection and the axes. As in PROJ, x and y are the angles at which the satellite looks,
// times its height.
func (l *layout) applySpaceView(v spaceView, earth Earth) {
	l.projected = true
	// Some producers mean by 180 degrees that the image starts in the south, which the scanning mode says as well.
	if v.lat != 0 || v.distance <= 1 || v.width == 0 || v.height == 0 || math.Mod(v.orientation, 180) != 0 {
		l.projection = noProjection("a view from latitude %g and %g radii, turned by %g degrees",
			v.lat, v.distance, v.orientation)
		return
	}
	altitude := (v.distance - 1) * earth.Major
	flattened := earth.Minor / earth.Major
	discAngle := 2 * math.Asin(1/v.distance)
	l.dx = altitude * discAngle / v.width
	l.dy = altitude * discAngle * flattened / v.height
	stepX, stepY := l.steps()
	l.origin = &[2]float64{(v.firstX - v.centreX) * stepX, (v.firstY - v.centreY) * stepY}
	l.projection = onEllipsoid(func(_ float64, e ellipsoid) projection {
		return &geostationary{e, v.lon, v.distance, altitude, 1 / (flattened * flattened)}
	})
}

// geostationary is the normalized geostationary projection of the CGMS, in which Meteosat scans. Lengths are in
// equatorial radii, with the first axis from the Earth's centre to the satellite, the second east and the third north.
type geostationary struct {
	ellipsoid
	meridian float64
	distance float64
	altitude float64 // in metres
	oblate   float64 // the squared ratio of the Earth's major axis to its minor
}

func (g *geostationary) forward(lat, lon float64) (x, y float64) {
	sin, cos := math.Sincos(eastOf(g.meridian, lon))
	parallel := g.parallel(lat)
	toward, east := parallel*cos, parallel*sin
	north := parallel * math.Tan(lat*radian) / g.oblate
	if toward*g.distance < 1 { // the place lies beyond the horizon
		return math.NaN(), math.NaN()
	}
	depth := g.distance - toward
	return g.altitude * math.Atan2(east, depth), g.altitude * math.Atan2(north, math.Hypot(east, depth))
}

// inverse finds where the line of sight first meets the ellipsoid. If it misses, the square root gives NaN.
func (g *geostationary) inverse(x, y float64) (lat, lon float64) {
	sinX, cosX := math.Sincos(x / g.altitude)
	sinY, cosY := math.Sincos(y / g.altitude)
	quadratic := cosY*cosY + g.oblate*sinY*sinY
	linear := g.distance * cosX * cosY
	length := (linear - math.Sqrt(linear*linear-quadratic*(g.distance*g.distance-1))) / quadratic
	toward := g.distance - length*cosX*cosY
	east := length * sinX * cosY
	north := length * sinY
	lat = math.Atan2(g.oblate*north, math.Hypot(toward, east)) / radian
	return lat, wrap(g.meridian + math.Atan2(east, toward)/radian)
}

func (g *geostationary) convergence(x, y float64) float64 {
	return measureConvergence(g, g.ellipsoid, x, y)
}

func (g *geostationary) mapping() []Attribute {
	return []Attribute{
		{"grid_mapping_name", "geostationary"},
		{"longitude_of_projection_origin", g.meridian},
		{"latitude_of_projection_origin", 0.0},
		{"perspective_point_height", g.altitude},
		{"sweep_angle_axis", "y"},
	}
}
