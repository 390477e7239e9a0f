// Package shuffle is HDF5's shuffle filter. It stores the first bytes of all elements, then all their second bytes,
// and so on: one plane for each byte of an element. Bytes after the last whole element stay where they are.
package shuffle

import (
	"encoding/binary"

	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../asmgen ./codecs internal/shuffle

// Elements are moved eight at a time and two or four bytes at a time, as words: several times faster than bytes.
const (
	groupLength = 8
	pairSize    = 2
	quadSize    = 4
)

// Masks for the lower half of each part of 2, 4 and 8 bytes.
const (
	evenBytes = 0x00ff00ff00ff00ff
	evenPairs = 0x0000ffff0000ffff
	evenQuads = 0x00000000ffffffff
)

var order = binary.LittleEndian

// Apply shuffles src into dst, which has the same length, for elements of width bytes.
func Apply(dst, src []byte, width int) {
	count := len(src) / width
	grouped := groupedCount(count, width)
	if width == pairSize {
		splitPairs(dst[:grouped], dst[count:][:grouped], src)
	}
	for b := 0; grouped > 0 && b+quadSize <= width; b += quadSize {
		splitQuads(dst[b*count:], count, src[b:], width, grouped)
	}
	for b := 0; grouped < count && b < width; b++ {
		plane := dst[b*count:][:count]
		for i := grouped; i < count; i++ {
			plane[i] = src[i*width+b]
		}
	}
	copy(dst[count*width:], src[count*width:])
}

// Undo is the inverse of Apply.
func Undo(dst, src []byte, width int) {
	count := len(src) / width
	grouped := groupedCount(count, width)
	if width == pairSize {
		joinPairs(dst, src[:grouped], src[count:][:grouped])
	}
	for b := 0; grouped > 0 && b+quadSize <= width; b += quadSize {
		joinQuads(dst[b:], width, src[b*count:], count, grouped)
	}
	for b := 0; grouped < count && b < width; b++ {
		plane := src[b*count:][:count]
		for i := grouped; i < count; i++ {
			dst[i*width+b] = plane[i]
		}
	}
	copy(dst[count*width:], src[count*width:])
}

// groupedCount returns how many of the elements can be moved as words.
func groupedCount(count, width int) int {
	if width != pairSize && width%quadSize != 0 {
		return 0
	}
	return count - count%groupLength
}

// vectorCount returns how many of the elements the kernels take.
func vectorCount(count, width int) int {
	if width != quadSize {
		return 0
	}
	return simd.Whole(count)
}

// splitPairs spreads elements of two bytes over two planes.
func splitPairs(first, second, elements []byte) {
	for i := 0; i+groupLength <= len(first); i += groupLength {
		group := (*[groupLength * pairSize]byte)(elements[i*pairSize:])
		a, b := order.Uint64(group[0:]), order.Uint64(group[8:])
		a, b = exchange(a, b, evenQuads, 32)
		a, b = exchange(a, b, evenPairs, 16)
		a, b = exchange(a, b, evenBytes, 8)
		order.PutUint64(first[i:i+groupLength], a)
		order.PutUint64(second[i:i+groupLength], b)
	}
}

// joinPairs is the inverse of splitPairs.
func joinPairs(elements, first, second []byte) {
	for i := 0; i+groupLength <= len(first); i += groupLength {
		a, b := order.Uint64(first[i:i+groupLength]), order.Uint64(second[i:i+groupLength])
		a, b = exchange(a, b, evenBytes, 8)
		a, b = exchange(a, b, evenPairs, 16)
		a, b = exchange(a, b, evenQuads, 32)
		group := (*[groupLength * pairSize]byte)(elements[i*pairSize:])
		order.PutUint64(group[0:], a)
		order.PutUint64(group[8:], b)
	}
}

// splitQuads spreads four bytes from each of count elements over four planes, which lie planeSize apart.
func splitQuads(planes []byte, planeSize int, elements []byte, width, count int) {
	p0, p1 := planes[:count], planes[planeSize:][:count]
	p2, p3 := planes[2*planeSize:][:count], planes[3*planeSize:][:count]
	done := vectorCount(count, width)
	if done > 0 {
		splitVector(elements[:done*quadSize], p0[:done], p1, p2, p3)
	}
	for i := done; i+groupLength <= count; i += groupLength {
		group := elements[i*width:]
		a := uint64(order.Uint32(group)) | uint64(order.Uint32(group[4*width:]))<<32
		b := uint64(order.Uint32(group[width:])) | uint64(order.Uint32(group[5*width:]))<<32
		c := uint64(order.Uint32(group[2*width:])) | uint64(order.Uint32(group[6*width:]))<<32
		d := uint64(order.Uint32(group[3*width:])) | uint64(order.Uint32(group[7*width:]))<<32
		a, c = exchange(a, c, evenPairs, 16)
		b, d = exchange(b, d, evenPairs, 16)
		a, b = exchange(a, b, evenBytes, 8)
		c, d = exchange(c, d, evenBytes, 8)
		order.PutUint64(p0[i:i+groupLength], a)
		order.PutUint64(p1[i:i+groupLength], b)
		order.PutUint64(p2[i:i+groupLength], c)
		order.PutUint64(p3[i:i+groupLength], d)
	}
}

// joinQuads is the inverse of splitQuads.
func joinQuads(elements []byte, width int, planes []byte, planeSize, count int) {
	p0, p1 := planes[:count], planes[planeSize:][:count]
	p2, p3 := planes[2*planeSize:][:count], planes[3*planeSize:][:count]
	done := vectorCount(count, width)
	if done > 0 {
		joinVector(elements[:done*quadSize], p0[:done], p1, p2, p3)
	}
	for i := done; i+groupLength <= count; i += groupLength {
		a := order.Uint64(p0[i : i+groupLength])
		b := order.Uint64(p1[i : i+groupLength])
		c := order.Uint64(p2[i : i+groupLength])
		d := order.Uint64(p3[i : i+groupLength])
		a, b = exchange(a, b, evenBytes, 8)
		c, d = exchange(c, d, evenBytes, 8)
		a, c = exchange(a, c, evenPairs, 16) // Now a has elements 0 and 4, and c has 2 and 6.
		b, d = exchange(b, d, evenPairs, 16) // Now b has elements 1 and 5, and d has 3 and 7.
		group := elements[i*width:]
		for k, pair := range [...]uint64{a, b, c, d} {
			order.PutUint32(group[k*width:], uint32(pair))
			order.PutUint32(group[(k+4)*width:], uint32(pair>>32))
		}
	}
}

// exchange swaps the parts of b under the mask with the parts of a just above it.
func exchange(a, b, mask uint64, shift int) (uint64, uint64) {
	moved := (a>>shift ^ b) & mask
	return a ^ moved<<shift, b ^ moved
}
