package pyramid

import (
	"math"
	"math/bits"
	"sync"
)

// The built-in distributions of residuals are in the format's section "Tables".
// A table's number is shapes * scale + shape.
const (
	shapes     = 4
	scales     = 48
	tableCount = shapes * scales

	slotBits = 12
	slots    = 1 << slotBits
	// escape is the magnitude, and as a byte the symbol, that stands for any residual that a table lacks.
	escape = 128
	// costUnit is one bit.
	costUnit = 1 << 16
)

// The fields of an entry in encodingTables. One in decodingTables has the slot's place among its symbol's, the
// frequency and the symbol.
const (
	frequencyShift = slotBits
	symbolShift    = 2 * slotBits
	escapeFlag     = 1 << 31
)

// Tables are built when they are first used, and lie together so that one gather reaches any of them.
var (
	encodingTables [tableCount][256]uint32
	decodingTables [tableCount][slots]uint32
	costTables     [tableCount][escape + 1]uint32 // by magnitude

	encodingBuilt, decodingBuilt [tableCount]sync.Once
)

// density returns a shape's height at x scales from zero: Student's t with 3, 7 and 31 degrees of freedom, or a cusp.
func density(shape int, x float64) float64 {
	const cusp = shapes - 1
	base, squarings := 1+float64(x/8), 3
	if shape != cusp {
		freedom := [...]float64{3, 7, 31}[shape]
		base, squarings = 1+float64(x*x)/freedom, [...]int{1, 2, 4}[shape]
	}
	for range squarings {
		base *= base
	}
	return 1 / base
}

const (
	// Scales grow from firstScale by a quarter of a doubling each.
	firstScale = 0.04
	scaleRatio = 1.1892
	// leastShare is the part of a slot below which a magnitude in the tail is left to the escape.
	leastShare = 0.25
)

// masses returns a table's mass for each magnitude of one sign, with the tail last, and the total for both signs.
func masses(table int) (mass [escape + 1]float64, total float64) {
	scale := firstScale
	for range table / shapes {
		scale *= scaleRatio
	}
	for magnitude := range 4 * escape {
		sum := 0.0
		for _, offset := range [...]float64{-0.375, -0.125, 0.125, 0.375} {
			sum += density(table%shapes, math.Abs(float64(magnitude)+offset)/scale)
		}
		mass[min(magnitude, escape)] += sum
		total += float64(sum * float64(min(magnitude+1, 2)))
	}
	return mass, total
}

// frequencies returns how many slots each magnitude has for each sign, and last how many the escape has.
func frequencies(table int) (counts [escape + 1]uint32) {
	mass, total := masses(table)
	// Rounding errors pass inwards, so that zero takes up no more than one of them.
	owed := float64(2 * mass[escape] / total * slots)
	reach := escape - 1
	for ; reach > 1 && mass[reach]/total*slots < leastShare; reach-- {
		owed += float64(2 * mass[reach] / total * slots)
	}
	counts[escape] = uint32(max(1, math.Floor(owed+0.5)))
	left := slots - counts[escape]
	owed = 0
	for magnitude := reach; magnitude > 0; magnitude-- {
		owed += float64(mass[magnitude] / total * slots)
		counts[magnitude] = uint32(max(1, math.Floor(owed+0.5)))
		owed = max(-0.5, owed-float64(counts[magnitude]))
		left -= 2 * counts[magnitude]
	}
	counts[0] = left
	return counts
}

// prepareEncoding builds a table's entries and costs.
func prepareEncoding(table int) {
	encodingBuilt[table].Do(func() {
		counts, entries := frequencies(table), &encodingTables[table]
		var start uint32
		for symbol := range entries {
			count := counts[magnitude(int32(int8(symbol)))]
			entries[symbol] = start | count<<frequencyShift
			start += count
		}
		entries[escape] |= escapeFlag
		for symbol, entry := range entries {
			if entry>>frequencyShift == 0 {
				entries[symbol] = entries[escape]
			}
		}
		for m, count := range counts {
			costTables[table][m] = cost(count)
			if count == 0 || m == escape {
				// An escaped residual takes about three bits more than its magnitude has.
				costTables[table][m] = cost(counts[escape]) + uint32(bits.Len(uint(m))+3)*costUnit
			}
		}
	})
}

// prepareDecoding builds the entry of each of a table's slots.
func prepareDecoding(table int) {
	decodingBuilt[table].Do(func() {
		prepareEncoding(table)
		for symbol, entry := range &encodingTables[table] {
			if entry&escapeFlag != 0 && symbol != escape {
				continue
			}
			start, count := entry%slots, entry>>frequencyShift%slots
			for place := range count {
				decodingTables[table][start+place] = place | count<<frequencyShift | uint32(symbol)<<symbolShift
			}
		}
	})
}

func magnitude(residual int32) int32 { return min(escape, max(residual, -residual)) }

// cost returns log2(slots / count) in cost units, without the platform's logarithm.
func cost(count uint32) uint32 {
	whole := bits.Len32(count|1) - 1
	x, logarithm := uint64(count)<<(31-whole), uint32(whole)
	for range 16 {
		x = x * x >> 31
		logarithm = logarithm<<1 | uint32(x>>32)
		x >>= x >> 32
	}
	return slotBits*costUnit - logarithm
}
