package grib2

import (
	"cmp"
	"fmt"
	"math"
)

// Edition 1's data representation types (code table 6).
const (
	grid1Regular         = 0
	grid1Mercator        = 1
	grid1Lambert         = 3
	grid1Gaussian        = 4
	grid1Stereographic   = 5
	grid1Albers          = 8
	grid1Rotated         = 10
	grid1RotatedGaussian = 14
	grid1Spectral        = 50
	grid1SpaceView       = 90
)

// gridSizes1 is the least length of section 2 for each type with rows.
var gridSizes1 = map[int]int{
	grid1Regular: 32, grid1Mercator: 34, grid1Lambert: 34, grid1Gaussian: 32, grid1Stereographic: 32, grid1Albers: 34,
	grid1Rotated: 42, grid1RotatedGaussian: 42, grid1SpaceView: 38,
}

// catalogueGrid is for a message without section 2, which only names a grid from its centre's catalogue.
func catalogueGrid(number int, stored pointCount) *Grid {
	g := &Grid{Type: "unknown", id: fmt.Sprintf("catalogue%d_%d", number, stored.likely)}
	g.listPoints(stored.likely, unsupported("coordinates of edition 1 grid %d from a centre's catalogue", number))
	return g
}

// parseGrid1 reads section 2 of edition 1.
func parseGrid1(s, rowLengths octets, stored pointCount) (*Grid, error) {
	const oblate = 0x40 // code table 7
	g := newGrid(s.at(6), s, rowLengths)
	if stored.likely != 0 { // the section alone did not settle the grid, so it must not settle its id
		g.id += fmt.Sprint("_", stored.likely)
	}
	g.Earth = earthGRIB1
	if s.at(17)&oblate != 0 {
		g.Earth = earthIAU1965
	}
	size, known := gridSizes1[g.Template]
	l := &layout{nx: s.unsigned(7, 2), ny: s.unsigned(9, 2)}
	var err error
	switch {
	case g.Template == grid1Spectral:
		j, k, m := s.unsigned(7, 2), s.unsigned(9, 2), s.unsigned(11, 2)
		g.undecided = j != k || j != m
		g.listCoefficients(cmp.Or(stored.likely, coefficientCount(j)), j, k, m)
		return g, nil
	case !known || s.missing(9, 2):
		err = unsupported("coordinates of edition 1 data representation type %d", g.Template)
	case len(s) < size:
		err = damaged("%d bytes for data representation type %d", len(s), g.Template)
	case s.missing(7, 2):
		err = l.readRowLengths(rowLengths, 2)
	}
	if err != nil {
		// Nearly all types start with the two sides of the grid, which is all there is to go by for a constant field.
		points := stored.likely
		if !s.missing(7, 2) && !s.missing(9, 2) && stored.allows(l.nx*l.ny) {
			points = l.nx * l.ny
		}
		g.undecided = true
		g.listPoints(points, err)
		return g, nil
	}
	l.parseEdition1(g, s)
	g.undecided = l.rowLengths != nil && !l.roundTheWorld()
	l.apply(g, stored)
	return g, nil
}

func (l *layout) parseEdition1(g *Grid, s octets) {
	const incrementsGiven = 0x80 // code table 7
	const stereographicTrueAt = 60
	angle := func(octet int) float64 { return float64(s.signed(octet, 3)) / 1e3 }
	metres := func(octet int) float64 { return math.Abs(float64(s.signed(octet, 3))) }
	l.lat1, l.lon1 = angle(11), angle(14)
	l.flags = s.at(17)
	l.scanning = s.at(28) & (scanWestward | scanNorthward | scanTransposed)
	l.projected = true
	l.dx, l.dy = metres(21), metres(24)
	switch g.Template {
	case grid1Mercator:
		l.dx, l.dy = metres(29), metres(32)
		g.Type, l.projection = "mercator", l.mercator(angle(24), 0)
	case grid1Lambert:
		g.Type, l.projection = "lambert", lambert(angle(29), angle(32), angle(29), angle(18))
	case grid1Albers:
		g.Type, l.projection = "albers", albers(angle(29), angle(32), angle(29), angle(18))
	case grid1Stereographic:
		g.Type = "polar_stereographic"
		l.projection = polarStereographic(stereographicTrueAt, angle(18), s.at(27)&southPoleCentre != 0)
	case grid1SpaceView:
		g.Type = "space_view"
		l.applySpaceView(spaceView1(s, l.lat1, l.lon1, angle(29)), g.Earth)
	default:
		l.projected = false
		l.lat2, l.lon2 = angle(18), angle(21)
		if g.Template == grid1Rotated || g.Template == grid1RotatedGaussian {
			l.projection = rotation(angle(33), angle(36), s.ibm(39))
		}
		if g.Template == grid1Gaussian || g.Template == grid1RotatedGaussian {
			l.gaussian = max(s.unsigned(26, 2), 1)
		}
		if l.flags&incrementsGiven != 0 && !s.missing(26, 2) {
			l.latStep, l.unit = float64(s.unsigned(26, 2))/1e3, 1e-3
		}
		g.Type = l.angularType()
	}
}

func spaceView1(s octets, lat, lon, orientation float64) spaceView {
	number := func(octet, size int) float64 { return float64(s.unsigned(octet, size)) }
	view := spaceView{
		lat: lat, lon: lon, orientation: orientation,
		width: number(18, 3), height: number(21, 3),
		centreX: number(24, 2), centreY: number(26, 2),
		firstX: number(35, 2), firstY: number(37, 2),
	}
	if !s.missing(32, 3) {
		view.distance = number(32, 3) / 1e6
	}
	return view
}
