package predict

import (
	"github.com/gridpress/gridpress/internal/element"
)

// This file is the portable twin of the decoder's bands: it goes row by row. It holds a gradient in 64 bits, with the
// step from above in the upper half, and a tap's weights the other way round. The upper half of their product is then
// the tap's whole term, and six terms add up before the lower halves can carry.

func (t tap) wide() int64 {
	return int64(t.weights[1]>>weightShift) + int64(t.weights[0]>>weightShift)<<32
}

// term returns the upper half of a sum of products, in the units of the filter.
func term(products int64) uint32 { return uint32((products+1<<31)>>32) << weightShift }

func (d *Decoder) decodeRows(coder Source) {
	d.wide = newRing(&d.grid, d.wide)
	d.buffer = element.Resize(d.buffer, 2*d.stride+slack)
	values := d.buffer[:d.Cols]
	cells := d.buffer[d.stride:][:d.stride]
	clear(values)
	d.stack.firstRow = element.Resize(d.stack.firstRow, d.Cols)
	firstRow := d.stack.firstRow
	clear(firstRow)
	for plane := range d.Planes {
		coder.Read(cells, fractionBits) // This is the row of holes before the plane.
		if d.stacked {
			copy(values, firstRow)
		}
		for row := 1; row <= d.Rows; row++ {
			coder.Read(cells, fractionBits)
			d.decodeRow(values, cells, plane, row)
			if row == 1 {
				copy(firstRow, values)
			}
			d.deliver(values, d.stride, 1)
		}
	}
}

// decodeRow replaces the values of the row above by those of a row whose residuals are in cells.
func (d *Decoder) decodeRow(values, cells []uint32, plane, row int) {
	d.readWeights(plane, row)
	makeRoom(&d.grid, d.wide, row, 1)
	at := d.gradientAt(plane, row)
	for far := d.reaching()[len(nearTaps):]; len(far) > 0; far = far[len(farTaps):] {
		aboveLeft := at + int(far[0].offset) - d.stride - 1
		addFarTerms(cells[:d.Cols], d.wide[aboveLeft:], d.stride, (*[len(farTaps)]tap)(far))
	}
	near := (*[len(nearTaps)]tap)(d.taps)
	w := nearWeights{
		upLeft:  near[1].wide(),
		up:      near[2].wide(),
		upRight: near[3].wide(),
		leftX:   int32(near[0].weights[0]),
		leftY:   int32(near[0].weights[1]),
	}
	w.finishRow(values, cells, d.wide[at-d.stride:])
}

// addFarTerms is given the earlier plane's gradients from above left of the first cell on.
func addFarTerms(cells []uint32, gradients []int64, stride int, taps *[len(farTaps)]tap) {
	var w [len(farTaps)]int64
	for k, t := range taps {
		w[k] = t.wide()
	}
	n := len(cells)
	up := gradients[1:][:n]
	upRight := gradients[2:][:n]
	down := gradients[2*stride+1:][:n]
	left := gradients[stride:][:n]
	here := gradients[stride+1:][:n]
	right := gradients[stride+2:][:n]
	for i := range cells {
		if cells[i]&noLeft == 0 {
			inRow := here[i]*w[0] + left[i]*w[1] + right[i]*w[3]
			cells[i] += term(inRow + up[i]*w[2] + down[i]*w[4] + upRight[i]*w[5])
		}
	}
}

// nearWeights has the near taps' weights. The tap to the left stays narrow, because each value waits for it.
type nearWeights struct {
	upLeft, up, upRight int64
	leftX, leftY        int32
}

// finishRow replaces the values of the row above by this row's. It is given the gradients from the row above on, and
// stores this row's behind them.
func (w *nearWeights) finishRow(values, cells []uint32, gradients []int64) {
	n := len(values)
	own := gradients[n+1:]
	var value, dx, dy int32 // of the cell to the left
	for i := 0; i < n; i++ {
		cell := cells[i]
		if cell&(noLeft|noUp) == 0 {
			i += w.finishLinked(values[i:], cells[i:], gradients[i-1:], own[i:], value, dx, dy) - 1
			value = int32(values[i])
			dx = int32(own[i])
			dy = int32((own[i] + 1<<31) >> 32)
			continue
		}
		if cell&hole == hole {
			own[i] = 0
			value = int32(values[i])
			dx, dy = 0, 0
			continue
		}
		left := value
		value = int32(values[i] + cell>>fractionBits)
		if cell&noLeft == 0 {
			products := gradients[i-1]*w.upLeft + gradients[i]*w.up + gradients[i+1]*w.upRight
			value = left + w.step(cell, products, dx, dy)
		}
		pair := gradient(uint32(value), uint32(left), values[i], cell)
		dx = int32(int16(pair))
		dy = int32(pair) >> 16
		values[i] = uint32(value) & (1<<ValueBits - 1)
		own[i] = int64(dx) + int64(dy)<<32
	}
	own[n] = 0
}

// step returns a cell's step from the left, given the products of the taps above.
func (w *nearWeights) step(cell uint32, products int64, dx, dy int32) int32 {
	const half = 1 << (fractionBits - 1 - weightShift + 32)
	return (int32(cell+term(products+half)) + dx*w.leftX + dy*w.leftY) >> fractionBits
}

// finishLinked is finishRow for the cells up to the first that lacks a neighbour, and returns how many those are.
// above starts to the left of the first cell.
func (w *nearWeights) finishLinked(values, cells []uint32, above, out []int64, value, dx, dy int32) int {
	cells = cells[:len(values)]
	out = out[:len(values)]
	upRights := above[2:][:len(values)]
	sum := above[0]*w.upLeft + above[1]*w.up
	next := above[1] * w.upLeft
	for i, cell := range cells {
		if cell&(noLeft|noUp) != 0 {
			return i
		}
		g := upRights[i]
		step := w.step(cell, sum+g*w.upRight, dx, dy)
		sum, next = next+g*w.up, g*w.upLeft
		dx = int32(int16(step))
		dy = int32(int16(value - int32(values[i]) + step))
		value = value + step
		values[i] = uint32(value) & (1<<ValueBits - 1)
		out[i] = int64(dx) + int64(dy)<<32
	}
	return len(cells)
}
