// Package bitcoder is an adaptive binary range coder, for whatever is small or irregular: bytes, tables and side
// information. One Coder type both encodes and decodes, so each model is written once and cannot fall out of step.
package bitcoder

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/ints"
)

// Bit is the adaptive probability of one binary decision. Its zero value is ready, at one half.
type Bit struct {
	lean int16  // the probability of a 1, less one half, in units of 2^-16
	seen uint16 // decisions so far, up to slowest
}

// slowest is the count at which a Bit stops slowing down: higher suits steady data, lower suits changing data.
const slowest = 126

// rates holds 2^15 / (seen + 2), which makes the first estimates those of a count.
var rates = func() (table [slowest + 2]int32) {
	for seen := range table {
		table[seen] = 1 << 15 / int32(seen+2)
	}
	return table
}()

// Coder encodes or decodes decisions. Each coding call takes the value to encode, which a decoder ignores, and returns
// the value that was coded.
type Coder struct {
	low, high uint32 // the interval that is left
	code      uint32 // a decoder's next four bytes
	data      []byte // what an encoder has written, or what a decoder has yet to read
	decoding  bool
}

// NewEncoder returns a Coder that appends to dst.
func NewEncoder(dst []byte) Coder { return Coder{high: ^uint32(0), data: dst} }

// NewDecoder returns a Coder that reads src, and zeros past its end.
func NewDecoder(src []byte) Coder {
	c := Coder{high: ^uint32(0), data: src, decoding: true}
	for range 4 {
		c.read()
	}
	return c
}

// Decoding reports whether c is a decoder.
func (c *Coder) Decoding() bool { return c.decoding }

// Finish returns an encoder's output.
func (c *Coder) Finish() []byte {
	if c.low == 0 {
		return c.data
	}
	return append(c.data, byte(c.low>>24)+1)
}

func (c *Coder) read() {
	c.code <<= 8
	if len(c.data) > 0 {
		c.code |= uint32(c.data[0])
		c.data = c.data[1:]
	}
}

// Bit codes a 0 or a 1 and adapts model to it.
func (c *Coder) Bit(model *Bit, bit uint32) uint32 {
	lean := int32(model.lean)
	middle := c.low + uint32(uint64(c.high-c.low)*uint64(lean+1<<15)>>16)
	if c.decoding {
		bit = uint32((uint64(middle)-uint64(c.code))>>63) ^ 1
	}
	one := -bit
	c.high ^= (c.high ^ middle) & one
	c.low ^= (c.low ^ (middle + 1)) &^ one
	const limit = 1<<15 - 128 // with the rounding below, keeps the probability off 0 and 1
	target := int32(2*limit&one) - limit
	model.lean = int16(lean + ((target-lean)*rates[model.seen&127]+1<<14)>>15)
	model.seen = min(model.seen+1, slowest)
	if (c.low^c.high)>>24 == 0 {
		c.shift()
	}
	return bit
}

// shift moves the bytes on which both ends of the interval agree.
func (c *Coder) shift() {
	for (c.low^c.high)>>24 == 0 {
		if c.decoding {
			c.read()
		} else {
			c.data = append(c.data, byte(c.low>>24))
		}
		c.low <<= 8
		c.high = c.high<<8 | 255
	}
}

// Flag codes a bool.
func (c *Coder) Flag(model *Bit, flag bool) bool {
	var bit uint32
	if flag {
		bit = 1
	}
	return c.Bit(model, bit) == 1
}

// Raw codes the low n bits of value, highest first, each at one half.
func (c *Coder) Raw(value uint64, n int) uint64 {
	var coded uint64
	for n--; n >= 0; n-- {
		coded = coded<<1 | uint64(c.Bit(&Bit{}, uint32(value>>n)&1))
	}
	return coded
}

// Number models integers by their length and the bit after their leading one. Its zero value is ready.
type Number struct {
	longer [64]Bit
	second [65]Bit
}

// Uint codes an unsigned integer. Small ones are quickest.
func (c *Coder) Uint(model *Number, value uint64) uint64 {
	length := 0
	for length < 64 && c.Flag(&model.longer[length], bits.Len64(value) > length) {
		length++
	}
	if length < 2 {
		return uint64(length)
	}
	top := 2 | uint64(c.Bit(&model.second[length], uint32(value>>(length-2))&1))
	return top<<(length-2) | c.Raw(value, length-2)
}

// Int codes a signed integer.
func (c *Coder) Int(model *Number, value int64) int64 {
	return int64(ints.Unzigzag(c.Uint(model, ints.Zigzag(uint64(value)))))
}
