package convert

import (
	"encoding/json"
	"slices"

	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/chunking"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
)

const (
	// smallBytes is the size under which little could be saved, so a variable stays readable without the plugin.
	smallBytes = 8 << 10
	gzipLevel  = 4
	// gzipOverhead is about what a variable's index of chunks, its filters and the note of its old storage take.
	gzipOverhead = 480
	// maxCompactBytes is what fits an HDF5 object header.
	maxCompactBytes = 64000
)

// losslessFilters names the filters of others that keep every bit. Scaleoffset does so only for integers.
var losslessFilters = map[int]string{
	ncfile.Deflate:     "gzip",
	ncfile.Shuffle:     "shuffle",
	ncfile.Fletcher32:  "fletcher32",
	4:                  "szip",
	5:                  "nbit",
	ncfile.ScaleOffset: "scaleoffset",
	307:                "bzip2",
	ncfile.LZF:         "lzf",
	32001:              "blosc",
	32004:              "lz4",
	32008:              "bitshuffle",
	ncfile.Zstd:        "zstd",
	32026:              "blosc2",
}

func gzipFilters(v *ncfile.Variable) []ncfile.Filter {
	return []ncfile.Filter{
		{ID: ncfile.Shuffle, Optional: true, Params: []uint32{uint32(v.Type.Size)}},
		{ID: ncfile.Deflate, Optional: true, Params: []uint32{gzipLevel}},
	}
}

func usesFilter(d *ncfile.Dataset) bool {
	return slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool { return v.Storage.Has(filter.ID) })
}

// sameFilters ignores the filters' parameters.
func sameFilters(a, b ncfile.Storage) bool {
	return slices.EqualFunc(a.Filters, b.Filters, func(a, b ncfile.Filter) bool { return a.ID == b.ID })
}

func sameStorage(a, b ncfile.Storage) bool {
	sameParams := func(a, b ncfile.Filter) bool { return slices.Equal(a.Params, b.Params) }
	return a.Compact == b.Compact && slices.Equal(a.Chunks, b.Chunks) &&
		sameFilters(a, b) && slices.EqualFunc(a.Filters, b.Filters, sameParams)
}

// barelyWritten reports whether under 1% of a variable was written. A requirement would have to visit all of it.
func barelyWritten(v *ncfile.Variable) bool {
	written, sparse := v.Written()
	return sparse && 100*len(written)*scan.Points(v.Storage.Chunks) < v.Len()
}

// canReapply reports whether a variable's filters can be run, and are known to keep every bit.
func canReapply(v *ncfile.Variable) bool {
	mayLose := func(f ncfile.Filter) bool {
		return losslessFilters[f.ID] == "" || f.ID == ncfile.ScaleOffset && v.Type.Element.IsFloat()
	}
	return v.CanCode() && !slices.ContainsFunc(v.Storage.Filters, mayLose)
}

// storeCompressed sets how a copy of a source's variable is to be stored.
func storeCompressed(v *ncfile.Variable, coordinate bool, settings Settings) error {
	large := v.Size() >= smallBytes && v.Type.IsFlat() && len(v.Shape) > 0 && !v.IsBareDimension()
	// The latitudes and longitudes of a GRIB grid's points are not in the GRIB file, and in gzip would outgrow it.
	isData := v.Type.IsNumeric() && (!coordinate || source.IsComputed(v))
	switch {
	case large && isData:
		if err := storeInGzip(v, settings); err != nil || settings.Portable {
			return err
		}
		return v.UseGridpress(settings.Level)
	case !v.Storage.Compresses() && (large || !coordinate && gzipPays(v)):
		return storeInGzip(v, Settings{})
	case !canReapply(v):
		v.Storage.Filters = gzipFilters(v)
	default:
		storeUnchanged(v)
	}
	return nil
}

// gzipPays reports whether gzip would make a small variable take less room. Files of profiles or stations can hold
// most of their values in such variables.
func gzipPays(v *ncfile.Variable) bool {
	worthTrying := v.Stored >= 2*gzipOverhead && v.Size() < smallBytes
	if !worthTrying || !v.Type.IsFlat() || len(v.Shape) == 0 || v.Len() == 0 || v.IsBareDimension() {
		return false
	}
	values := make([]byte, v.Size())
	if v.Values.Read(ncfile.WholeBox(v.Shape), values) != nil {
		return false // The transfer reads it again, and reports the error.
	}
	trial := ncfile.Variable{Storage: ncfile.Storage{Filters: gzipFilters(v)}}
	stored, err := trial.EncodeChunk(nil, values)
	return err == nil && len(stored)+gzipOverhead < len(values)
}

func storeInGzip(v *ncfile.Variable, settings Settings) error {
	chunks, err := chooseChunks(v, settings)
	v.Storage = ncfile.Storage{Chunks: chunks, Filters: gzipFilters(v)}
	return err
}

// storeUnchanged changes only what it must: in HDF5, a variable that can grow needs chunks.
func storeUnchanged(v *ncfile.Variable) {
	if v.Storage.Chunks == nil && slices.Contains(v.MaxShape, ncfile.Unlimited) {
		v.Storage.Chunks = chunking.Shape(v.Shape, unlimitedAxes(v), 0)
	}
}

// mayStayAsItWas reports whether a variable may keep its storage if that is smaller. It may not where the settings ask
// for something other than size.
func mayStayAsItWas(v *ncfile.Variable, settings Settings) bool {
	needsPlugin := func(f ncfile.Filter) bool {
		return f.ID != ncfile.Deflate && f.ID != ncfile.Shuffle && f.ID != ncfile.Fletcher32
	}
	if settings.Portable && slices.ContainsFunc(v.Storage.Filters, needsPlugin) {
		return false
	}
	forcesCodec := settings.codec() != Settings{Level: settings.Level}.codec()
	return canReapply(v) && !forcesCodec && len(askedLengths(v, settings)) == 0
}

// recordStorage notes on a variable how it was stored, unless it has a note from an earlier conversion.
func recordStorage(v *ncfile.Variable, before ncfile.Storage) {
	if v.Attribute(storageAttribute) != nil || before.Has(filter.ID) {
		return
	}
	text, _ := json.Marshal(before) // Plain fields cannot fail.
	v.Set(ncfile.TextAttribute(storageAttribute, string(text)))
}

// storeRestored gives a copy of a variable the storage that was recorded. It reports false where the recorded filters
// cannot be had, and gzip stands in for them.
func storeRestored(v *ncfile.Variable) (asRecorded bool) {
	var recorded ncfile.Storage
	if json.Unmarshal([]byte(v.Text(storageAttribute)), &recorded) == nil && fits(recorded, v) {
		v.Storage = recorded
	} else if v.Storage.Has(filter.ID) {
		v.Storage.Filters = gzipFilters(v)
	}
	if canReapply(v) {
		return true
	}
	v.Storage.Filters = gzipFilters(v)
	return false
}

// fits guards against a note that another program has carried over to an array of another shape.
func fits(storage ncfile.Storage, v *ncfile.Variable) bool {
	if storage.Chunks == nil {
		tooLarge := storage.Compact && v.Size() > maxCompactBytes
		return slices.Equal(v.Shape, v.MaxShape) && storage.Filters == nil && !tooLarge
	}
	if len(storage.Chunks) != len(v.Shape) || len(v.Shape) == 0 {
		return false
	}
	for axis, length := range storage.Chunks {
		if length < 1 || v.MaxShape[axis] != ncfile.Unlimited && length > v.MaxShape[axis] {
			return false
		}
	}
	return chunkValues(storage.Chunks)*float64(v.Type.Size) <= maxChunkBytes
}
