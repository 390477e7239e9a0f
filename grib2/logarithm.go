package grib2

import "math"

// exponentiator undoes template 5.61, which packs log(value + offset) in the simple way, on the way to another sink.
type exponentiator struct {
	sink
	offset float64
}

func (e exponentiator) take(values []float64) {
	for i, value := range values {
		values[i] = math.Exp(value) - e.offset
	}
	e.sink.take(values)
}
