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
	loss           *loss            // nil if every bit is kept
	fallback       *ncfile.Variable // the target with the source's storage, to use if that is smaller; may be nil
	written        *ncfile.Variable // the target in an earlier draft, if there is one
	stored         int64            // how many bytes have been written
}

// encoded is a tile that is ready to be written.
type encoded struct {
	*ncfile.Buffer
	outcome gridpress.Outcome
}

// checksItself reports whether each chunk is decoded and compared before it is written.
func (t *transfer) checksItself() bool { return t.target.Storage.Has(filter.ID) }

// hasGrown reports whether the variable took less room in the source, and may be stored so again.
func (t *transfer) hasGrown() bool {
	if t.fallback == nil {
		return false
	}
	indexSaving := indexBytesPerChunk * int64(max(chunkCount(t.fallback)-chunkCount(t.target), 0))
	return t.stored-indexSaving > t.source.Stored
}

func (t *transfer) result() VariableResult {
	v := VariableResult{
		Name:        source.Name(t.target),
		Chunks:      t.target.Storage.Chunks,
		Bytes:       t.source.Size(),
		StoredBytes: t.stored,
	}
	if t.loss == nil {
		return v
	}
	v.Requirement = t.loss.Recorded.String()
	v.Report = new(t.loss.Variable.Report(t.loss.tally))
	v.Plans = t.loss.plans
	if t.checksItself() {
		v.Family, v.Setting = lossy.Summarize(t.loss.plans)
	} else {
		v.Family = "quantize"
	}
	return v
}

// encode returns a chunk as it is stored, or its values where the library does the storing.
func (t *transfer) encode(box ncfile.Box, values []byte) (e encoded, err error) {
	v := t.target
	tile := box
	if v.CodesInGo() {
		// HDF5 stores a chunk at the edge of an array in full.
		tile.Count = v.Storage.Chunks
	}
	padded := ncfile.Reshape(values, box, tile, v)
	defer padded.Release()
	values = padded.Data
	e.Buffer = ncfile.Borrow(len(values))

	if t.loss != nil {
		chunk := chunkOf(v, tile, values)
		if t.checksItself() {
			plan := t.loss.planAt(v, box)
			e.Data, e.outcome, err = gridpress.AppendEncodeChunk(e.Data[:0], t.loss.Variable, chunk, plan, t.codec)
			return e, err
		}
		rounded := ncfile.Borrow(len(values))
		defer rounded.Return()
		e.outcome.Tally, err = t.quantize(rounded.Data, chunk)
		if err != nil {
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

// quantize rounds a chunk for a variable that does not use the filter, and measures what that loses.
func (t *transfer) quantize(dst []byte, chunk lossy.Chunk) (lossy.Tally, error) {
	if err := t.loss.Variable.QuantizeForGzip(dst, chunk); err != nil {
		return lossy.Tally{}, err
	}
	return t.loss.Variable.TallyChunk(chunk, dst)
}

// encodeChecked encodes a chunk, and proves that it decodes to the same bytes.
func encodeChecked(dst, values []byte, layout gridpress.Layout, options gridpress.Options) ([]byte, error) {
	dst, err := gridpress.AppendEncodeBytes(dst, values, layout, options)
	if err != nil {
		return dst, err
	}
	decoded := ncfile.Borrow(len(values))
	defer decoded.Return()
	err = gridpress.DecodeBytes(decoded.Data, dst, 1)
	if err == nil && !bytes.Equal(decoded.Data, values) {
		return dst, errors.New("it decodes to other values")
	}
	return dst, err
}

func chunkOf(v *ncfile.Variable, box ncfile.Box, values []byte) lossy.Chunk {
	return lossy.Chunk{
		Type:      v.Type.Element,
		BigEndian: v.Type.BigEndian,
		Shape:     box.Count,
		Origin:    box.Start,
		Data:      values,
	}
}

// start queues the variable's values to be written. Output names the file in errors.
func (t *transfer) start(s *scan.Scanner, w ncfile.Writer, output string) {
	v := t.target
	if !v.Type.IsFlat() {
		write := func(box ncfile.Box, values []byte) error { return fileerror.About(output, w.Write(v, box, values)) }
		s.Then(func() error { return eachFlattened(s, t.source, write) })
		return
	}
	hdf5, isHDF5 := w.(*ncfile.HDF5Writer)
	ready := t.readyChunks()
	if isHDF5 && ready != nil {
		s.Then(func() error { return fileerror.About(output, t.copyChunks(hdf5, ready)) })
		return
	}
	visit := func(box ncfile.Box, values []byte) (func() error, error) {
		e, err := t.encode(box, values)
		if err != nil {
			return nil, fmt.Errorf("chunk at %v: %w", box.Start, err)
		}
		return func() error {
			defer e.Return()
			t.stored += int64(len(e.Data))
			if t.loss != nil && t.written == nil {
				t.loss.record(v, box, e.outcome)
			}
			if v.CodesInGo() {
				return fileerror.About(output, hdf5.WriteChunk(v, box.Start, e.Data))
			}
			return fileerror.About(output, w.Write(v, box, e.Data))
		}, nil
	}
	tile := scan.TileOf(v)
	written, sparse := writtenTiles(t.source, tile)
	if sparse && isHDF5 && t.loss == nil {
		s.Slabs(t.source, slices.Values(written), tile, visit)
	} else {
		s.Variable(t.source, tile, visit)
	}
}

// readyChunks returns a variable whose stored chunks are what the target is to hold, or nil.
func (t *transfer) readyChunks() *ncfile.Variable {
	ready := t.written
	if ready == nil && t.loss == nil && !t.checksItself() && sameStorage(t.source.Storage, t.target.Storage) {
		ready = t.source
	}
	if ready == nil || !ready.HasCopyableChunks() {
		return nil
	}
	return ready
}

func (t *transfer) copyChunks(w *ncfile.HDF5Writer, from *ncfile.Variable) error {
	chunks := ncfile.WholeBox(from.Shape).Tiles(t.target.Storage.Chunks)
	written, sparse := from.Written()
	if sparse {
		chunks = slices.Values(written)
	}
	for chunk := range chunks {
		size, err := w.CopyChunk(t.target, from, chunk.Start)
		if err != nil {
			return err
		}
		t.stored += int64(size)
	}
	return nil
}

// writtenTiles lists the tiles that were written, if the variable is mostly unwritten and its chunks are those tiles.
func writtenTiles(v *ncfile.Variable, tile []int) (tiles []ncfile.Box, sparse bool) {
	written, sparse := v.Written()
	return written, sparse && (written == nil || slices.Equal(tile, v.Storage.Chunks))
}

// flattenedValues bounds how many strings or sequences are read at once, since their lengths are not known.
const flattenedValues = 4096

// eachFlattened reads what was written of a variable whose type is not flat, piece by piece.
func eachFlattened(s *scan.Scanner, v *ncfile.Variable, use func(ncfile.Box, []byte) error) error {
	whole := ncfile.WholeBox(v.Shape)
	parts, sparse := v.Written()
	if !sparse && v.Len() > 0 {
		parts = []ncfile.Box{whole}
	}
	for _, part := range parts {
		part = part.Overlap(whole)
		for tile := range part.Tiles(scan.Rows(v, flattenedValues*v.Type.Size)) {
			box := tile.Overlap(part)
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
