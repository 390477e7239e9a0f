package model

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// AppendResiduals appends an entropy coder's number and then zig-zagged residuals that a predictor outside this package
// made, for a block of that shape. spent is as in Append.
func (e *Encoder) AppendResiduals(dst []byte, zigzags []uint32, shape *field.Field, spent int) []byte {
	const sample = 64
	count := min(sample, len(zigzags))
	lengths := 0
	for k := range count {
		lengths += bits.Len32(zigzags[ints.Spread(k, count, 1, len(zigzags))])
	}
	e.adaptive.spent = spent
	e.adaptive.Reset(history.Layout{
		Count: len(zigzags), Row: shape.Cols, Plane: shape.Rows * shape.Cols, Typical: 1<<min(lengths/count, 30) - 1,
	})
	copy(e.adaptive.Next(len(zigzags)), zigzags)
	coderAt := len(dst)
	dst = e.adaptive.Append(append(dst, 0))
	dst[coderAt] = byte(e.adaptive.chosen)
	return dst
}

// StartResiduals starts to read what AppendResiduals wrote for n values. NextResiduals then gives them with the zig-zag
// undone, and FinishResiduals checks their end.
func (d *Decoder) StartResiduals(src []byte, n int) error {
	d.input = wire.NewReader(src)
	if err := d.readCoder(&d.input); err != nil {
		return err
	}
	return d.source.Reset(&d.input, n, nil)
}

// NextResiduals returns the next n residuals, which are valid until the next call.
func (d *Decoder) NextResiduals(n int) []uint32 {
	if d.source == &d.plain {
		return d.plain.Next(n)
	}
	d.tile = element.Resize(d.tile, n+history.Batch)
	d.source.Read(d.tile[:n], 0)
	return d.tile[:n]
}

// FinishResiduals returns an error unless all residuals were read.
func (d *Decoder) FinishResiduals() error { return d.source.Finish() }

// CoderName returns the name of the coder that AppendResiduals used.
func CoderName(src []byte) (string, error) {
	r := wire.NewReader(src)
	coder, err := readEntropy(&r)
	return coder.String(), err
}
