package deflate

// symbolCounts says how often each symbol occurs in a block.
type symbolCounts struct {
	literals  [literalSymbols]uint32
	distances [32]uint32
}

// add counts the symbols of a block. The bytes after the last sequence are literals.
func (c *symbolCounts) add(block []byte, sequences []sequence) {
	for _, s := range sequences {
		for _, literal := range block[:s.literals] {
			c.literals[literal]++
		}
		c.literals[firstLength+int(lengthSymbols[s.length])]++
		c.distances[s.distanceSymbol&31]++
		block = block[int(s.literals)+int(s.length)+minMatch:]
	}
	for _, literal := range block {
		c.literals[literal]++
	}
	c.literals[endOfBlock]++
}

// cost returns the number of bits that the symbols take under two codes, with their extra bits.
func (c *symbolCounts) cost(literals, distances *code) int {
	total := literals.cost(c.literals[:]) + distances.cost(c.distances[:distanceSymbols])
	for symbol, count := range c.literals[firstLength:] {
		total += int(count) * int(lengthExtraBits[symbol])
	}
	for symbol, count := range c.distances {
		total += int(count) * int(distanceExtraBits(uint8(symbol)))
	}
	return total
}

// writeSymbols writes the symbols of a block, up to its end.
func writeSymbols(b bitWriter, block []byte, sequences []sequence, literals, distances *code) bitWriter {
	for _, s := range sequences {
		if s.literals > 0 {
			b = writeLiterals(b, block[:s.literals], literals)
		}
		block = block[int(s.literals)+int(s.length)+minMatch:]
		b = b.putMatch(s, literals, distances).flush()
	}
	return writeLiterals(b, block, literals).putSymbol(literals, endOfBlock).flush()
}

func writeLiterals(b bitWriter, literals []byte, c *code) bitWriter {
	for ; len(literals) >= 3; literals = literals[3:] {
		b = b.putSymbol(c, int(literals[0]))
		b = b.putSymbol(c, int(literals[1]))
		b = b.putSymbol(c, int(literals[2])).flush()
	}
	for _, literal := range literals {
		b = b.putSymbol(c, int(literal))
	}
	return b.flush()
}

func (b bitWriter) putSymbol(c *code, symbol int) bitWriter {
	return b.put(uint64(c.words[symbol]), uint64(c.lengths[symbol]))
}

func (b bitWriter) putMatch(s sequence, literals, distances *code) bitWriter {
	symbol := lengthSymbols[s.length] & 31
	extra := uint64(lengthExtraBits[symbol])
	b = b.putSymbol(literals, firstLength+int(symbol))
	b = b.put(uint64(s.length)&(1<<(extra&63)-1), extra)

	extra = uint64(distanceExtraBits(s.distanceSymbol))
	b = b.putSymbol(distances, int(s.distanceSymbol))
	return b.put(uint64(s.distance)&(1<<(extra&63)-1), extra)
}
