package grib2

import "math"

// Place is a latitude and a longitude, in degrees.
type Place struct {
	Lat, Lon float64
}

// Sample is the point that is nearest to a place. Off the grid, Point is -1 and the rest NaN.
type Sample struct {
	Place
	Point int
	Value float64
}

// Sample returns the values nearest to some places, from one pass over the field.
func (f *Field) Sample(places []Place) ([]Sample, error) {
	samples, points := make([]Sample, len(places)), make([]int, 0, len(places))
	for i, place := range places {
		s := &samples[i]
		*s = Sample{Place: Place{math.NaN(), math.NaN()}, Value: math.NaN()}
		var err error
		if s.Point, err = f.Grid.Nearest(place.Lat, place.Lon); s.Point >= 0 {
			s.Lat, s.Lon, err = f.Grid.LatLon(s.Point)
			points = append(points, s.Point)
		}
		if err != nil {
			return nil, f.fault(err)
		}
	}
	values, err := f.ValuesAt(nil, points)
	if err != nil {
		return nil, err
	}
	for i := range samples {
		if samples[i].Point >= 0 {
			samples[i].Value, values = values[0], values[1:]
		}
	}
	return samples, nil
}
