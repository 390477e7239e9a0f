package grib2

import (
	"math"
	"slices"
)

// A reduced grid lists a number of points for each row. On a part of the globe that may be the points that are stored,
// or those of the whole circle of latitude, of which only the ones between the grid's longitudes are stored. Producers
// also differ in which points they count as between. Only the number of values in the message tells what was meant.

// A rowRule returns the longitudes of a row's stored points, from its entry in the list and the grid's longitudes.
type rowRule func(listed int, first, last float64) axis

// readRowLengths reads the list of a reduced grid, whose entries have a size in octets.
func (l *layout) readRowLengths(list octets, size int) error {
	if size < 1 || size > 4 || l.ny < 1 || len(list)/size < l.ny {
		return damaged("%d bytes for the lengths of %d rows", len(list), l.ny)
	}
	l.nx = 0
	l.rowLengths = make([]int, l.ny)
	for row := range l.rowLengths {
		l.rowLengths[row] = list.unsigned(1+row*size, size)
	}
	return nil
}

// chooseRows sets the first rule that agrees with the number of stored points, and returns where its rows start. If
// none agrees, it takes the most likely one.
func (l *layout) chooseRows(stored pointCount) []int {
	first, last := l.longitudes()
	rules := []rowRule{evenAxis, pointsWithin(angleTolerance), pointsWithin(exactAngle), pointsAsLibemos}
	switch {
	case l.roundTheWorld():
		rules[0] = wholeCircle
	case l.gaussian > 0:
		rules = append(rules[1:], rules[0])
	}
	var starts []int
	// The last round repeats the first rule, as the one to fall back on.
	for _, rule := range append(rules, rules[0]) {
		l.rowRule = rule
		starts = make([]int, l.ny+1)
		for row, listed := range l.rowLengths {
			starts[row+1] = starts[row] + rule(listed, first, last).count
		}
		if stored.allows(starts[l.ny]) {
			break
		}
	}
	return starts
}

// roundTheWorld reports whether the longest row stops one step short of a whole circle, give or take half a step.
func (l *layout) roundTheWorld() bool {
	first, last := l.longitudes()
	step := 360 / float64(max(slices.Max(l.rowLengths), 1))
	return math.Abs(last-first)+1.5*step > 360
}

func wholeCircle(listed int, first, last float64) axis {
	return axis{count: listed, first: first, step: math.Copysign(360/float64(max(listed, 1)), last-first)}
}

// exactAngle is a tolerance for the errors of floating point alone.
const exactAngle = 1e-9

// pointsWithin is the rule that stores the points of a circle that lie between the longitudes, give or take a
// tolerance.
func pointsWithin(tolerance float64) rowRule {
	return func(listed int, first, last float64) axis {
		step := wholeCircle(listed, first, last).step
		slack := tolerance / math.Abs(step)
		from := math.Ceil(first/step - slack)
		to := math.Floor(last/step + slack)
		return axis{count: int(max(0, min(to-from+1, float64(listed)))), first: from * step, step: step}
	}
}

// pointsAsLibemos is the rule of ECMWF's software until 2018. It went by the width of the range alone, so a row may end
// one point past the last longitude; and it cut indexes towards zero, which may cost the row a point.
func pointsAsLibemos(listed int, first, last float64) axis {
	row := pointsWithin(exactAngle)(listed, first, last)
	index := func(lon float64) int { return int(lon * float64(listed) / 360) }
	row.count = max(0, min(index(last-first)+1, index(last)-index(first)+1, listed))
	return row
}
