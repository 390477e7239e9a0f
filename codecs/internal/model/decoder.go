package model

import (
	"cmp"
	"slices"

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
	input  wire.Reader // kept here, because an interface call would move a local one to the heap

	// These fields serve a field whose low bits are stored apart.
	lows      stripes.Reader
	widths    [stripes.Tile]byte
	whole     *field.Field
	useWhole  func(values []int32, start int) // the field's own Use
	useCoarse func(values []int32, start int) // addLows, kept because making a method value allocates
}

// NeedsHoles reports whether decoding src looks at the field's holes.
func NeedsHoles(src []byte) bool { return len(src) > 0 && src[0] != byLorenzo }

// Decode gives f the values that Encoder.Append wrote. f.Values is room to work in.
func (d *Decoder) Decode(f *field.Field, src []byte) error {
	if err := d.decode(f, src); err != nil {
		return err
	}
	f.Settle(f.Len())
	return nil
}

func (d *Decoder) decode(f *field.Field, src []byte) error {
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
	ints.Fill(d.widths[:], byte(drop))
	if d.useCoarse == nil {
		d.useCoarse = d.addLows
	}
	d.useWhole, f.Use = f.Use, d.useCoarse
	d.whole = f
	err := d.fitted.Decode(f, r, d.source, stacked)
	return cmp.Or(err, d.lows.Finish())
}

// addLows gives values the low bits that the fitted predictor could not take, and passes them on.
func (d *Decoder) addLows(values []int32, start int) {
	for part := range slices.Chunk(values, stripes.Tile) {
		if !d.whole.AllHoles(start, len(part)) {
			words := ints.Unsigned(part)
			ints.Narrow(words, words, 0, 1<<d.widths[0])
			d.lows.Add(words, d.widths[:], d.whole.HolesFrom(start), 0)
		}
		d.useWhole(part, start)
		start += len(part)
	}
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
