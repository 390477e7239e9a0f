package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// residualDecoder decodes a batch in each turn of its loop. Within a batch, k counts vectors.
type residualDecoder struct {
	cells, flags, above, history, words, raw reg.Register

	table    v.Gatherer
	unpacker v.Unpacker
	tables   operand.Mem // for each point of a batch
	indices  operand.Mem // of each lane's next slot
	states   []v.Op
	stripes  stripes
	floor    v.Op

	// These are the fields of decoderState that have the same names.
	lowest, highest, coarse, skip, toStart, precision, slotMask, scale v.Op
}

// newResidualDecoder loads the parameters, and the state of that many lanes.
func newResidualDecoder(lanes int) *residualDecoder {
	s := v.Struct("s")
	slots := v.Address(s.Field("slots"))
	d := &residualDecoder{
		cells:    v.Base("cells"),
		flags:    v.Base("flags"),
		above:    v.Base("above"),
		history:  v.Base("history"),
		words:    v.Base("words"),
		raw:      v.Base("raw"),
		table:    v.NewGatherer(slots),
		unpacker: v.NewUnpacker(),
		tables:   v.Local(batch),
		indices:  v.Local(4 * lanes),
		stripes:  loadStripes(s.Field("raw.Words"), s.Field("raw.Used")),
	}
	setting := func(name string) v.Op { return v.Hold(v.Splat(s.Field(name))) }
	d.lowest, d.highest, d.coarse = setting("lowest"), setting("highest"), setting("coarse")
	d.skip, d.toStart = setting("skip"), setting("toStart")
	d.precision, d.slotMask = setting("precision"), setting("slotMask")
	d.scale = setting("scale")
	d.precision = v.Load(d.precision)
	d.floor = v.Load(v.Const(stateFloor))
	for k := range lanes / v.Lanes {
		d.states = append(d.states, v.Hold(s.Field("states").Offset(4*v.Lanes*k)))
	}
	return d
}

// decodeResiduals keeps three things going at once, since each would leave the processor waiting: the tables of the
// next batch, the entries of the next vectors, and the residuals of this one. So it looks a batch past the end.
func decodeResiduals(lanes int) {
	d := newResidualDecoder(lanes)
	early := make([]v.V, min(len(d.states)/2, 16/v.Lanes))
	for k := range early {
		early[k] = v.New()
	}
	d.prime(v.Zeroed(), 0, early)
	v.Repeat(v.Len("cells"), batch, func(i reg.Register) {
		next := v.NewLabel("next")
		if lanes == batch {
			d.passHoles(i, early, next)
		}
		d.decodeBatch(i, early)
		v.Place(next)
	})
	s := v.Struct("s")
	for k, state := range d.states {
		v.Store(s.Field("states").Offset(4*v.Lanes*k), v.Load(state))
	}
	d.stripes.store(s.Field("raw.Words"), s.Field("raw.Used"))
	SUBQ(v.Base("words"), d.words)
	SUBQ(v.Base("raw"), d.raw)
	MOVQ(d.words, s.Field("wordBytes"))
	MOVQ(d.raw, s.Field("rawBytes"))
}

// prime makes ready for the batch at i + point. It sets the entries of that batch's first vectors.
func (d *residualDecoder) prime(i reg.Register, point int, early []v.V) {
	for k, state := range d.states {
		if k%4 == 0 {
			d.chooseTables(i, point+k*v.Lanes)
		}
		d.findSlots(k, v.Load(state))
	}
	for k := range early {
		v.Store(early[k], d.entries(k))
	}
}

// passHoles does a batch whose points are all skipped, and goes on to next. Any other batch it leaves alone.
func (d *residualDecoder) passHoles(i reg.Register, early []v.V, next operand.LabelRef) {
	mixed := v.NewLabel("mixed")
	v.JumpUnlessAllBytes(v.At(d.flags, i, 1), skipBit, mixed)
	for point := 0; point < batch; point += v.Lanes {
		v.Store(v.At(d.cells, i, 4).Offset(4*point), v.LoadBytes(v.At(d.flags, i, 1).Offset(point)))
	}
	d.prime(i, batch, early)
	JMP(next)
	v.Place(mixed)
}

func (d *residualDecoder) decodeBatch(i reg.Register, early []v.V) {
	entries, collected := slices.Clone(early), v.V(nil)
	for k := range batch / v.Lanes {
		next := k + len(d.states)
		if next%4 == 0 {
			d.chooseTables(i, next*v.Lanes)
		}
		entries = append(entries, d.entries(k+len(early)))
		d.step(k, entries[k])
		bins := v.And(entries[k], v.Const(0xff))
		d.finish(i, k, bins)
		collected = addBins(collected, bins, k)
		if k%4 == 3 {
			history := v.At(d.history, i, 1).Offset(v.Lanes * (k - 3))
			remember(history, v.At(d.flags, i, 1).Offset(v.Lanes*(k-3)), v.Load(history), v.TransposeBytes(collected))
		}
	}
	for k := range early {
		v.Store(early[k], entries[batch/v.Lanes+k])
	}
}

func (d *residualDecoder) entries(k int) v.V {
	return d.table.At(d.indices.Offset(4*v.Lanes*(k%len(d.states))), 4)
}

// chooseTables chooses the tables of a vector of bytes from i + point on, and leaves their magnitudes in the history.
func (d *residualDecoder) chooseTables(i reg.Register, point int) {
	around := magnitudes(v.At(d.above, i, 1).Offset(point))
	v.Store(v.At(d.history, i, 1).Offset(point), around)
	clamped := v.And(v.Do(VPSUBUSB, d.lowest, v.Do(VPMINUB, d.highest, around)), d.coarse)
	flags := v.At(d.flags, i, 1).Offset(point)
	v.Store(d.tables.Offset(point%batch), v.SelectBytes(flags, skipBit, d.skip, clamped))
}

// findSlots takes the states that vector k will have.
func (d *residualDecoder) findSlots(k int, states v.V) {
	start := v.ShlBy(v.LoadBytes(d.tables.Offset(v.Lanes*k%batch)), d.toStart)
	v.Store(d.indices.Offset(4*v.Lanes*(k%len(d.states))), v.AndOr(states, d.slotMask, start))
}

func (d *residualDecoder) step(k int, entry v.V) {
	state := d.states[k%len(d.states)]
	x := v.Load(state)
	x = v.Sub(v.Sub(x, v.And(v.Shr(entry, 8), v.Const(0xfff))), v.Mul(v.ShrBy(x, d.precision), v.Shr(entry, 20)))
	low := v.Greater(d.floor, x)
	fresh := d.unpacker.Take(d.words, 2, low, nil)
	if v.Wide() {
		VPSLLD(operand.U8(16), x, low.Register, x)
		x = v.Or(x, fresh)
	} else {
		x = v.Select(low, v.Or(v.Shl(x, 16), fresh), x)
	}
	v.Store(state, x)
	d.findSlots(k+len(d.states), x)
}

// finish adds the raw bits, and stores the cells.
func (d *residualDecoder) finish(i reg.Register, k int, bins v.V) {
	z := d.stripes.take(k, d.unpacker, d.raw, v.And(bins, v.Const(1<<baseBits-1)), v.Shr(bins, baseBits))
	residual := v.ShlBy(v.Unzigzag(z), d.scale)
	flags := v.LoadBytes(v.At(d.flags, i, 1).Offset(v.Lanes * k))
	v.Store(v.At(d.cells, i, 4).Offset(4*v.Lanes*k), v.Or(residual, flags))
}
