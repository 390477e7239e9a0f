package codecs

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/mapping/dictionary"
	"github.com/gridpress/gridpress/internal/coding/loggrid"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// maxSpecials is how many values may have a mask.
const maxSpecials = 3

// survey is what a sample of a block shows: which words are special, and how often the others recur.
type survey[W element.Word] struct {
	t        element.Type
	set      dictionary.Set // the sample's distinct words
	counts   []int          // how often each word of set occurs; 0 once it is special
	total    int            // the sum of counts
	distinct int            // how many counts are not 0
	twins    int            // how many words turned up again in another part of the block
	flat     int            // the percentage of neighbours that are equal
	specials []W            // values that are no part of the field, and get masks
	buffer   []W
}

// take samples pairs of neighbours from all over the block.
func (s *survey[W]) take(words []W, t element.Type) {
	const (
		run              = 2
		valuesPerRun     = 128
		minRuns, maxRuns = 128, 512
	)
	runs := min(max(len(words)/valuesPerRun, minRuns), maxRuns, len(words)/run)
	s.t = t
	s.set.Reset(runs*run + 1)
	s.counts = s.counts[:0]
	s.specials = s.specials[:0]
	s.total = runs * run
	s.twins = 0
	equalPairs := 0
	for i := range runs {
		known := len(s.counts)
		pair := words[ints.Spread(i, runs, run, len(words)):][:run]
		if pair[0] == pair[1] {
			equalPairs++
		}
		for _, word := range pair {
			number := int(s.set.Number(uint64(word)))
			if number == len(s.counts) {
				s.counts = append(s.counts, 0)
			}
			s.counts[number]++
			if s.counts[number] == 2 && number < known {
				s.twins++
			}
		}
	}
	s.distinct = len(s.counts)
	s.flat = 100 * equalPairs / max(runs, 1)
	for s.addOutlier() {
		// Each special value that is set aside may uncover another.
	}
}

// value returns a word as a number.
func (s *survey[W]) value(word W) float64 {
	if s.t.IsFloat() {
		return loggrid.Float(uint64(word), s.t)
	}
	return float64(element.Order(word, s.t))
}

// add makes a word special, if there is room.
func (s *survey[W]) add(word W) bool {
	if len(s.specials) == maxSpecials || slices.Contains(s.specials, word) {
		return false
	}
	number := slices.Index(s.set.Words, uint64(word))
	if number >= 0 {
		s.total = s.total - s.counts[number]
		s.distinct = s.distinct - 1
		s.counts[number] = 0
	}
	s.specials = append(s.specials, word)
	return true
}

// extreme is one end of a sample's range. At the low end, values are negated.
type extreme struct {
	first, second float64 // the outermost value, and the one next to it
	number        int     // the outermost value's number in the set
}

func (e *extreme) include(value float64, number int) {
	if value > e.first {
		*e = extreme{value, e.first, number}
	} else if value > e.second {
		e.second = value
	}
}

// addOutlier makes a NaN, an infinity or a fill value special, and reports whether it found one.
func (s *survey[W]) addOutlier() bool {
	top := extreme{first: math.Inf(-1), second: math.Inf(-1)}
	bottom := top
	for number, word := range s.set.Words {
		if s.counts[number] == 0 {
			continue
		}
		value := s.value(W(word))
		if math.IsNaN(value - value) {
			return s.add(W(word))
		}
		top.include(value, number)
		bottom.include(-value, number)
	}
	switch {
	case s.isFillValue(top, bottom):
		return s.add(W(s.set.Words[top.number]))
	case s.isFillValue(bottom, top):
		return s.add(W(s.set.Words[bottom.number]))
	}
	return false
}

// isFillValue reports whether the value at one end of the range stands far from all the others.
func (s *survey[W]) isFillValue(end, otherEnd extreme) bool {
	const (
		fewValues = 8    // up to here the values may be classes, whose gaps mean nothing
		farGap    = 1000 // times the range of the rest
		absurdGap = 1e15 // times the size of the rest; not even classes have such gaps
		recurring = 3    // a value that turns up this often needs only a gap of half the range
	)
	gap := end.first - end.second
	if s.distinct > 1 && s.t.IsFloat() && gap > absurdGap*(math.Abs(end.second)+1) {
		return true
	}
	if s.distinct <= fewValues {
		return false
	}
	restRange := end.second + otherEnd.first
	return gap > farGap*restRange || s.counts[end.number] >= recurring && gap > restRange/2
}

// commonest returns the most frequent word that is not special, and its count.
func (s *survey[W]) commonest() (word W, count int) {
	number := slices.Index(s.counts, slices.Max(s.counts))
	return W(s.set.Words[number]), s.counts[number]
}

// addDominant makes a value special that far more points have than the rest do, such as the zeros of rain. It must hold
// over that percentage of the sample.
func (s *survey[W]) addDominant(percent int) bool {
	const (
		leastCount = 4 // fewer may be chance
		dominance  = 8 // times the mean count of the other values
	)
	word, count := s.commonest()
	if count < leastCount || count*100 <= percent*s.total {
		return false
	}
	return count*(s.distinct-1) > dominance*(s.total-count) && s.add(word)
}

// ordinary returns the distinct words that are not special, which are valid until the next call.
func (s *survey[W]) ordinary() []W {
	s.buffer = s.buffer[:0]
	for number, word := range s.set.Words {
		if s.counts[number] > 0 {
			s.buffer = append(s.buffer, W(word))
		}
	}
	return s.buffer
}

// mayBeFew reports whether words turn up again so often that a dictionary may hold them all.
func (s *survey[W]) mayBeFew() bool {
	const leastTwins, largeSample = 6, 512
	manyRecur := s.distinct < s.total*7/8
	return manyRecur || s.twins >= leastTwins && s.total >= largeSample
}

// logGrid returns the steps in an octave of the logarithmic grid that floats were rounded to, or 0.
func (s *survey[W]) logGrid() int {
	if !s.t.IsFloat() {
		return 0
	}
	return loggrid.Detect(s.set.Words, s.t)
}

// isSparse reports whether values are one unit apart much less often than they are equal.
func (s *survey[W]) isSparse(unit float64) bool {
	if s.distinct < 3 {
		return false
	}
	keys := s.ordinary()
	for i, word := range keys {
		keys[i] = element.Order(word, s.t)
	}
	slices.Sort(keys)
	adjacent := 0
	for i, key := range keys[1:] {
		word := element.Unorder(keys[i], s.t)
		next := element.Unorder(key, s.t)
		if s.value(next)-s.value(word) < 1.5*unit {
			adjacent += s.counts[s.set.Number(uint64(word))]
		}
	}
	return adjacent <= (s.total-s.distinct)/2
}
