// Package pack is the way back from package unpack: floats to integers, and integers to bit fields. Each kernel has a
// portable form and an AVX2 one that gives the same bytes.
package pack

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../../internal/asmgen ./grib grib2/internal/pack

// Group is a run of values of one width, from each of which Base is subtracted.
type Group = unpack.Group

// Writer writes bit fields, most significant bit first, up to a size that is known beforehand.
type Writer struct {
	data    []byte // has room for the word that is stored at the last byte
	limit   int    // the size, in bits
	bit     int    // the number of bits written, or more than limit once something did not fit
	pending uint64 // starts with the bits of the last byte
}

// NewWriter returns a Writer that appends size bytes to dst.
func NewWriter(dst []byte, size int) Writer {
	const word = 8
	data := slices.Grow(dst, size+word)[:len(dst)+size+word]
	return Writer{data: data, limit: 8 * (len(dst) + size), bit: 8 * len(dst)}
}

// Bit returns the position of the next bit.
func (w *Writer) Bit() int { return w.bit }

// Room returns how many whole bytes can still be written.
func (w *Writer) Room() int { return max(w.limit-w.bit, 0) / 8 }

// Overflowed reports whether more was written than fits.
func (w *Writer) Overflowed() bool { return w.bit > w.limit }

// Finish fills what is left with zeros, and returns all the bytes. The Writer must not have overflowed.
func (w *Writer) Finish() []byte {
	data := w.data[:w.limit/8]
	clear(data[(w.bit+7)/8:])
	return data
}

// Put writes a value that fits a width of at most 56 bits.
func (w *Writer) Put(value uint64, width int) {
	start := w.bit
	w.bit += width
	if w.bit <= w.limit {
		used := start&7 + width
		word := w.pending | value<<(-used&63)
		binary.BigEndian.PutUint64(w.data[start>>3:], word)
		w.pending = word << (used & 56)
	}
}

// Align pads to a whole byte with zeros.
func (w *Writer) Align() { w.Put(0, -w.bit&7) }

// Bytes writes bytes, which must start on a byte's boundary.
func (w *Writer) Bytes(data []byte) {
	start := w.bit
	w.bit += 8 * len(data)
	if w.bit <= w.limit {
		copy(w.data[start/8:], data)
	}
}

// Groups writes consecutive groups, whose widths are at most 32. A value that is too large for its group, as a [Hole]
// is, becomes all ones.
func (w *Writer) Groups(values []uint32, groups []Group) { w.groups(values, groups, math.MaxUint32) }

// Fixed writes values of one width, on the terms of [Writer.Groups].
func (w *Writer) Fixed(values []uint32, width int) {
	w.groups(values, []Group{{Width: uint32(width), Length: uint32(len(values))}}, math.MaxUint32)
}

// LowBits writes the low bits of each value.
func (w *Writer) LowBits(values []uint32, width int) {
	w.groups(values, []Group{{Width: uint32(width), Length: uint32(len(values))}}, 1<<width-1)
}

// groups writes groups whose lengths add up to the number of values, of which it takes the bits under a mask.
func (w *Writer) groups(values []uint32, groups []Group, mask uint32) {
	for len(values) > 0 && !w.Overflowed() {
		if simd.Active != simd.Portable {
			var reached [2]int // the groups that are left, and the values that were written
			groupsVector(w, &values[0], &groups[0], len(groups), mask, &reached)
			if reached[0] == 0 {
				return
			}
			groups, values = groups[len(groups)-reached[0]:], values[reached[1]:]
		}
		group := groups[0]
		ones := uint32(1)<<group.Width - 1
		for _, value := range values[:group.Length] {
			w.Put(uint64(min((value-group.Base)&mask, ones)), int(group.Width))
		}
		groups, values = groups[1:], values[group.Length:]
	}
}

// Unary writes count zeros and a one.
func (w *Writer) Unary(count int) {
	const step = 55
	for ; count > step && !w.Overflowed(); count -= step {
		w.Put(0, step)
	}
	w.Put(1, min(count, step)+1)
}

// Unaries writes each value, shifted down, with [Writer.Unary].
func (w *Writer) Unaries(values []uint32, shift int) {
	var reached [1]int
	if simd.Active != simd.Portable && len(values) > 0 && !w.Overflowed() {
		unariesVector(w, values, shift, &reached)
	}
	for _, value := range values[min(reached[0], len(values)):] {
		w.Unary(int(value >> shift))
	}
}
