package lossy

import (
	"fmt"
	"slices"
)

// DistinctLimit is where a report stops counting distinct values.
const DistinctLimit = 256

// Tally is what comparing chunks has found so far. The zero value is that of no chunks.
type Tally struct {
	levels            map[int]*level // by index on the variable's vertical axis
	original, decoded distinct
	decodedZeros      int
	breaches          []breach
}

// breach is a rule that points break, with the first of them.
type breach struct {
	rule  string
	count int
	place []int
	x, y  float64
}

// TallyChunk compares a chunk with what it decodes to, which has the same type, shape and byte order.
// Under a gradient term, the chunks must be those that were encoded, or span its axis.
func (v *Variable) TallyChunk(original Chunk, decoded []byte) (Tally, error) {
	if err := v.Validate(original); err != nil {
		return Tally{}, err
	}
	if len(decoded) != len(original.Data) {
		return Tally{}, fmt.Errorf("the original has %d bytes, but the decoded array has %d", len(original.Data), len(decoded))
	}
	s := new(source)
	s.open(v, original)
	return s.tally(original.littleEndian(decoded)), nil
}

func (s *source) tally(decoded []byte) Tally {
	levels, own := s.surveyLevels(nil, true)
	j := s.judge(s.whole(own))
	t := Tally{levels: map[int]*level{}}
	counts := map[*term]int{} // spelling a rule at each point would be slow
	record := func(f fault) {
		if f.clause == nil {
			t.add(breach{f.rule, 1, s.chunk.locate(f.index), f.x, f.y})
		} else if place, seen := counts[&f.clause[0]]; seen {
			t.breaches[place].count++
		} else {
			counts[&f.clause[0]] = t.add(breach{f.clause.String(), 1, s.chunk.locate(f.index), f.x, f.y})
		}
	}
	for at := range s.spans() {
		x, y, l := s.original(at), s.decoded(decoded, at), &levels[at.level]
		l.errors.merge(s.compare(&j, at, x, y, decoded, record))
		l.decoded.add(y, x, guardValues)
		t.original.add(x, x, DistinctLimit)
		t.decoded.add(y, x, DistinctLimit)
		for i, value := range y {
			if value == s.Zero && finite(x[i]) {
				t.decodedZeros++
			}
		}
	}
	s.compareGradients(decoded, record)
	first := 0
	if s.LevelAxis != nil {
		first = s.chunk.origin(*s.LevelAxis)
	}
	for i := range levels {
		t.levels[first+i] = &levels[i]
	}
	return t
}

// surveyLevels returns each level's survey, in buffer, and the chunk's.
func (s *source) surveyLevels(buffer []level, countValues bool) (levels []level, own Survey) {
	levels = slices.Grow(buffer[:0], s.levels)[:s.levels]
	clear(levels)
	for at := range s.spans() {
		x, l := s.original(at), &levels[at.level]
		l.values.Merge(surveyOf(x, s.Zero))
		if countValues {
			l.original.add(x, x, guardValues)
		}
	}
	for _, l := range levels {
		own.Merge(l.values)
	}
	return levels, own
}

// whole returns the survey that a chunk with its own is held to.
func (s *source) whole(own Survey) Survey {
	if s.Survey == nil || s.Survey.Count == 0 {
		return own
	}
	whole := *s.Survey
	if own.Count > 0 {
		whole.Min, whole.Max = min(whole.Min, own.Min), max(whole.Max, own.Max)
	}
	return whole
}

// add counts a breach, and returns where its rule stands.
func (t *Tally) add(b breach) int {
	place := slices.IndexFunc(t.breaches, func(known breach) bool { return known.rule == b.rule })
	if place < 0 {
		t.breaches = append(t.breaches, b)
		return len(t.breaches) - 1
	}
	t.breaches[place].count += b.count
	return place
}

// Breached reports whether any point breaks a rule. Means are judged in the [Report] on all chunks.
func (t *Tally) Breached() bool { return len(t.breaches) > 0 }

// Merge adds what other has found. Merging in the same order gives the same figures.
func (t *Tally) Merge(other Tally) {
	if t.levels == nil {
		t.levels = map[int]*level{}
	}
	for index, l := range other.levels {
		if t.levels[index] == nil {
			t.levels[index] = new(level)
		}
		t.levels[index].merge(l)
	}
	t.original.add(other.original, other.original, DistinctLimit)
	t.decoded.add(other.decoded, other.decoded, DistinctLimit)
	t.decodedZeros += other.decodedZeros
	for _, b := range other.breaches {
		t.add(b)
	}
}
