package check

import (
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// DistinctLimit is where a report stops counting distinct values.
const DistinctLimit = 256

// Tally is what comparing chunks has found so far. The zero value stands for no chunks.
type Tally struct {
	levels            map[int]*Level // by index on the variable's vertical axis
	original, decoded distinct
	decodedZeros      int
	breaches          []breach
}

// breach is a rule that points break, with the first of those points.
type breach struct {
	Rule              string
	Count             int
	Place             []int
	Original, Decoded float64
}

// TallyChunk compares a chunk with what it decodes to, which has the same type, shape and byte order.
func (v *Variable) TallyChunk(original Chunk, decoded []byte) (Tally, error) {
	if err := v.Validate(original); err != nil {
		return Tally{}, err
	}
	if len(decoded) != len(original.Data) {
		return Tally{}, fmt.Errorf("the original has %d bytes, but the decoded array has %d",
			len(original.Data), len(decoded))
	}
	s := new(Source)
	s.Open(v, original)
	return s.tally(original.littleEndian(decoded)), nil
}

func (s *Source) tally(decoded []byte) Tally {
	levels, own := s.MeasureLevels(nil, true)
	judge := s.Judge(s.Whole(own))
	t := Tally{levels: map[int]*Level{}}
	record := t.recorder(s.Chunk)
	for at := range s.Spans() {
		x := s.Original(at)
		y := s.Decoded(decoded, at)
		level := &levels[at.Level]
		level.Errors.Merge(s.Compare(&judge, at, x, y, decoded, record))
		level.CountDecoded(x, y)
		t.original.add(x, x, DistinctLimit)
		t.decoded.add(y, x, DistinctLimit)
		for i, value := range y {
			if value == s.Zero && finite.Is(x[i]) {
				t.decodedZeros++
			}
		}
	}
	s.CompareGradients(decoded, record)

	for i := range levels {
		t.levels[s.firstLevel()+i] = &levels[i]
	}
	return t
}

// recorder returns a function that counts the faults of a chunk in t.
func (t *Tally) recorder(c Chunk) func(Fault) {
	// Spelling a clause at each of its faults would be slow, so its breach is remembered by its first term.
	known := map[*requirement.Term]int{}
	return func(f Fault) {
		if f.Clause == nil {
			t.add(breach{f.rule, 1, c.locate(f.Index), f.Original, f.Decoded})
			return
		}
		if index, seen := known[&f.Clause[0]]; seen {
			t.breaches[index].Count++
			return
		}
		known[&f.Clause[0]] = t.add(breach{f.Clause.String(), 1, c.locate(f.Index), f.Original, f.Decoded})
	}
}

// add counts a breach, and returns its index among t's.
func (t *Tally) add(b breach) int {
	index := slices.IndexFunc(t.breaches, func(known breach) bool { return known.Rule == b.Rule })
	if index < 0 {
		t.breaches = append(t.breaches, b)
		return len(t.breaches) - 1
	}
	t.breaches[index].Count += b.Count
	return index
}

// Breached reports whether any point breaks a rule. Means are judged in the [Report] on all chunks.
func (t *Tally) Breached() bool { return len(t.breaches) > 0 }

// Merge adds what other has found. Merging in the same order gives the same figures.
func (t *Tally) Merge(other Tally) {
	if t.levels == nil {
		t.levels = map[int]*Level{}
	}
	for index, level := range other.levels {
		if t.levels[index] == nil {
			t.levels[index] = new(Level)
		}
		t.levels[index].merge(level)
	}
	t.original.add(other.original, other.original, DistinctLimit)
	t.decoded.add(other.decoded, other.decoded, DistinctLimit)
	t.decodedZeros += other.decodedZeros
	for _, b := range other.breaches {
		t.add(b)
	}
}
