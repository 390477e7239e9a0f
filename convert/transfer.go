package convert

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// transfer is one variable on its way into a new file.
type transfer struct {
	source, target *ncfile.Variable
	codec          gridpress.Options
	loss           *loss // nil if every bit is kept
	stored         int64
}

// encoded is a tile that is ready to be written.
type encoded struct {
	*ncfile.Buffer
	outcome gridpress.Outcome
}

// checksItself reports whether each chunk is decoded and compared before it is written.
func (t *transfer) checksItself() bool { return t.target.Storage.Has(filter.ID) }

// encode returns a chunk as it is stored, or the values where the library does the storing.
func (t *transfer) encode(box ncfile.Box, values []byte) (e encoded, err error) {
	v, tile := t.target, box
	if v.CodesInGo() {
		tile.Count = v.Storage.Chunks
	}
	padded := scan.Reshape(values, box, tile, v)
	defer padded.Release()
	values, e.Buffer = padded.Data, ncfile.Borrow(len(padded.Data))
	if t.loss != nil && t.checksItself() {
		e.Data, e.outcome, err = gridpress.AppendEncodeChunk(e.Data[:0], t.loss.Variable, chunkOf(v, tile, values), t.loss.planAt(v, box), t.codec)
		return e, err
	}
	if t.loss != nil {
		rounded := ncfile.Borrow(len(values))
		defer rounded.Return()
		if err = t.loss.Variable.QuantizeForGzip(rounded.Data, chunkOf(v, tile, values)); err != nil {
			return e, err
		}
		if e.outcome.Tally, err = t.loss.Variable.TallyChunk(chunkOf(v, tile, values), rounded.Data); err != nil {
			return e, err
		}
		values = rounded.Data
	}
	switch {
	case t.checksItself():
		e.Data, err = encodeChecked(e.Data[:0], values, v.ChunkLayout(), t.codec)
	case v.CodesInGo():
		e.Data, err = v.EncodeChunk(e.Data, values)
	default:
		copy(e.Data, values)
	}
	return e, err
}

func encodeChecked(dst, values []byte, layout gridpress.Layout, options gridpress.Options) ([]byte, error) {
	dst, err := gridpress.AppendEncodeBytes(dst, values, layout, options)
	if err != nil {
		return dst, err
	}
	decoded := ncfile.Borrow(len(values))
	defer decoded.Return()
	if err = gridpress.DecodeBytes(decoded.Data, dst, 1); err == nil && !bytes.Equal(decoded.Data, values) {
		err = errors.New("it decodes to other values")
	}
	return dst, err
}

func chunkOf(v *ncfile.Variable, box ncfile.Box, values []byte) lossy.Chunk {
	return lossy.Chunk{Type: v.Type.Element, BigEndian: v.Type.BigEndian, Shape: box.Count, Origin: box.Start, Data: values}
}

// start queues the variable's values to be written. Output names the file in errors.
func (t *transfer) start(s *scan.Scanner, w ncfile.Writer, output string) {
	v, tile := t.target, scan.TileOf(t.target)
	if !v.Type.IsFlat() {
		s.Then(func() error {
			return eachFlattened(s, t.source, func(box ncfile.Box, values []byte) error { return fileerror.About(output, w.Write(v, box, values)) })
		})
		return
	}
	hdf5, skipsUnwritten := w.(*ncfile.HDF5Writer)
	visit := func(box ncfile.Box, values []byte) (func() error, error) {
		e, err := t.encode(box, values)
		if err != nil {
			return nil, fmt.Errorf("chunk at %v: %w", box.Start, err)
		}
		return func() error {
			defer e.Return()
			if t.stored += int64(len(e.Data)); t.loss != nil {
				t.loss.record(v, box, e.outcome)
			}
			if v.CodesInGo() {
				return fileerror.About(output, hdf5.WriteChunk(v, box.Start, e.Data))
			}
			return fileerror.About(output, w.Write(v, box, e.Data))
		}, nil
	}
	written, sparse := t.source.Written()
	if sparse && skipsUnwritten && t.loss == nil && (written == nil || slices.Equal(tile, t.source.Storage.Chunks)) {
		s.Slabs(t.source, slices.Values(written), tile, visit)
	} else {
		s.Variable(t.source, tile, visit)
	}
}

// flattenedValues bounds how many strings or sequences are read at once, since their lengths are not known.
const flattenedValues = 4096

// eachFlattened reads what was written of a variable whose type is not flat, piece by piece.
func eachFlattened(s *scan.Scanner, v *ncfile.Variable, use func(ncfile.Box, []byte) error) error {
	parts, sparse := v.Written()
	whole := ncfile.WholeBox(v.Shape)
	if !sparse && v.Len() > 0 {
		parts = []ncfile.Box{whole}
	}
	for _, part := range parts {
		for tile := range part.Overlap(whole).Tiles(scan.Rows(v, flattenedValues*v.Type.Size)) {
			box := tile.Overlap(part).Overlap(whole)
			values, err := v.ReadFlattened(box)
			if err == nil {
				err = use(box, values)
			}
			if err != nil || s.Failed() {
				return source.InVariable(v, err)
			}
		}
	}
	return nil
}
