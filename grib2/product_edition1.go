package grib2

import (
	"math"
	"slices"
)

// parseProduct1 reads section 1 of edition 1.
func (p *parser) parseProduct1(f *Field, s octets) {
	product := &f.Product
	product.Template, product.Member = -1, noMember
	f.Centre, f.SubCentre = s.at(5), s.at(26)
	year := (s.at(25)-1)*100 + s.at(13) // the year 2000 is year 100 of century 20
	f.ReferenceTime, product.err = date(year, s.at(14), s.at(15), s.at(16), s.at(17), 0)

	r := p.keys.start(f, s, 4)
	r.keys("table2Version")
	r.take(1) // the centre
	r.keys("generatingProcessIdentifier")
	r.take(2) // the grid's number, and which sections follow
	r.keys("indicatorOfParameter")
	readLevel1(r)
	r.take(5) // the reference time
	readStep1(r)
	r.skip(1)  // how many fields were missing from a mean
	r.take(4)  // the century, the sub-centre and the decimal scale
	r.skip(12) // reserved
	readLocalUse1(r)
	r.finish(1)
}

// layers1 are the types of level in code table 3 whose two surfaces take an octet each.
var layers1 = []int{101, 104, 106, 108, 110, 112, 114, 116, 120, 121, 128, 141}

func readLevel1(r *keyReader) {
	level := Level{Surface: r.key("indicatorOfTypeOfLevel", 1), Bottom: math.NaN()}
	if slices.Contains(layers1, level.Surface) {
		level.Value = float64(r.key("topLevel", 1))
		level.Bottom = float64(r.key("bottomLevel", 1))
	} else {
		level.Value = float64(r.unsigned(2))
	}
	r.product.Level = level
	r.product.keys.add("level", int(level.Value))
}

// Time range indicators (code table 5), which say what the two periods P1 and P2 mean.
const (
	rangeBetween       = 2  // the first of four statistics from P1 to P2
	rangeDifference    = 5  // the last of those
	rangeAverageBefore = 6  // from P1 to P2 before the reference time
	rangeAverageAround = 7  // from P1 before the reference time to P2 after it
	rangeLongP1        = 10 // P1 takes both octets
)

// units1 has edition 2's numbers for the units of code table 4 that differ from them.
var units1 = map[int]int{13: unitQuarterHour, 14: unitHalfHour, 254: unitSecond}

// readStep1 reads octets 18 to 23.
func readStep1(r *keyReader) {
	unit := r.unsigned(1)
	if renumbered, found := units1[unit]; found {
		unit = renumbered
	}
	first := r.unsigned(1)
	second := r.unsigned(1)
	indicator := r.key("timeRangeIndicator", 1)
	if indicator > rangeLongP1 {
		r.key("numberIncludedInAverage", 2)
	} else {
		r.skip(2)
	}
	start, end := first, first
	switch {
	case indicator == rangeLongP1:
		start = first<<8 | second
		end = start
	case indicator == rangeAverageBefore:
		start, end = -first, -second
	case indicator == rangeAverageAround:
		start, end = -first, second
	case spansP1ToP2(indicator, r.field):
		end = second
	case indicator > rangeLongP1:
		// P2 is the interval between the forecasts or analyses of a mean, and the first of them gives the step.
		r.product.keys.add("P2", second)
	}
	p, reference := r.product, r.field.ReferenceTime
	p.Step = p.duration(reference, unit, end)
	p.Window = p.Step - p.duration(reference, unit, start)
}

// spansP1ToP2 reports whether a time range indicator means a window from P1 to P2.
func spansP1ToP2(indicator int, f *Field) bool {
	switch indicator {
	case 118, 119, 120, 121, 122: // ECMWF's maximum, minimum, root mean square, deviation and covariance
		return f.fromECMWF()
	case 128, 129, 130, 131: // in the tables of ECMWF, JMA and NCEP alike, the window in the first of many forecasts
		return true
	}
	return indicator >= rangeBetween && indicator <= rangeDifference
}
