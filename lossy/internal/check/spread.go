package check

import (
	"math"

	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

// An order holds across chunks if they all round to the same grid. That grid cannot be searched for, since each chunk
// is encoded by itself, so the survey gathers what it takes to choose one that is sure to pass the guard.

const (
	// spreadBins is the finest division of a level's range in which its distinct values are looked for.
	spreadBins = 1 << 12
	// spreadSample is about how many values of a chunk are put into those bins.
	spreadSample = 1 << 16
)

// Spread says how coarse a grid one level can bear. It errs on the fine side.
type Spread struct {
	Count   int `json:"count"`
	Nonzero int `json:"nonzero"`
	// Squares is at most the sum of squared distances from the level's mean, whichever values are outliers.
	Squares float64 `json:"squares"`
	// Step leaves the level as many distinct values as the guard asks for, or is 0.
	Step float64 `json:"step"`
}

func (s Spread) merged(other Spread) Spread {
	return Spread{
		Count:   s.Count + other.Count,
		Nonzero: s.Nonzero + other.Nonzero,
		Squares: finite.Clamp(s.Squares + other.Squares),
		Step:    max(s.Step, other.Step),
	}
}

// guardTolerance returns an error that any rounding of the level may reach without failing the guard.
func (s Spread) guardTolerance() float64 {
	const clearance = 0.99
	return min(s.Step/2, clearance*GuardShare*math.Sqrt(s.Squares/float64(s.Count)))
}

// surveySpreads returns the spread of each of the chunk's levels, by its index in the variable.
// It leaves out the suspects, which may turn out to be outliers.
func (s *Source) surveySpreads(suspects []float64) map[int]Spread {
	ordinary := func(x []float64) []float64 {
		for _, value := range suspects {
			tile.Blank(x, value)
		}
		return x
	}
	all := make([]Statistics, s.LevelCount)
	inner := make([]Statistics, s.LevelCount)
	spans := make([][]Span, s.LevelCount)
	for at := range s.Spans() {
		x := s.Original(at)
		all[at.Level].Merge(Measure(x, s.Zero))
		inner[at.Level].Merge(Measure(ordinary(x), s.Zero))
		spans[at.Level] = append(spans[at.Level], at)
	}
	spreads := map[int]Spread{}
	for level, values := range inner {
		spread := Spread{Count: all[level].Count, Nonzero: all[level].Nonzero, Squares: values.Squares}
		if width := values.Range() / spreadBins; width > 0 && values.Range() < math.MaxFloat64 {
			var occupied [spreadBins]bool
			for i := 0; i < len(spans[level]); i += 1 + s.Len/spreadSample {
				for _, x := range ordinary(s.Original(spans[level][i])) {
					if finite.Is(x) {
						occupied[int(min(spreadBins-1, (x-values.Min)/width))] = true
					}
				}
			}
			spread.Step = width * float64(widestTellingBin(occupied[:]))
		}
		spreads[s.firstLevel()+level] = spread
	}
	return spreads
}

// widestTellingBin returns how many bins may be joined into one and still leave so many occupied, that any grid with
// that step keeps the guard's distinct values. It returns 0 where even single bins do not.
func widestTellingBin(occupied []bool) (width int) {
	// Values that round to the same point lie in at most two bins. Each end of the range may take one more.
	const enough = 2 * (GuardValues + 2)
	for joined := 1; joined < len(occupied); joined *= 2 {
		count, last := 0, -1
		for bin, taken := range occupied {
			if taken && bin/joined != last {
				count++
				last = bin / joined
			}
		}
		if count < enough {
			break
		}
		width = joined
	}
	return width
}

// surveyResolution returns the least gap between neighbours that differ, in a sample. It is 0 where none differ.
func (s *Source) surveyResolution() float64 {
	least := math.Inf(1)
	for start := 0; start < s.Len; start += tile.Size * (1 + s.Len/spreadSample) {
		x := s.Original(Span{Start: start, Len: min(tile.Size, s.Len-start)})
		for i := 1; i < len(x); i++ {
			if gap := math.Abs(x[i] - x[i-1]); gap > 0 && gap < least {
				least = gap
			}
		}
	}
	if !finite.Is(least) {
		return 0
	}
	return least
}
