package rans

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/ints"
)

// Spread returns about the sum of [ints.Log2] over the residuals of the last Append.
func (e *Encoder) Spread() int { return e.spread }

// row returns the count of each bin in a context.
func (e *Encoder) row(context uint32) *[binCount]uint32 {
	return (*[binCount]uint32)(e.counts.sums[context*binCount:])
}

var emptyRow [binCount]uint32

// rareContext is the count below which an outermost context is better off in its neighbour's table.
const rareContext = 150

// A block of this many points can pay for this many tables, however few of its residuals are not 0.
const fewTablesFrom, fewTables = 1 << 12, 3

func (e *Encoder) chooseShape() {
	totals := e.totals[:]
	clear(totals)
	points, zeros := uint32(0), uint32(0)
	e.spread = 0
	for context := range totals {
		row := e.row(uint32(context))
		if *row == emptyRow {
			continue
		}
		for bin, count := range row {
			if count > 0 {
				totals[context] += count
				e.spread += int(count) * ints.Log2(uint64(bin%(1<<baseBits)*2+1)<<(bin>>baseBits)>>1)
			}
		}
		points, zeros = points+totals[context], zeros+row[0]
	}
	e.lowest, e.highest = 0, uint32(len(totals)-1)
	for sum := totals[e.highest]; sum < rareContext && e.highest > 0; sum += totals[e.highest] {
		e.highest--
	}
	for sum := totals[0]; sum < rareContext && e.lowest < e.highest; sum += totals[e.lowest] {
		e.lowest++
	}
	// Nonzero residuals stand for the size of the output, and all residuals for the time.
	size, time := bits.Len32(points-zeros), bits.Len32(points)
	e.coarse = uint32(min(max((18-size)/3, 0), 2))
	for e.coarse > 0 && points >= fewTablesFrom && (e.highest-e.lowest+1)>>e.coarse < fewTables {
		e.coarse--
	}
	e.precision = uint32(min(max(time/2+2, minPrecision+1), 10))
	if time > 16 && size < time-2 { // nearly all zeros, which coarse frequencies would overcharge
		e.precision = maxPrecision
	}
	// One table's number is left for skipped points.
	e.lowest, e.highest = e.lowest>>e.coarse, min(e.highest>>e.coarse, e.lowest>>e.coarse+contextCount>>e.coarse-2)
	for (e.tables()+1)<<e.precision > maxSlots {
		e.precision--
	}
}

// writeTables leaves the counts at 0, ready for the next block.
func (e *Encoder) writeTables() {
	for table, context := 0, uint32(0); table < e.tables(); table++ {
		var room [maxTokens]uint32
		var occurring [skipContext]uint32
		contexts, merged := occurring[:0], room[:e.tokens()]
		for ; context < skipContext && e.shape.table(context) == uint32(table); context++ {
			if row := e.row(context); e.totals[context] > 0 {
				for token := range merged {
					merged[token] += row[e.bin(uint32(token))]
				}
				clear(row[:])
				contexts = append(contexts, context)
			}
		}
		t := rootsOf(merged, e.precision)
		t.write(&e.head)
		t.allot(e.precision, func(token, start, frequency uint32) {
			for _, c := range contexts {
				e.table[c*binCount+e.bin(token)] = start<<16 | frequency
			}
		})
	}
	e.table[skipContext*binCount] = 1 << e.precision
}
