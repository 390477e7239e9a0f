package grib2

import "math"

// gridSizes1 is the least length of section 2 for each of edition 1's data representation types.
var gridSizes1 = map[int]int{0: 32, 1: 34, 3: 34, 4: 32, 5: 32, 10: 42, 14: 42}

func parseGrid1(s, rowLengths octets) (*Grid, error) {
	g := newGrid(s.at(6), s, rowLengths)
	g.Earth = earthGRIB1
	size, known := gridSizes1[g.Template]
	if !known || s.missing(9, 2) {
		g.err = unsupported("edition 1 data representation type %d", g.Template)
		return g, nil
	}
	if len(s) < size {
		return nil, damaged("%d bytes for data representation type %d", len(s), g.Template)
	}
	angle := func(octet int) float64 { return float64(s.signed(octet, 3)) / 1e3 }
	length := func(octet int) float64 { return math.Abs(float64(s.signed(octet, 3))) }
	const incrementsGiven, oblate, scanningBits = 0x80, 0x40, scanWestward | scanNorthward | scanTransposed
	l := &layout{nx: s.unsigned(7, 2), ny: s.unsigned(9, 2), lat1: angle(11), lon1: angle(14), flags: s.at(17), scanning: s.at(28) & scanningBits}
	l.lat2, l.lon2, l.dx, l.dy, l.projected = angle(18), angle(21), length(21), length(24), true
	if l.flags&oblate != 0 {
		g.Earth = earthIAU1965
	}
	if s.missing(7, 2) {
		if err := l.readRowLengths(rowLengths, 2); err != nil {
			return nil, err
		}
	}
	switch g.Template {
	case 1:
		l.dx, l.dy = length(29), length(32)
		g.Type, l.projection = "mercator", l.mercator(angle(24), 0)
	case 3:
		g.Type, l.projection = "lambert", lambert(angle(29), angle(32), angle(29), angle(18))
	case 5:
		g.Type, l.projection = "polar_stereographic", polarStereographic(60, angle(18), s.at(27)&southPoleCentre != 0)
	default:
		if g.Template >= 10 {
			l.projection = rotation(angle(33), angle(36), s.ibm(39))
		}
		if g.Template%10 == 4 {
			l.gaussian = max(s.unsigned(26, 2), 1)
		}
		if l.flags&incrementsGiven != 0 && !s.missing(26, 2) {
			l.latStep, l.unit = float64(s.unsigned(26, 2))/1e3, 1e-3
		}
		g.Type, l.projected = l.angularType(), false
	}
	return g, l.apply(g)
}
