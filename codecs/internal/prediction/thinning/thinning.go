// Package thinning finds a coarser lattice under a field of integers, whose step is no whole number.
//
// GRIB values that were packed again as int16, as in many netCDF files of ERA5, are the roundings of offset + j * step,
// with an offset of their own on each plane. Only every step-th integer occurs, so the j take up to several bits less.
// The section "Thinning" of docs/format-max.md has the stream.
package thinning

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	maxLevels   = 1 << 17 // bounds the values of a field that is thinned
	leastPoints = 1 << 8  // of a plane
	leastValues = 1 << 12 // of a field
	leastUsed   = 32      // distinct values on a plane; fewer could lie on a line by chance
	maxSearches = 8       // planes that are searched before a field is given up
	searchEvery = 1 << 16 // points for each search of a spectrum, which takes as long as coding a tenth of them
)

// lattice is a plane's line, and the few levels that lie off it.
type lattice struct {
	line
	outliers []outlier
}

// outlier is a level, by its number, that lies off the line by a correction.
type outlier struct{ j, correction int32 }

// plane returns the values of a plane, and its holes or nil.
func plane(f *field.Field, p int) ([]int32, []byte) {
	size := f.Rows * f.Cols
	if f.Holes == nil {
		return f.Values[p*size:][:size], nil
	}
	return f.Values[p*size:][:size], f.Holes[p*size:][:size]
}

// distinct returns a plane's values in order, in buffer, or none if one is too large.
func distinct(buffer []int32, f *field.Field, p int) []int32 {
	var seen [maxLevels / 64]uint64
	values, holes := plane(f, p)
	buffer = buffer[:0]
	for i, value := range values {
		if holes == nil || holes[i] == 0 {
			if value >= maxLevels {
				return buffer
			}
			seen[value/64] |= 1 << (value % 64)
		}
	}
	for i, word := range &seen {
		for ; word != 0; word &= word - 1 {
			buffer = append(buffer, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return buffer
}

// finder finds the planes' lines. Their steps mostly differ by powers of two alone, so one search serves them all.
type finder struct {
	step int64 // the last that was found
	used []int32
}

// find returns the line of plane p. It tries the last step and its multiples, and then, if search is set, a spectrum.
func (s *finder) find(f *field.Field, p int, search bool) (line, bool) {
	s.used = distinct(s.used, f, p)
	if len(s.used) < leastUsed {
		return identity, false
	}
	from, to := densest(s.used)
	tooDense := int64(s.used[to-1]-s.used[from])*unit < int64(to-from-1)*leastStep
	if to-from < leastUsed || tooDense {
		return identity, false
	}
	try := func(steps ...int64) (line, bool) {
		for _, step := range steps {
			if l, ok := fit(s.used, from, to, step); ok {
				s.step = l.step
				return l, true
			}
		}
		return identity, false
	}
	l, ok := try(8*s.step, 4*s.step, 2*s.step, s.step, s.step/2, s.step/4, s.step/8)
	if !ok && search {
		steps := strongestSteps(s.used[from:to])
		return try(3*steps[0], 2*steps[0], steps[0], steps[1]) // the strongest period may be a harmonic
	}
	return l, ok
}

// Thin returns the numbers of f's levels, and how to turn them back. It returns nil where no plane has a lattice.
func Thin(f *field.Field) (thin *field.Field, description []byte) {
	if f.Rows*f.Cols < leastPoints || f.Len() < leastValues || f.Steps != nil {
		return nil, nil
	}
	var s finder
	searches := min(1+f.Len()/searchEvery, f.Planes, maxSearches)
	for i := 0; i < searches && s.step == 0; i++ {
		s.find(f, (2*i+1)*f.Planes/(2*searches), true)
	}
	if s.step == 0 {
		return nil, nil
	}
	thin = new(field.Field)
	*thin = *f
	thin.Values, thin.Steps = slices.Clone(f.Values[:f.Len()]), make([]float32, f.Planes)
	c := coder{Coder: bitcoder.NewEncoder(nil)}
	numbers := make([]int32, maxLevels)
	for p := range f.Planes {
		l, ok := s.find(f, p, f.Rows*f.Cols >= searchEvery/4)
		found := lattice{line: l}
		if ok {
			for _, value := range s.used {
				j := l.nearest(value)
				numbers[value] = j
				if value != l.level(j) {
					found.outliers = append(found.outliers, outlier{j, value - l.level(j)})
				}
			}
			replace(thin, p, func(value int32) int32 { return numbers[value] })
		}
		c.code(&found, f.Rows*f.Cols)
		thin.Steps[p] = float32(l.step)
	}
	return thin, c.Finish()
}

// replace maps the values of a plane.
func replace(f *field.Field, p int, by func(int32) int32) {
	values, holes := plane(f, p)
	for i, value := range values {
		if holes == nil || holes[i] == 0 {
			values[i] = by(value)
		}
	}
}

// Restore fills f from Thin's description, and from the field that Thin returned, which decode fills in.
func Restore(f *field.Field, description []byte, decode func(thin *field.Field) error) error {
	if f.Rows*f.Cols < leastPoints {
		return wire.Damaged("planes this small are never thinned")
	}
	thin, lattices := *f, make([]lattice, f.Planes)
	thin.Steps = make([]float32, f.Planes)
	c := coder{Coder: bitcoder.NewDecoder(description)}
	for p := range lattices {
		if !c.code(&lattices[p], f.Rows*f.Cols) {
			return wire.Damaged("plane %d has more outliers than points", p)
		}
		thin.Steps[p] = float32(lattices[p].step)
	}
	if err := decode(&thin); err != nil {
		return err
	}
	corrections := make([]int32, maxLevels)
	for p, l := range lattices {
		for _, s := range l.outliers {
			corrections[s.j] = s.correction
		}
		replace(f, p, func(j int32) int32 {
			return (l.level(j) + corrections[uint32(j)%maxLevels]) & math.MaxInt32
		})
		for _, s := range l.outliers {
			corrections[s.j] = 0
		}
	}
	return nil
}

// coder encodes or decodes one lattice after another.
type coder struct {
	bitcoder.Coder
	thinned                              bitcoder.Bit
	offset, step, count, gap, correction bitcoder.Number
	last                                 int64 // the step of the plane before
}

// code reports whether what it decoded is valid for a plane of that many points.
func (c *coder) code(l *lattice, points int) bool {
	if !c.Flag(&c.thinned, l.line != identity) {
		l.line = identity
		return true
	}
	c.last += c.Int(&c.step, l.step-c.last)
	l.line = line{c.Int(&c.offset, l.offset), c.last}
	count := c.Uint(&c.count, uint64(len(l.outliers)))
	if count > uint64(min(points, maxLevels)) {
		return false
	}
	if c.Decoding() {
		l.outliers = make([]outlier, count)
	}
	var j uint64
	for i, s := range l.outliers {
		j = (j + c.Uint(&c.gap, uint64(s.j)-j)) % maxLevels
		l.outliers[i] = outlier{int32(j), int32(c.Int(&c.correction, int64(s.correction)))}
	}
	return true
}
