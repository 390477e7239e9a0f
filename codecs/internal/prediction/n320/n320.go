package n320

import (
	"bytes"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/mixing"
	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// A smaller plane needs about as many sources as it has points, and a smaller field is not worth the search.
	leastSide   = 16
	leastValues = 1 << 13
	maxValue    = 1 << 19 // the solver works in float32
	maxSteps    = 80      // of the solver, for each plane
)

// Append appends the values of f if they are an interpolation of N320, and reports whether they are.
func Append(dst []byte, f *field.Field) ([]byte, bool) {
	if !suits(f) {
		return dst, false
	}
	if _, most := mixing.Range(f); most >= maxValue {
		return dst, false
	}
	w, ok := locate(f)
	if !ok {
		return dst, false
	}
	return appendAt(dst, f, w), true
}

// Pays reports whether Append, having taken size bytes for f, has surely beaten package mixing. It saves a share of all
// bits, and loses some tenths of a bit a value to rounding and to the sources around the edges.
func Pays(f *field.Field, size int) bool {
	side, bits := min(f.Rows, f.Cols), 8*size/f.Len()
	const smallSide, bitsIfSmall = 32, 6
	const largeSide, bitsIfLarge = 256, 3
	return side >= smallSide && bits >= bitsIfSmall || side >= largeSide && bits >= bitsIfLarge
}

// suits reports whether f has a shape that can be coded, and the same holes on every plane.
func suits(f *field.Field) bool {
	largeEnough := min(f.Rows, f.Cols) >= leastSide && f.Len() >= leastValues
	if !largeEnough || f.Rows > targetRows || f.Cols > targetCols {
		return false
	}
	size := f.Rows * f.Cols
	return f.Holes == nil || bytes.Equal(f.Holes[size:f.Len()], f.Holes[:f.Len()-size])
}

// appendAt codes f as an interpolation at a window. Any values survive any window, at some cost in size.
func appendAt(dst []byte, f *field.Field, w window) []byte {
	m := takeMesh(w, f.Holes)
	defer idleMeshes.Put(m)
	size, count := f.Rows*f.Cols, len(m.unused)
	sources := m.clearSources(f.Planes)
	if m.solver == nil {
		m.solver, m.rounder = newSolver(m), newRounder(m)
	}
	rest := remainders{coder: bitcoder.NewEncoder(nil)}
	for p := range f.Planes {
		plane, own := f.Values[p*size:][:size], sources[p*count:][:count]
		phase := m.rounder.round(own, plane, m.solver.solve(plane, maxSteps))
		rest.code(m, plane, f.Holes, own, phase)
	}
	all := field.Field{Planes: f.Planes, Rows: 1, Cols: count, Values: sources}
	all.Holes = slices.Repeat(m.unused, f.Planes)
	least, most := mixing.Range(&all)
	series := mixing.NewEncoder(least, most, len(sources))
	m.codeSources(series, f, sources)

	direction := 0
	if w.southUp {
		direction = 1
	}
	dst = wire.AppendCount(wire.AppendCount(dst, 2*w.top+direction), w.left)
	return series.Finish(wire.AppendSection(dst, rest.coder.Finish()))
}

// Decode fills f.Values, but for the holes, from what Append wrote for a field like f.
func Decode(f *field.Field, src []byte) error {
	r := wire.NewReader(src)
	top := r.Count(2*targetRows - 1)
	w := window{top: top / 2, southUp: top%2 == 1, left: r.Count(targetCols - 1), rows: f.Rows, cols: f.Cols}
	rest := remainders{coder: bitcoder.NewDecoder(r.Section())}
	if !suits(f) || !w.fits() {
		r.Fail("the field does not lie on the 0.25 degree grid")
	}
	if r.Err() != nil {
		return r.Err()
	}
	series, err := mixing.NewDecoder(r.Rest())
	if err != nil {
		return err
	}
	m := takeMesh(w, f.Holes)
	defer idleMeshes.Put(m)
	size, count := f.Rows*f.Cols, len(m.unused)
	sources := m.clearSources(f.Planes)
	m.codeSources(series, f, sources)
	if err := series.Close(); err != nil {
		return err
	}
	for p := range f.Planes {
		if !rest.code(m, f.Values[p*size:][:size], f.Holes, sources[p*count:][:count], 0) {
			return wire.Damaged("an interpolated value of plane %d is out of range", p)
		}
	}
	return nil
}
