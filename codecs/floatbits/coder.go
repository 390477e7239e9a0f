package floatbits

import (
	"encoding/binary"
	"math"

	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
)

const tile = 1024

// Coder keeps the buffers for either direction.
type Coder struct {
	scheme      Scheme
	raw, widths [tile]uint32
	lower       []uint32 // halves of float64
	writer      varbits.Writer
	reader      varbits.Reader
}

// Split fills integers from words, and returns the least and greatest before they were lowered to start at 0. It
// reports whether they fit 31 bits. holes is nil, or nonzero for words that do not count;
// typical is a word that does.
func (c *Coder) Split(s Scheme, integers []int32, words []uint32, holes []byte, typical uint32) (low, high int32, ok bool) {
	c.writer.Reset()
	low, high = math.MaxInt32, math.MinInt32
	filler, _ := s.splitOne(typical)
	for start := 0; start < len(words); start += tile {
		n := min(tile, len(words)-start)
		part, raw, widths := integers[start:][:n], c.raw[:n], c.widths[:n]
		s.split(part, raw, widths, words[start:][:n])
		if holes != nil {
			ints.SetHoles(ints.Unsigned(part), holes[start:], uint32(filler))
			ints.SetHoles(raw, holes[start:], 0)
			ints.SetHoles(widths, holes[start:], 0)
		}
		c.writer.Pack(raw, widths)
		least, greatest := ints.Bounds(part)
		low, high = min(low, least), max(high, greatest)
	}
	s.First = low
	c.scheme = s
	ints.Lower(integers, low)
	return low, high, int64(high)-int64(low) <= math.MaxInt32
}

// Append appends the scheme and the raw bits of the last Split.
func (c *Coder) Append(dst []byte) []byte {
	s := &c.scheme
	dst = append(wire.AppendCount(dst, int(s.Linear)), byte(s.Shift), byte(s.Zeros))
	return wire.AppendSection(binary.AppendVarint(dst, int64(s.First)), c.writer.Bytes())
}

// Join turns integers into their words, in place, from what Append wrote.
func (c *Coder) Join(words []uint32, holes []byte, mantissa uint32, r *wire.Reader) error {
	s := Scheme{mantissa, uint32(r.Count(1 << 11)), uint32(r.Byte()), uint32(r.Byte()), int32(r.Varint())}
	if c.reader.Reset(r.Section()); !s.valid() || s.Linear == 0 {
		r.Fail("a bad split of floats")
		return r.Err()
	}
	for start := 0; start < len(words); start += tile {
		part := words[start:min(start+tile, len(words))]
		raw := c.widths[:len(part)]
		if s.expand(part, raw); holes != nil {
			ints.SetHoles(raw, holes[start:], 0)
		}
		if c.reader.Unpack(raw); s.Zeros > 0 {
			ints.Narrow(raw, raw, 0, 1<<s.Zeros)
		}
		ints.Add(part, raw)
	}
	return r.Err()
}
