package mixing

import (
	"math"

	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/wire"
)

// Append appends the values of f.
func Append(dst []byte, f *field.Field) []byte {
	least, most := Range(f)
	e := NewEncoder(least, most)
	e.coder.pending = make([]uint64, 0, f.Len()+width)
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
// rows differ in length, as bands of equal rows.
type Series struct {
	model *model
	coder *coder
}

// NewEncoder returns a Series that encodes values from least to most.
func NewEncoder(least, most int32) *Series {
	return &Series{newModel(least, most-least), newCoder(false)}
}

// NewDecoder returns a Series that decodes what Finish wrote.
func NewDecoder(src []byte) (*Series, error) {
	r := wire.NewReader(src)
	least := r.Count(math.MaxInt32)
	top := r.Count(math.MaxInt32 - least)
	s := &Series{newModel(int32(least), int32(top)), newCoder(true)}
	if top > 0 {
		s.coder.start(&r)
	}
	s.coder.words = r.Rest()
	return s, r.Err()
}

func (s *Series) code(f *field.Field, order sweep, knownRows int) {
	switch {
	case f.Len() == 0:
	case s.model.top > 0:
		s.model.run(s.coder, f, &order, knownRows)
	case s.coder.decoding:
		for i := range f.Values[:f.Len()] {
			f.Values[i] = s.model.least
		}
	}
}

// Finish appends all that an encoder has coded.
func (s *Series) Finish(dst []byte) []byte {
	dst = wire.AppendCount(wire.AppendCount(dst, int(s.model.least)), int(s.model.top))
	if s.model.top == 0 {
		return dst
	}
	return s.coder.appendTo(dst)
}

// Close reports whether a decoder has found what an encoder would have written.
func (s *Series) Close() error {
	if !s.coder.finished() {
		return wire.Damaged("the values of level max do not add up")
	}
	return nil
}
