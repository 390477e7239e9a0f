package predict

import (
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
	"github.com/gridpress/gridpress/internal/simd"
)

// maxBand is the most rows that decode at once.
const maxBand = 2 * simd.Lanes

// runUp is how many cells before a row the kernel starts.
const runUp = 2

// minStride keeps the tiles in which the kernel turns rows into lanes from overlapping.
const minStride = 8 + 2

// laneWeights has each row's weights for the near taps: the even rows of a band, then the odd ones.
type laneWeights [2][len(nearTaps)][simd.Lanes][2]int16

// Source is an entropy decoder, with the methods of the one in package rans.
type Source interface {
	Reset(r *wire.Reader, count int, flags []byte) error
	Next(n int) []uint32
	Finish() error
}

// Decoder keeps the buffers that decoding needs.
type Decoder struct {
	grid
	weights weights
	lanes   laneWeights
	spans   []span   // those of the band; a span from row 0 starts with the row of holes
	band    []uint32 // the row above, then the band's cells, which start as all that is known without the near taps
	side    varbits.Reader
}

// Decode fills f.Values from what Encoder.Append wrote.
func (d *Decoder) Decode(f *field.Field, r *wire.Reader, coder Source) error {
	d.model = model{[2]int{r.Count(f.Planes - 1), r.Count(f.Planes - 1)}, r.Count(1 << 24)}
	d.side.Reset(r.Section())
	if d.groupRows == 0 {
		r.Fail("a group has no rows")
	}
	if r.Err() != nil {
		return r.Err()
	}
	d.reset(f, 2+maxBand/(f.Rows+1))
	if err := coder.Reset(r, d.cells(), d.flags); err != nil {
		return err
	}
	height, vector := d.bandHeight()
	room := height
	if vector {
		room = maxBand + 1
	}
	d.band = element.Resize(d.band, (1+room)*d.stride+2*slack)
	clear(d.band[:d.stride])
	d.weights = lorenzoWeights
	for first, total := 0, f.Planes*d.planeRows; first < total; first += height {
		rows := min(height, total-first)
		d.prepareBand(coder, first, rows)
		above := d.gradientAt(d.spans[0].plane, max(d.spans[0].row-1, 0))
		if d.band[d.stride-1] = noLeft | noUp; vector {
			wavefrontVector(d.band, d.gradients[above-runUp:], d.stride, d.stride, rows, &d.lanes)
			d.storeBand(rows, false)
		} else {
			d.storeBand(rows, true)
		}
	}
	return coder.Finish()
}

// bandHeight returns how many rows decode at once, and whether the kernel does it.
func (d *Decoder) bandHeight() (rows int, vector bool) {
	rows = min(maxBand, d.Planes*d.planeRows)
	if simd.Active == simd.AVX2 {
		rows = min(rows, maxBand/2)
	}
	// The far taps reach one row down, and that row must be in an earlier band.
	if d.lags != [2]int{} {
		rows = min(rows, d.Rows)
	}
	if simd.Active == simd.Portable || d.stride < minStride || rows < 4 {
		return 1, false
	}
	return rows, true
}

// prepareBand reads the residuals and weights of that many rows, and applies the far taps.
func (d *Decoder) prepareBand(coder Source, first, rows int) {
	d.spans = d.spans[:0]
	for lane := 0; lane < rows; {
		s := span{(first + lane) / d.planeRows, (first + lane) % d.planeRows, 1}
		var far []tap
		if s.row > 0 {
			s.rows = min(d.rowsLeft(s.row), rows-lane)
			fresh := d.startsGroup(s.plane, s.row)
			if fresh {
				d.weights.read(&d.side, d.weightCount())
			}
			if fresh || s.row == 1 {
				d.setTaps(s.plane, &d.weights)
			}
			far = d.reaching()[len(nearTaps):]
			for i := lane; i < lane+s.rows; i++ {
				for k := range nearTaps {
					d.lanes[i%2][k][i/2] = d.taps[k].weights
				}
			}
		}
		cells, flags := d.band[(1+lane)*d.stride:], d.flags[(first+lane)*d.stride:]
		for done, count := 0, s.rows*d.stride; done < count; done += tile {
			n := min(tile, count-done)
			d.filter(cells[done:], n, d.gradientAt(s.plane, s.row)+done, far)
			prepare(cells[done:][:n], coder.Next(n), flags[done:])
		}
		d.spans = append(d.spans, s)
		lane += s.rows
	}
}

// prepare adds each cell's residual and flags to its sum. All have slack.
func prepare(sums, residuals []uint32, flags []byte) {
	if n := simd.Whole(simd.RoundUp(len(sums))); n > 0 {
		prepareVector(sums[:n], residuals[:n], flags[:n])
		return
	}
	for i, z := range residuals {
		flag := uint32(flags[i])
		sums[i] = sums[i]&(flag&noLeft-1) + ints.Unzigzag(z)<<fractionBits + flag
	}
}

// finishRow applies the near taps to a band of one row, and stores its gradients.
func (d *Decoder) finishRow(s span) {
	cells, above := d.band[d.stride:][:d.Cols], d.band[:d.Cols]
	if s.row == 0 {
		copy(cells, above)
		return
	}
	at := d.gradientAt(s.plane, s.row)
	out, up := d.gradients[at:][:len(cells)], d.gradients[at-d.stride+1:][:len(cells)]
	w := &d.lanes[0]
	wLeft, wUpLeft, wUp, wUpRight := w[0][0], w[1][0], w[2][0], w[3][0]
	var value, left, upLeft uint32
	upper := d.gradients[at-d.stride]
	for i, cell := range cells {
		next := value + (cell+dot(upLeft, wUpLeft)+dot(upper, wUp)+dot(up[i], wUpRight)+dot(left, wLeft))>>fractionBits
		if cell&noLeft != 0 {
			next = above[i] + cell>>fractionBits
		}
		left, upLeft, upper = gradient(next, value, above[i], cell), upper, up[i]
		value = next & (1<<ValueBits - 1)
		cells[i], out[i] = value, left
	}
	d.gradients[at+d.Cols] = 0
}

// storeBand copies the band's values to the field, and keeps what the next band needs.
func (d *Decoder) storeBand(rows int, unfinished bool) {
	lane := 0
	for i, s := range d.spans {
		switch {
		case unfinished:
			d.finishRow(s)
		case s.row == 0:
		case d.lags != [2]int{}:
			d.setGradients(s.plane, s.row, s.rows, d.band[lane*d.stride:])
		case i == len(d.spans)-1:
			d.setGradients(s.plane, s.row+s.rows-1, 1, d.band[(rows-1)*d.stride:])
		}
		for row := s.row; row < s.row+s.rows; row++ {
			if lane++; row > 0 {
				copy(ints.Unsigned(d.row(s.plane, row)), d.band[lane*d.stride:])
			}
		}
	}
	copy(d.band[:d.stride], d.band[rows*d.stride:])
}
