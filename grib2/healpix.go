package grib2

import "math"

const healpixType = "healpix"

// healpix is a HEALPix grid (Górski and others, 2005), by the number of pixels along a side of its twelve faces. The
// faces are diamonds: four around the north pole, four along the equator and four in the south. The pixels' centres lie
// on rings of latitude, which are the rows of the grid.
type healpix int

// parseHEALPix reads template 3.150.
func parseHEALPix(g *Grid, s octets) {
	const pixelCentre, ringOrder, nestedOrder, firstLongitude = 4, 0, 1, 45e6 // code tables 3.8 and 3.12
	side, order := s.unsigned(32, 4), s.at(41)
	g.Type = healpixType
	g.identity = []Attribute{{"GRIB_Nside", side}, {"GRIB_orderingConvention", "ring"}}
	if order == nestedOrder {
		g.identity[1].Value = "nested"
	}
	knownOrder := order == ringOrder || order == nestedOrder && side&(side-1) == 0
	usualPlaces := s.unsigned(36, 4) == firstLongitude && s.at(40) == pixelCentre && s.at(42) == 0
	if side > MaxPoints || 12*side*side != g.Points || !knownOrder || !usualPlaces {
		g.listPoints(g.Points, unsupported("coordinates of HEALPix with side %d and the octets %x", side, s[35:42]))
		return
	}
	h := healpix(side)
	g.Rows = 4*side - 1
	g.rowStarts = make([]int, g.Rows+1)
	for row := range g.Rows {
		g.rowStarts[row+1] = g.rowStarts[row] + 4*h.quarter(row)
	}
	if order == nestedOrder {
		g.nested = h
	}
	g.define(h.geometry)
}

// quarter returns how many pixels a quarter of a ring has.
func (h healpix) quarter(row int) int { return min(row+1, int(h), 4*int(h)-1-row) }

// shift returns 1 if a ring starts half a pixel east of longitude 0, as all do but every other one of the full rings.
func (h healpix) shift(row int) int {
	if h.quarter(row) < int(h) {
		return 1
	}
	return (row + int(h)) & 1
}

func (h healpix) geometry() (*geometry, error) {
	side, rows := float64(h), 4*int(h)-1
	plane := &geometry{projection: geographic{}, y: axis{count: rows, listed: make([]float64, rows), capped: true}}
	for row := range rows {
		quarter := float64(h.quarter(row))
		lat := math.Asin((2*side - float64(row+1)) * 2 / (3 * side))
		if quarter < side {
			// This is asin(1 - quarter²/(3 side²)), in a form that keeps its precision near the poles.
			lat = math.Copysign(math.Pi/2-2*math.Asin(quarter/(side*math.Sqrt(6))), 2*side-float64(row+1))
		}
		plane.y.listed[row] = lat / radian
		step := 90 / quarter
		ring := axis{count: 4 * h.quarter(row), first: float64(h.shift(row)) * step / 2, step: step, angular: true}
		plane.rows = append(plane.rows, ring)
	}
	return plane, nil
}

// In the nested order a pixel's index is its face, and then the interleaved bits of its steps from the face's southern
// corner: to the north-east in the even bits, and to the north-west in the odd ones.

// southernRow returns the row of the pixel in a face's southern corner.
func (h healpix) southernRow(face int) int { return (face/4+2)*int(h) - 2 }

// faceMeridian returns the longitude of a face's centre, in eighths of a circle.
func faceMeridian(face int) int { return 2*(face%4) + 1 - face/4%2 }

func (h healpix) fromNested(point int) (row, column int) {
	face, within := point/int(h*h), point%int(h*h)
	var northEast, northWest int
	for bit := 0; within != 0; bit++ {
		northEast |= within & 1 << bit
		northWest |= within >> 1 & 1 << bit
		within >>= 2
	}
	row = h.southernRow(face) - northEast - northWest
	quarter := h.quarter(row)
	halfPixels := faceMeridian(face)*quarter + northEast - northWest // east of longitude 0
	return row, (halfPixels - h.shift(row) + 8*quarter) / 2 % (4 * quarter)
}

func (h healpix) toNested(row, column int) int {
	quarter := h.quarter(row)
	for face := range 12 {
		sum := h.southernRow(face) - row
		// The difference of the two steps is how many half pixels lie east of the face's meridian, the shorter way
		// round.
		difference := (2*column+h.shift(row)-faceMeridian(face)*quarter+12*quarter)%(8*quarter) - 4*quarter
		northEast, northWest := (sum+difference)>>1, (sum-difference)>>1
		if min(northEast, northWest) < 0 || max(northEast, northWest) >= int(h) {
			continue
		}
		within := 0
		for bit := 0; 1<<bit < int(h); bit++ {
			within |= (northEast>>bit&1 | northWest>>bit&1<<1) << (2 * bit)
		}
		return face*int(h*h) + within
	}
	return -1
}
