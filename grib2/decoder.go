package grib2

import (
	"encoding/binary"
	"math"

	"github.com/gridpress/gridpress/grib2/internal/ccsds"
	"github.com/gridpress/gridpress/grib2/internal/jpeg2000"
	"github.com/gridpress/gridpress/grib2/internal/pngrows"
	"github.com/gridpress/gridpress/grib2/internal/unpack"
	"github.com/gridpress/gridpress/internal/pool"
)

// batchSize is how many values go through all stages at once: few enough to stay in the first-level cache. It is a
// multiple of 8, so that every batch starts on a byte boundary.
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

	data, bitmap []byte // copies of sections 7 and 6, if the file is not in memory
	integers     [batchSize + unpack.Slack]uint32
	floats       [batchSize]float64
	groups       groupLists
	ccsds        ccsds.Decoder
	jpeg         jpeg2000.Decoder
}

var decoders pool.Of[decoder]

// run hands the count stored values of a field to a sink.
func (d *decoder) run(f *Field, count, threads int, to sink) error {
	p := &f.Packing
	scaling, err := p.scaling()
	if err != nil || count == 0 {
		return err
	}
	d.scaling, d.sink = scaling, to
	if p.Template == packingLogarithm {
		d.sink = exponentiator{to, p.section.ieee(21)}
	}
	defer func() { d.sink = nil }()
	switch {
	case p.allMissing:
		d.constant(count, math.NaN())
		return nil
	case p.constant():
		d.constant(count, scaling.Apply(0))
		return nil
	case p.fixedWidth():
		return d.fixedWidth(f, count)
	}
	data, err := f.file.read(f.data, &d.data)
	if err != nil {
		return err
	}
	switch p.Template {
	case packingComplex, packingDifferences:
		return d.complex(f, data, count)
	case packingOldSecondOrder, packingSecondOrder:
		return d.secondOrder(f, data, count)
	case packingSpectralSimple:
		return d.spectralSimple(p, data, count)
	case packingSpectralComplex, packingSpectralIEEE:
		return d.spectralComplex(p, data, count)
	case packingRunLength:
		return d.runLength(data, count, p)
	case packingJPEG2000:
		return fromDecoder(d.jpeg.Decode(data, count, threads, d.emit))
	case packingPNG:
		return fromDecoder(pngrows.Decode(data, count, d.pngRow))
	default:
		return fromDecoder(d.ccsds.Decode(data, count, p.ccsdsOptions(), d.emit))
	}
}

// ccsdsOptions reads the parameters of template 5.42.
func (p *Packing) ccsdsOptions() ccsds.Options {
	return ccsds.Options{
		Bits:      p.Bits,
		Flags:     p.section.at(22),
		BlockSize: p.section.at(23),
		Interval:  p.section.unsigned(24, 2),
	}
}

// emit scales integers into the sink.
func (d *decoder) emit(integers []uint32) {
	if b, ok := d.sink.(*bounder); ok {
		b.takeIntegers(integers)
		return
	}
	for len(integers) > 0 {
		count := min(len(integers), batchSize)
		if room := d.sink.room(count); room != nil {
			unpack.Scale(room, integers[:count], &d.scaling)
			d.sink.take(room)
		}
		integers = integers[count:]
	}
}

// constant gives the sink one value count times.
func (d *decoder) constant(count int, value float64) {
	for ; count > 0; count -= batchSize {
		if room := d.sink.room(min(count, batchSize)); room != nil {
			unpack.Fill(room, value)
			d.sink.take(room)
		}
	}
}

// fixedWidth decodes templates 5.0, 5.4 and 5.61. It reads the file in pieces that stay in the second-level cache, and
// only the pieces that the sink wants.
func (d *decoder) fixedWidth(f *Field, count int) (err error) {
	const pieceSize = 128 << 10
	bits := f.Packing.Bits
	size := int64(count*bits+7) / 8
	if f.data.size < size {
		return damaged("%d bytes for %d values of %d bits", f.data.size, count, bits)
	}
	var piece []byte
	var pieceStart int64
	for done := 0; done < count; done += batchSize {
		room := d.sink.room(min(count-done, batchSize))
		if room == nil {
			continue
		}
		start := int64(done * bits / 8)
		end := int64((done+len(room))*bits+7) / 8
		if end > pieceStart+int64(len(piece)) {
			pieceStart = start
			piece, err = f.file.read(span{f.data.offset + start, min(pieceSize, size-start)}, &d.data)
			if err != nil {
				return err
			}
		}
		data := piece[start-pieceStart:]
		if f.Packing.Template == packingIEEE {
			readIEEE(room, data, bits)
		} else {
			d.scaleFixed(room, data, bits)
		}
		d.sink.take(room)
	}
	return nil
}

// pngRow emits a row of an image.
func (d *decoder) pngRow(row []byte, count, bits int) {
	for done := 0; done < count; done += batchSize {
		if room := d.sink.room(min(count-done, batchSize)); room != nil {
			d.scaleFixed(room, row[done*bits/8:], bits)
			d.sink.take(room)
		}
	}
}

// scaleFixed fills dst, which holds at most a batch, from integers of one width.
func (d *decoder) scaleFixed(dst []float64, data []byte, bits int) {
	if bits > integerBits {
		for i := range dst {
			dst[i] = d.scaling.Apply(float64(unpack.Wide(data, i*bits, bits)))
		}
		return
	}
	unpack.Fixed(d.integers[:], data, 0, bits, len(dst))
	unpack.Scale(dst, d.integers[:len(dst)], &d.scaling)
}

func readIEEE(dst []float64, data []byte, bits int) {
	for i := range dst {
		if bits == 32 {
			dst[i] = float64(math.Float32frombits(binary.BigEndian.Uint32(data[4*i:])))
		} else {
			dst[i] = math.Float64frombits(binary.BigEndian.Uint64(data[8*i:]))
		}
	}
}
