package grib2

import (
	"math"
	"sort"
)

// axis is a sequence of coordinates: evenly spaced, unless it lists them.
type axis struct {
	count       int
	first, step float64
	listed      []float64
	angular     bool // in degrees of longitude, which wrap
	capped      bool // in latitudes of which the first and last also stand for everything up to the poles
}

func evenAxis(count int, first, last float64) axis {
	return axis{count: count, first: first, step: (last - first) / float64(max(count-1, 1))}
}

func (a axis) at(i int) float64 {
	if a.listed != nil {
		return a.listed[i]
	}
	return a.first + float64(float64(i)*a.step)
}

func (a axis) values() []float64 {
	values := make([]float64, a.count)
	for i := range values {
		values[i] = a.at(i)
	}
	return values
}

// index returns the fractional index of a coordinate, and whether that is within half a step of the axis.
func (a axis) index(coordinate float64) (float64, bool) {
	base := 0 // the index from which offset counts
	offset, step := coordinate-a.first, a.step
	if a.angular { // of a longitude's values, take the nearest to the axis' middle
		middle := step * float64(a.count-1) / 2
		offset = math.Remainder(offset-middle, 360) + middle
	}
	if len(a.listed) > 1 {
		direction := a.listed[1] - a.listed[0]
		base = sort.Search(a.count-2, func(i int) bool { return (a.listed[i+1]-coordinate)*direction >= 0 })
		offset = coordinate - a.listed[base]
		step = a.listed[base+1] - a.listed[base]
	}
	if step == 0 {
		const samePlace = 1e-3
		return 0, a.count > 0 && math.Abs(offset) < samePlace
	}
	const roundingSlack = 1e-6
	margin := 0.5 + roundingSlack
	if a.listed != nil && math.Abs(coordinate) > 90-math.Abs(step) {
		margin = 1 // the caps beyond the first and last Gaussian latitudes
	}
	index := float64(base) + offset/step
	inside := index >= -margin && index <= float64(a.count-1)+margin
	return index, inside && a.count > 0 || a.capped && math.Abs(coordinate) <= 90
}

func (a axis) nearest(coordinate float64) (int, bool) {
	index, inside := a.index(coordinate)
	if !inside {
		return 0, false
	}
	return max(0, min(int(math.Round(index)), a.count-1)), true
}
