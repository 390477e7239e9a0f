// Package mask codes which points of a block hold one special value, such as NaN over land.
//
// A mask is its runs. Each row's edges are coded by how far they moved from the row above, as a fax does, so the time
// follows the length of the coast and not the area. A row or a plane that repeats the one before costs one symbol.
package mask

//go:generate go run -C ../../asmgen ./codecs internal/coding/mask

import (
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// Runs holds where each run of masked points starts and where it ends, in ascending order.
type Runs []int32

// Count returns how many points are masked.
func (runs Runs) Count() (points int) {
	for i := 0; i+1 < len(runs); i += 2 {
		points += int(runs[i+1] - runs[i])
	}
	return points
}

const tile = 2048

// Find returns the runs of words that equal value, in buffer.
func Find[W element.Word](buffer Runs, words []W, value W) Runs {
	var (
		wanted [tile]W
		bitmap [tile / 64]uint64
		before uint64
	)
	ints.Fill(wanted[:min(tile, len(words))], value)
	runs := buffer[:0]
	for start := 0; start < len(words); start += tile {
		part := words[start:min(start+tile, len(words))]
		ints.Differ(bitmap[:], part, wanted[:])
		for i, differing := range bitmap[:(len(part)+63)/64] {
			masked := ^differing
			// An edge is a point that differs from the one before it.
			for edges := masked ^ (masked<<1 | before); edges != 0; edges &= edges - 1 {
				at := start + 64*i + bits.TrailingZeros64(edges)
				if at < len(words) {
					runs = append(runs, int32(at))
				}
			}
			before = masked >> 63
		}
	}
	if len(runs)%2 == 1 {
		runs = append(runs, int32(len(words)))
	}
	return runs
}

// Bitmap has a bit for each point, lowest first.
type Bitmap []uint64

// Bitmap returns the runs of a block of n points, in buffer. It takes no branch that depends on them.
func (runs Runs) Bitmap(buffer Bitmap, n int) Bitmap {
	bitmap := element.Resize(buffer, n/64+1)
	clear(bitmap)
	// First each edge flips the bits of its own word, from itself on.
	var edges uint64
	last := uint32(0)
	for _, edge := range runs {
		word := min(uint32(edge), uint32(n)) / 64
		if word != last {
			edges = 0
		}
		edges ^= math.MaxUint64 << (edge & 63)
		last = word
		bitmap[word] = edges
	}
	// Then a word that ends inside a run flips all words after it.
	var carry uint64
	for i, word := range bitmap {
		bitmap[i] = word ^ carry
		carry ^= uint64(int64(word) >> 63)
	}
	return bitmap
}

// Paint writes value over every run.
func Paint[W element.Word](words []W, runs Runs, value W) {
	ints.Paint(words, runs.Bitmap(nil, len(words)), value)
}
