package grib2

import (
	"encoding/hex"
	"math"
)

// gridSizes is the length of section 3 for each template, without a list of row lengths.
var gridSizes = map[int]int{0: 72, 1: 84, 10: 72, 20: 65, 30: 73, 40: 72, 41: 84, 101: 35, 32769: 80}

const (
	southPoleCentre, bipolar = 0x80, 0x40 // flag table 3.5; the second does not apply to polar stereographic grids
	listOfLatitudes          = 3          // code table 3.11
)

func parseGrid(s octets) (*Grid, error) {
	g := newGrid(s.unsigned(13, 2), s, nil)
	g.Points = s.unsigned(7, 4)
	size, known := gridSizes[g.Template]
	switch {
	case g.Points > MaxPoints:
		g.refuseSize()
		return g, nil
	case !known:
		g.err = unsupported("grid definition template 3.%d", g.Template)
		return g, nil
	case len(s) < size || g.Points == 0:
		return nil, damaged("%d bytes and %d points for grid definition template 3.%d", len(s), g.Points, g.Template)
	}
	g.Earth = parseEarth(s, g.Template != 101)
	if g.Template == 101 {
		g.Type, g.reference = "unstructured_grid", s.at(19)
		g.identity = []Attribute{{"GRIB_numberOfGridUsed", s.unsigned(16, 3)}, {"GRIB_numberOfGridInReference", g.reference}, {"GRIB_uuidOfHGrid", hex.EncodeToString(s[19:35])}}
		g.define(func() (*geometry, error) {
			return nil, unsupported("coordinates of grid definition template 3.101, which are in a file of their own")
		})
		return g, nil
	}
	l := &layout{nx: s.unsigned(31, 4), ny: s.unsigned(35, 4)}
	if s.missing(31, 4) || s.missing(35, 4) {
		if s.missing(35, 4) {
			g.err = unsupported("grid definition template 3.%d with columns of varying length", g.Template)
			return g, nil
		}
		if err := l.readRowLengths(s[size:], s.at(11)); err != nil {
			return nil, err
		}
	}
	if g.Template == 10 || g.Template == 20 || g.Template == 30 {
		l.parseProjected(g, s)
	} else if err := l.parseAngular(g, s); err != nil {
		return nil, err
	}
	return g, l.apply(g)
}

func (l *layout) parseAngular(g *Grid, s octets) error {
	basic, subdivisions := 1.0, 1e6
	if s.unsigned(39, 4) != 0 && !s.missing(39, 4) && s.unsigned(43, 4) != 0 && !s.missing(43, 4) && g.Template != 32769 {
		basic, subdivisions = float64(s.unsigned(39, 4)), float64(s.unsigned(43, 4))
	}
	angle := func(octet int) float64 { return float64(s.signed(octet, 4)) * basic / subdivisions }
	l.lat1, l.lon1, l.flags, l.lat2, l.lon2, l.scanning = angle(47), angle(51), s.at(55), angle(56), angle(60), s.at(72)
	switch g.Template {
	case 1, 41:
		l.projection = rotation(angle(73), angle(77), s.ieee(81))
	case 32769: // NCEP's: where the last point usually is, it has the centre
		l.projection, l.geographicBounds = rotation(l.lat2-90, l.lon2, 0), true
		l.lat2, l.lon2, g.Type = angle(73), angle(77), "ncep_32769"
		return nil
	}
	if g.Template == 40 || g.Template == 41 {
		l.gaussian = max(s.unsigned(68, 4), 1)
	}
	if l.flags&flagLatStepGiven != 0 && !s.missing(68, 4) {
		l.latStep, l.unit = angle(68), basic/subdivisions
	}
	g.Type = l.angularType()
	if list, size := s[gridSizes[g.Template]:], s.at(11); s.at(12) == listOfLatitudes && size > 0 {
		if size > 4 || len(list)/size < l.ny || l.rowLengths != nil {
			return damaged("%d bytes for the latitudes of %d rows", len(list), l.ny)
		}
		for row := range l.ny {
			l.listedLats = append(l.listedLats, float64(list.signed(1+row*size, size))*basic/subdivisions)
		}
	}
	return nil
}

func (l *layout) parseProjected(g *Grid, s octets) {
	angle := func(octet int) float64 { return float64(s.signed(octet, 4)) / 1e6 }
	length := func(octet int) float64 { return math.Abs(float64(s.signed(octet, 4))) / 1e3 }
	l.projected, l.lat1, l.lon1, l.flags = true, angle(39), angle(43), s.at(47)
	l.dx, l.dy, l.scanning = length(56), length(60), s.at(65)
	switch g.Template {
	case 10:
		l.dx, l.dy, l.scanning = length(65), length(69), s.at(60)
		g.Type, l.projection = "mercator", l.mercator(angle(48), angle(61))
	case 20:
		g.Type, l.projection = "polar_stereographic", polarStereographic(angle(48), angle(52), s.at(64)&southPoleCentre != 0)
		// A grid that is true to scale in the south and starts there has only left out the flag.
		if trueAt := angle(48); trueAt < 0 && s.at(64)&southPoleCentre == 0 && l.lat1 < 0 {
			l.projection = polarStereographic(trueAt, angle(52), true)
		} else if trueAt < 0 && s.at(64)&southPoleCentre == 0 {
			l.projection = noProjection("a grid about the north pole that is true to scale at latitude %g", trueAt)
		}
	case 30:
		g.Type, l.projection = "lambert", lambert(angle(66), angle(70), angle(48), angle(52))
		if s.at(64)&bipolar != 0 {
			l.projection = noProjection("a bipolar Lambert grid")
		}
	}
}

var (
	earthIAU1965 = Earth{6378160, 6356775}
	earthGRIB1   = Earth{6367470, 6367470}

	// fixedEarths is code table 3.2.
	fixedEarths = map[int]Earth{
		0: earthGRIB1, 2: earthIAU1965, 4: {6378137, 6356752.314}, 5: {6378137, 6356752.314245}, 6: {6371229, 6371229},
		8: {6371200, 6371200}, 9: {6377563.396, 6356256.909},
	}
)

func parseEarth(s octets, hasAxes bool) Earth {
	shape := s.at(15)
	if earth, fixed := fixedEarths[shape]; fixed {
		return earth
	}
	var earth Earth
	switch {
	case hasAxes && shape == 1:
		earth = Earth{s.scaled(16), s.scaled(16)}
	case hasAxes && shape == 3:
		earth = Earth{1000 * s.scaled(21), 1000 * s.scaled(26)}
	case hasAxes && shape == 7:
		earth = Earth{s.scaled(21), s.scaled(26)}
	}
	if earth.Minor > 0 && earth.Minor <= earth.Major {
		return earth
	}
	return Earth{math.NaN(), math.NaN()}
}
