package grib2

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/grib2/internal/pack"
	"github.com/gridpress/gridpress/internal/element"
)

// storedRoom returns room for count values, which stays where it is for as long as count does not grow.
func storedRoom[T Float](p *packer, count int) []T {
	size := count * element.TypeOf[T]().Size()
	p.stored = slices.Grow(p.stored[:0], size)[:size]
	return element.View[T](p.stored)
}

// turnRows returns the values with every second row reversed, or as they are if columns is 0.
func turnRows[T Float](p *packer, values []T, columns int) []T {
	if columns == 0 {
		return values
	}
	turned := storedRoom[T](p, len(values))
	start := 0
	for ; start+2*columns <= len(values); start += 2 * columns {
		copy(turned[start:], values[start:start+columns])
		copyReversed(turned[start+columns:], values[start+columns:start+2*columns])
	}
	copy(turned[start:], values[start:])
	return turned
}

func copyReversed[T Float](dst, row []T) {
	dst = dst[:len(row)]
	for i, value := range row {
		dst[len(dst)-1-i] = value
	}
}

// withoutHoles returns the values that are not NaN, and leaves their bitmap in p.bitmap. The values may be those that
// turnRows returned.
func withoutHoles[T Float](p *packer, values []T) []T {
	size := (len(values) + 7) / 8
	p.bitmap = slices.Grow(p.bitmap[:0], size)[:size]
	pack.Mark(p.bitmap, values)
	present := storedRoom[T](p, len(values))[:0]
	for at := 0; at < len(values); {
		at += runOfBits(p.bitmap, at, len(values), false)
		run := runOfBits(p.bitmap, at, len(values), true)
		present = append(present, values[at:at+run]...)
		at += run
	}
	return present
}

// putIEEE writes template 5.4.
func putIEEE[T Float](out *pack.Writer, values []T, bits int) {
	for _, value := range values {
		if bits == 32 {
			out.Put(uint64(math.Float32bits(float32(value))), 32)
			continue
		}
		word := math.Float64bits(float64(value))
		out.Put(word>>32, 32)
		out.Put(uint64(uint32(word)), 32)
	}
}
