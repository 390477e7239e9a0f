package predict

import (
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// This file is the portable twin of the decoder's bands: it goes row by row. It holds a gradient in 64 bits, with the step
// from above in the upper half, and a tap's weights the other way round. The upper half of their product is then the tap's
// whole term, and six terms add up before the lower halves can carry.

func (t tap) wide() int64 {
	return int64(t.weights[1]>>weightShift) + int64(t.weights[0]>>weightShift)<<32
}

// term returns the upper half of a sum of products, in the units of the filter.
func term(products int64) uint32 { return uint32((products+1<<31)>>32) << weightShift }

func (d *Decoder) decodeRows(coder Source) {
	d.wide, d.buffer = newRing(&d.grid, d.wide), element.Resize(d.buffer, 2*d.stride+slack)
	values, cells := d.buffer[:d.Cols], d.buffer[d.stride:][:d.stride]
	clear(values)
	for plane, done := 0, 0; plane < d.Planes; plane++ {
		coder.Read(cells, fractionBits)
		for row := 1; row <= d.Rows; row++ {
			coder.Read(cells, fractionBits)
			d.readWeights(plane, row)
			makeRoom(&d.grid, d.wide, row, 1)
			at, near := d.gradientAt(plane, row), (*[len(nearTaps)]tap)(d.taps)
			for far := d.reaching()[len(nearTaps):]; len(far) > 0; far = far[len(farTaps):] {
				addFarTerms(cells[:d.Cols], d.wide[at+int(far[0].offset)-d.stride-1:], d.stride, (*[len(farTaps)]tap)(far))
			}
			w := nearWeights{near[1].wide(), near[2].wide(), near[3].wide(), int32(near[0].weights[0]), int32(near[0].weights[1])}
			w.finishRow(values, cells, d.wide[at-d.stride:])
			done += copy(ints.Unsigned(d.Values[done:]), values)
			d.Settle(done)
		}
	}
}

// addFarTerms is given the earlier plane's gradients from above left of the first cell on.
func addFarTerms(cells []uint32, gradients []int64, stride int, taps *[len(farTaps)]tap) {
	var w [len(farTaps)]int64
	for k, t := range taps {
		w[k] = t.wide()
	}
	n := len(cells)
	up, upRight, down := gradients[1:][:n], gradients[2:][:n], gradients[2*stride+1:][:n]
	left, here, right := gradients[stride:][:n], gradients[stride+1:][:n], gradients[stride+2:][:n]
	for i := range cells {
		if cells[i]&noLeft == 0 {
			cells[i] += term(here[i]*w[0] + left[i]*w[1] + up[i]*w[2] + right[i]*w[3] + down[i]*w[4] + upRight[i]*w[5])
		}
	}
}

// nearWeights has those of the near taps. The tap to the left stays narrow, because each value waits for it.
type nearWeights struct {
	upLeft, up, upRight int64
	leftX, leftY        int32
}

// finishRow replaces the values of the row above by this row's. It is given the gradients from the row above on, and stores
// this row's behind them.
func (w *nearWeights) finishRow(values, cells []uint32, gradients []int64) {
	n := len(values)
	var value, dx, dy int32
	for i := 0; i < n; i++ {
		if cells[i]&(noLeft|noUp) == 0 {
			i += w.finishLinked(values[i:], cells[i:], gradients[i-1:], gradients[n+1+i:], value, dx, dy) - 1
			value, dx, dy = int32(values[i]), int32(gradients[n+1+i]), int32((gradients[n+1+i]+1<<31)>>32)
			continue
		}
		cell, last := cells[i], value
		if cell&hole == hole {
			gradients[n+1+i], value, dx, dy = 0, int32(values[i]), 0, 0
			continue
		}
		if value = int32(values[i] + cell>>fractionBits); cell&noLeft == 0 {
			value = last + w.step(cell, gradients[i-1]*w.upLeft+gradients[i]*w.up+gradients[i+1]*w.upRight, dx, dy)
		}
		pair := gradient(uint32(value), uint32(last), values[i], cell)
		dx, dy = int32(int16(pair)), int32(pair)>>16
		values[i], gradients[n+1+i] = uint32(value)&(1<<ValueBits-1), int64(dx)+int64(dy)<<32
	}
	gradients[2*n+1] = 0
}

// step returns a cell's step from the left, given the products of the taps above.
func (w *nearWeights) step(cell uint32, products int64, dx, dy int32) int32 {
	return (int32(cell+term(products+1<<(fractionBits-1-weightShift+32))) + dx*w.leftX + dy*w.leftY) >> fractionBits
}

// finishLinked is finishRow for the cells up to the first that lacks a neighbour, and returns how many those are. above
// starts to the left of the first.
func (w *nearWeights) finishLinked(values, cells []uint32, above, out []int64, value, dx, dy int32) int {
	cells, out, upRights := cells[:len(values)], out[:len(values)], above[2:][:len(values)]
	sum, next := above[0]*w.upLeft+above[1]*w.up, above[1]*w.upLeft
	for i, cell := range cells {
		if cell&(noLeft|noUp) != 0 {
			return i
		}
		g := upRights[i]
		step := w.step(cell, sum+g*w.upRight, dx, dy)
		sum, next = next+g*w.up, g*w.upLeft
		dx, dy, value = int32(int16(step)), int32(int16(value-int32(values[i])+step)), value+step
		values[i], out[i] = uint32(value)&(1<<ValueBits-1), int64(dx)+int64(dy)<<32
	}
	return len(cells)
}
