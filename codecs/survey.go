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

// survey is what a sample of a block shows.
type survey[W element.Word] struct {
	t        element.Type
	set      dictionary.Set
	counts   []int // of each word in set; 0 once it is special
	total    int   // of counts
	distinct int   // counts that are not 0
	buffer   []W
	twins    int // words that turned up again in another place
	specials []W // values that are no part of the field
}

func (s *survey[W]) take(words []W, t element.Type) {
	const run = 2
	runs := min(max(len(words)/128, 128), 512, len(words)/run)
	s.set.Reset(runs*run + 1)
	s.twins = 0
	s.t, s.counts, s.specials, s.total = t, s.counts[:0], s.specials[:0], runs*run
	for i := range runs {
		known := len(s.counts)
		for _, word := range words[ints.Spread(i, runs, run, len(words)):][:run] {
			if number := int(s.set.Number(uint64(word))); number < len(s.counts) {
				if s.counts[number]++; s.counts[number] == 2 && number < known {
					s.twins++
				}
			} else {
				s.counts = append(s.counts, 1)
			}
		}
	}
	s.distinct = len(s.counts)
	for s.addOutlier() {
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
	if number := slices.Index(s.set.Words, uint64(word)); number >= 0 {
		s.total, s.distinct, s.counts[number] = s.total-s.counts[number], s.distinct-1, 0
	}
	s.specials = append(s.specials, word)
	return true
}

// addOutlier finds a NaN, an infinity, or a fill value: one that stands far from all the others.
func (s *survey[W]) addOutlier() bool {
	type extreme struct {
		first, second float64
		number        int
	}
	ends := [2]extreme{{math.Inf(-1), math.Inf(-1), 0}, {math.Inf(-1), math.Inf(-1), 0}} // the top, and the bottom negated
	for number, word := range s.set.Words {
		if s.counts[number] == 0 {
			continue
		}
		value := s.value(W(word))
		if math.IsNaN(value - value) {
			return s.add(W(word))
		}
		for i := range ends {
			if end := &ends[i]; value > end.first {
				*end = extreme{value, end.first, number}
			} else if value > end.second {
				end.second = value
			}
			value = -value
		}
	}
	for i, end := range ends {
		gap, rest := end.first-end.second, end.second+ends[1-i].first
		if s.distinct > 8 && (gap > 1000*rest || s.counts[end.number] > 2 && gap > rest/2) || s.distinct > 1 && s.t.IsFloat() && gap > 1e15*(math.Abs(end.second)+1) {
			return s.add(W(s.set.Words[end.number]))
		}
	}
	return false
}

// commonest returns the most frequent word that is not special, and its count.
func (s *survey[W]) commonest() (word W, count int) {
	number := slices.Index(s.counts, slices.Max(s.counts))
	return W(s.set.Words[number]), s.counts[number]
}

// addDominant makes a value special that far more points have than the rest do, such as the zeros of rain.
func (s *survey[W]) addDominant(percent int) bool {
	word, count := s.commonest()
	return count > 3 && count*100 > percent*s.total && count*(s.distinct-1) > 8*(s.total-count) && s.add(word)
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
	return s.distinct < s.total*7/8 || s.twins >= 6 && s.total >= 512
}

// logGrid returns how many rungs in an octave the grid has that floats were rounded to, or 0.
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
		if word := element.Unorder(keys[i], s.t); s.value(element.Unorder(key, s.t))-s.value(word) < 1.5*unit {
			adjacent += s.counts[s.set.Number(uint64(word))]
		}
	}
	return adjacent <= (s.total-s.distinct)/2
}
