package main

import (
	"math"
	"slices"
	"strings"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/coding/mesh"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/synthetic"
)

type testCase struct {
	name    string
	input   func() ([]byte, gridpress.Layout)
	options gridpress.Options
	inSuite bool // whether the input is small enough to keep, and every language has its options
}

type trait int

const (
	holes trait = 1 << iota
	outliers
	repeats
	bigEndian
)

func array(kind string, t gridpress.Type, traits trait, shape ...int) func() ([]byte, gridpress.Layout) {
	return func() ([]byte, gridpress.Layout) {
		recipe := synthetic.Recipe{
			Kind: synthetic.Named(kind), Type: t, Shape: shape,
			Holes: traits&holes != 0, Outliers: traits&outliers != 0, Repeats: traits&repeats != 0,
		}
		data := recipe.Make(1)
		if traits&bigEndian != 0 {
			t.Swap(data, data)
		}
		return data, gridpress.Layout{Type: t, BigEndian: traits&bigEndian != 0, Shape: shape}
	}
}

// steep raises a float32 array near 270 to a high power, so that it spans many octaves smoothly.
func steep(input func() ([]byte, gridpress.Layout)) func() ([]byte, gridpress.Layout) {
	return func() ([]byte, gridpress.Layout) {
		data, layout := input()
		values := element.View[float32](data)
		for i, value := range values {
			if 200 < value && value < 340 {
				value /= 270
				for range 4 {
					value *= value
				}
				values[i] = value
			}
		}
		return data, layout
	}
}

// longitudes go past 360, and have a bump in one corner that needs finer meshes.
func longitudes() ([]byte, gridpress.Layout) {
	const rows, cols = 90, 101
	plane := make([]float32, rows*cols)
	mesh.Fit(plane, rows, cols, func(dst []float64, row, first int) {
		for i := range dst {
			col := first + i
			bump := 2 / float64(9+row*row+col*col)
			dst[i] = math.Mod(350+float64(col*(700+row))/4096+bump, 360)
		}
	})
	return element.AsBytes(plane), gridpress.Layout{Type: gridpress.Float32, Shape: []int{rows, cols}}
}

// sectorRows are those of a part of a reduced grid.
var sectorRows = slices.Concat(
	slices.Repeat([]int{60}, 15), slices.Repeat([]int{64}, 20), slices.Repeat([]int{72}, 15),
)

// sector is a smooth field on those rows, in one long axis.
func sector() ([]byte, gridpress.Layout) {
	const mostCols = 72
	data, layout := array("binary", gridpress.Float32, 0, len(sectorRows), mostCols)()
	size := layout.Type.Size()
	var points []byte
	for row, length := range sectorRows {
		points = append(points, data[row*mostCols*size:][:length*size]...)
	}
	layout.Shape = []int{len(points) / size}
	return points, layout
}

// flattened moves a float32 array near 270 to near 0, and makes a plateau of the values that are nearest.
func flattened(input func() ([]byte, gridpress.Layout)) func() ([]byte, gridpress.Layout) {
	return func() ([]byte, gridpress.Layout) {
		data, layout := input()
		values := element.View[float32](data)
		for i, value := range values {
			if 200 < value && value < 340 {
				values[i] = value - max(268, min(272, value))
			}
		}
		return data, layout
	}
}

// cases has every method, predictor, coder and lossy family at least once.
func cases() (all []testCase) {
	const f32, f64 = gridpress.Float32, gridpress.Float64
	type options = gridpress.Options
	add := func(name string, o options, input func() ([]byte, gridpress.Layout)) {
		data, _ := input()
		// A block in parts needs two layers of 32 KiB.
		large := len(data) > 40_000 && name != "default-flattened"
		all = append(all, testCase{name, input, o, !large && o.Rows == nil})
	}
	for _, level := range []gridpress.Level{gridpress.Default, gridpress.Fast, gridpress.Max} {
		o := options{Level: level}
		name := level.String() + "-"
		add(name+"binary", o, array("binary", f32, holes|outliers, 40, 53))
		add(name+"by-plane", o, array("binary-by-plane", f32, 0, 3, 21, 35))
		add(name+"int16", o, array("binary", gridpress.Int16, holes|bigEndian, 2, 3, 15, 33))
		add(name+"floats", o, array("signed", f32, outliers, 2, 22, 37))
		add(name+"rain", o, array("rain", f32, 0, 45, 47))
		add(name+"twice-packed", o, array("twice-packed", gridpress.Int16, 0, 110, 150))
	}
	add("max-n320", options{Level: gridpress.Max}, regridded)
	var o options
	add("default-interpolated", o, longitudes)
	add("default-empty", o, array("constant", f32, 0, 3, 0))
	add("default-scalar", o, array("precise", f64, 0))
	add("default-constant", o, array("constant", gridpress.Uint16, 0, 9, 9))
	add("default-raw", o, array("noise", gridpress.Uint64, 0, 40))
	add("default-bytes", o, array("multiples", gridpress.Bytes, 0, 999))
	add("default-decimal", o, array("decimal", f64, 0, 2, 20, 31))
	add("default-divided", o, array("rounded", f64, 0, 30, 31))
	add("default-table", o, array("unpacked-twice", f32, holes, 50, 61))
	add("default-multiples", o, array("multiples", gridpress.Int64, 0, 700))
	add("default-uint8", o, array("multiples", gridpress.Uint8, holes, 40, 50))
	add("default-dropped-bits", o, array("wide", gridpress.Int32, holes, 40, 45))
	add("default-dictionary", o, array("categories", f32, 0, 50, 50))
	add("default-doubles", o, array("signed", f64, holes, 30, 33))
	add("default-narrowed", o, array("single", f64, 0, 30, 33))
	add("default-kept-bits", o, array("kept-bits", f32, 0, 40, 40))
	add("default-subnormal", o, array("subnormal", f32, outliers, 30, 30))
	add("default-repeats", o, array("binary", f32, repeats|holes, 7, 16, 20))
	add("default-series", o, array("binary-by-plane", f32, 0, 150, 4, 4))
	add("default-many-planes", o, array("unpacked", f32, 0, 18, 14, 19))
	add("default-many-lanes", o, array("decimal", f32, holes, 2, 230, 330))
	add("default-two-blocks", o, array("constant", gridpress.Int8, 0, 3, 1500, 1000))
	add("default-inner-blocks", o, array("constant", gridpress.Int8, 0, 2, 2100, 2100))
	add("default-byte-planes", o, array("huge", gridpress.Int64, 0, 20, 25))
	add("default-wide-residuals", options{Model: "spatial"}, array("billions", gridpress.Int32, 0, 30, 35))
	add("fast-wide-residuals", options{Level: gridpress.Fast}, array("billions", gridpress.Int32, 0, 30, 35))
	add("fast-narrow-residuals", options{Coder: "packed"}, array("multiples", gridpress.Uint8, holes, 40, 400))
	add("default-three-masks", o, array("precise", f32, holes|outliers, 6, 700))
	add("default-ranked-lattice", o, array("twice-packed", f32, holes, 110, 150))
	add("default-ranked-planes", o, array("levels-by-plane", gridpress.Int16, holes, 3, 90, 100))
	add("default-scaled-planes", o, array("rounded-by-plane", f64, 0, 4, 24, 30))
	add("default-integer-dictionary", o, array("scattered", gridpress.Int64, 0, 30, 40))
	add("default-signed-dictionary", o, array("scattered", f64, 0, 30, 40))
	add("default-masked-series", o, array("unpacked", f32, holes, 60, 3, 30))
	add("default-narrowed-holes", o, array("single", f64, holes, 2, 2, 20, 33))
	add("default-grouped-planes", o, array("multiples", gridpress.Uint8, 0, 7, 70, 80))
	add("default-most-lanes", o, array("binary", f32, 0, 300, 400))
	add("default-mostly-zeros", o, array("categories", gridpress.Uint8, 0, 300, 400))
	for _, unusual := range synthetic.Unusual() {
		add("default-"+unusual.Name, o, func() ([]byte, gridpress.Layout) {
			return unusual.Data, gridpress.Layout{Type: unusual.Type, Shape: unusual.Shape}
		})
	}
	add("default-reduced", options{Rows: codecs.NewRows(sectorRows)}, sector)
	add("default-stacked", o, array("binary-by-plane", f32, holes, 2, 8, 12, 17))
	add("rice-by-plane", options{Coder: "rice"}, array("rain", gridpress.Int16, holes, 12, 20, 30))
	add("rice-escapes", options{Model: "spatial", Coder: "rice"}, array("billions", gridpress.Int32, 0, 20, 30))
	add("huff-pieces", options{Model: "spatial", Coder: "huff"}, array("binary", gridpress.Int32, 0, 260, 260))
	add("default-turned", o, array("binary", f32, 0, 5, 70, 3))
	add("default-short-doubles", o, array("scaled-single", f64, holes, 30, 33))
	add("default-sha256", options{Checksum: gridpress.SHA256}, array("binary", gridpress.Uint32, 0, 20, 20))
	for _, name := range []string{
		"zstd-none", "zlib-spatial", "huff-dt", "lzma2-lag2", "rc0-fitted", "rc1-none", "packed-spatial", "rice-dt",
		"rans-lag2",
	} {
		coder, model, _ := strings.Cut(name, "-")
		forced := options{Model: gridpress.Model(model), Coder: gridpress.Coder(coder)}
		add(name, forced, array("unpacked", gridpress.Int16, 0, 4, 16, 25))
	}
	for _, level := range []gridpress.Level{gridpress.Default, gridpress.Max} {
		lossy := func(name, require string, input func() ([]byte, gridpress.Layout)) {
			add("lossy-"+level.String()+"-"+name, options{Level: level, Require: require}, input)
		}
		lossy("tight", "abs=0.01", array("signed", f32, holes, 40, 50))
		lossy("loose", "abs=0.5", array("precise", f32, 0, 70, 90))
		lossy("cube", "mean-abs=0.3", array("precise", f32, holes, 9, 28, 33))
		lossy("relative", "rel=1%", array("rain", f32, outliers, 45, 47))
		lossy("flat", "abs=80", array("precise", f64, outliers, 30, 30))
		lossy("gradient", "gradient=0.01@1", array("signed", f32, 0, 30, 40))
		lossy("smooth-relative", "rel=5%", steep(array("precise", f32, holes, 2, 50, 60)))
		lossy("wide-relative", "abs=0.001|rel=0.3%", array("signed", f32, holes|outliers, 40, 50))
		lossy("int32", "abs=40000,isovalue=1000", array("wide", gridpress.Int32, holes|bigEndian, 3, 40, 50))
		lossy("last-place", "mean-abs=1e-5", array("precise", f32, holes, 40, 50))
		lossy("dead-zone", "abs=0.5", flattened(array("precise", f32, holes, 70, 90)))
		lossy("keep-bits", "keep-bits=7", array("signed", f32, 0, 30, 40))
	}
	return all
}
