package grib2

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

func countOnes(bitmap []byte, from, to int) (count int) {
	const step = 56
	for ; from < to; from += step {
		count += bits.OnesCount64(unpack.Peek(bitmap, from) >> (64 - min(step, to-from)))
	}
	return count
}

// spread moves the last count values to the points that the bitmap marks, a run at a time.
func spread[T Float](values []T, bitmap []byte, count int) {
	const step = 56
	run := func(from int, flip uint64) int {
		at := from
		for length := step; length == step && at < len(values); at += length {
			length = min(bits.LeadingZeros64(unpack.Peek(bitmap, at)^flip), step)
		}
		return min(at, len(values)) - from
	}
	for at, next := 0, len(values)-count; at < len(values); {
		present := run(at, math.MaxUint64)
		copy(values[at:], values[next:next+present])
		at, next = at+present, next+present
		absent := run(at, 0)
		unpack.Fill(values[at:at+absent], T(math.NaN()))
		at += absent
	}
}
