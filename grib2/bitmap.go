package grib2

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// A bitmap (section 6) has a bit for each point, which is set if the point has a value. Only those values are stored.

// peekBits is how many bits of a bitmap are taken from one [unpack.Peek].
const peekBits = 56

func (f *Field) hasBitmap() bool { return f.bitmap.offset != 0 }

// countOnes returns how many of the points from one index up to another have a value.
func countOnes(bitmap []byte, from, to int) (count int) {
	for ; from < to; from += peekBits {
		count += bits.OnesCount64(unpack.Peek(bitmap, from) >> (64 - min(peekBits, to-from)))
	}
	return count
}

// runOfBits returns how many bits in a row, from one index up to a limit, are all set or all clear.
func runOfBits(bitmap []byte, from, limit int, set bool) int {
	var flip uint64
	if set {
		flip = math.MaxUint64
	}
	at := from
	for at < limit {
		length := min(bits.LeadingZeros64(unpack.Peek(bitmap, at)^flip), peekBits)
		at += length
		if length < peekBits {
			break
		}
	}
	return min(at, limit) - from
}

// spread moves the last count values to the points that the bitmap marks, a run at a time, and puts NaN at the others.
func spread[T Float](values []T, bitmap []byte, count int) {
	next := len(values) - count // the first value that has not moved yet
	for at := 0; at < len(values); {
		present := runOfBits(bitmap, at, len(values), true)
		copy(values[at:], values[next:next+present])
		at += present
		next += present
		absent := runOfBits(bitmap, at, len(values), false)
		unpack.Fill(values[at:at+absent], T(math.NaN()))
		at += absent
	}
}
