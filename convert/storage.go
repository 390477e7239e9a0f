package convert

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/chunking"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
)

const (
	// smallBytes is the size under which a variable stays as it is, and so readable without the plugin: little could be saved.
	smallBytes = 8 << 10
	// maxChunkBytes is HDF5's limit.
	maxChunkBytes = math.MaxUint32
	gzipLevel     = 4
	// maxCompactBytes is what fits an HDF5 object header.
	maxCompactBytes = 64000
)

func gzipFilters(v *ncfile.Variable) []ncfile.Filter {
	return []ncfile.Filter{
		{ID: ncfile.Shuffle, Optional: true, Params: []uint32{uint32(v.Type.Size)}},
		{ID: ncfile.Deflate, Optional: true, Params: []uint32{gzipLevel}},
	}
}

func unlimitedAxes(v *ncfile.Variable) []bool {
	unlimited := make([]bool, len(v.Shape))
	for axis, n := range v.MaxShape {
		unlimited[axis] = n == ncfile.Unlimited
	}
	return unlimited
}

// chooseChunks keeps good chunks, and those of a sparse variable, but for the lengths that the user gives.
func chooseChunks(v *ncfile.Variable, settings Settings) ([]int, error) {
	chunks := v.Storage.Chunks
	_, sparse := v.Written()
	if chunks != nil && (sparse || chunking.Good(chunks, v.Shape)) {
		chunks = slices.Clone(chunks)
	} else {
		chunks = chunking.Shape(v.Shape, unlimitedAxes(v), settings.Level)
	}
	bytes := float64(v.Type.Size)
	for axis, name := range v.Dimensions {
		if length, ok := settings.Chunks[name]; ok && name != "" {
			if chunks[axis] = length; v.MaxShape[axis] != ncfile.Unlimited {
				chunks[axis] = min(length, v.Shape[axis])
			}
		}
		bytes *= float64(chunks[axis])
	}
	if bytes > maxChunkBytes {
		return nil, wrongArgument("chunks of %v are past HDF5's limit of 4 GiB", chunks)
	}
	return chunks, nil
}

func usesFilter(d *ncfile.Dataset) bool {
	return slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool { return v.Storage.Has(filter.ID) })
}

// barelyWritten reports whether under 1% of a variable was written. A requirement would have to visit all of it.
func barelyWritten(v *ncfile.Variable) bool {
	written, sparse := v.Written()
	return sparse && 100*len(written)*scan.Points(v.Storage.Chunks) < v.Len()
}

// losslessFilters names the filters of others that keep every bit, but for scaleoffset on floats.
var losslessFilters = map[int]string{
	ncfile.Deflate: "gzip", ncfile.Shuffle: "shuffle", ncfile.Fletcher32: "fletcher32", 4: "szip", 5: "nbit", ncfile.ScaleOffset: "scaleoffset",
	307: "bzip2", ncfile.LZF: "lzf", 32001: "blosc", 32004: "lz4", 32008: "bitshuffle", ncfile.Zstd: "zstd", 32026: "blosc2",
}

// canReapply reports whether a variable's filters can be run, and are known to keep every bit.
func canReapply(v *ncfile.Variable) bool {
	return v.CanCode() && !slices.ContainsFunc(v.Storage.Filters, func(f ncfile.Filter) bool {
		return losslessFilters[f.ID] == "" || f.ID == ncfile.ScaleOffset && v.Type.Element.IsFloat()
	})
}

// storeCompressed sets how a copy of a source's variable is to be stored, and records how it was.
func storeCompressed(v *ncfile.Variable, coordinate bool, settings Settings, recordSource bool) (err error) {
	before := v.Storage
	large := v.Size() >= smallBytes && v.Type.IsFlat() && len(v.Shape) > 0 && !v.IsBareDimension()
	// The latitudes and longitudes of a GRIB grid's points are not in the GRIB file, and in gzip would outgrow it.
	computed := source.IsComputed(v)
	switch {
	case large && v.Type.IsNumeric() && (!coordinate || computed):
		if v.Storage.Chunks, err = chooseChunks(v, settings); err != nil {
			return err
		}
		if v.Storage.Compact, v.Storage.Filters = false, gzipFilters(v); !settings.Portable {
			err = v.UseGridpress(settings.Level)
		}
	case large && len(before.Filters) == 0:
		v.Storage.Chunks, err = chooseChunks(v, Settings{})
		v.Storage.Compact, v.Storage.Filters = false, gzipFilters(v)
	case !canReapply(v):
		v.Storage.Filters = gzipFilters(v)
	case before.Chunks == nil && slices.Contains(v.MaxShape, ncfile.Unlimited): // HDF5 lets only chunks grow
		v.Storage.Chunks = chunking.Shape(v.Shape, unlimitedAxes(v), 0)
	default:
		return nil
	}
	if recordSource && !before.Has(filter.ID) {
		record, _ := json.Marshal(before) // plain fields cannot fail
		v.Set(ncfile.TextAttribute(storageAttribute, string(record)))
	}
	return err
}

// storedAsAsked reports whether compressing a dataset would leave every variable with the filters that it has.
func storedAsAsked(d *ncfile.Dataset, coordinates map[*ncfile.Variable]bool, settings Settings) bool {
	return d.IsHDF5View() && !slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool {
		planned := *v
		return storeCompressed(&planned, coordinates[v], settings, false) != nil ||
			!slices.EqualFunc(planned.Storage.Filters, v.Storage.Filters, func(a, b ncfile.Filter) bool { return a.ID == b.ID })
	})
}

// storeRestored gives a copy of a variable the storage that was recorded, or gzip where that cannot be had.
func storeRestored(v *ncfile.Variable) (note string) {
	var recorded ncfile.Storage
	if json.Unmarshal([]byte(v.Text(storageAttribute)), &recorded) == nil && fits(recorded, v) {
		v.Storage = recorded
	} else if v.Storage.Has(filter.ID) {
		v.Storage.Filters = gzipFilters(v)
	}
	v.Remove(storageAttribute)
	if !canReapply(v) {
		note = fmt.Sprintf("%s has gzip in place of its own filters, which are lossy or not installed", source.Name(v))
		v.Storage.Filters = gzipFilters(v)
	}
	return note
}

// fits guards against a record that another program has carried over to an array of another shape.
func fits(storage ncfile.Storage, v *ncfile.Variable) bool {
	if storage.Chunks == nil {
		return slices.Equal(v.Shape, v.MaxShape) && storage.Filters == nil && (!storage.Compact || v.Size() <= maxCompactBytes)
	}
	if len(storage.Chunks) != len(v.Shape) || len(v.Shape) == 0 {
		return false
	}
	bytes := float64(v.Type.Size)
	for axis, n := range storage.Chunks {
		if bytes *= float64(n); n < 1 || v.MaxShape[axis] != ncfile.Unlimited && n > v.MaxShape[axis] {
			return false
		}
	}
	return bytes <= maxChunkBytes
}
