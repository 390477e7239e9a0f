package ncfile

import (
	"fmt"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
)

// The ids of other filters that matter here.
const (
	Deflate     = 1
	Shuffle     = 2
	Fletcher32  = 3
	ScaleOffset = 6
	LZF         = 32000
	Blosc       = 32001
	Zstd        = 32015
)

func (f Filter) inGo() bool { return stages[f.ID].encode != nil }

func (f Filter) inLibrary() bool { return new(session).filterAvailable(f.ID) }

func (s Storage) all(holds func(Filter) bool) bool {
	return !slices.ContainsFunc(s.Filters, func(f Filter) bool { return !holds(f) })
}

// Compresses reports whether any of the filters can make a chunk smaller.
func (s Storage) Compresses() bool {
	return !s.all(func(f Filter) bool {
		return f.ID == Shuffle || f.ID == Fletcher32 || f.ID == Deflate && DeflateLevel(f.Params) == 0
	})
}

// CodesInGo reports whether the variable's chunks are encoded and decoded here, and so on any number of cores.
func (v *Variable) CodesInGo() bool {
	return v.Storage.Chunks != nil && v.Type.IsFlat() && v.Storage.all(Filter.inGo)
}

// CanCode reports whether the variable's pipeline can be run, here or by the library.
func (v *Variable) CanCode() bool { return v.CodesInGo() || v.Storage.all(Filter.inLibrary) }

func (d *Dataset) usesFilter() bool {
	return slices.ContainsFunc(d.Variables, func(v *Variable) bool { return v.Storage.Has(filter.ID) })
}

// UseGridpress makes the filter the whole pipeline of a numeric variable that has chunks.
func (v *Variable) UseGridpress(level gridpress.Level) error {
	params, err := filter.Derive(filter.Params(level), v.filterDataset())
	v.Storage.Filters = []Filter{{ID: filter.ID, Params: params}}
	return err
}

// ChunkLayout returns the array that the filter sees in one chunk.
func (v *Variable) ChunkLayout() gridpress.Layout { return v.filterDataset().Layout() }

func (v *Variable) filterDataset() filter.Dataset {
	return filter.Dataset{
		Class:     v.Type.class,
		Size:      v.Type.Size,
		Signed:    v.Type.Element.IsSigned(),
		BigEndian: v.Type.BigEndian,
		Chunk:     v.Storage.Chunks,
	}
}

// Applied returns the filters that a chunk went through. Skipped has a bit for each that it did not.
func (s Storage) Applied(skipped uint32) (applied []Filter) {
	for i, f := range s.Filters {
		if skipped>>i&1 == 0 {
			applied = append(applied, f)
		}
	}
	return applied
}

// EncodeChunk runs a whole chunk through a pipeline that [Variable.CodesInGo], into memory that reuses dst's.
func (v *Variable) EncodeChunk(dst, chunk []byte) (stored []byte, err error) {
	filters := v.Storage.Filters
	if len(filters) == 0 {
		return append(dst[:0], chunk...), nil
	}
	last := filters[len(filters)-1]
	for _, f := range filters[:len(filters)-1] {
		between := Borrow(len(chunk))
		defer between.Return()
		chunk, err = stages[f.ID].encode(between.Data, chunk, f.Params, 0)
		if err != nil {
			return nil, err
		}
	}
	return stages[last.ID].encode(dst, chunk, last.Params, 0)
}

// DecodeChunk is the inverse, into dst of a chunk's size. Skipped has a bit for each filter that was not applied.
func (v *Variable) DecodeChunk(dst, stored []byte, skipped uint32) (err error) {
	filters := v.Storage.Applied(skipped)
	data := stored
	for i, f := range slices.Backward(filters) {
		into := dst[:len(dst):len(dst)]
		if i > 0 {
			between := Borrow(sizeAfter(filters[:i], len(dst)))
			defer between.Return()
			into = between.Data
		}
		data, err = stages[f.ID].decode(into, data, f.Params, len(into))
		if err != nil {
			return err
		}
	}
	if len(data) != len(dst) {
		return fmt.Errorf("it holds %d bytes, not %d: the file is damaged", len(data), len(dst))
	}
	if &data[0] != &dst[0] {
		copy(dst, data)
	}
	return nil
}

// sizeAfter bounds the size of a chunk that has been through some filters.
func sizeAfter(filters []Filter, size int) int {
	for _, f := range filters {
		switch f.ID {
		case Shuffle:
		case Fletcher32:
			size += fletcherSize
		default:
			return maxEncodedSize(size)
		}
	}
	return size
}

// maxEncodedSize is the most that filters can credibly make of a chunk of that size.
func maxEncodedSize(size int) int {
	const headers = 1 << 16
	return 2*size + headers
}
