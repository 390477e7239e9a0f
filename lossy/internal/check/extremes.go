package check

import (
	"math"
	"slices"
	"strconv"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/pattern"
)

const (
	// mostOutliers is how many outlying values are looked for at each end of the range.
	mostOutliers = 3
	// keptExtremes leaves two ordinary values after the outliers, whose gap shows how close ordinary values lie.
	keptExtremes = mostOutliers + 2

	// An outlier lies this many times the range of the ordinary values away from them.
	// A value that occurs only once may be a real peak, as rain has, so it must lie much further.
	repeatedOutlierGap = 2
	loneOutlierGap     = 1000
	// A value that looks like a code for "no data" need only lie this many ordinary gaps away.
	codeGap = 4
)

// Extreme is one of the lowest or highest values, with the number of points that have it.
type Extreme struct {
	Value float64 `json:"value"`
	Count int     `json:"count"`
}

// extremes holds the distinct values at one end of the range, the outermost first.
type extremes []Extreme

// The two ends of the range, as the factor that makes their outermost value the least.
const (
	lowEnd  = 1.0
	highEnd = -1.0
)

// reach returns the innermost value that may still belong to the list.
func (e extremes) reach(end float64) float64 {
	if len(e) < keptExtremes {
		return math.Inf(int(end))
	}
	return e[len(e)-1].Value
}

// add counts points that have a value, if that value is among the outermost.
func (e *extremes) add(value float64, count int, end float64) {
	place := 0
	for place < len(*e) && (*e)[place].Value*end < value*end {
		place++
	}
	if place < len(*e) && (*e)[place].Value == value {
		(*e)[place].Count += count
		return
	}
	*e = slices.Insert(*e, place, Extreme{value, count})
	*e = (*e)[:min(len(*e), keptExtremes)]
}

// addTile counts the points of a tile whose values are among the outermost.
func (e *extremes) addTile(x []float64, end float64) {
	reach := e.reach(end) * end
	for _, value := range x {
		if value*end <= reach && !math.IsInf(value, 0) {
			e.add(value, 1, end)
			reach = e.reach(end) * end
		}
	}
}

// outlierRule says which values count as outliers. netCDF's default fill for floats always does.
type outlierRule struct {
	// repeated takes in values that repeat, such as -9999. They stand for missing data that nobody declared.
	repeated bool
	// lone takes in any value that is so far out that no grid could serve both it and the others.
	// Together with repeated, it also takes in a code that occurs only once.
	lone bool
}

// countOutliers returns how many of the lowest and of the highest values are outliers.
// It takes as many as it can, since one outlier in the range would hide another.
func (r outlierRule) countOutliers(lowest, highest extremes) (low, high int) {
	// Among a handful of values, one that lies apart is as ordinary as the others.
	varied := lowest[len(lowest)-1].Value < highest[len(highest)-1].Value
	fits := func(e extremes, n int, width float64) bool { return r.allOutliers(e, n, width, varied) }
	for i := min(mostOutliers, len(lowest)-1); i >= 0; i-- {
		for j := min(mostOutliers, len(highest)-1); j >= 0; j-- {
			width := highest[j].Value - lowest[i].Value
			if i+j > low+high && width >= 0 && fits(lowest, i, width) && fits(highest, j, width) {
				low, high = i, j
			}
		}
	}
	return low, high
}

// allOutliers reports whether the first n extremes are outliers, if the ordinary values span that width.
func (r outlierRule) allOutliers(e extremes, n int, width float64, varied bool) bool {
	edge := e[n].Value
	ordinaryGap := 0.0
	if width > 0 && n+1 < len(e) {
		ordinaryGap = math.Abs(e[n+1].Value - edge)
	}
	for _, candidate := range e[:n] {
		gap := math.Abs(candidate.Value - edge)
		repeats := r.repeated && candidate.Count > 1
		switch {
		case candidate.Value == cf.DefaultFloatFill:
		case (repeats || r.lone && r.repeated) && gap > codeGap*ordinaryGap && looksLikeCode(candidate.Value):
		case repeats && varied && gap >= repeatedOutlierGap*width:
		case r.lone && width > 0 && gap >= loneOutlierGap*width:
		default:
			return false
		}
	}
	return true
}

// codeDigits matches the digits that people choose for "no data": -99, -99.9, -888, 9999 and the like, 1e20, and the
// ends of 16-bit and 32-bit integers.
var codeDigits = pattern.Lazy{
	Source: `^(-9\.9e\+01|-?(9\.99+|8\.88+|7\.77+)e\+\d+|-?1e\+[1-9]\d|` +
		`-?3\.276[78]e\+04|6\.5535e\+04|-?2\.1474836e\+09)$`,
}

func looksLikeCode(value float64) bool {
	// A code that was stored as float32 has its short spelling only at that precision.
	return codeDigits.MatchString(strconv.FormatFloat(value, 'e', -1, 32))
}
