package n320

import (
	"math"
	"slices"
	"sync"

	"github.com/gridpress/gridpress/internal/exact"
)

const (
	sourceRows = 640
	targetRows = 721 // from 90N to 90S
	targetCols = 1440
)

// bandsToEquator lists the rows of N320 from a pole on: how many points, on how many rows.
var bandsToEquator = [][2]int{
	{18, 1}, {25, 1}, {36, 1}, {40, 1}, {45, 1}, {50, 1}, {60, 1}, {64, 1}, {72, 2}, {75, 1},
	{81, 1}, {90, 1}, {96, 1}, {100, 1}, {108, 1}, {120, 2}, {125, 1}, {135, 1}, {144, 2}, {150, 1},
	{160, 1}, {180, 3}, {192, 2}, {200, 1}, {216, 3}, {225, 1}, {240, 3}, {250, 1}, {256, 1}, {270, 2},
	{288, 3}, {300, 2}, {320, 3}, {324, 1}, {360, 6}, {375, 2}, {384, 2}, {400, 2}, {405, 1}, {432, 4},
	{450, 3}, {480, 5}, {486, 1}, {500, 3}, {512, 2}, {540, 5}, {576, 6}, {600, 4}, {640, 7}, {648, 2},
	{675, 4}, {720, 9}, {729, 1}, {750, 4}, {768, 4}, {800, 6}, {810, 2}, {864, 11}, {900, 8}, {960, 14},
	{972, 2}, {1000, 8}, {1024, 6}, {1080, 14}, {1125, 14}, {1152, 9}, {1200, 18}, {1215, 7}, {1280, 74},
}

// pointsOn holds how many points each source row has, from north to south. The first is at longitude 0.
var pointsOn = func() (counts [sourceRows]int) {
	var north []int
	for _, band := range bandsToEquator {
		north = append(north, slices.Repeat(band[:1], band[1])...)
	}
	for j, n := range north {
		counts[j], counts[sourceRows-1-j] = n, n
	}
	return counts
}()

func mul[T float32 | float64](a, b T) T { return exact.Mul(a, b) }

// geometry is where the rows and columns of both grids lie. A latitude is given as the angle from the north pole.
type geometry struct {
	rows    [sourceRows]exact.Turn
	circles map[int][]exact.Turn // by number of points; the target's circle serves its latitudes too
}

var globe = sync.OnceValue(func() *geometry {
	g := &geometry{circles: map[int][]exact.Turn{targetCols: exact.Circle(targetCols)}}
	for _, band := range bandsToEquator {
		g.circles[band[0]] = exact.Circle(band[0])
	}
	for j := range sourceRows / 2 {
		z := legendreRoot(exact.TurnOf((float64(j) + 0.75) / (2*sourceRows + 1)).Cos)
		radius := math.Sqrt(mul(1-z, 1+z))
		g.rows[j], g.rows[sourceRows-1-j] = exact.Turn{Cos: z, Sin: radius}, exact.Turn{Cos: -z, Sin: radius}
	}
	return g
})

// legendreRoot returns the root near z of the Legendre polynomial whose roots are the sines of the rows' latitudes.
func legendreRoot(z float64) float64 {
	for range 3 { // Newton's steps
		lower, value := 1.0, z
		for k := 2.0; k <= sourceRows; k++ {
			lower, value = value, mul(mul(2-1/k, z), value)-mul(1-1/k, lower)
		}
		z -= mul(value, mul(z, z)-1) / mul(sourceRows, mul(z, value)-lower)
	}
	return z
}

// rowUnit is the distance from one source row to the next, in fixed point.
const rowUnit = 256

// between returns the source row just north of a target row, and how far on to the next it lies, in rowUnit. The rows
// are so nearly evenly spaced that this is off by less than a hundredth.
func between(row int) (north, fraction int) {
	// Source row j lies about (4j + 3) / (4 * sourceRows + 2) of the way from pole to pole.
	place := (row*(4*sourceRows+2) - 3*(targetRows-1)) * (rowUnit / 4) / (targetRows - 1)
	place = min(max(place, 0), (sourceRows-1)*rowUnit-1)
	return place / rowUnit, place % rowUnit
}
