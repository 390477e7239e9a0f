package sphere

import (
	_ "embed"
	"slices"
	"strconv"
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
			// fmt.Sscanf would add 30 KB to the gzipped WebAssembly module.
			rowsText, lengthText, _ := strings.Cut(word, "x")
			rows, rowsErr := strconv.Atoi(rowsText)
			length, lengthErr := strconv.Atoi(lengthText)
			if rowsErr == nil && lengthErr == nil {
				bands = append(bands, Band{Rows: rows, Length: length})
				points += 2 * rows * length
			}
		}
		south := slices.Clone(bands)
		slices.Reverse(south)
		grids[points] = append(bands, south...)
	}
	return grids
})
