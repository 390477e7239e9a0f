package jpeg2000

import (
	"math/bits"
	"sync"
)

// Contexts after the nine for significance and the five for signs (annex D).
const (
	contextSign       = 9
	contextRefinement = 14 // the first of a lone sample; then the first with neighbours; then any later one
	contextRun        = 17
	contextUniform    = 18
)

// A sample's neighbourhood, as bits of a tile shifted down to the neighbour above and to the left.
const (
	centre     = columnBits + 1
	north      = 1 << (centre - 1)
	south      = 1 << (centre + 1)
	west       = 1 << (centre - columnBits)
	east       = 1 << (centre + columnBits)
	cross      = north | south | west | east
	diagonals  = west>>1 | west<<1 | east>>1 | east<<1
	neighbours = cross | diagonals
)

// contextTables are indexed by bits of a tile as they lie, so they are large but only a few lines are ever read.
type contextTables struct {
	significance [4][1 << 15]byte // by orientation and significant neighbours
	sign         [1 << 15]byte    // by the significant cross, with each one's sign a bit higher: context<<1 | flip
}

var sharedTables = sync.OnceValue(func() *contextTables {
	tables := new(contextTables)
	// Both loops count down through every subset of a mask's bits.
	for around := uint(neighbours); around != 0; around = (around - 1) & neighbours {
		h := bits.OnesCount(around & (west | east))
		v := bits.OnesCount(around & (north | south))
		d := bits.OnesCount(around & diagonals)
		tables.significance[bandLL][around] = directedContext(h, v, d)
		tables.significance[bandLH][around] = directedContext(h, v, d)
		tables.significance[bandHL][around] = directedContext(v, h, d)
		tables.significance[bandHH][around] = diagonalContext(h+v, d)
	}
	const signed = cross | cross<<1
	for around := uint(signed); ; around = (around - 1) & signed {
		tables.sign[around] = signContext(around)
		if around == 0 {
			return tables
		}
	}
})

// directedContext and diagonalContext are table D.1.
func directedContext(along, across, diagonal int) byte {
	switch {
	case along == 2:
		return 8
	case along == 1 && across > 0:
		return 7
	case along == 1:
		return byte(5 + min(diagonal, 1))
	case across > 0:
		return byte(2 + across)
	}
	return byte(min(diagonal, 2))
}

func diagonalContext(straight, diagonal int) byte {
	return byte(min(3*diagonal+min(straight, 2), 6+min(straight, 1)+2*max(diagonal-2, 0), 8))
}

// signContext is tables D.2 and D.3.
func signContext(around uint) byte {
	pull := func(pair uint) int {
		sum := bits.OnesCount(around&pair) - 2*bits.OnesCount(around&(pair<<1))
		return max(-1, min(sum, 1))
	}
	offset := 3*pull(west|east) + pull(north|south)
	if offset < 0 {
		return byte(contextSign-offset)<<1 | 1
	}
	return byte(contextSign+offset) << 1
}
