package grib2

import "math"

// Earth is the figure of the Earth, by its semi-axes in metres. They are NaN if the file does not give them.
type Earth struct {
	Major, Minor float64
}

var (
	earthIAU1965 = Earth{6378160, 6356775}
	earthGRIB1   = Earth{6367470, 6367470}
	earthUnknown = Earth{math.NaN(), math.NaN()}

	// fixedEarths is code table 3.2.
	fixedEarths = map[int]Earth{
		0: earthGRIB1,
		2: earthIAU1965,
		4: {6378137, 6356752.314},    // GRS80
		5: {6378137, 6356752.314245}, // WGS84
		6: {6371229, 6371229},
		8: {6371200, 6371200},
		9: {6377563.396, 6356256.909}, // Airy 1830
	}
)

// parseEarth reads octets 15 to 30 of section 3.
func parseEarth(s octets) Earth {
	const givenRadius, givenAxesInKilometres, givenAxes = 1, 3, 7
	earth := fixedEarths[s.at(15)]
	switch s.at(15) {
	case givenRadius:
		earth = Earth{s.scaled(16), s.scaled(16)}
	case givenAxesInKilometres:
		earth = Earth{1000 * s.scaled(21), 1000 * s.scaled(26)}
	case givenAxes:
		earth = Earth{s.scaled(21), s.scaled(26)}
	}
	if earth.Minor > 0 && earth.Minor <= earth.Major {
		return earth
	}
	return earthUnknown
}

// describe returns the attributes of a CF grid mapping that give the figure.
func (e Earth) describe() []Attribute {
	switch {
	case math.IsNaN(e.Major):
		return nil
	case e.Major == e.Minor:
		return []Attribute{{"earth_radius", e.Major}}
	}
	return []Attribute{{"semi_major_axis", e.Major}, {"semi_minor_axis", e.Minor}}
}

// ellipsoid has what projections need of the Earth, by its eccentricity. The formulas are those of Snyder's "Map
// Projections: A Working Manual", for an equator of radius 1 and latitudes in degrees.
type ellipsoid float64

func newEllipsoid(earth Earth) (ellipsoid, error) {
	if math.IsNaN(earth.Major) {
		return 0, unsupported("coordinates of a projected grid without a known shape of the Earth")
	}
	return ellipsoid(math.Sqrt(1 - earth.Minor*earth.Minor/(earth.Major*earth.Major))), nil
}

// parallel returns the radius of a circle of latitude.
func (e ellipsoid) parallel(lat float64) float64 {
	sin, cos := math.Sincos(lat * radian)
	return cos / math.Sqrt(1-float64(e*e)*sin*sin)
}

// isometric returns the isometric latitude: the ordinate of Mercator's projection.
func (e ellipsoid) isometric(lat float64) float64 {
	return math.Asinh(math.Tan(lat*radian)) - float64(e)*math.Atanh(float64(e)*math.Sin(lat*radian))
}

// latitude inverts isometric through the series in the conformal latitude, which is right to 1e-9 degrees on the Earth.
func (e ellipsoid) latitude(isometric float64) float64 {
	conformal := 2*math.Atan(math.Exp(isometric)) - math.Pi/2
	if e == 0 {
		return conformal / radian
	}
	m := float64(e * e)
	return (conformal + sineSeries(conformal,
		m*(1.0/2+m*(5.0/24+m*(1.0/12+m*13/360))),
		m*m*(7.0/48+m*(29.0/240+m*811/11520)),
		m*m*m*(7.0/120+m*81/1120),
		m*m*m*m*4279/161280,
	)) / radian
}

// zoneArea returns the area between the equator and a latitude, divided by pi. Snyder calls it q.
func (e ellipsoid) zoneArea(lat float64) float64 {
	sin := math.Sin(lat * radian)
	if e == 0 {
		return 2 * sin
	}
	m := float64(e * e)
	return (1 - m) * (sin/(1-m*sin*sin) + math.Atanh(float64(e)*sin)/float64(e))
}

// fromAuthalic returns the latitude for one, in radians, on the sphere of equal area. It is right to 2e-8 degrees.
func (e ellipsoid) fromAuthalic(authalic float64) float64 {
	m := float64(e * e)
	return (authalic + sineSeries(authalic,
		m*(1.0/3+m*(31.0/180+m*517/5040)),
		m*m*(23.0/360+m*251/3780),
		m*m*m*761/45360,
	)) / radian
}

// sineSeries returns the sum of terms[k] * sin(2(k+1) * angle), from one sine and cosine.
func sineSeries(angle float64, terms ...float64) (sum float64) {
	sin, cos := math.Sincos(2 * angle)
	before := 0.0
	for _, term := range terms {
		sum += term * sin
		sin, before = 2*cos*sin-before, sin
	}
	return sum
}
