package deflate

// The alphabet in which a dynamic block lists the lengths of its codes (RFC 1951, section 3.2.7).
const (
	repeatLast      = 16 // 3 to 6 times
	repeatZero      = 17 // 3 to 10 times
	repeatZeroLong  = 18 // 11 to 138 times
	headerSymbols   = 19
	maxHeaderLength = 7
)

var (
	headerOrder     = [headerSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	headerExtraBits = [headerSymbols]uint8{repeatLast: 2, repeatZero: 3, repeatZeroLong: 7}
)

// dynamicCodes are the codes of a dynamic block, with the header that describes them.
type dynamicCodes struct {
	literals, distances code
	header              code
	items               []headerItem
	listed              int // how many lengths of the header's own code are written
}

type headerItem struct{ symbol, extra uint8 }

// build makes the codes' lengths and returns the size of the header in bits.
func (d *dynamicCodes) build(literalCounts, distanceCounts []uint32) int {
	d.literals.build(literalCounts, maxCodeLength)
	d.distances.build(distanceCounts, maxCodeLength)
	d.items = d.items[:0]
	d.describe(d.literals.lengths[:d.literals.size])
	d.describe(d.distances.lengths[:d.distances.size])

	var counts [headerSymbols]uint32
	size := 5 + 5 + 4
	for _, item := range d.items {
		counts[item.symbol]++
		size += int(headerExtraBits[item.symbol])
	}
	d.header.build(counts[:], maxHeaderLength)
	d.listed = headerSymbols
	for d.listed > 4 && d.header.lengths[headerOrder[d.listed-1]] == 0 {
		d.listed--
	}
	return size + 3*d.listed + d.header.cost(counts[:])
}

// describe adds the items for one code. No run goes on from one code into the next.
func (d *dynamicCodes) describe(lengths []uint8) {
	for len(lengths) > 0 {
		length := lengths[0]
		run := 1
		for run < len(lengths) && lengths[run] == length {
			run++
		}
		lengths = lengths[run:]
		if length != 0 {
			d.items = append(d.items, headerItem{symbol: length})
			run--
		}
		for run > 0 {
			item, taken := nextItem(length, run)
			d.items = append(d.items, item)
			run -= taken
		}
	}
}

// nextItem returns the item that takes the most of a run of equal lengths, and how many it takes.
func nextItem(length uint8, run int) (item headerItem, taken int) {
	switch {
	case run < 3:
		return headerItem{symbol: length}, 1
	case length != 0:
		taken = min(run, 6)
		return headerItem{repeatLast, uint8(taken - 3)}, taken
	case run <= 10:
		return headerItem{repeatZero, uint8(run - 3)}, run
	default:
		taken = min(run, 138)
		return headerItem{repeatZeroLong, uint8(taken - 11)}, taken
	}
}

// write finishes the codes and writes the header.
func (d *dynamicCodes) write(b bitWriter) bitWriter {
	d.literals.assignWords()
	d.distances.assignWords()
	d.header.assignWords()
	b = b.put(uint64(d.literals.size-firstLength), 5)
	b = b.put(uint64(d.distances.size-1), 5)
	b = b.put(uint64(d.listed-4), 4)
	for _, symbol := range headerOrder[:d.listed] {
		b = b.put(uint64(d.header.lengths[symbol]), 3).flush()
	}
	for _, item := range d.items {
		b = b.put(uint64(d.header.words[item.symbol]), uint64(d.header.lengths[item.symbol]))
		b = b.put(uint64(item.extra), uint64(headerExtraBits[item.symbol])).flush()
	}
	return b
}
