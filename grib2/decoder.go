package grib2

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/gridpress/gridpress/grib2/internal/ccsds"
	"github.com/gridpress/gridpress/grib2/internal/jpeg2000"
	"github.com/gridpress/gridpress/grib2/internal/pngrows"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
)

// batchSize values go through all stages at once: few enough to stay in the first-level cache. A multiple of 8 keeps
// batches on byte boundaries.
const batchSize = 2048

// A sink takes a field's stored values in order, a batch at a time.
type sink interface {
	// room returns where to put the next count values, at most batchSize, or nil if they are not wanted.
	room(count int) []float64
	// take is called with the filled room.
	take(values []float64)
}

// decoder is the scratch memory for unpacking one field.
type decoder struct {
	sink    sink
	scaling unpack.Scaling

	data, bitmap []byte // copies, if the file is not in memory
	integers     [batchSize + unpack.Slack]uint32
	floats       [batchSize]float64
	groups       groupLists
	ccsds        ccsds.Decoder
	jpeg         jpeg2000.Decoder
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// run hands the count stored values of a field to a sink.
func (d *decoder) run(f *Field, count, threads int, to sink) (err error) {
	p := &f.Packing
	data, err := f.file.read(f.data, &d.data)
	if err != nil || count == 0 {
		return err
	}
	if d.scaling, err = p.scaling(); err != nil {
		return err
	}
	if p.fixedWidth() && len(data) < (count*p.Bits+7)/8 {
		return damaged("%d bytes for %d values of %d bits", len(data), count, p.Bits)
	}
	d.sink = to
	defer func() { d.sink = nil }()
	switch {
	case p.constant():
		d.constant(count)
	case p.Template == packingSimple:
		d.fixed(data, count, p.Bits)
	case p.grouped():
		return d.complex(data, count, p)
	case p.Template == packingIEEE:
		d.ieee(data, count, p.Bits/8)
	case p.Template == packingRunLength:
		return d.runLength(data, count, p)
	case p.Template == packingJPEG2000:
		err = d.jpeg.Decode(data, count, threads, d.emit)
	case p.Template == packingPNG:
		err = pngrows.Decode(data, count, d.fixed)
	case p.Template == packingCCSDS:
		options := ccsds.Options{Bits: p.Bits, Flags: p.section.at(22), BlockSize: p.section.at(23), Interval: p.section.unsigned(24, 2)}
		err = d.ccsds.Decode(data, count, options, d.emit)
	}
	return fromDecoder(err)
}

// emit scales integers into the sink.
func (d *decoder) emit(integers []uint32) {
	for len(integers) > 0 {
		count := min(len(integers), batchSize)
		if room := d.sink.room(count); room != nil {
			unpack.Scale(room, integers[:count], &d.scaling)
			d.sink.take(room)
		}
		integers = integers[count:]
	}
}

func (d *decoder) constant(count int) {
	var value [1]float64
	unpack.Scale(value[:], []uint32{0}, &d.scaling)
	for ; count > 0; count -= batchSize {
		if room := d.sink.room(min(count, batchSize)); room != nil {
			unpack.Fill(room, value[0])
			d.sink.take(room)
		}
	}
}

// fixed emits integers of one width.
func (d *decoder) fixed(data []byte, count, bits int) {
	for done := 0; done < count; done += batchSize {
		if room := d.sink.room(min(count-done, batchSize)); room != nil {
			unpack.Fixed(d.integers[:], data, done*bits, bits, len(room))
			unpack.Scale(room, d.integers[:len(room)], &d.scaling)
			d.sink.take(room)
		}
	}
}

func (d *decoder) ieee(data []byte, count, size int) {
	for done := 0; done < count; done += batchSize {
		room := d.sink.room(min(count-done, batchSize))
		if room == nil {
			continue
		}
		for i := range room {
			if size == 4 {
				room[i] = float64(math.Float32frombits(binary.BigEndian.Uint32(data[4*(done+i):])))
			} else {
				room[i] = math.Float64frombits(binary.BigEndian.Uint64(data[8*(done+i):]))
			}
		}
		d.sink.take(room)
	}
}

// runLength decodes template 5.200: levels, each followed by the digits of its repeat count, lowest first, as the
// numbers above the highest level. Level 0 is missing.
func (d *decoder) runLength(data []byte, count int, p *Packing) error {
	highest, levels := p.section.unsigned(13, 2), p.section.unsigned(15, 2)
	base := 1<<p.Bits - 1 - highest
	if p.Bits == 0 || base < 0 || highest > levels || len(p.section) < 17+2*levels {
		return damaged("run lengths of %d bits with %d of %d levels", p.Bits, highest, levels)
	}
	const hole = 1 << 16
	d.scaling.Hole = hole
	value, weight, filled := uint32(hole), 0, 0
	for bit := 0; bit+p.Bits <= 8*len(data); bit += p.Bits {
		code, run := int(unpack.Peek(data, bit)>>(64-p.Bits)), 1
		switch {
		case code > highest:
			run, weight = (code-highest-1)*weight, min(weight*base, MaxPoints)
		case code == 0:
			value, weight = hole, 1
		default:
			value, weight = uint32(p.section.unsigned(16+2*code, 2)), 1
		}
		if run > count {
			if count == 0 && 8*len(data)-bit < 8 {
				break // padding
			}
			return damaged("the run lengths add up to more than the field's values")
		}
		for count -= run; run > 0; run-- {
			d.integers[filled] = value
			if filled++; filled == batchSize {
				d.emit(d.integers[:filled])
				filled = 0
			}
		}
	}
	if count > 0 {
		return damaged("the run lengths fall short by %d values", count)
	}
	d.emit(d.integers[:filled])
	return nil
}
