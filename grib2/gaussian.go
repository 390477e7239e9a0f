package grib2

import "math"

// gaussianAxis returns count of the 2n Gaussian latitudes, from the one nearest to first on towards last.
func gaussianAxis(n, count int, first, last float64) (axis, error) {
	const finest = 1 << 16 // rows 150 m apart
	if n > finest {
		return axis{}, unsupported("coordinates of a Gaussian grid of number %d", n)
	}
	// The latitudes are nearly evenly spaced, which is enough to find the first.
	start := int(math.Round((90-first)/180*(float64(2*n)+0.5) - 0.75))
	start = max(0, min(start, 2*n-1))
	step := 1
	if last > first {
		step = -1
	}
	if end := start + step*(count-1); end < 0 || end >= 2*n {
		return axis{}, damaged("%d rows from latitude %g on a Gaussian grid of number %d", count, first, n)
	}
	latitudes := make([]float64, count)
	for i := range latitudes {
		latitudes[i] = gaussianLatitude(n, start+step*i)
	}
	return axis{count: count, first: latitudes[0], listed: latitudes}, nil
}

// gaussianLatitude returns a zero of the Legendre polynomial of degree 2n, counted from the north, in degrees.
func gaussianLatitude(n, index int) float64 {
	if index >= n {
		return -gaussianLatitude(n, 2*n-1-index)
	}
	// Newton's method finds the matching zero of the Bessel function J0. The angle that follows from it is off by an
	// amount that falls with the fourth power of the degree.
	bessel := (float64(index) + 0.75) * math.Pi
	for range 4 {
		bessel += math.J0(bessel) / math.J1(bessel)
	}
	degree := float64(2 * n)
	angle := bessel / (degree + 0.5)
	angle += (angle/math.Tan(angle) - 1) / (8 * angle * (degree + 0.5) * (degree + 0.5))
	const exactEnough = 400 // from this n on, that is right to 1e-11 degrees
	if n >= exactEnough {
		return 90 - angle/radian
	}
	// Newton's method again, on the polynomial itself, which the recurrence gives with the one of the degree below.
	for range 3 {
		sin, cos := math.Sincos(angle)
		value, lower := cos, 1.0
		for k := 2.0; k <= degree; k++ {
			value, lower = ((2*k-1)*cos*value-(k-1)*lower)/k, value
		}
		angle += value * sin / (degree * (lower - cos*value))
	}
	return 90 - angle/radian
}
