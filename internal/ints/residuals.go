package ints

import "github.com/gridpress/gridpress/internal/simd"

// AddBytes adds to each value its byte, shifted up by shift.
func AddBytes(values []uint32, bytes []byte, shift uint32) {
	n := simd.Whole(len(values))
	if n > 0 {
		addBytesVector(values[:n], bytes[:n], shift)
	}
	for i := n; i < len(values); i++ {
		values[i] += uint32(bytes[i]) << shift
	}
}

// UnzigzagAll replaces each value by its Unzigzag.
func UnzigzagAll(values []uint32) {
	n := simd.Whole(len(values))
	if n > 0 {
		unzigzagVector(values[:n])
	}
	for i := n; i < len(values); i++ {
		values[i] = Unzigzag(values[i])
	}
}

// Fold numbers the integers from 0 on by their distance from a centre, which is below 2^31.
func Fold(value, centre uint32) uint32 {
	if value >= 2*centre {
		return value
	}
	return Zigzag(value - centre)
}

// FoldAll sets folded to the Fold of each value.
func FoldAll(folded, values []uint32, centre uint32) {
	n := simd.Whole(len(values))
	if n > 0 {
		foldVector(folded[:n], values[:n], centre)
	}
	for i := n; i < len(values); i++ {
		folded[i] = Fold(values[i], centre)
	}
}

// Unfold undoes Fold for each of some residuals, which are the Unzigzag of its results.
func Unfold(values, residuals []uint32, centre uint32) {
	n := simd.Whole(len(values))
	if n > 0 {
		unfoldVector(values[:n], residuals[:n], centre)
	}
	for i := n; i < len(values); i++ {
		values[i] = Zigzag(residuals[i])
		if values[i] < 2*centre {
			values[i] = centre + residuals[i]
		}
	}
}
