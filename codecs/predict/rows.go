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
	d.wide, d.room = newRing(&d.grid, d.wide), element.Resize(d.room, d.Cols)
	above := d.room
	clear(above)
	for plane := range d.Planes {
		coder.Next(d.stride)
		for row := 1; row <= d.Rows; row++ {
			d.readWeights(plane, row)
			at, flags := d.gradientAt(plane, row), d.flags[plane*d.planeCells+row*d.stride:]
			values := ints.Unsigned(d.row(plane, row))
			clear(values)
			for far := d.reaching()[len(nearTaps):]; len(far) > 0; far = far[len(farTaps):] {
				addFarTerms(values, d.wide[at+int(far[0].offset)-d.stride-1:], d.stride, (*[len(farTaps)]tap)(far))
			}
			finishRow(values, above, coder.Next(d.stride), flags, d.wide[at-d.stride:], (*[len(nearTaps)]tap)(d.taps))
			above = values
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
		cells[i] += term(here[i]*w[0] + left[i]*w[1] + up[i]*w[2] + right[i]*w[3] + down[i]*w[4] + upRight[i]*w[5])
	}
}

// finishRow turns the far terms in values into the row's values. It is given the gradients from the row above on, and
// stores this row's behind them. The tap to the left stays narrow, because each value waits for it.
func finishRow(values, above, residuals []uint32, flags []byte, gradients []int64, taps *[len(nearTaps)]tap) {
	const half = 1 << (fractionBits - 1 - weightShift + 32)
	n := len(values)
	above, residuals, flags = above[:n], residuals[:n], flags[:n]
	upRights, out := gradients[1:][:n], gradients[n+1:][:n]
	w := [...]int64{int64(taps[0].weights[0]), int64(taps[0].weights[1]), taps[1].wide(), taps[2].wide(), taps[3].wide()}
	sum, next := gradients[0]*w[3], gradients[0]*w[2]
	var value uint32
	var dx, dy int32
	for i, upRight := range upRights {
		residual := ints.Unzigzag(residuals[i])
		known := int32(values[i] + residual<<fractionBits + term(sum+upRight*w[4]+half))
		sum, next = next+upRight*w[3], upRight*w[2]
		step := (known + dx*int32(w[0]) + dy*int32(w[1])) >> fractionBits
		if flag := flags[i]; flag == 0 {
			value, dx, dy = value+uint32(step), int32(int16(step)), int32(int16(step+int32(value-above[i])))
		} else {
			last := value
			if value += uint32(step); flag&noLeft != 0 {
				value = above[i] + residual
			}
			pair := gradient(value, last, above[i], uint32(flag))
			dx, dy = int32(int16(pair)), int32(pair)>>16
		}
		values[i], out[i] = value&(1<<ValueBits-1), int64(dx)+int64(dy)<<32
	}
	gradients[2*n+1] = 0
}
