package jpeg2000

import (
	"math/bits"

	"github.com/gridpress/gridpress/internal/simd"
)

// A code block is scanned in stripes of four rows, column by column. A tile is eight columns of a stripe with a border
// of its neighbours all round, as bits of one word in scanning order. So the samples that a pass visits, and each
// one's context, come from a few shifts, and the others cost nothing.
const (
	maxBlockSide = 64
	columnBits   = 6
	tileColumns  = 8
	tileStride   = maxBlockSide/tileColumns + 1 // a spare tile takes the borders of the stripes' ends
	firstTile    = tileStride + 1
	tileCount    = (maxBlockSide/4+2)*tileStride + 2

	everyColumn = 0x041041041041 << columnBits // the top border bit of each column
	firstColumn = 0b011110 << columnBits
	lastColumn  = 0b011110 << (tileColumns * columnBits)
	topRow      = everyColumn << 1
	bottomRow   = everyColumn << 4
	signBit     = 1 << 31
)

type tile struct {
	significant, negative uint64    // with borders
	visited               uint64    // by this plane's significance pass
	refined               uint64    // in an earlier plane
	inside                uint64    // the samples that exist
	origin                uint64    // the index of its first sample
	_                     [2]uint64 // fills a cache line
}

// blockDecoder decodes one code block after another (annex D).
type blockDecoder struct {
	arithmetic
	significance, sign *[1 << 15]byte
	end                int // of the tiles in use

	offsets [64]byte // from a bit of a tile to its sample, counted from the tile's origin
	tiles   [tileCount]tile

	// Sign and twice the magnitude. The lowest bit that is set puts a value in the middle of what later planes,
	// if they were cut off, would have told apart.
	samples [maxBlockSide * maxBlockSide]uint32
}

func newBlockDecoder() *blockDecoder {
	d := &blockDecoder{sign: &sharedTables().sign}
	d.buildTables()
	for i := range 4 * tileColumns {
		d.offsets[centre+i/4*columnBits+i%4] = byte(i%4*maxBlockSide + i/4)
	}
	return d
}

// decode writes a block's coefficients to their place in an image.
func (d *blockDecoder) decode(block *codeBlock, image []int32, stride int) {
	d.decodeSamples(block)
	for y := range block.height {
		row := image[(block.y+y)*stride+block.x:][:block.width]
		if block.passes > 0 {
			takeSamples(row, d.samples[y*maxBlockSide:][:block.width])
		} else {
			clear(row)
		}
	}
}

// decodeFloats is decode for quantized coefficients.
func (d *blockDecoder) decodeFloats(block *codeBlock, image []float32, stride int) {
	d.decodeSamples(block)
	for y := range block.height {
		row := image[(block.y+y)*stride+block.x:][:block.width]
		if block.passes > 0 {
			dequantize(row, d.samples[y*maxBlockSide:][:block.width], block.step)
		} else {
			clear(row)
		}
	}
}

// decodeSamples runs a block's passes. Its first bit plane has only the cleanup pass.
func (d *blockDecoder) decodeSamples(block *codeBlock) {
	if block.passes == 0 {
		return
	}
	d.start(block.data)
	d.layOut(block)
	for pass := passCleanup; pass < passCleanup+block.passes; pass++ {
		plane := block.planes - 1 - pass/passesInPlane
		d.runPass(pass%passesInPlane, uint32(1)<<plane)
	}
}

// takeSamples converts samples to integers, and leaves zeros for the next block.
func takeSamples(dst []int32, samples []uint32) {
	if n := simd.Whole(len(samples)); n > 0 {
		takeSamplesVector(dst[:n], samples[:n])
		dst, samples = dst[n:], samples[n:]
	}
	for i, sample := range samples {
		sign := int32(sample) >> 31
		magnitude := int32(sample &^ signBit >> 1)
		dst[i] = (magnitude ^ sign) - sign
		samples[i] = 0
	}
}

// layOut prepares the tiles of a block.
func (d *blockDecoder) layOut(block *codeBlock) {
	d.significance = &sharedTables().significance[block.orientation]
	clear(d.tiles[:firstTile+(shrink(block.height, 2)+1)*tileStride])
	for y := 0; y < block.height; y += 4 {
		rows := uint64(1<<min(4, block.height-y)-1) * topRow
		for x := 0; x < block.width; x += tileColumns {
			d.end = firstTile + y/4*tileStride + x/tileColumns + 1
			columns := uint64(1)<<((min(tileColumns, block.width-x)+1)*columnBits) - 1
			d.tiles[d.end-1] = tile{inside: rows & columns, origin: uint64(y*maxBlockSide + x)}
		}
	}
}

// The passes of a bit plane, in their order.
const (
	passSignificance = iota
	passRefinement
	passCleanup
	passesInPlane
)

// runPass decodes a pass of the plane whose unit is twice half.
func (d *blockDecoder) runPass(pass int, half uint32) {
	switch {
	case !simd.OnX86():
		d.runPassPortable(pass, half)
	case pass == passSignificance:
		propagateBMI2(d, half)
	case pass == passRefinement:
		refineBMI2(d, half)
	default:
		cleanUpBMI2(d, half)
	}
}

func (d *blockDecoder) runPassPortable(pass int, half uint32) {
	for i := firstTile; i < d.end; i++ {
		t := &d.tiles[i]
		before := t.significant
		switch pass {
		case passSignificance:
			d.propagate(t, half)
		case passRefinement:
			d.refine(t, half)
		case passCleanup:
			d.cleanUp(t, half)
		}
		if t.significant != before {
			d.shareBorders(i)
		}
	}
}

// beside returns the samples with a significant neighbour.
func beside(significant uint64) uint64 {
	vertical := significant<<1 | significant>>1
	column := vertical | significant
	return vertical | column<<columnBits | column>>columnBits
}

// propagate is the significance propagation pass (D.3.1), over the samples beside a significant one.
func (d *blockDecoder) propagate(t *tile, half uint32) {
	open := t.inside &^ t.significant
	for todo := beside(t.significant) & open; todo != 0; {
		bit := todo & -todo
		corner := (bits.TrailingZeros64(todo) - centre) & 63
		t.visited |= bit
		todo ^= bit
		if d.decide(d.significance[t.significant>>corner&neighbours]) != 0 {
			d.turnSignificant(t, corner, half)
			todo |= (south | east>>1 | east | east<<1) << corner & open
		}
	}
}

// refine is the magnitude refinement pass (D.3.3), over the samples that were significant before this plane.
func (d *blockDecoder) refine(t *tile, half uint32) {
	todo := t.significant & t.inside &^ t.visited
	crowded := beside(t.significant) &^ t.refined
	for left := todo; left != 0; left &= left - 1 {
		at := bits.TrailingZeros64(left) & 63
		decision := d.decide(byte(contextRefinement + crowded>>at&1 + t.refined>>at&1*2))
		d.samples[t.origin+uint64(d.offsets[at])] ^= (3 - 2*uint32(decision)) * half
	}
	t.refined |= todo
}

// cleanUp is the cleanup pass (D.3.4), over all other samples. A column far from significant ones is coded as a run.
func (d *blockDecoder) cleanUp(t *tile, half uint32) {
	const wholeColumn, aroundColumn = 0b1111, 1<<(3*columnBits) - 1
	for todo := t.inside &^ t.significant &^ t.visited; todo != 0; {
		at := bits.TrailingZeros64(todo) & 63
		corner := (at - centre) & 63
		// Only a column's top sample starts four bits in a row.
		if todo>>at&wholeColumn == wholeColumn && t.significant>>corner&aroundColumn == 0 {
			if d.decide(contextRun) == 0 {
				todo &^= wholeColumn << at
				continue
			}
			run := d.decide(contextUniform) << 1
			run |= d.decide(contextUniform)
			todo &^= (2<<run - 1) << at
			d.turnSignificant(t, corner+int(run), half)
			continue
		}
		todo &= todo - 1
		if d.decide(d.significance[t.significant>>corner&neighbours]) != 0 {
			d.turnSignificant(t, corner, half)
		}
	}
	t.visited = 0
}

// turnSignificant decodes the sign of the sample whose neighbourhood starts at corner.
func (d *blockDecoder) turnSignificant(t *tile, corner int, half uint32) {
	entry := d.sign[t.significant>>corner&cross|t.negative>>corner&cross<<1]
	negative := d.decide(entry>>1) ^ uint64(entry&1)
	at := (corner + centre) & 63
	t.significant |= 1 << at
	t.negative |= negative << at
	d.samples[t.origin+uint64(d.offsets[at])] = uint32(negative)*signBit | 3*half
}

// shareBorders copies a tile's edges to the borders of its eight neighbours. No context asks for a diagonal's sign.
func (d *blockDecoder) shareBorders(i int) {
	const across, down = tileColumns * columnBits, 4
	t := &d.tiles[i]
	west := t.significant & firstColumn << across
	east := t.significant & lastColumn >> across
	for side, edge := range [3]uint64{west, t.significant, east} {
		const top = topRow | topRow<<columnBits | topRow>>columnBits
		const bottom = bottomRow | bottomRow<<columnBits | bottomRow>>columnBits
		d.tiles[i+side-1].significant |= edge
		d.tiles[i+side-1-tileStride].significant |= edge & top << down
		d.tiles[i+side-1+tileStride].significant |= edge & bottom >> down
	}
	d.tiles[i-1].negative |= t.negative & firstColumn << across
	d.tiles[i+1].negative |= t.negative & lastColumn >> across
	d.tiles[i-tileStride].negative |= t.negative & topRow << down
	d.tiles[i+tileStride].negative |= t.negative & bottomRow >> down
}
