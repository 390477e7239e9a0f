package deflate

import "math/bits"

// maxSymbols is the size of the largest alphabet, that of the fixed code of literals.
const maxSymbols = 288

// A code is a Huffman code.
type code struct {
	lengths [maxSymbols]uint8
	words   [maxSymbols]uint16 // reversed, ready to be written
	size    int                // one more than the last symbol that has a word
}

// cost returns the number of bits that symbols with these counts take.
func (c *code) cost(counts []uint32) int {
	total := 0
	for symbol, count := range counts {
		total += int(count) * int(c.lengths[symbol])
	}
	return total
}

// assignWords derives the words from the lengths (RFC 1951, section 3.2.2).
func (c *code) assignWords() {
	var perLength, next [maxCodeLength + 1]uint16
	for _, length := range c.lengths[:c.size] {
		perLength[length]++
	}
	for length := 2; length <= maxCodeLength; length++ {
		next[length] = (next[length-1] + perLength[length-1]) << 1
	}
	for symbol, length := range c.lengths[:c.size] {
		c.words[symbol] = bits.Reverse16(next[length]) >> (16 - length)
		next[length]++
	}
}

// A node of a Huffman tree holds, from the high bits down, its count, its height and its number. Leaves have the
// numbers of their symbols.
type node uint64

const (
	numberMask  = 1<<16 - 1
	heightShift = 16
	countShift  = 32
)

func (n node) number() int { return int(n & numberMask) }

// weight orders nodes by count and then by height. The shape of the heap decides among equal ones.
func (n node) weight() node { return n >> heightShift }

// A heap has the lightest node at index 1. It must be a binary heap, moved just as zlib's is, for ties to fall alike.
type heap struct {
	nodes [512]node
	size  int
}

func (h *heap) push(n node) {
	h.size++
	h.nodes[h.size] = n
}

// sink puts n at an index, and moves it down to its place.
func (h *heap) sink(n node, index int) {
	// A node heavier than any other stands in for a missing right child.
	h.nodes[h.size+1] = 1 << 62
	for child := 2 * index; child <= h.size; child *= 2 {
		leftIsLighter := (h.nodes[child&511].weight() - h.nodes[(child+1)&511].weight()) >> 63
		child += 1 - int(leftIsLighter)
		if n.weight() <= h.nodes[child&511].weight() {
			break
		}
		h.nodes[index&511] = h.nodes[child&511]
		index = child
	}
	h.nodes[index&511] = n
}

// build sets the lengths of the code that zlib makes for these counts.
func (c *code) build(counts []uint32, limit uint8) {
	var h heap
	clear(c.lengths[:len(counts)])
	c.size = 0
	for symbol, count := range counts {
		if count != 0 {
			h.push(node(count)<<countShift | node(symbol))
			c.size = symbol + 1
		}
	}
	// zlib gives every code two words at least.
	for h.size < 2 {
		symbol := 0
		if c.size <= 2 {
			symbol = c.size
			c.size++
		}
		h.push(1<<countShift | node(symbol))
	}
	for index := h.size / 2; index >= 1; index-- {
		h.sink(h.nodes[index], index)
	}

	// The nodes at 2i and 2i+1 of joined are the children of the node with the number maxSymbols+i.
	joined := make([]uint16, 0, 2*maxSymbols)
	for h.size > 1 {
		first := h.nodes[1]
		h.size--
		h.sink(h.nodes[h.size+1], 1)
		second := h.nodes[1]
		count := first>>countShift + second>>countShift
		height := max(uint16(first.weight()), uint16(second.weight())) + 1
		h.sink(count<<countShift|node(height)<<heightShift|node(maxSymbols+len(joined)/2), 1)
		joined = append(joined, uint16(first.number()), uint16(second.number()))
	}
	c.setLengths(joined, limit)
}

// setLengths gives each leaf its depth in the tree, and then shortens the words that are over the limit.
func (c *code) setLengths(joined []uint16, limit uint8) {
	var depths [2 * maxSymbols]uint8
	var perLength [maxCodeLength + 1]int
	tooDeep := 0
	for i := len(joined) - 1; i >= 0; i-- {
		depth := depths[maxSymbols+i/2] + 1
		if depth > limit {
			depth = limit
			tooDeep++
		}
		depths[joined[i]] = depth
	}
	copy(c.lengths[:c.size], depths[:])
	if tooDeep == 0 {
		return
	}

	for _, length := range c.lengths[:c.size] {
		perLength[length]++
	}
	// Each round moves the deepest leaf that is not at the limit down, and makes a leaf from the limit its sibling.
	for ; tooDeep > 0; tooDeep -= 2 {
		length := limit - 1
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		perLength[length+1] += 2
		perLength[limit]--
	}
	// The leaves were joined from the rarest on, and take the lengths from the longest on.
	length := limit
	for _, number := range joined {
		if number >= maxSymbols {
			continue
		}
		for perLength[length] == 0 {
			length--
		}
		c.lengths[number] = length
		perLength[length]--
	}
}
