package model

import (
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/ints"
	"github.com/gridpress/gridpress/codecs/lorenzo"
	"github.com/gridpress/gridpress/codecs/predict"
	"github.com/gridpress/gridpress/codecs/rans"
	"github.com/gridpress/gridpress/codecs/varbits"
	"github.com/gridpress/gridpress/codecs/wire"
)

// Decoder keeps the buffers that decoding needs.
type Decoder struct {
	rans   rans.Decoder
	plain  plainSource
	fitted predict.Decoder
	lows   varbits.Reader
	input  wire.Reader // here, because an interface call would move a local one to the heap
}

// NeedsHoles reports whether decoding src looks at the field's holes.
func NeedsHoles(src []byte) bool { return len(src) > 0 && src[0] != byLorenzo }

// Decode fills f.Values from what Encoder.Append wrote.
func (d *Decoder) Decode(f *field.Field, src []byte) error {
	if len(src) > 0 && src[0] > byFitted {
		return decodeMax(f, src)
	}
	r := &d.input
	*r = wire.NewReader(src)
	predictor := r.Byte()
	coder, err := readEntropy(r)
	if err != nil {
		return err
	}
	var source predict.Source = &d.rans
	if coder != byRANS {
		source, d.plain.coder = &d.plain, coder
	}
	if predictor == byFitted {
		return d.decodeFitted(f, r, source)
	}
	mode := lorenzo.ReadMode(r, f.Len())
	if err := source.Reset(r, f.Len(), nil); err != nil {
		return err
	}
	lorenzo.Restore(mode, ints.Unsigned(f.Values), source.Next)
	return source.Finish()
}

func (d *Decoder) decodeFitted(f *field.Field, r *wire.Reader, source predict.Source) error {
	drop := uint32(r.Count(31))
	if drop > 0 {
		d.lows.Reset(r.Section())
	}
	if err := d.fitted.Decode(f, r, source); err != nil || drop == 0 {
		return err
	}
	for start := 0; start < f.Len(); start += lorenzo.Tile {
		cells := ints.Unsigned(f.Values[start:min(start+lorenzo.Tile, f.Len())])
		if ints.Narrow(cells, cells, drop, 1<<varbits.WidthBits); f.Holes != nil {
			ints.SetHoles(cells, f.Holes[start:], 0)
		}
		d.lows.Unpack(cells)
	}
	return nil
}

// Describe returns the names of the predictor and the coder that src uses. Only f's shape is used.
func Describe(f *field.Field, src []byte) (predictor, coder string, err error) {
	if len(src) > 0 && src[0] > byFitted {
		return describeMax(src)
	}
	r := wire.NewReader(src)
	kind := r.Byte()
	c, err := readEntropy(&r)
	if err != nil {
		return "", "", err
	}
	if kind == byFitted {
		return "fitted", c.String(), nil
	}
	return ModeName(lorenzo.ReadMode(&r, f.Len()), f), c.String(), r.Err()
}
