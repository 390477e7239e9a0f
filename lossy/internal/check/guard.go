package check

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/finite"
)

// The guard keeps a loose requirement from erasing a field, or one level of it.
const (
	// GuardValues is how many distinct values a level keeps, if it had so many.
	GuardValues = 16
	// GuardShare is the share of a level's standard deviation that its root-mean-square error stays under.
	GuardShare = 0.25
)

// Level sums up one vertical level, or a whole array that has no vertical axis.
type Level struct {
	Values Statistics
	Errors Errors

	// Original and Decoded hold the first distinct values, as many as the guard asks for.
	Original, Decoded distinct
}

// MeasureLevels returns the statistics of each of the chunk's levels, in buffer, and those of the whole chunk.
// The guard can be judged only if countValues is set.
func (s *Source) MeasureLevels(buffer []Level, countValues bool) (levels []Level, own Statistics) {
	levels = slices.Grow(buffer[:0], s.LevelCount)[:s.LevelCount]
	clear(levels)
	for at := range s.Spans() {
		x := s.Original(at)
		level := &levels[at.Level]
		level.Values.Merge(Measure(x, s.Zero))
		if countValues {
			level.Original.add(x, x, GuardValues)
		}
	}
	for _, level := range levels {
		own.Merge(level.Values)
	}
	return levels, own
}

// HasFewValues reports whether the original has fewer distinct values than the guard keeps.
func (l *Level) HasFewValues() bool { return len(l.Original) < GuardValues }

// CountDecoded notes the distinct values of a decoded tile y, whose original is x.
func (l *Level) CountDecoded(x, y []float64) { l.Decoded.add(y, x, GuardValues) }

// ForgetDecoded prepares the level to be compared with other decoded values.
func (l *Level) ForgetDecoded() {
	l.Errors = Errors{}
	l.Decoded = l.Decoded[:0]
}

// LostValues reports whether the decoded level has fewer distinct values than the guard asks for.
func (l *Level) LostValues() bool { return len(l.Decoded) < len(l.Original) }

// ErrorOverStd returns the root-mean-square error as a share of the standard deviation.
func (l *Level) ErrorOverStd() float64 {
	if l.Errors.Max == 0 {
		return 0
	}
	return finite.Clamp(math.Sqrt(l.Errors.Squares / l.Values.Squares))
}

func (l *Level) guardHolds() bool { return !l.LostValues() && l.ErrorOverStd() < GuardShare }

func (l *Level) merge(other *Level) {
	l.Values.Merge(other.Values)
	l.Errors.Merge(other.Errors)
	l.Original.add(other.Original, other.Original, GuardValues)
	l.Decoded.add(other.Decoded, other.Decoded, GuardValues)
}

// distinct is a sorted set of values that stops growing at a limit.
type distinct []float64

// add adds values to the set, from the points where x is finite.
func (d *distinct) add(values, x []float64, limit int) {
	previous := math.NaN()
	for i, value := range values {
		if len(*d) >= limit {
			return
		}
		if value == previous || !finite.Is(x[i]) {
			continue
		}
		previous = value
		if place, found := slices.BinarySearch(*d, value); !found {
			*d = slices.Insert(*d, place, value)
		}
	}
}
