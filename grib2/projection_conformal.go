package grib2

import (
	"math"
	"math/cmplx"
)

// conic is Lambert's conformal projection, of which the polar stereographic is the case with a cone constant of ±1.
type conic struct {
	ellipsoid
	cone, scale float64 // the distance from the apex is scale * exp(-cone * isometric), with the sign of cone
	meridian    float64
	apex        float64 // its y
	attributes  []Attribute
}

// coneMapping describes a projection with two standard parallels. PROJ heeds the origin only if both are given.
func coneMapping(name string, lat1, lat2, origin, meridian float64) []Attribute {
	return []Attribute{
		{"grid_mapping_name", name},
		{"standard_parallel", []float64{lat1, lat2}},
		{"longitude_of_central_meridian", meridian},
		{"latitude_of_projection_origin", origin},
	}
}

func lambert(lat1, lat2, origin, meridian float64) projector {
	return onEllipsoid(func(radius float64, e ellipsoid) projection {
		c := &conic{ellipsoid: e, cone: math.Sin(lat1 * radian), meridian: meridian}
		if lat1 != lat2 {
			c.cone = math.Log(e.parallel(lat1)/e.parallel(lat2)) / (e.isometric(lat2) - e.isometric(lat1))
		}
		c.scale = radius * e.parallel(lat1) * math.Exp(c.cone*e.isometric(lat1)) / c.cone
		c.apex = c.radius(origin)
		c.attributes = coneMapping("lambert_conformal_conic", lat1, lat2, origin, meridian)
		return c
	})
}

func polarStereographic(trueAt, meridian float64, south bool) projector {
	return onEllipsoid(func(radius float64, e ellipsoid) projection {
		c := &conic{ellipsoid: e, cone: 1, meridian: meridian}
		if south {
			c.cone = -1
		}
		lat := math.Abs(trueAt) // southern grids have it with either sign
		c.scale = c.cone * radius * e.parallel(lat) * math.Exp(e.isometric(lat))
		c.attributes = []Attribute{
			{"grid_mapping_name", "polar_stereographic"},
			{"standard_parallel", c.cone * lat},
			{"straight_vertical_longitude_from_pole", meridian},
			{"latitude_of_projection_origin", c.cone * 90},
		}
		return c
	})
}

// radius returns a parallel's distance from the apex.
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
func (l *layout) mercator(trueAt, orientation float64) projector {
	// More than 90 degrees is outside the template's range, and is ignored because NDFD puts a longitude here.
	if orientation != 0 && math.Abs(orientation) <= 90 {
		return noProjection("a Mercator grid that is turned by %g degrees", orientation)
	}
	return onEllipsoid(func(radius float64, e ellipsoid) projection {
		scale := radius * e.parallel(trueAt)
		half := float64(l.nx-1) * l.dx / 2 / scale / radian
		if l.scanning&scanWestward != 0 {
			half = -half
		}
		return cylindrical{e, scale, trueAt, wrap(l.lon1 + half)}
	})
}

func (c cylindrical) forward(lat, lon float64) (x, y float64) {
	return c.scale * eastOf(c.meridian, lon), c.scale * c.isometric(lat)
}

func (c cylindrical) inverse(x, y float64) (lat, lon float64) {
	return c.latitude(y / c.scale), wrap(c.meridian + x/c.scale/radian)
}

func (cylindrical) convergence(_, _ float64) float64 { return 0 }

func (c cylindrical) mapping() []Attribute {
	return []Attribute{
		{"grid_mapping_name", "mercator"},
		{"standard_parallel", c.trueAt},
		{"longitude_of_projection_origin", c.meridian},
	}
}

// transverse is the transverse Mercator projection, by Krüger's series to the fourth power of the third flattening.
// That is right to a few micrometres within 3000 km of the meridian. The series work on northing + i * easting.
type transverse struct {
	ellipsoid
	transverseOrigin
	scale             float64 // metres for a radian along the meridian
	equator           float64 // its y
	toPlane, toSphere [4]float64
}

// transverseOrigin is the place, in degrees, that has given coordinates, and the scale along its meridian.
type transverseOrigin struct {
	lat, lon, easting, northing, factor float64
}

func transverseMercator(origin transverseOrigin) projector {
	const leastFactor, mostFactor = 0.5, 2
	if !(origin.factor > leastFactor && origin.factor < mostFactor) {
		return noProjection("a transverse Mercator grid with a scale factor of %g", origin.factor)
	}
	return onEllipsoid(func(radius float64, e ellipsoid) projection {
		ratio := math.Sqrt(1 - float64(e*e)) // of the axes
		n := (1 - ratio) / (1 + ratio)
		t := &transverse{ellipsoid: e, transverseOrigin: origin}
		t.scale = origin.factor * radius / (1 + n) * (1 + n*n*(1.0/4+n*n/64))
		t.toPlane = [4]float64{
			n * (1.0/2 + n*(-2.0/3+n*(5.0/16+n*41/180))),
			n * n * (13.0/48 + n*(-3.0/5+n*557/1440)),
			n * n * n * (61.0/240 - n*103/140),
			n * n * n * n * 49561 / 161280,
		}
		t.toSphere = [4]float64{
			-n * (1.0/2 + n*(-2.0/3+n*(37.0/96-n/360))),
			-n * n * (1.0/48 + n*(1.0/15-n*437/1440)),
			-n * n * n * (17.0/480 - n*37/840),
			-n * n * n * n * 4397 / 161280,
		}
		_, y := t.forward(origin.lat, origin.lon)
		t.equator = origin.northing - y
		return t
	})
}

// addSines returns z plus the sum of terms[k] * sin(2(k+1) * z).
func addSines(z complex128, terms *[4]float64) complex128 {
	sin, cos := cmplx.Sin(2*z), cmplx.Cos(2*z)
	var before complex128
	for _, term := range terms {
		z += complex(term, 0) * sin
		sin, before = 2*cos*sin-before, sin
	}
	return z
}

func (t *transverse) forward(lat, lon float64) (x, y float64) {
	tangent := math.Sinh(t.isometric(lat)) // of the conformal latitude
	sin, cos := math.Sincos(eastOf(t.lon, lon))
	onSphere := complex(math.Atan2(tangent, cos), math.Asinh(sin/math.Hypot(tangent, cos)))
	z := addSines(onSphere, &t.toPlane)
	return t.easting + t.scale*imag(z), t.equator + t.scale*real(z)
}

func (t *transverse) inverse(x, y float64) (lat, lon float64) {
	z := addSines(complex((y-t.equator)/t.scale, (x-t.easting)/t.scale), &t.toSphere)
	sin, cos := math.Sincos(real(z))
	sinh := math.Sinh(imag(z))
	return t.latitude(math.Asinh(sin / math.Hypot(sinh, cos))), wrap(t.lon + math.Atan2(sinh, cos)/radian)
}

func (t *transverse) convergence(x, y float64) float64 {
	return measureConvergence(t, t.ellipsoid, x, y)
}

func (t *transverse) mapping() []Attribute {
	return []Attribute{
		{"grid_mapping_name", "transverse_mercator"},
		{"scale_factor_at_central_meridian", t.factor},
		{"longitude_of_central_meridian", t.lon},
		{"latitude_of_projection_origin", t.lat},
		{"false_easting", t.easting},
		{"false_northing", t.northing},
	}
}
