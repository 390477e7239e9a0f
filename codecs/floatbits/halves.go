package floatbits

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/wire"
)

// Halve sets upper to the upper halves of wide. It appends the lower halves of those that are no hole, without the low
// bits that are 0 in all of them.
func (c *Coder) Halve(dst []byte, upper []uint32, wide []uint64, holes []byte) []byte {
	c.lower = element.Resize(c.lower, len(wide))
	lower, kept := c.lower, 0
	var used uint32
	for i, word := range wide {
		upper[i], lower[kept] = uint32(word>>32), uint32(word)
		if holes == nil || holes[i] == 0 {
			used, kept = used|uint32(word), kept+1
		}
	}
	zeros := uint32(bits.TrailingZeros32(used))
	if dst = append(dst, byte(zeros)); zeros == 0 {
		return wire.AppendSection(dst, element.AsBytes(lower[:kept]))
	}
	c.writer.Reset()
	ints.Fill(c.widths[:], 32-zeros)
	for start := 0; start < kept; start += tile {
		part := lower[start:min(start+tile, kept)]
		for i := range part {
			part[i] >>= zeros
		}
		c.writer.Pack(part, c.widths[:])
	}
	return wire.AppendSection(dst, c.writer.Bytes())
}

// ReadLowerHalves returns those that Halve appended for n values, and maybe some more.
func (c *Coder) ReadLowerHalves(r *wire.Reader, n int) []uint32 {
	zeros, section := uint32(r.Count(32)), r.Section()
	if zeros == 0 {
		return element.View[uint32](section)
	}
	c.lower = element.Resize(c.lower, n)
	c.reader.Reset(section)
	ints.Fill(c.lower, 32-zeros)
	c.reader.Unpack(c.lower)
	ints.Narrow(c.lower, c.lower, 0, 1<<zeros)
	return c.lower
}

// Double undoes Halve.
func Double(wide []uint64, upper, lower []uint32, holes []byte) error {
	if holes == nil && len(lower) >= len(wide) {
		for i, half := range upper[:len(wide)] {
			wide[i] = uint64(half)<<32 | uint64(lower[i])
		}
		return nil
	}
	used := 0
	for i, half := range upper[:len(wide)] {
		if holes != nil && holes[i] != 0 {
			continue
		}
		if used == len(lower) {
			return wire.Damaged("the lower halves of the values are cut off")
		}
		wide[i], used = uint64(half)<<32|uint64(lower[used]), used+1
	}
	return nil
}
