// Package floatbits turns floats that have no lattice into integers that can be predicted, and raw low bits.
//
// The integer is a float's own bits, which grow like a logarithm, down to some exponent. Below that it is the value in
// a fixed unit, so a field that passes through zero stays smooth. A float64 is split the same way by its upper 32 bits,
// and its lower 32 are stored as they are.
package floatbits

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/mapping/floatbits

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/internal/simd"
)

// Scheme says how a 32-bit word with a sign, an exponent and a mantissa is split. The kernels know the layout.
type Scheme struct {
	Mantissa uint32 // bits: 23, or 20 for the upper half of a float64
	Linear   uint32 // words with a lower exponent than this count in its units
	Shift    uint32 // the low bits that are raw at that exponent and above
	Zeros    uint32 // the low bits that are 0 in every word; they are not stored
	First    int32  // is subtracted from every integer
}

// valid reports whether the scheme is one to one. Subnormals, which have no leading one, must be whole or all raw.
func (s *Scheme) valid() bool {
	return s.Zeros <= s.Shift && s.Shift <= s.Mantissa && s.Linear < 1<<(31-s.Mantissa) &&
		(s.Linear == 1 || s.Linear+s.Shift > s.Mantissa+1)
}

// hasRawBits reports whether any word can leave bits out of its integer.
func (s *Scheme) hasRawBits() bool { return s.Linear > 1 || s.Shift > s.Zeros }

// splitOne returns a word's integer, before First, and how many of its low bits that leaves out.
func (s *Scheme) splitOne(word uint32) (integer int32, width uint32) {
	magnitude := word &^ (1 << 31)
	exponent := max(magnitude>>s.Mantissa, 1)
	below := s.Linear - min(exponent, s.Linear)
	width = s.Shift + below
	high := (magnitude - (s.Linear-below-1)<<s.Mantissa) >> width
	if width > s.Mantissa {
		high, width = 0, 31
	}
	return int32(high) ^ int32(word)>>31, width
}

// split sets each word's integer, and how many raw bits it has.
func (s *Scheme) split(integers []int32, widths []byte, words []uint32) {
	n := simd.Whole(len(words))
	if n > 0 {
		splitVector(integers[:n], widths[:n], words[:n], s)
	}
	for i := n; i < len(words); i++ {
		integer, width := s.splitOne(words[i])
		integers[i] = integer
		widths[i] = byte(width - s.Zeros)
	}
}

// expand sets each integer's word without the raw bits, and how many those are.
func (s *Scheme) expand(words []uint32, widths []byte, integers []int32) {
	n := simd.Whole(len(words))
	if n > 0 {
		expandVector(words[:n], widths[:n], integers[:n], s)
	}
	words, widths = words[n:], widths[n:][:len(words)-n]
	first := s.First
	shift := s.Shift % 32
	usual := byte(s.Shift - s.Zeros)
	// Most words have the linear exponent or a higher one.
	least := uint32(1) << s.Mantissa * min(s.Linear-1, 1)
	lift := (s.Linear - 1) << s.Mantissa
	for i, integer := range integers[n:][:len(words)] {
		integer += first
		high := uint32(integer^integer>>31) << shift & math.MaxInt32
		magnitude, width := high+lift, usual
		if high < least {
			magnitude, width = s.expandSmall(high)
		}
		words[i] = magnitude | uint32(integer)&(1<<31)
		widths[i] = width
	}
}

func (s *Scheme) expandSmall(high uint32) (magnitude uint32, width byte) {
	below := s.Mantissa + 1 - uint32(bits.Len32(high))
	if s.Shift+below > s.Mantissa {
		return 0, byte(31 - s.Zeros)
	}
	return high<<(below%32) + (s.Linear-1-below)<<(s.Mantissa%32), byte(s.Shift + below - s.Zeros)
}
