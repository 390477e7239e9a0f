package predict

import (
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/ints"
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
	d.wide, d.room = newRing(&d.grid, d.wide), element.Resize(d.room, 2*d.Cols)
	cells, above := d.room[:d.Cols], d.room[d.Cols:]
	clear(above)
	for plane := range d.Planes {
		coder.Next(d.stride)
		for row := 1; row <= d.Rows; row++ {
			d.readWeights(plane, row)
			at, flags := d.gradientAt(plane, row), d.flags[plane*d.planeCells+row*d.stride:][:len(cells)]
			startRow(cells, coder.Next(d.stride), flags, d.wide[at-d.stride:], d.taps[1].wide(), d.taps[2].wide(), d.taps[3].wide())
			for far := d.reaching()[len(nearTaps):]; len(far) > 0; far = far[len(farTaps):] {
				addFarTerms(cells, flags, d.wide[at+int(far[0].offset)-d.stride-1:], d.stride, (*[len(farTaps)]tap)(far))
			}
			values := ints.Unsigned(d.row(plane, row))
			finishRow(values, above, cells, flags, d.wide[at:], d.taps[0].weights)
			above = values
		}
	}
}

// startRow sets each cell to its residual and the terms of the row above, whose gradients it is given.
func startRow(cells, residuals []uint32, flags []byte, above []int64, upLeft, up, upRight int64) {
	residuals, flags = residuals[:len(cells)], flags[:len(cells)]
	const half = 1 << (fractionBits - 1 - weightShift + 32)
	sum, next := above[0]*up, above[0]*upLeft
	for i, gradient := range above[1:][:len(cells)] {
		cell := ints.Unzigzag(residuals[i]) << fractionBits
		if flags[i]&noLeft == 0 {
			cell += term(sum + gradient*upRight + half)
		}
		cells[i], sum, next = cell, next+gradient*up, gradient*upLeft
	}
}

// addFarTerms is given the earlier plane's gradients from above left of the first cell on.
func addFarTerms(cells []uint32, flags []byte, gradients []int64, stride int, taps *[len(farTaps)]tap) {
	var w [len(farTaps)]int64
	for k, t := range taps {
		w[k] = t.wide()
	}
	n := len(cells)
	up, here, down, flags := gradients[1:][:n+1], gradients[stride:][:n+2], gradients[2*stride+1:][:n], flags[:n]
	for i := 0; i < n && i+2 < len(here) && i+1 < len(up); i++ {
		if flags[i]&noLeft == 0 {
			cells[i] += term(here[i+1]*w[0] + here[i]*w[1] + up[i]*w[2] + here[i+2]*w[3] + down[i]*w[4] + up[i+1]*w[5])
		}
	}
}

// finishRow applies the tap to the left, and stores the row's gradients.
func finishRow(values, above, cells []uint32, flags []byte, gradients []int64, weights [2]int16) {
	n := len(values)
	above, cells, flags = above[:n], cells[:n], flags[:n]
	out := gradients[:n]
	var value uint32
	var fromLeft, fromAbove int32
	for i, cell := range cells {
		if flag := flags[i]; flag == 0 {
			rise := int32(value - above[i])
			step := (int32(cell) + fromLeft*int32(weights[0]) + fromAbove*int32(weights[1])) >> fractionBits
			value, fromLeft, fromAbove = value+uint32(step), int32(int16(step)), int32(int16(step+rise))
		} else {
			last := value
			if value = above[i] + cell>>fractionBits; flag&noLeft == 0 {
				value = last + uint32(int32(cell)+fromLeft*int32(weights[0])+fromAbove*int32(weights[1]))>>fractionBits
			}
			pair := gradient(value, last, above[i], uint32(flag))
			fromLeft, fromAbove = int32(int16(pair)), int32(pair)>>16
		}
		values[i], out[i] = value&(1<<ValueBits-1), int64(fromLeft)+int64(fromAbove)<<32
	}
	gradients[n] = 0
}
