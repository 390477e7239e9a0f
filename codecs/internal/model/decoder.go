package model

import (
	"cmp"

	"github.com/gridpress/gridpress/codecs/internal/entropy/stripes"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/codecs/internal/prediction/predict"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Decoder keeps the buffers that decoding needs.
type Decoder struct {
	sources
	fitted predict.Decoder
	tile   []uint32
	holes  holeFlags
	lows   stripes.Reader
	widths [stripes.Tile]byte
	coarse field.Field // without the low bits that the fitted predictor cannot take
	input  wire.Reader // kept here, because an interface call would move a local one to the heap
}

// NeedsHoles reports whether decoding src looks at the field's holes.
func NeedsHoles(src []byte) bool { return len(src) > 0 && src[0] != byLorenzo }

// Decode fills f.Values from what Encoder.Append wrote. It need not settle them all.
func (d *Decoder) Decode(f *field.Field, src []byte) error {
	if isOfMax(src) {
		return decodeMax(f, src)
	}
	r := &d.input
	*r = wire.NewReader(src)
	predictor := r.Byte()
	if err := d.readCoder(&d.input); err != nil {
		return err
	}
	switch predictor {
	case byFitted, byStacked:
		return d.decodeFitted(f, r, predictor == byStacked)
	case byCentre:
		return d.decodeCentred(f)
	}
	mode := lorenzo.ReadMode(r, f.Len())
	if err := d.source.Reset(r, f.Len(), nil); err != nil {
		return err
	}
	lorenzo.Restore(mode, ints.Unsigned(f.Values), d.NextResiduals, f.Settle)
	return d.source.Finish()
}

func (d *Decoder) decodeFitted(f *field.Field, r *wire.Reader, stacked bool) error {
	drop := uint32(r.Count(31))
	if drop == 0 {
		return d.fitted.Decode(f, r, d.source, stacked)
	}
	d.lows.Reset(r, f.Len())
	d.coarse = *f
	d.coarse.Settled = nil
	err := d.fitted.Decode(&d.coarse, r, d.source, stacked)
	d.coarse.Values = nil
	ints.Fill(d.widths[:], byte(drop))
	for start := 0; start < f.Len() && err == nil; start += stripes.Tile {
		values := ints.Unsigned(f.Values[start:min(start+stripes.Tile, f.Len())])
		ints.Narrow(values, values, 0, 1<<drop)
		d.lows.Add(values, d.widths[:], f.HolesFrom(start), 0)
		f.Settle(start + len(values))
	}
	return cmp.Or(err, d.lows.Finish())
}

// Describe returns the names of the predictor and the coder that src uses. Only f's shape is used.
func Describe(f *field.Field, src []byte) (predictor, coder string, err error) {
	if isOfMax(src) {
		return describeMax(src)
	}
	r := wire.NewReader(src)
	kind := r.Byte()
	c, err := readEntropy(&r)
	if err != nil {
		return "", "", err
	}
	if kind == byFitted || kind == byStacked {
		return "fitted", c.String(), nil
	}
	if kind == byCentre {
		return "none", c.String(), nil
	}
	return ModeName(lorenzo.ReadMode(&r, f.Len()), f), c.String(), r.Err()
}
