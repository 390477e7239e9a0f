package predict

import (
	"slices"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/simd"
)

// This file decodes a band of rows at once, as a wavefront: each lane takes a row, two cells behind the row above.

// How many rows decode at once. Below minBand, one row at a time is quicker.
const (
	minBand = 4
	maxBand = 2 * simd.Lanes
)

// longRow is the length from which a band that is mostly empty would take many times the memory of its block.
const longRow = 1 << 12

const (
	runUp     = 2 // the kernel starts this many cells before a row, to fill its history
	tileSteps = 8 // it takes this many steps at a time, and writes them a tile late
)

// laneWeights has each row's weights for the near taps: the even rows of a band, then the odd ones.
type laneWeights [2][len(nearTaps)][simd.Lanes][2]int16

func (d *Decoder) decodeBands(coder Source, height int) {
	d.gradients = newRing(&d.grid, d.gradients)
	// The band's cells start on a vector's boundary.
	d.buffer = element.Resize(d.buffer, (maxBand+2)*d.stride+4*slack)
	d.room = d.buffer[simd.RoundUp(d.stride)-d.stride:]
	d.band = d.room[slack:]
	clear(d.band[:d.stride])
	// The row of holes before the first plane changes nothing, and needs no lane.
	coder.Read(d.band[d.stride:][:d.stride], fractionBits)
	total := d.Planes * d.planeRows
	for first := 1; first < total; first += height {
		rows := min(height, total-first)
		d.prepareBand(coder, first, rows)
		makeRoom(&d.grid, d.gradients, d.spans[0].row, min(rows, d.planeRows-d.spans[0].row))
		if slices.ContainsFunc(d.spans, d.hasValues) {
			d.finishBand(rows)
		} else {
			d.passBand()
		}
	}
}

// bandHeight returns how many rows the kernels can decode at once.
func (d *Decoder) bandHeight() int {
	heights := [...]int{simd.Portable: 0, simd.AVX2: maxBand / 2, simd.AVX512: maxBand}
	rows := min(d.Planes*d.planeRows, heights[simd.Active])
	// The far taps reach one row down, and that row must be in an earlier band.
	if d.lags != [2]int{} {
		return min(rows, d.Rows)
	}
	return rows
}

// prepareBand reads the residuals and weights of that many rows, and applies the far taps.
func (d *Decoder) prepareBand(coder Source, first, rows int) {
	d.spans = d.spans[:0]
	coder.Read(d.band[d.stride:][:rows*d.stride], fractionBits)
	for lane := 0; lane < rows; {
		s := span{(first + lane) / d.planeRows, (first + lane) % d.planeRows, 1}
		if s.row > 0 {
			s.rows = min(d.rowsLeft(s.row), rows-lane)
			d.readWeights(s.plane, s.row)
			far := d.reaching()[len(nearTaps):]
			if len(far) > 0 && d.hasValues(s) {
				cells := d.band[(1+lane)*d.stride:][:s.rows*d.stride]
				addTapsVector(cells, d.gradients, d.gradientAt(s.plane, s.row), far)
			}
		}
		for i := lane; i < lane+s.rows && d.stale > 0; i++ {
			d.stale--
			near := (*[len(nearTaps)]tap)(d.taps)
			lanes := &d.lanes[i&1]
			for k := range near {
				lanes[k][i>>1&(simd.Lanes-1)] = near[k].weights
			}
		}
		d.spans = append(d.spans, s)
		lane += s.rows
	}
}

// passBand finishes a band of holes. Each takes the value above it, and has no gradient.
func (d *Decoder) passBand() {
	for _, s := range d.spans {
		if s.row > 0 {
			d.deliver(d.band, 0, s.rows)
			clear(d.gradients[d.gradientAt(s.plane, s.row):][:s.rows*d.stride])
		}
	}
}

// finishBand applies the near taps. A lane outside its row makes nonsense, which the hole at the row's end
// keeps from the cells that count.
func (d *Decoder) finishBand(rows int) {
	steps := (runUp + d.Cols + 2*(rows-1) + tileSteps - 1) &^ (tileSteps - 1)
	d.skewed = element.Resize(d.skewed, maxBand*steps+tileSteps)
	d.band[d.stride-1] = noLeft | noUp
	above := d.gradientAt(d.spans[0].plane, max(d.spans[0].row-1, 0))
	aboveValues := d.room[slack-runUp:]
	cells := aboveValues[d.stride:]
	wavefrontVector(d.skewed, cells, aboveValues, d.gradients[above-runUp:], d.stride, steps, &d.lanes)
	values := d.skewed[tileSteps+runUp:]
	pitch := steps + 2
	// Without earlier planes, only the last row's gradients are needed again.
	kept := max(rows-2, 0)
	if d.lags != [2]int{} {
		kept = 0
	}
	ints.CopyRows(d.band[(1+kept)*d.stride:], values[kept*pitch:], d.stride, pitch, d.Cols, rows-kept)
	lane := 0
	for _, s := range d.spans {
		if s.row > 0 {
			d.deliverInPlace(values[lane*pitch:], pitch, s.rows)
			if d.lags != [2]int{} {
				d.setGradients(s.plane, s.row, s.rows, d.band[lane*d.stride:])
			} else if lane+s.rows == rows {
				d.setGradients(s.plane, s.row+s.rows-1, 1, d.band[(rows-1)*d.stride:])
			}
		}
		lane += s.rows
	}
	copy(d.band[:d.stride], d.band[rows*d.stride:])
}
