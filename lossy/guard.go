package lossy

import (
	"math"
	"slices"
)

// The guard against erased fields, which holds on each level under a mean or range term.
const (
	// guardValues is how many distinct values a level keeps, if it had them.
	guardValues = 16
	// guardShare is the share of a level's standard deviation that its root-mean-square error stays under.
	guardShare = 0.25
)

// level sums up one vertical level, or a whole variable that has none.
type level struct {
	values            Survey
	errors            errorSums
	original, decoded distinct
}

func (l *level) merge(other *level) {
	l.values.Merge(other.values)
	l.errors.merge(other.errors)
	l.original.add(other.original, other.original, guardValues)
	l.decoded.add(other.decoded, other.decoded, guardValues)
}

// errorOverDeviation returns the root-mean-square error as a share of the standard deviation.
func (l *level) errorOverDeviation() float64 {
	if l.errors.max == 0 {
		return 0
	}
	return saturate(math.Sqrt(l.errors.squares / l.values.Squares))
}

func (l *level) guardHolds() bool {
	return len(l.decoded) >= len(l.original) && l.errorOverDeviation() < guardShare
}

// distinct is a sorted set of values that stops growing at a limit.
type distinct []float64

// add adds values at the points where x is finite.
func (d *distinct) add(values, x []float64, limit int) {
	previous := math.NaN()
	for i, value := range values {
		if len(*d) >= limit {
			return
		}
		if value == previous || !finite(x[i]) {
			continue
		}
		previous = value
		if place, found := slices.BinarySearch(*d, value); !found {
			*d = slices.Insert(*d, place, value)
		}
	}
}

// guardUse returns how much of what the guard allows a level has used. Too few values count as twice too much.
func (l *level) guardUse() float64 {
	if len(l.decoded) < len(l.original) {
		return max(2, l.errorOverDeviation()/guardShare)
	}
	return l.errorOverDeviation() / (guardShare * margin)
}
