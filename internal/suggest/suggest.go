// Package suggest proposes a cautious requirement for a variable, from its values.
//
// How many bits a value really carries shows in how far it lies off the line through its two neighbours. The geometric
// mean of that distance is the variable's small-scale variation: what a compressor must pay for, and what a difference
// or a gradient is made of. A suggested bound is a share of it, on the vertical level and along the axis where it is
// least, and never more than a small share of any level's standard deviation.
package suggest

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gridpress/gridpress/internal/cf"
)

const (
	// variationShare is the bound's share of the small-scale variation. A smaller one costs a bit a value per halving.
	variationShare = 0.5
	// deviationShare is the most that a bound may be of a level's standard deviation.
	deviationShare = 0.02
	// smoothestLevel is the least share of the whole variable's variation that one level's counts for, so that a single
	// smooth level does not make all the others dear.
	smoothestLevel = 1.0 / 4
	// largestRelative is the loosest relative bound that is suggested.
	largestRelative = 0.01
	// decadesSpread is the standard deviation of log10 |x| from which values span decades. Normal noise has 0.48.
	decadesSpread = 0.6
	// otherSignShare is how many of such values may have the other sign, as the numerical noise of a model does.
	otherSignShare = 0.1
	// worthwhileGain is how much looser a second, relative term must be on some level to be worth stating.
	worthwhileGain = 8

	// A variable with fewer points or distinct values than these gains little from loss, or holds classes.
	leastPoints   = 256
	leastDistinct = 32
)

// Lossless is the requirement that keeps every bit.
const Lossless = "lossless"

// Suggestion is a requirement, and the reason for it in whole sentences.
type Suggestion struct{ Require, Reason string }

// Exact returns the suggestion to keep every bit, for a reason.
func Exact(format string, values ...any) Suggestion {
	return Suggestion{Lossless, fmt.Sprintf(format, values...)}
}

// FromAttributes returns the suggestion for a variable that need not be read, because it is no measured field or has
// lost already.
func FromAttributes(v cf.Variable, role cf.Role) (s Suggestion, decided bool) {
	switch {
	case role != "":
		return Exact("It is %s.", role), true
	case v.EarlierLoss() != "":
		return Exact("It is already lossy (%s).", v.EarlierLoss()), true
	}
	return Suggestion{}, false
}

// Suggest returns the suggestion for a variable whose values have all been measured.
func (m *Measures) Suggest() Suggestion {
	all := m.total()
	switch {
	case all.count < leastPoints:
		return Exact("It has only %d values that are not missing.", int(all.count))
	case len(m.distinct) == 1:
		return Exact("It is constant.")
	case len(m.distinct) < leastDistinct:
		return Exact("It has only %d distinct values.", len(m.distinct))
	case !m.hasFractions && !m.variable.IsPacked():
		return Exact("It holds whole numbers, which may be counts or classes.")
	}
	absolute, relative := m.limits(&all)
	switch {
	case !(absolute.bound > 0) || math.IsInf(absolute.bound, 0):
		return Exact("It does not vary within a level.")
	case all.spansDecades():
		return Suggestion{"rel=" + percent(relative.bound), "Its values span decades. " + relative.explain()}
	case relative.bound*m.largestSize() > worthwhileGain*absolute.bound:
		reason := "Its values differ much in size, so the larger ones get a relative bound. " + absolute.explain()
		return Suggestion{"abs=" + roundDown(absolute.bound) + "|rel=" + percent(relative.bound), reason}
	}
	return Suggestion{"abs=" + roundDown(absolute.bound), absolute.explain()}
}

// limit is the tightest bound so far, and what set it.
type limit struct {
	bound float64
	cause string
	level int // or -1 where the variable has no levels
}

func (l *limit) lower(bound float64, cause string, level int) {
	if bound < l.bound {
		*l = limit{bound, cause, level}
	}
}

func (l *limit) explain() string {
	if l.level < 0 {
		return "The bound is " + l.cause + "."
	}
	return fmt.Sprintf("The bound is %s on level %d, where that is least.", l.cause, l.level)
}

// limits returns the absolute and the relative bound that suit every level.
func (m *Measures) limits(all *level) (absolute, relative limit) {
	absolute = limit{math.Inf(1), "", -1}
	relative = limit{largestRelative, "the loosest relative one that is ever suggested", -1}
	byDeviation := "at most " + percent(deviationShare) + " of its standard deviation"
	for index := range m.levels {
		l := &m.levels[index]
		if l.deviation() == 0 || l.count == 0 {
			continue
		}
		if len(m.levels) == 1 {
			index = -1
		}
		absolute.lower(deviationShare*l.deviation(), byDeviation, index)
		relative.lower(deviationShare*l.deviation()/l.rms(), byDeviation, index)

		variation, axis := l.variation()
		if axis < 0 {
			continue
		}
		overall, _ := all.variation()
		byVariation := "at most " + percent(variationShare) + " of its small-scale variation along " + m.axisName(axis)
		absolute.lower(variationShare*max(variation, smoothestLevel*overall), byVariation, index)
		share := max(variation/l.typicalSize(), smoothestLevel*overall/all.typicalSize())
		relative.lower(variationShare*share, byVariation, index)
	}
	return absolute, relative
}

// largestSize returns the root mean square of the level where that is largest.
func (m *Measures) largestSize() (size float64) {
	for index := range m.levels {
		if m.levels[index].count > 0 {
			size = max(size, m.levels[index].rms())
		}
	}
	return size
}

func (m *Measures) axisName(axis int) string {
	if axis < len(m.variable.Dims) && m.variable.Dims[axis] != "" {
		return m.variable.Dims[axis]
	}
	return fmt.Sprint("axis ", axis)
}

// roundDown spells a positive number with its first digit alone.
func roundDown(x float64) string {
	// The text has the form "d.ddddde+xx".
	text := strconv.FormatFloat(x, 'e', 5, 64)
	rounded, _ := strconv.ParseFloat(text[:1]+text[len("d.ddddd"):], 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

func percent(share float64) string { return roundDown(100*share) + "%" }
