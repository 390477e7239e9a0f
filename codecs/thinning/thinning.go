// Package thinning finds a coarser lattice under a field of integers whose step is no whole number.
//
// GRIB values that were packed again as int16, as in most netCDF files of ERA5, are the roundings of offset + j * step
// with a step between 1 and a few. Only every step-th integer occurs, so the j take up to a bit or two less.
package thinning

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/codecs/bitcoder"
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/wire"
)

const (
	// maxLevels bounds the values of a field that is thinned, and leastPoints the planes that are dense enough to tell.
	maxLevels   = 1 << 17
	leastPoints = 1 << 14
	leastStep   = 1.03 // a smaller one saves under 0.05 bits
	seedLevels  = 48   // the run of levels that the first estimate comes from
	seedPoints  = 8    // the points that each of those needs on average, so that none is likely to be missing

	fractionBits = 32
	unit         = 1 << fractionBits
)

// line is a plane's lattice in fixed point: its j-th level is the whole part of offset + j * step.
type line struct{ offset, step int64 }

func (l line) level(j int) int32 { return int32((l.offset + int64(j)*l.step) >> fractionBits) }

// nearest returns the j whose level is likeliest to be value.
func (l line) nearest(value int32) int {
	return int((int64(value)<<fractionBits+unit/2-l.offset+l.step/2+maxLevels*l.step)/l.step) - maxLevels
}

// mul rounds its product, so that all platforms fit the same line.
func mul(a, b float64) float64 { return float64(a * b) }

// fit returns the line through the values that have counts, or false where they have none.
func fit(counts []int32) (line, bool) {
	var used []int32
	var below []int // points below each used value
	points := 0
	for value, count := range counts {
		if count > 0 {
			used, below = append(used, int32(value)), append(below, points)
			points += int(min(count, 4*seedPoints)) // a spike is no sign of density
		}
	}
	seed, most := 0, 0
	for i := 0; i+seedLevels < len(used); i++ {
		if n := below[i+seedLevels] - below[i]; n > most {
			seed, most = i, n
		}
	}
	if most < seedLevels*seedPoints {
		return line{}, false
	}
	l := line{int64(used[seed])<<fractionBits + unit/2, int64(used[seed+seedLevels]-used[seed]) << fractionBits / seedLevels}
	if float64(l.step) < mul(leastStep, unit) {
		return line{}, false
	}
	// In the seed no level is missing. Each fit then numbers the levels twice as far out.
	l = regress(used[seed:][:seedLevels+1], func(i int) int { return i })
	for reach := seedLevels / 2; reach < 2*len(used) && l.step > unit; reach += reach {
		part := used[max(seed-reach, 0):min(seed+seedLevels+reach, len(used))]
		l = regress(part, func(i int) int { return l.nearest(part[i]) })
	}
	if l.step <= unit {
		return line{}, false
	}
	l.offset += int64(l.nearest(used[0])) * l.step
	missed := 0
	for i, value := range used {
		j := l.nearest(value)
		if i > 0 && j == l.nearest(used[i-1]) {
			return line{}, false
		}
		if l.level(j) != value {
			missed++
		}
	}
	return l, missed < len(used)/8
}

// regress fits a line to the middles of values, which have those numbers.
func regress(values []int32, number func(i int) int) line {
	var sumJ, sumV, sumJJ, sumJV float64
	for i, value := range values {
		j, v := float64(number(i)), float64(value)+0.5
		sumJ, sumV, sumJJ, sumJV = sumJ+j, sumV+v, sumJJ+mul(j, j), sumJV+mul(j, v)
	}
	n := float64(len(values))
	step := (mul(n, sumJV) - mul(sumJ, sumV)) / (mul(n, sumJJ) - mul(sumJ, sumJ) + 1e-9)
	return line{int64(mul((sumV-mul(step, sumJ))/n, unit)), int64(mul(step, unit))}
}

// table is a plane's line, and the value of each level.
type table struct {
	line
	levels []int32
}

// tables codes the planes' tables: a line, and the few levels that lie off it.
type tables struct {
	coder       bitcoder.Coder
	wide, count bitcoder.Number
	off         bitcoder.Number
}

// code reports whether what it decoded is valid.
func (c *tables) code(t *table) bool {
	t.offset, t.step = c.coder.Int(&c.wide, t.offset), c.coder.Int(&c.wide, t.step)
	size := c.coder.Uint(&c.count, uint64(len(t.levels)))
	if size > maxLevels+1 {
		return false
	}
	t.levels = slices.Grow(t.levels, int(size)-len(t.levels))[:size]
	for j := range t.levels {
		t.levels[j] = (t.level(j) + int32(c.coder.Int(&c.off, int64(t.levels[j]-t.level(j))))) & math.MaxInt32
	}
	return true
}

// withSteps returns f with the steps of its planes' lines.
func withSteps(f *field.Field, planes []table) *field.Field {
	thin := *f
	thin.Steps = make([]float32, f.Planes)
	for p, t := range planes {
		thin.Steps[p] = float32(t.step)
	}
	return &thin
}

// Thin returns the numbers of f's levels, and how to turn them back. It returns nil where no plane has a lattice.
func Thin(f *field.Field) (thin *field.Field, description []byte) {
	size := f.Rows * f.Cols
	if size < leastPoints || f.Steps != nil {
		return nil, nil
	}
	planes, found := make([]table, f.Planes), false
	counts := make([]int32, maxLevels)
	for p := range planes {
		clear(counts)
		for i := p * size; i < (p+1)*size; i++ {
			if f.Holes == nil || f.Holes[i] == 0 {
				if f.Values[i] >= maxLevels {
					return nil, nil
				}
				counts[f.Values[i]]++
			}
		}
		planes[p].step = unit
		if l, ok := fit(counts); ok {
			planes[p], found = tabulate(l, counts), true
		}
	}
	if !found {
		return nil, nil
	}
	thin = withSteps(f, planes)
	thin.Values = slices.Clone(f.Values[:f.Len()])
	c := tables{coder: bitcoder.NewEncoder(nil)}
	for p := range planes {
		numbers := counts
		for j, value := range planes[p].levels {
			if value >= 0 && value < maxLevels && planes[p].nearest(value) == j {
				numbers[value] = int32(j)
			}
		}
		if c.code(&planes[p]); planes[p].levels != nil {
			lookUp(thin, p, numbers)
		}
	}
	return thin, c.coder.Finish()
}

func tabulate(l line, counts []int32) table {
	t := table{line: l}
	for value, count := range counts {
		if count > 0 {
			for len(t.levels) < l.nearest(int32(value)) {
				t.levels = append(t.levels, l.level(len(t.levels)))
			}
			t.levels = append(t.levels, int32(value))
		}
	}
	return t
}

// lookUp replaces the values of a plane by their entries, and reports whether each has one.
func lookUp(f *field.Field, plane int, entries []int32) bool {
	size := f.Rows * f.Cols
	for i := plane * size; i < (plane+1)*size; i++ {
		if f.Holes == nil || f.Holes[i] == 0 {
			if int(f.Values[i]) >= len(entries) {
				return false
			}
			f.Values[i] = entries[f.Values[i]]
		}
	}
	return true
}

// Restore fills f from Thin's description, and from the field that Thin returned, which decode fills in.
func Restore(f *field.Field, description []byte, decode func(thin *field.Field) error) error {
	if f.Rows*f.Cols < leastPoints {
		return wire.Damaged("planes this small are never thinned")
	}
	planes := make([]table, f.Planes)
	c := tables{coder: bitcoder.NewDecoder(description)}
	for p := range planes {
		if !c.code(&planes[p]) {
			return wire.Damaged("plane %d has too many levels", p)
		}
	}
	if err := decode(withSteps(f, planes)); err != nil {
		return err
	}
	for p, t := range planes {
		if len(t.levels) > 0 && !lookUp(f, p, t.levels) {
			return wire.Damaged("plane %d has a value beyond its levels", p)
		}
	}
	return nil
}
