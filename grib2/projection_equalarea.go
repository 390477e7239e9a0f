package grib2

import "math"

// equalAreaConic is Albers' projection (Snyder, chapter 14).
type equalAreaConic struct {
	ellipsoid
	cone, offset, scale float64 // the distance from the apex is scale * sqrt(offset - cone * zoneArea)
	hemisphere          float64 // the zoneArea of a pole
	meridian            float64
	apex                float64 // its y
	attributes          []Attribute
}

func albers(lat1, lat2, origin, meridian float64) projector {
	return onEllipsoid(func(radius float64, e ellipsoid) projection {
		c := &equalAreaConic{ellipsoid: e, cone: math.Sin(lat1 * radian), meridian: meridian}
		c.hemisphere = e.zoneArea(90)
		first, second := e.parallel(lat1), e.parallel(lat2)
		if lat1 != lat2 {
			c.cone = (first*first - second*second) / (e.zoneArea(lat2) - e.zoneArea(lat1))
		}
		c.offset = first*first + c.cone*e.zoneArea(lat1)
		c.scale = radius / c.cone
		c.apex = c.radius(origin)
		c.attributes = coneMapping("albers_conical_equal_area", lat1, lat2, origin, meridian)
		return c
	})
}

// radius returns a parallel's distance from the apex.
func (c *equalAreaConic) radius(lat float64) float64 {
	return c.scale * math.Sqrt(c.offset-c.cone*c.zoneArea(lat))
}

func (c *equalAreaConic) forward(lat, lon float64) (x, y float64) {
	sin, cos := math.Sincos(c.cone * eastOf(c.meridian, lon))
	return c.radius(lat) * sin, c.apex - c.radius(lat)*cos
}

func (c *equalAreaConic) inverse(x, y float64) (lat, lon float64) {
	squared := (x*x + (c.apex-y)*(c.apex-y)) / (c.scale * c.scale)
	area := (c.offset - squared) / c.cone
	return c.fromAuthalic(math.Asin(area / c.hemisphere)), wrap(c.meridian + c.convergence(x, y)/c.cone/radian)
}

// convergence is the angle of the meridians, which are straight.
func (c *equalAreaConic) convergence(x, y float64) float64 {
	return math.Atan2(x/c.scale, (c.apex-y)/c.scale)
}

func (c *equalAreaConic) mapping() []Attribute { return c.attributes }

// azimuthal is Lambert's azimuthal equal-area projection (Snyder, chapter 24). It projects the sphere of equal area,
// and stretches the result so that nothing is distorted at the centre.
type azimuthal struct {
	ellipsoid
	lat, lon   float64 // of the centre
	sin, cos   float64 // of the centre's authalic latitude
	hemisphere float64 // the zoneArea of a pole
	scaleX     float64
	scaleY     float64
}

func lambertAzimuthal(lat, lon float64) projector {
	return onEllipsoid(func(radius float64, e ellipsoid) projection {
		a := &azimuthal{ellipsoid: e, lat: lat, lon: lon, hemisphere: e.zoneArea(90)}
		a.sin, a.cos = a.authalic(lat)
		sphere := math.Sqrt(a.hemisphere / 2) // its radius
		stretch := 1.0
		if math.Abs(lat) != 90 {
			stretch = e.parallel(lat) / (sphere * a.cos)
		}
		a.scaleX = radius * sphere * stretch
		a.scaleY = radius * sphere / stretch
		return a
	})
}

// authalic returns the sine and cosine of a latitude on the sphere of equal area.
func (a *azimuthal) authalic(lat float64) (sin, cos float64) {
	sin = a.zoneArea(lat) / a.hemisphere
	return sin, math.Sqrt(max(0, 1-sin*sin))
}

func (a *azimuthal) forward(lat, lon float64) (x, y float64) {
	sinLat, cosLat := a.authalic(lat)
	sinLon, cosLon := math.Sincos(eastOf(a.lon, lon))
	factor := math.Sqrt(2 / (1 + a.sin*sinLat + a.cos*cosLat*cosLon))
	return a.scaleX * factor * cosLat * sinLon, a.scaleY * factor * (a.cos*sinLat - a.sin*cosLat*cosLon)
}

func (a *azimuthal) inverse(x, y float64) (lat, lon float64) {
	x, y = x/a.scaleX, y/a.scaleY
	// The point on the unit sphere: along the axis through the centre, and then east and north of that.
	squared := x*x + y*y
	along := 1 - squared/2
	shrink := math.Sqrt(1 - squared/4)
	east, north := x*shrink, y*shrink
	up := a.sin*along + a.cos*north
	out := a.cos*along - a.sin*north
	return a.fromAuthalic(math.Atan2(up, math.Hypot(out, east))), wrap(a.lon + math.Atan2(east, out)/radian)
}

func (a *azimuthal) convergence(x, y float64) float64 {
	return measureConvergence(a, a.ellipsoid, x, y)
}

func (a *azimuthal) mapping() []Attribute {
	return []Attribute{
		{"grid_mapping_name", "lambert_azimuthal_equal_area"},
		{"longitude_of_projection_origin", a.lon},
		{"latitude_of_projection_origin", a.lat},
	}
}
