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
	samples := make([]Sample, len(places))
	var points []int // of the places that are on the grid
	for i, place := range places {
		point, err := f.Grid.Nearest(place.Lat, place.Lon)
		samples[i] = Sample{Place: Place{math.NaN(), math.NaN()}, Point: point, Value: math.NaN()}
		if point >= 0 {
			samples[i].Lat, samples[i].Lon, err = f.Grid.LatLon(point)
			points = append(points, point)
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
			samples[i].Value = values[0]
			values = values[1:]
		}
	}
	return samples, nil
}
