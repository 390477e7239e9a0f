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

// noProjection is for a grid whose values can be read, but not placed.
func noProjection(format string, args ...any) func(Earth) (projection, error) {
	return func(Earth) (projection, error) { return nil, unsupported("coordinates of "+format, args...) }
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

func rotation(southLat, southLon, angle float64) func(Earth) (projection, error) {
	if angle != 0 {
		return noProjection("a rotated grid with an angle of rotation, %g", angle)
	}
	return func(Earth) (projection, error) {
		sin, cos := math.Sincos((southLat + 90) * radian)
		return rotated{southLat, southLon, sin, cos}, nil
	}
}

// tilt turns the sphere about the axis through longitudes 90 and 270.
func tilt(lat, lon, sin, cos float64) (float64, float64) {
	sinLat, cosLat := math.Sincos(lat * radian)
	sinLon, cosLon := math.Sincos(lon * radian)
	x, y, z := cos*cosLat*cosLon-sin*sinLat, cosLat*sinLon, sin*cosLat*cosLon+cos*sinLat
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

// wrap brings a longitude into [0, 360).
func wrap(lon float64) float64 { return lon - 360*math.Floor(lon/360) }

// ellipsoid has what conformal projections need of the Earth, by its eccentricity.
type ellipsoid float64

func newEllipsoid(earth Earth) (ellipsoid, error) {
	if math.IsNaN(earth.Major) {
		return 0, unsupported("coordinates of a projected grid without a known shape of the Earth")
	}
	return ellipsoid(math.Sqrt(1 - earth.Minor*earth.Minor/(earth.Major*earth.Major))), nil
}

// parallel returns the radius of a circle of latitude, for an equator of radius 1.
func (e ellipsoid) parallel(lat float64) float64 {
	sin, cos := math.Sincos(lat * radian)
	return cos / math.Sqrt(1-float64(e*e)*sin*sin)
}

// isometric returns the isometric latitude: the ordinate of Mercator's projection.
func (e ellipsoid) isometric(lat float64) float64 {
	return math.Asinh(math.Tan(lat*radian)) - float64(e)*math.Atanh(float64(e)*math.Sin(lat*radian))
}

// latitude inverts isometric through the series in the conformal latitude, which on the Earth is right to 1e-9 degrees.
func (e ellipsoid) latitude(isometric float64) float64 {
	conformal := 2*math.Atan(math.Exp(isometric)) - math.Pi/2
	if e == 0 {
		return conformal / radian
	}
	m := float64(e * e)
	terms := [...]float64{
		m * (1.0/2 + m*(5.0/24+m*(1.0/12+m*13/360))), m * m * (7.0/48 + m*(29.0/240+m*811/11520)),
		m * m * m * (7.0/120 + m*81/1120), m * m * m * m * 4279 / 161280,
	}
	sin, cos := math.Sincos(2 * conformal)
	lat, before := conformal, 0.0
	for _, term := range terms {
		lat += term * sin
		sin, before = 2*cos*sin-before, sin
	}
	return lat / radian
}

// conic is Lambert's conformal projection, of which the polar stereographic is the case with a cone constant of ±1.
type conic struct {
	ellipsoid
	cone, scale float64 // the distance from the apex is scale * exp(-cone * isometric), with the sign of cone
	meridian    float64
	apex        float64 // its y
	attributes  []Attribute
}

func lambert(lat1, lat2, origin, meridian float64) func(Earth) (projection, error) {
	return func(earth Earth) (projection, error) {
		e, err := newEllipsoid(earth)
		c := &conic{ellipsoid: e, cone: math.Sin(lat1 * radian), meridian: meridian}
		if lat1 != lat2 {
			c.cone = math.Log(e.parallel(lat1)/e.parallel(lat2)) / (e.isometric(lat2) - e.isometric(lat1))
		}
		c.scale = earth.Major * e.parallel(lat1) * math.Exp(c.cone*e.isometric(lat1)) / c.cone
		c.apex = c.radius(origin)
		c.attributes = []Attribute{
			{"grid_mapping_name", "lambert_conformal_conic"}, {"standard_parallel", []float64{lat1, lat2}}, // PROJ needs both to heed the origin
			{"longitude_of_central_meridian", meridian}, {"latitude_of_projection_origin", origin},
		}
		return c, err
	}
}

func polarStereographic(trueAt, meridian float64, south bool) func(Earth) (projection, error) {
	return func(earth Earth) (projection, error) {
		e, err := newEllipsoid(earth)
		c := &conic{ellipsoid: e, cone: 1, meridian: meridian}
		if south {
			c.cone = -1
		}
		lat := math.Abs(trueAt) // southern grids have it with either sign
		c.scale = c.cone * earth.Major * e.parallel(lat) * math.Exp(e.isometric(lat))
		c.attributes = []Attribute{
			{"grid_mapping_name", "polar_stereographic"}, {"standard_parallel", c.cone * lat},
			{"straight_vertical_longitude_from_pole", meridian}, {"latitude_of_projection_origin", c.cone * 90},
		}
		return c, err
	}
}

func (c *conic) radius(lat float64) float64 { return c.scale * math.Exp(-c.cone*c.isometric(lat)) }

func (c *conic) forward(lat, lon float64) (x, y float64) {
	sin, cos := math.Sincos(c.cone * math.Remainder(lon-c.meridian, 360) * radian)
	return c.radius(lat) * sin, c.apex - c.radius(lat)*cos
}

func (c *conic) inverse(x, y float64) (lat, lon float64) {
	squared := (x*x + (c.apex-y)*(c.apex-y)) / (c.scale * c.scale)
	return c.latitude(-math.Log(squared) / (2 * c.cone)), wrap(c.meridian + c.convergence(x, y)/c.cone/radian)
}

func (c *conic) convergence(x, y float64) float64 {
	return math.Atan2(x/c.scale, (c.apex-y)/c.scale)
}

func (c *conic) mapping() []Attribute { return c.attributes }

// cylindrical is Mercator's projection.
type cylindrical struct {
	ellipsoid
	scale, trueAt, meridian float64
}

// mercator centres the projection on the grid, so that its x does not wrap.
func (l *layout) mercator(trueAt, orientation float64) func(Earth) (projection, error) {
	if orientation != 0 && math.Abs(orientation) <= 90 { // more is outside the template's range: NDFD puts a longitude here
		return noProjection("a Mercator grid that is turned by %g degrees", orientation)
	}
	return func(earth Earth) (projection, error) {
		e, err := newEllipsoid(earth)
		scale := earth.Major * e.parallel(trueAt)
		half := float64(l.nx-1) * l.dx / 2 / scale / radian
		if l.scanning&scanWestward != 0 {
			half = -half
		}
		return cylindrical{e, scale, trueAt, wrap(l.lon1 + half)}, err
	}
}

func (c cylindrical) forward(lat, lon float64) (x, y float64) {
	return c.scale * math.Remainder(lon-c.meridian, 360) * radian, c.scale * c.isometric(lat)
}

func (c cylindrical) inverse(x, y float64) (lat, lon float64) {
	return c.latitude(y / c.scale), wrap(c.meridian + x/c.scale/radian)
}

func (cylindrical) convergence(_, _ float64) float64 { return 0 }

func (c cylindrical) mapping() []Attribute {
	return []Attribute{{"grid_mapping_name", "mercator"}, {"standard_parallel", c.trueAt}, {"longitude_of_projection_origin", c.meridian}}
}
