package grib2

import "math"

const radian = math.Pi / 180 // a degree in radians

// A projection maps latitudes and longitudes, in degrees, to a plane in which a grid's rows are straight.
type projection interface {
	forward(lat, lon float64) (x, y float64)
	inverse(x, y float64) (lat, lon float64)
	// convergence returns how far the y axis is turned clockwise from north, in radians.
	convergence(x, y float64) float64
	// mapping returns the attributes of a CF grid mapping.
	mapping() []Attribute
}

// A projector makes a grid's projection for a figure of the Earth. It runs only when coordinates are wanted.
type projector func(Earth) (projection, error)

// noProjection is for a grid whose values can be read, but not placed.
func noProjection(format string, args ...any) projector {
	return func(Earth) (projection, error) { return nil, unsupported("coordinates of "+format, args...) }
}

// onEllipsoid makes a projector of a function that needs the Earth's equatorial radius and its eccentricity.
func onEllipsoid(build func(radius float64, e ellipsoid) projection) projector {
	return func(earth Earth) (projection, error) {
		e, err := newEllipsoid(earth)
		if err != nil {
			return nil, err
		}
		return build(earth.Major, e), nil
	}
}

// wrap brings a longitude into [0, 360).
func wrap(lon float64) float64 { return lon - 360*math.Floor(lon/360) }

// eastOf returns how far a longitude lies east of a meridian, in radians from -pi to pi.
func eastOf(meridian, lon float64) float64 { return math.Remainder(lon-meridian, 360) * radian }

// measureConvergence is the convergence of a projection without a simple formula for it: the heading of a short step
// along the y axis, which must be in metres.
func measureConvergence(p projection, e ellipsoid, x, y float64) float64 {
	const halfStep = 10
	southLat, southLon := p.inverse(x, y-halfStep)
	northLat, northLon := p.inverse(x, y+halfStep)
	// On a conformal map, such as Mercator's, headings are true.
	return math.Atan2(eastOf(southLon, northLon), e.isometric(northLat)-e.isometric(southLat))
}

// geographic is the plane of longitude and latitude.
type geographic struct{}

func (geographic) forward(lat, lon float64) (x, y float64) { return lon, lat }
func (geographic) inverse(x, y float64) (lat, lon float64) { return y, x }
func (geographic) convergence(_, _ float64) float64        { return 0 }
func (geographic) mapping() []Attribute {
	return []Attribute{{"grid_mapping_name", "latitude_longitude"}}
}

// rotated is longitude and latitude about another pole.
type rotated struct {
	southLat, southLon float64
	sin, cos           float64 // of the latitude of the rotated origin
}

func rotation(southLat, southLon, angle float64) projector {
	if angle != 0 {
		return noProjection("a rotated grid with an angle of rotation, %g", angle)
	}
	return func(Earth) (projection, error) {
		sin, cos := math.Sincos((southLat + 90) * radian)
		return rotated{southLat, southLon, sin, cos}, nil
	}
}

// tilt turns the sphere about the axis through longitudes 90 and 270, by an angle with a sine and cosine.
func tilt(lat, lon, sin, cos float64) (newLat, newLon float64) {
	sinLat, cosLat := math.Sincos(lat * radian)
	sinLon, cosLon := math.Sincos(lon * radian)
	x := cos*cosLat*cosLon - sin*sinLat
	y := cosLat * sinLon
	z := sin*cosLat*cosLon + cos*sinLat
	return math.Atan2(z, math.Sqrt(x*x+y*y)) / radian, math.Atan2(y, x) / radian
}

func (r rotated) forward(lat, lon float64) (x, y float64) {
	y, x = tilt(lat, lon-r.southLon, -r.sin, r.cos)
	return x, y
}

func (r rotated) inverse(x, y float64) (lat, lon float64) {
	lat, lon = tilt(y, x, r.sin, r.cos)
	return lat, wrap(lon+r.southLon+180) - 180
}

func (r rotated) convergence(x, y float64) float64 {
	sinLat, cosLat := math.Sincos(y * radian)
	sinLon, cosLon := math.Sincos(x * radian)
	return math.Atan2(r.sin*sinLon, r.cos*cosLat-r.sin*sinLat*cosLon)
}

func (r rotated) mapping() []Attribute {
	return []Attribute{
		{"grid_mapping_name", "rotated_latitude_longitude"},
		{"grid_north_pole_latitude", -r.southLat},
		{"grid_north_pole_longitude", wrap(r.southLon) - 180},
	}
}
