package mixing

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/pool"
	"github.com/gridpress/gridpress/internal/wire"
)

// Append appends the values of f.
func Append(dst []byte, f *field.Field) []byte {
	least, most := Range(f)
	e := NewEncoder(least, most, f.Len())
	e.code(f, newSweep(f), 0)
	return e.Finish(dst)
}

// Decode fills f.Values, but for the holes, from what Append wrote for a field like f.
func Decode(f *field.Field, src []byte) error {
	d, err := NewDecoder(src)
	if err != nil {
		return err
	}
	d.code(f, newSweep(f), 0)
	return d.Close()
}

// Range returns the least and the greatest value of f, or zeros where it has none.
func Range(f *field.Field) (least, most int32) {
	least = math.MaxInt32
	for i, value := range f.Values[:f.Len()] {
		if f.Holes == nil || f.Holes[i] == 0 {
			least, most = min(least, value), max(most, value)
		}
	}
	return min(least, most), most
}

// Series codes one field after another, and carries what it has learnt from each to the next. It serves a grid whose
// rows differ in length, as bands of equal rows. All its fields have the same planes and lag.
type Series struct {
	model *model
	coder *coder
	room  *[]uint64 // lent to an encoder for its pending symbols
}

// rooms saves eight bytes of garbage for each value.
var rooms pool.Of[[]uint64]

// NewEncoder returns a Series that encodes about that many values, from least to most.
func NewEncoder(least, most int32, values int) *Series {
	s := &Series{model: newModel(least, most-least), coder: newCoder(false), room: rooms.Get()}
	s.coder.pending = slices.Grow((*s.room)[:0], values+width)
	return s
}

// NewDecoder returns a Series that decodes what Finish wrote.
func NewDecoder(src []byte) (*Series, error) {
	r := wire.NewReader(src)
	least := r.Count(math.MaxInt32)
	top := r.Count(math.MaxInt32 - least)
	s := &Series{model: newModel(int32(least), int32(top)), coder: newCoder(true)}
	if top > 0 {
		s.coder.start(&r)
	}
	s.coder.words = r.Rest()
	return s, r.Err()
}

// Code encodes or decodes f. The first knownRows of each plane are not coded: the decoder is given them too, and they
// guide the rows below. Every call has the same widest, the length of the longest row of all.
func (s *Series) Code(f *field.Field, knownRows, widest int) {
	order := plainSweep(f)
	order.pace(widest)
	s.code(f, order, knownRows)
}

func (s *Series) code(f *field.Field, order sweep, knownRows int) {
	switch {
	case f.Len() == 0:
	case s.model.top > 0:
		memory := rings.Get()
		s.model.run(s.coder, f, &order, knownRows, memory)
		rings.Put(memory)
	case s.coder.decoding:
		for i := range f.Values[:f.Len()] {
			f.Values[i] = s.model.least
		}
	}
}

// Finish appends all that an encoder has coded, and ends it.
func (s *Series) Finish(dst []byte) []byte {
	dst = wire.AppendCount(wire.AppendCount(dst, int(s.model.least)), int(s.model.top))
	if s.model.top > 0 {
		dst = s.coder.appendTo(dst)
	}
	*s.room = s.coder.pending
	rooms.Put(s.room)
	return dst
}

// Close reports whether a decoder has found what an encoder would have written.
func (s *Series) Close() error {
	if !s.coder.finished() {
		return wire.Damaged("the values of level max do not add up")
	}
	return nil
}
