package jpeg2000

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// Subband orientations: bit 0 is high-pass across, bit 1 high-pass down.
const (
	bandLL = iota
	bandHL
	bandLH
	bandHH
)

// maxPlanes leaves room in 32 bits for a coefficient's sign and the half unit below it.
const maxPlanes = 30

// codeBlock is a rectangle of one subband's coefficients, coded on its own.
type codeBlock struct {
	x, y, width, height int // among the coefficients, where each level's subbands lie side by side
	orientation         int
	planes, passes      int     // bit planes from the first that is not empty; coding passes received
	lengthBits          int     // 0 until a packet first includes the block
	step                float32 // of the quantization, under the irreversible wavelet
	data                []byte
}

// precinctBand is the code blocks that one subband gives to a precinct.
type precinctBand struct {
	blocks                []codeBlock
	columns, planes       int
	inclusion, zeroPlanes tagTree
}

type precinct []precinctBand

// shrink divides a size by 2^log2, rounding up.
func shrink(size, log2 int) int { return (size + 1<<log2 - 1) >> log2 }

// area is a rectangle among the coefficients, without its right and bottom edge.
type area struct {
	left, top, right, bottom int
}

// layOut divides a resolution into precincts and code blocks (B.5 to B.7).
func (c *codestream) layOut(resolution int) ([]precinct, error) {
	width, height := shrink(c.width, c.levels-resolution), shrink(c.height, c.levels-resolution)
	const largestPrecinct = 15
	logX, logY := largestPrecinct, largestPrecinct
	if c.precincts != nil {
		logX, logY = int(c.precincts[resolution]&15), int(c.precincts[resolution]>>4)
	}
	across, down := shrink(width, logX), shrink(height, logY)
	orientations := []int{bandLL}
	lowWidth, lowHeight := width, height
	if resolution > 0 {
		// A subband has half the samples of its resolution each way, and the same holds for its part of a precinct.
		orientations = []int{bandHL, bandLH, bandHH}
		lowWidth, lowHeight = shrink(width, 1), shrink(height, 1)
		logX, logY = logX-1, logY-1
	}
	// Each packet takes a byte at least.
	if logX < 0 || logY < 0 || across*down*c.layers > len(c.packets) {
		return nil, errShort
	}
	const maxBlocks = 1 << 22 // tiny blocks on a large image would cost far more memory than its samples
	blockX, blockY := min(c.blockX, logX), min(c.blockY, logY)
	if shrink(width, blockX)*shrink(height, blockY)*c.layers > maxBlocks {
		return nil, unsupported("more than %d code blocks", maxBlocks)
	}
	precincts := make([]precinct, across*down)
	for _, orientation := range orientations {
		subband := area{0, 0, lowWidth, lowHeight}
		if orientation&bandHL != 0 {
			subband.left, subband.right = lowWidth, width
		}
		if orientation&bandLH != 0 {
			subband.top, subband.bottom = lowHeight, height
		}
		planes, step := c.subband(resolution, orientation)
		for i := range precincts {
			part := subband.cell(i%across, i/across, logX, logY)
			if part.left < part.right && part.top < part.bottom {
				band := newPrecinctBand(part, blockX, blockY, codeBlock{orientation: orientation, step: step})
				band.planes = planes
				precincts[i] = append(precincts[i], band)
			}
		}
	}
	return precincts, nil
}

// cell returns what an area has of the cell at a column and row, when it is cut into cells of 2^logX by 2^logY.
func (a area) cell(column, row, logX, logY int) area {
	left := a.left + column<<logX
	top := a.top + row<<logY
	return area{left, top, min(left+1<<logX, a.right), min(top+1<<logY, a.bottom)}
}

// newPrecinctBand cuts an area into code blocks of 2^logX by 2^logY, which are otherwise like a pattern.
func newPrecinctBand(part area, logX, logY int, pattern codeBlock) precinctBand {
	columns, rows := shrink(part.right-part.left, logX), shrink(part.bottom-part.top, logY)
	band := precinctBand{
		blocks:     make([]codeBlock, columns*rows),
		columns:    columns,
		inclusion:  newTagTree(columns, rows),
		zeroPlanes: newTagTree(columns, rows),
	}
	for i := range band.blocks {
		cell := part.cell(i%columns, i/columns, logX, logY)
		pattern.x, pattern.y = cell.left, cell.top
		pattern.width, pattern.height = cell.right-cell.left, cell.bottom-cell.top
		band.blocks[i] = pattern
	}
	return band
}

// readPackets returns all code blocks, with their bytes.
func (c *codestream) readPackets() ([]*codeBlock, error) {
	resolutions := make([][]precinct, c.levels+1)
	var blocks []*codeBlock
	for i := range resolutions {
		var err error
		resolutions[i], err = c.layOut(i)
		if err != nil {
			return nil, err
		}
		for _, precinct := range resolutions[i] {
			for _, band := range precinct {
				for j := range band.blocks {
					blocks = append(blocks, &band.blocks[j])
				}
			}
		}
	}
	r := packetReader{src: c.packets}
	for i := range c.layers * len(resolutions) {
		resolution, layer := i/c.layers, i%c.layers
		if c.layerMajor {
			resolution, layer = i%len(resolutions), i/len(resolutions)
		}
		for _, precinct := range resolutions[resolution] {
			r.readPacket(precinct, layer)
			if r.err != nil {
				return nil, r.err
			}
		}
	}
	return blocks, nil
}

// packetReader reads packets (B.10). After an error its bits are all zeros.
type packetReader struct {
	src     []byte
	current byte
	unread  int // bits of current
	err     error
	pending []contribution
}

// contribution is the bytes that a packet gives to a block.
type contribution struct {
	block *codeBlock
	size  int
}

func (r *packetReader) readPacket(p precinct, layer int) {
	r.skipMarker(markerSOP, 6)
	r.current, r.unread = 0, 0
	r.pending = r.pending[:0]
	if r.bits(1) == 1 { // the packet is not empty
		for i := range p {
			for j := range p[i].blocks {
				r.readBlockHeader(&p[i], j, layer)
			}
		}
	}
	if r.current == 0xff { // a header does not end in that byte
		r.take(1)
	}
	r.skipMarker(markerEPH, 2)
	for _, one := range r.pending {
		data := r.take(one.size)
		if one.block.data == nil {
			one.block.data = data
		} else {
			one.block.data = append(one.block.data, data...)
		}
	}
}

func (r *packetReader) readBlockHeader(band *precinctBand, index, layer int) {
	const firstLengthBits = 3
	block := &band.blocks[index]
	x, y := index%band.columns, index/band.columns
	if block.lengthBits == 0 {
		if band.inclusion.read(r, x, y, layer+1) > layer {
			return
		}
		block.lengthBits = firstLengthBits
		block.planes = band.planes - band.zeroPlanes.read(r, x, y, band.planes+1)
	} else if r.bits(1) == 0 {
		return
	}
	passes := r.passCount()
	for r.bits(1) == 1 {
		block.lengthBits++
	}
	block.passes += passes
	sizeBits := block.lengthBits + bits.Len(uint(passes)) - 1
	switch {
	case r.err != nil:
	case block.planes > maxPlanes:
		r.err = unsupported("%d bit planes", block.planes)
	case sizeBits > 32 || block.passes > 3*block.planes-2:
		r.err = errors.New("a JPEG 2000 packet header is invalid")
	default:
		r.pending = append(r.pending, contribution{block, r.bits(sizeBits)})
	}
}

// passCount reads table B.4, in which a field of all ones leads on to the next.
func (r *packetReader) passCount() int {
	count := 1
	for _, width := range [...]int{1, 1, 2, 5, 7} {
		value := r.bits(width)
		count += value
		if value != 1<<width-1 {
			break
		}
	}
	return count
}

func (r *packetReader) bits(count int) (value int) {
	for range count {
		if r.unread == 0 {
			next := r.take(1)
			if r.err != nil {
				return 0
			}
			r.unread = 8
			if r.current == 0xff { // a zero bit is stuffed in after that byte
				r.unread = 7
			}
			r.current = next[0]
		}
		r.unread--
		value = value<<1 | int(r.current>>r.unread&1)
	}
	return value
}

func (r *packetReader) take(size int) []byte {
	if r.err == nil && size > len(r.src) {
		r.err = errShort
	}
	if r.err != nil {
		return nil
	}
	taken := r.src[:size:size]
	r.src = r.src[size:]
	return taken
}

func (r *packetReader) skipMarker(marker uint16, size int) {
	if len(r.src) >= size && binary.BigEndian.Uint16(r.src) == marker {
		r.src = r.src[size:]
	}
}

// tagTree codes a grid of numbers through the minima of ever larger squares (B.10.2). Its leaves come first.
type tagTree []tagLevel

type tagLevel struct {
	columns int
	nodes   []tagNode
}

type tagNode struct {
	atLeast int32
	known   bool
}

func newTagTree(columns, rows int) (tree tagTree) {
	for ; ; columns, rows = shrink(columns, 1), shrink(rows, 1) {
		tree = append(tree, tagLevel{columns, make([]tagNode, columns*rows)})
		if columns*rows == 1 {
			return tree
		}
	}
}

// read returns a leaf's number, or limit if it is no smaller.
func (t tagTree) read(r *packetReader, x, y, limit int) int {
	var value int32
	for level := len(t) - 1; level >= 0; level-- {
		node := &t[level].nodes[y>>level*t[level].columns+x>>level]
		node.atLeast = max(node.atLeast, value)
		for !node.known && int(node.atLeast) < limit {
			node.known = r.bits(1) == 1
			if !node.known {
				node.atLeast++
			}
		}
		value = node.atLeast
	}
	return int(value)
}
