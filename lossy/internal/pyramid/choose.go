package pyramid

const (
	// countedVectors is about how many of a band's vectors its tables are chosen from.
	countedVectors = 1024
	// changeCost is about what it takes to name another table.
	changeCost = 9 * costUnit
)

// chooseTables codes the best table for each context of a band that has those tokens.
func (e *Encoder) chooseTables(values []int32) {
	stride := len(values)/width/countedVectors | 1
	var used uint32 // a bit for each context
	var union int32 // no less than the largest magnitude
	for i := 0; i < len(values); i += stride * width {
		for _, token := range (*[width]int32)(values[i:]) {
			context, size := token&(contexts-1), magnitude(token>>contextBits)
			e.counts[context][size]++
			used |= 1 << context
			union |= size
		}
	}
	next := e.tables
	for context, table := range next {
		if used>>context&1 != 0 {
			counts := e.counts[context][:min(escape, union)+1]
			for counts[len(counts)-1] == 0 {
				counts = counts[:len(counts)-1]
			}
			best, cost := bestTable(counts, int(table), changeCost/uint64(stride))
			next[context] = uint8(best)
			e.cost += cost * uint64(stride)
			clear(counts)
		}
		prepareEncoding(int(next[context]))
	}
	e.codeTables(&next)
}

// bestTable returns the cheapest table for those counts of magnitudes, and its cost. Leaving the current table costs a
// penalty. For each shape it walks along the scales for as long as the cost falls.
func bestTable(counts []uint32, current int, penalty uint64) (best int, least uint64) {
	costOf := func(table int) (sum uint64) {
		prepareEncoding(table)
		for size, cost := range costTables[table][:len(counts)] {
			sum += uint64(cost) * uint64(counts[size])
		}
		return sum
	}
	best, least = current, costOf(current)
	scale := current / shapes
	for shape := range shapes {
		cost := costOf(scale*shapes + shape)
		for _, direction := range [...]int{1, -1} {
			for next := scale + direction; 0 <= next && next < scales; next += direction {
				nextCost := costOf(next*shapes + shape)
				if nextCost > cost {
					break
				}
				scale, cost = next, nextCost
			}
		}
		if cost+penalty < least {
			best, least = scale*shapes+shape, cost+penalty
		}
	}
	return best, least
}
