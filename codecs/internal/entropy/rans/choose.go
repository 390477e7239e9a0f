package rans

import "math/bits"

// row returns the count of each bin in a context.
func (e *Encoder) row(context uint32) *[binCount]uint32 {
	return (*[binCount]uint32)(e.counts.sums[context*binCount:])
}

var emptyRow [binCount]uint32

// rareContext is the count below which an outermost context is better off in its neighbour's table.
const rareContext = 150

const (
	// A block of fewTablesFrom points can pay for fewTables tables, however few of its residuals are not 0.
	fewTablesFrom, fewTables = 1 << 12, 3
	// finestTablesFrom is the logarithm of the number of nonzero residuals that amply pays for a table for each
	// context.
	finestTablesFrom = 18
	// maxCoarse lets at most four contexts share a table.
	maxCoarse = 2
	// usualPrecision keeps all tables in the decoder's cache.
	usualPrecision = 10
)

// chooseShape sizes the tables from the counts.
func (e *Encoder) chooseShape() {
	points, zeros := e.sumCounts()
	e.trimContexts()
	// Nonzero residuals stand for the size of the output, and all residuals for the time. Both are logarithms.
	size := bits.Len32(points - zeros)
	time := bits.Len32(points)
	e.coarse = uint32(min(max((finestTablesFrom-size)/3, 0), maxCoarse))
	for e.coarse > 0 && points >= fewTablesFrom && (e.highest-e.lowest+1)>>e.coarse < fewTables {
		e.coarse--
	}
	e.precision = uint32(min(max(time/2+2, minPrecision+1), usualPrecision))
	// Coarse frequencies would overcharge a large block that is nearly all zeros.
	if time > 16 && size < time-2 {
		e.precision = maxPrecision
	}
	e.lowest >>= e.coarse
	// One table's number is left for skipped points.
	e.highest = min(e.highest>>e.coarse, e.lowest+contextCount>>e.coarse-2)
	for (e.tables()+1)<<e.precision > maxSlots {
		e.precision--
	}
}

// sumCounts sets each context's total. It returns how many residuals there are, and how many of them are 0.
func (e *Encoder) sumCounts() (points, zeros uint32) {
	clear(e.totals[:])
	for context := range e.totals {
		row := e.row(uint32(context))
		if *row == emptyRow {
			continue
		}
		for _, count := range row {
			e.totals[context] += count
		}
		points += e.totals[context]
		zeros += row[0]
	}
	return points, zeros
}

// trimContexts sets the lowest and highest context that get a table. Rare ones beyond them share those.
func (e *Encoder) trimContexts() {
	e.lowest = 0
	e.highest = uint32(len(e.totals) - 1)
	for sum := e.totals[e.highest]; sum < rareContext && e.highest > 0; sum += e.totals[e.highest] {
		e.highest--
	}
	for sum := e.totals[0]; sum < rareContext && e.lowest < e.highest; sum += e.totals[e.lowest] {
		e.lowest++
	}
}

// writeTables writes the tables and fills e.table. It leaves the counts at 0, ready for the next block.
func (e *Encoder) writeTables() {
	context := uint32(0)
	for table := range e.tables() {
		var room [maxTokens]uint32
		var occurring [skipContext]uint32
		contexts := occurring[:0]
		merged := room[:e.tokens()]
		for ; context < skipContext && e.shape.table(context) == uint32(table); context++ {
			row := e.row(context)
			if e.totals[context] > 0 {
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
