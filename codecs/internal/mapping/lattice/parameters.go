package lattice

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/ints"
)

// write writes how l differs from the lattice before it.
func (l *Lattice) write(w *varbits.Writer, before *Lattice) {
	writeFloat(w, l.Step, before.Step)
	writeFloat(w, l.Offset, before.Offset)
	writeFloat(w, l.Scale, before.Scale)
	if l.Scale != 1 {
		var divide uint32
		if l.Divide {
			divide = 1
		}
		w.Put(divide, 1)
	}
	change := ints.Zigzag(uint32(l.First - before.First))
	length := uint32(bits.Len32(change))
	w.PutGolomb(length, 0)
	if length > 0 {
		w.Put(change-1<<(length-1), length-1)
	}
}

// read replaces l by the next lattice, and reports whether that gives finite arithmetic.
func (l *Lattice) read(r *varbits.Reader) (valid bool) {
	l.Step = readFloat(r, l.Step)
	l.Offset = readFloat(r, l.Offset)
	l.Scale = readFloat(r, l.Scale)
	l.Divide = l.Scale != 1 && r.Get(1) == 1
	length := min(r.Golomb(0), 32)
	if length > 0 {
		l.First += int32(ints.Unzigzag(1<<(length-1) | r.Get(length-1)))
	}
	return l.sound()
}

const (
	mantissaBits = 52
	halfMantissa = mantissaBits / 2 // the bit stream takes at most 31 bits at once
)

// writeFloat writes one bit for the same value, and otherwise the change in sign and exponent and the mantissa's start.
func writeFloat(w *varbits.Writer, value, before float64) {
	now := math.Float64bits(value)
	then := math.Float64bits(before)
	if now == then {
		w.Put(0, 1)
		return
	}
	w.Put(1, 1)
	w.PutSigned(int32(now>>mantissaBits)-int32(then>>mantissaBits), 1)
	mantissa := bits.Reverse64(now << (64 - mantissaBits))
	length := uint32(bits.Len64(mantissa))
	w.PutGolomb(length, 2)
	for length > 0 {
		width := min(length, halfMantissa)
		w.Put(uint32(mantissa)&(1<<halfMantissa-1), width)
		mantissa >>= halfMantissa
		length -= width
	}
}

func readFloat(r *varbits.Reader, before float64) float64 {
	if r.Get(1) == 0 {
		return before
	}
	top := math.Float64bits(before)>>mantissaBits + uint64(r.Signed(1))
	length := min(r.Golomb(2), mantissaBits)
	firstWidth := min(length, halfMantissa)
	mantissa := uint64(r.Get(firstWidth))
	mantissa |= uint64(r.Get(length-firstWidth)) << halfMantissa
	return math.Float64frombits(top<<mantissaBits | bits.Reverse64(mantissa)>>(64-mantissaBits))
}
