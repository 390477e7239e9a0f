package predict

import (
	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Source is an entropy decoder. It undoes a Sink and the zig-zag too, since its kernel does both in one pass.
type Source interface {
	// Reset reads a block that was encoded with that count and those flags.
	Reset(r *wire.Reader, count int, flags history.Flags) error
	// Read sets each cell to the next signed residual, shifted up by scale, with the point's flags below that. A
	// skipped point's residual is 0. Scale is the same for a whole block. The cells have [history.Batch] to spare.
	Read(cells []uint32, scale uint32)
	// Finish returns an error unless the block ended where it should.
	Finish() error
}

// Decoder keeps the buffers that decoding needs.
type Decoder struct {
	grid
	weights weights
	wide    []int64 // the ring of gradients, when decoding by rows
	lanes   laneWeights
	stale   int    // how many of the next rows have older weights in their lanes
	spans   []span // those of the band; a span from row 0 starts with the row of holes
	buffer  []uint32
	room    []uint32 // band, with slack around it
	band    []uint32 // the row above, then the band's cells: residuals and far terms, above the flags
	skewed  []uint32 // what the kernel makes of them: each row has a value for every step
	waiting []int32  // final values that the field has not taken yet
	side    varbits.Reader
	stack   stack
}

// Decode gives f the values that Encoder.Append wrote, in the stacked form or not. It does not use f.Values.
func (d *Decoder) Decode(f *field.Field, r *wire.Reader, coder Source, stacked bool) error {
	d.stacked = stacked
	const maxGroupRows = 1 << 24
	for i := range d.lags {
		d.lags[i] = r.Count(f.Planes - 1)
	}
	d.groupRows = r.Count(maxGroupRows)
	d.side.Reset(r.Section())
	if d.groupRows == 0 {
		r.Fail("a group has no rows")
	}
	if r.Err() != nil {
		return r.Err()
	}
	d.Field = f
	d.waiting = element.Resize(d.waiting, deliveredCells+f.Cols+field.PieceUnit)[:0]
	inStacks := stacked && d.canStack()
	if inStacks {
		d.reset(f, 1, f.Rows)
	} else {
		d.reset(f, 2+maxBand/(f.Rows+1), maxBand)
	}
	if err := coder.Reset(r, d.cells(), &d.grid); err != nil {
		return err
	}
	d.weights, d.stale = lorenzoWeights, 0
	height := d.bandHeight()
	switch {
	case inStacks:
		d.decodeStacks(coder)
	case stacked || height < minBand || d.stride > longRow && height < 2*minBand:
		d.decodeRows(coder)
	default:
		d.decodeBands(coder, height)
	}
	d.flush()
	return coder.Finish()
}

// readWeights brings the taps up to date for a row, which counts from 1.
func (d *Decoder) readWeights(plane, row int) {
	fresh := d.startsGroup(plane, row)
	if fresh {
		d.weights.read(&d.side, d.weightCount())
		d.stale = maxBand
	}
	if fresh || row == 1 {
		d.setTaps(plane, &d.weights, fresh)
	}
}

// deliveredCells is about how many values the field is given at once. They stay in the first-level cache.
const deliveredCells = 2048

// deliver takes the next rows of final values, which lie pitch apart.
func (d *Decoder) deliver(values []uint32, pitch, rows int) {
	for done := 0; done < rows; {
		before := len(d.waiting)
		count := min((deliveredCells-before)/d.Cols+1, rows-done)
		d.waiting = d.waiting[:before+count*d.Cols]
		ints.CopyRows(ints.Unsigned(d.waiting[before:]), values[done*pitch:], d.Cols, pitch, d.Cols, count)
		done += count
		if len(d.waiting) >= deliveredCells {
			d.flush()
		}
	}
}

// deliverInPlace is deliver for rows that the field may overwrite. Of long rows it copies only the ends.
func (d *Decoder) deliverInPlace(values []uint32, pitch, rows int) {
	const shortRow = 512 // Up to here, a call for each row costs more than a copy.
	if d.Cols <= shortRow {
		d.deliver(values, pitch, rows)
		return
	}
	for row := range rows {
		line := element.View[int32](element.AsBytes(values[row*pitch:][:d.Cols]))
		head := (field.PieceUnit - len(d.waiting)%field.PieceUnit) % field.PieceUnit
		d.waiting = append(d.waiting, line[:head]...)
		d.flush()
		line = line[head:]
		d.waiting = append(d.waiting, line[d.Give(line):]...)
	}
}

func (d *Decoder) flush() {
	taken := d.Give(d.waiting)
	d.waiting = append(d.waiting[:0], d.waiting[taken:]...)
}
