package grib2

import (
	"encoding/hex"
	"math"
)

// A gridTemplate is how to read one of edition 2's grid definition templates.
type gridTemplate struct {
	size int // of section 3, without a list after the template
	// Either the grid has rows of the usual kind, whose layout rows fills in; or other reads all of it.
	rows  func(l *layout, g *Grid, s octets)
	other func(g *Grid, s octets)
}

// Grid definition templates (code table 3.1) that share a parser with others.
const (
	gridRotated         = 1
	gridAlbers          = 31
	gridGaussian        = 40
	gridRotatedGaussian = 41
)

// Templates 3.13, 3.23 and 3.33 are 3.10, 3.20 and 3.30 with the size of a model's coupling zone after them.
var gridTemplates = map[int]gridTemplate{
	0:     {size: 72, rows: (*layout).parseAngular},
	1:     {size: 84, rows: (*layout).parseAngular},
	10:    {size: 72, rows: (*layout).parseMercator},
	12:    {size: 84, rows: (*layout).parseTransverseMercator},
	13:    {size: 88, rows: (*layout).parseMercator},
	20:    {size: 65, rows: (*layout).parsePolarStereographic},
	23:    {size: 81, rows: (*layout).parsePolarStereographic},
	30:    {size: 73, rows: (*layout).parseCone},
	31:    {size: 73, rows: (*layout).parseCone},
	33:    {size: 97, rows: (*layout).parseCone},
	40:    {size: 72, rows: (*layout).parseAngular},
	41:    {size: 84, rows: (*layout).parseAngular},
	50:    {size: 28, other: parseSpectralGrid},
	90:    {size: 80, rows: (*layout).parseSpaceView},
	101:   {size: 35, other: parseUnstructured},
	140:   {size: 64, rows: (*layout).parseAzimuthal},
	150:   {size: 42, other: parseHEALPix},
	32769: {size: 80, rows: (*layout).parseNCEPRotated},
}

const (
	southPoleCentre, bipolar = 0x80, 0x40 // flag table 3.5; the second does not apply to polar stereographic grids
	listOfLatitudes          = 3          // code table 3.11
)

// parseGrid reads section 3 of edition 2. That always gives the number of points, so whatever else is wrong with it,
// the values can be read.
func parseGrid(s octets) (*Grid, error) {
	g := newGrid(s.unsigned(13, 2), s, nil)
	points := s.unsigned(7, 4)
	if points == 0 {
		return nil, damaged("a grid without points")
	}
	template, known := gridTemplates[g.Template]
	switch {
	case !known || points > MaxPoints:
		g.listPoints(points, unsupported("coordinates of grid definition template 3.%d", g.Template))
	case len(s) < template.size:
		g.listPoints(points, damaged("%d bytes for grid definition template 3.%d", len(s), g.Template))
	case template.other != nil:
		g.Points, g.Earth = points, parseEarth(s)
		template.other(g, s)
	default:
		g.Earth = parseEarth(s)
		l, err := parseRows(g, s, template)
		if err != nil {
			g.listPoints(points, err)
		} else {
			l.apply(g, exactly(points))
		}
	}
	return g, nil
}

func parseRows(g *Grid, s octets, template gridTemplate) (*layout, error) {
	l := &layout{nx: s.unsigned(31, 4), ny: s.unsigned(35, 4)}
	list, entrySize := s[template.size:], s.at(11)
	if s.missing(35, 4) {
		return nil, unsupported("coordinates of template 3.%d with columns of varying length", g.Template)
	}
	if s.missing(31, 4) {
		if err := l.readRowLengths(list, entrySize); err != nil {
			return nil, err
		}
	}
	template.rows(l, g, s)
	if l.projected || s.at(12) != listOfLatitudes || entrySize == 0 {
		return l, nil
	}
	if entrySize > 4 || len(list)/entrySize < l.ny || l.rowLengths != nil {
		return nil, damaged("%d bytes for the latitudes of %d rows", len(list), l.ny)
	}
	degrees := angleUnit(s)
	for row := range l.ny {
		l.listedLats = append(l.listedLats, degrees(list.signed(1+row*entrySize, entrySize)))
	}
	return l, nil
}

// angle reads millionths of a degree.
func (o octets) angle(octet int) float64 { return float64(o.signed(octet, 4)) / 1e6 }

// spacing reads millimetres, as metres. Some producers give it the sign of the scanning direction.
func (o octets) spacing(octet int) float64 { return math.Abs(float64(o.signed(octet, 4))) / 1e3 }

// angleUnit returns the conversion to degrees for a grid that may have a unit of its own: a basic angle's subdivision.
func angleUnit(s octets) func(int) float64 {
	basic, subdivisions := 1.0, 1e6
	given := func(octet int) bool { return s.unsigned(octet, 4) != 0 && !s.missing(octet, 4) }
	if given(39) && given(43) {
		basic, subdivisions = float64(s.unsigned(39, 4)), float64(s.unsigned(43, 4))
	}
	return func(count int) float64 { return float64(count) * basic / subdivisions }
}

// parseAngular reads templates 3.0, 3.1, 3.40 and 3.41.
func (l *layout) parseAngular(g *Grid, s octets) {
	degrees := angleUnit(s)
	angle := func(octet int) float64 { return degrees(s.signed(octet, 4)) }
	l.lat1, l.lon1 = angle(47), angle(51)
	l.lat2, l.lon2 = angle(56), angle(60)
	l.flags, l.scanning = s.at(55), s.at(72)
	if g.Template == gridRotated || g.Template == gridRotatedGaussian {
		l.projection = rotation(angle(73), angle(77), s.ieee(81))
	}
	if g.Template == gridGaussian || g.Template == gridRotatedGaussian {
		l.gaussian = max(s.unsigned(68, 4), 1)
	}
	if l.flags&flagLatStepGiven != 0 && !s.missing(68, 4) {
		l.latStep, l.unit = angle(68), degrees(1)
	}
	g.Type = l.angularType()
}

// parseNCEPRotated reads template 3.32769, which has the grid's centre where the last point usually is.
func (l *layout) parseNCEPRotated(g *Grid, s octets) {
	g.Type = "ncep_32769"
	l.lat1, l.lon1 = s.angle(47), s.angle(51)
	l.lat2, l.lon2 = s.angle(73), s.angle(77)
	l.flags, l.scanning = s.at(55), s.at(72)
	l.projection = rotation(s.angle(56)-90, s.angle(60), 0)
	l.geographicBounds = true
}

// parsePlane reads the first point of a projected grid, and the rest from the octets at which a template has it.
func (l *layout) parsePlane(s octets, flagsAt, spacingAt, scanningAt int) {
	l.projected = true
	l.lat1, l.lon1 = s.angle(39), s.angle(43)
	l.dx, l.dy = s.spacing(spacingAt), s.spacing(spacingAt+4)
	l.flags, l.scanning = s.at(flagsAt), s.at(scanningAt)
}

func (l *layout) parseMercator(g *Grid, s octets) {
	g.Type = "mercator"
	l.parsePlane(s, 47, 65, 60)
	l.projection = l.mercator(s.angle(48), s.angle(61))
}

func (l *layout) parsePolarStereographic(g *Grid, s octets) {
	g.Type = "polar_stereographic"
	l.parsePlane(s, 47, 56, 65)
	trueAt, south := s.angle(48), s.at(64)&southPoleCentre != 0
	// A grid that is true to scale in the south and starts there has only left out the flag.
	south = south || trueAt < 0 && l.lat1 < 0
	l.projection = polarStereographic(trueAt, s.angle(52), south)
	if trueAt < 0 && !south {
		l.projection = noProjection("a grid about the north pole that is true to scale at latitude %g", trueAt)
	}
}

// parseCone reads the templates of Lambert's conformal and Albers' equal-area projection.
func (l *layout) parseCone(g *Grid, s octets) {
	l.parsePlane(s, 47, 56, 65)
	cone := lambert
	g.Type = "lambert"
	if g.Template == gridAlbers {
		g.Type, cone = "albers", albers
	}
	l.projection = cone(s.angle(66), s.angle(70), s.angle(48), s.angle(52))
	if s.at(64)&bipolar != 0 {
		l.projection = noProjection("a bipolar %s grid", g.Type)
	}
}

func (l *layout) parseAzimuthal(g *Grid, s octets) {
	g.Type = "lambert_azimuthal_equal_area"
	l.parsePlane(s, 55, 56, 64)
	l.projection = lambertAzimuthal(s.angle(47), s.angle(51))
}

func (l *layout) parseTransverseMercator(g *Grid, s octets) {
	g.Type = "transverse_mercator"
	metres := func(octet int) float64 { return float64(s.signed(octet, 4)) / 100 }
	l.projected = true
	l.flags, l.scanning = s.at(47), s.at(60)
	l.dx, l.dy = math.Abs(metres(61)), math.Abs(metres(65))
	// The template gives the first and the last point, but some producers put the lower coordinates first whichever way
	// they scan. So the scanning mode says which is which.
	x := []float64{min(metres(69), metres(77)), max(metres(69), metres(77))}
	y := []float64{min(metres(73), metres(81)), max(metres(73), metres(81))}
	l.origin = &[2]float64{x[0], y[1]}
	if l.scanning&scanWestward != 0 {
		l.origin[0] = x[1]
	}
	if l.scanning&scanNorthward != 0 {
		l.origin[1] = y[0]
	}
	l.projection = transverseMercator(transverseOrigin{
		lat:      s.angle(39),
		lon:      s.angle(43),
		factor:   s.ieee(48),
		easting:  metres(52),
		northing: metres(56),
	})
}

func (l *layout) parseSpaceView(g *Grid, s octets) {
	g.Type = "space_view"
	number := func(octet int) float64 { return float64(s.unsigned(octet, 4)) }
	l.flags, l.scanning = s.at(47), s.at(64)
	view := spaceView{
		lat: s.angle(39), lon: s.angle(43), orientation: s.angle(65),
		width: number(48), height: number(52),
		centreX: number(56) / 1e3, centreY: number(60) / 1e3,
		firstX: number(73), firstY: number(77),
	}
	if !s.missing(69, 4) {
		view.distance = number(69) / 1e6
	}
	l.applySpaceView(view, g.Earth)
}

func parseUnstructured(g *Grid, s octets) {
	g.Type = "unstructured_grid"
	g.reference = s.at(19)
	if _, fixed := fixedEarths[s.at(15)]; !fixed { // the template has no room for axes
		g.Earth = earthUnknown
	}
	g.identity = []Attribute{
		{"GRIB_numberOfGridUsed", s.unsigned(16, 3)},
		{"GRIB_numberOfGridInReference", g.reference},
		{"GRIB_uuidOfHGrid", hex.EncodeToString(s[19:35])},
	}
	g.listPoints(g.Points, unsupported("coordinates of template 3.101, which are in a file of their own"))
}

func parseSpectralGrid(g *Grid, s octets) {
	g.listCoefficients(g.Points, s.unsigned(15, 4), s.unsigned(19, 4), s.unsigned(23, 4))
}

// listCoefficients makes the grid that of a spectral field, with the three numbers of its truncation.
func (g *Grid) listCoefficients(count, j, k, m int) {
	g.Type, g.Earth = "sh", earthUnknown
	g.identity = []Attribute{{"GRIB_J", j}, {"GRIB_K", k}, {"GRIB_M", m}}
	g.listPoints(count, unsupported("coordinates of a spectral field, whose values are coefficients"))
}
