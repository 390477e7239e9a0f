package sphere

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

// classicText has a line for each of ECMWF's classic reduced Gaussian grids, such as ERA5's N320, whose rows follow no
// formula. Only the encoder needs it, since a payload lists its bands.
//
//go:embed classic.txt
var classicText string

// classicGrids returns their bands, by their number of points.
var classicGrids = sync.OnceValue(func() map[int][]Band {
	grids := map[int][]Band{}
	for line := range strings.Lines(classicText) {
		var bands []Band
		points := 0
		for word := range strings.FieldsSeq(line) {
			var band Band
			if _, err := fmt.Sscanf(word, "%dx%d", &band.Rows, &band.Length); err == nil {
				bands = append(bands, band)
				points += 2 * band.Rows * band.Length
			}
		}
		grids[points] = bands
	}
	return grids
})
