// Package levels renumbers integers that use only some of their range. Data that was packed twice is like that: a GRIB
// field written to netCDF with a finer scale_factor skips a level here and there, and each skipped level wastes bits.
// In this package a level is a quantization level, that is, an integer in use (docs/format.md, "Levels").
package levels

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// MaxLevels bounds the integers that are renumbered.
const MaxLevels = 1 << 17

// Noticeable is the least spacing, in percent, that a sample tells from chance.
const Noticeable = 118

const (
	minPlane   = 1 << 13 // values that a plane needs for a table of its own
	maxSample  = 4096    // more values tell the spacing more surely, and take longer
	binBits    = 3       // values that agree above so many bits count as near
	leastEqual = 24      // pairs of equal values that tell a spacing from chance
)

// Coder keeps the buffers for either direction.
type Coder struct {
	sample  []int32
	seen    []byte
	ranks   []uint32
	gaps    []byte
	tables  []uint32 // each segment's levels
	ends    []int    // where each segment's table ends
	steps   []float32
	segment int // how many values share a table
}

// draw samples the values of a segment. The places are far apart, so that equal values are so by chance.
func (c *Coder) draw(f *field.Field, start, end, count int) {
	c.sample = c.sample[:0]
	count = min(count, end-start)
	for k := range count {
		i := start + ints.Spread(k, count, 1, end-start)
		if f.Holes == nil || f.Holes[i] == 0 {
			c.sample = append(c.sample, f.Values[i])
		}
	}
}

// spacing returns about how far apart the levels of a segment are, in percent. It compares how often two values are
// equal with how often they are near.
func (c *Coder) spacing(f *field.Field, start, end int, top int32) int {
	const crowded = 24 // a bin this full holds a spike, which says nothing of the spacing
	c.draw(f, start, end, min(256+int(top)/8, maxSample, (end-start)/16))
	c.seen = element.Resize(c.seen, int(top+1+top>>binBits+1))
	clear(c.seen)
	levels := c.seen[:top+1]
	bins := c.seen[top+1:]
	equal, near := 0, 0
	for _, value := range c.sample {
		bin := &bins[value>>binBits]
		if *bin < crowded {
			equal = equal + int(levels[value])
			near = near + int(*bin)
			levels[value]++
			*bin++
		}
	}
	if equal < leastEqual {
		return 100
	}
	return 100 << binBits * equal / near
}

// Rank renumbers f's values, of which top is the greatest, where that saves bits. Then it appends the levels to dst,
// and returns the new greatest value. It does not look further where levels seem closer than spacing, in percent.
func (c *Coder) Rank(dst []byte, f *field.Field, top int32, spacing int) (out []byte, newTop int32, ranked bool) {
	if top >= MaxLevels || top < 2 {
		return dst, top, false
	}
	size := f.Len()
	best := c.spacing(f, 0, size, top)
	plane := f.Rows * f.Cols
	if f.Planes > 1 && plane >= minPlane {
		own := c.spacing(f, f.Planes/2*plane, (f.Planes/2+1)*plane, top)
		if own*100 > best*Noticeable {
			size, best = plane, own
		}
	}
	if best < spacing {
		return dst, top, false
	}
	// Many tables take long to make, so that of the middle plane must pay first.
	if size < f.Len() {
		middle := f.Planes / 2 * plane
		_, pays := c.appendTables(dst, f, middle, middle+plane, size, top)
		if !pays {
			return dst, top, false
		}
	}
	out, ranked = c.appendTables(dst, f, 0, f.Len(), size, top)
	if !ranked {
		return dst, top, false
	}
	c.ranks = element.Resize(c.ranks, int(top)+1)
	for i := range c.ends {
		for rank, level := range c.table(i) {
			c.ranks[level] = uint32(rank)
			newTop = max(newTop, int32(rank))
		}
		values := f.Values[i*size:][:size]
		ints.LookUp(ints.Unsigned(values), c.ranks, values)
	}
	c.setSteps(f)
	return out, newTop, true
}

// appendTables appends a table for each segment of that size between two places, and reports whether they pay.
func (c *Coder) appendTables(dst []byte, f *field.Field, from, to, size int, top int32) (out []byte, pays bool) {
	c.tables = c.tables[:0]
	c.ends = c.ends[:0]
	c.gaps = c.gaps[:0]
	saved := 0
	for start := from; start < to; start += size {
		saved += c.tabulate(f, start, start+size, top)
	}
	out = wire.AppendCount(dst, len(c.ends))
	out = wire.AppendCount(out, len(c.gaps))
	out = bytecoder.Zstd.Append(out, c.gaps, bytecoder.Quick)
	// The tables must earn twice their own bits, and an eighth of a bit a value for the decoder's time.
	price := 2*8*(len(out)-len(dst)) + (to-from)/8
	return out, len(c.tables) <= to-from && saved >= price
}

func (c *Coder) table(i int) []uint32 {
	if i == 0 {
		return c.tables[:c.ends[0]]
	}
	return c.tables[c.ends[i-1]:c.ends[i]]
}

// tabulate adds a segment's table, and returns about how many bits it saves.
func (c *Coder) tabulate(f *field.Field, start, end int, top int32) (saved int) {
	const points = 256
	c.seen = element.Resize(c.seen, MaxLevels)
	seen := c.seen[:top+1]
	clear(seen)
	mark(c.seen, f.Values[start:end])
	c.draw(f, start, end, points)
	spacing := regularSpacing(seen, c.sample)
	first, last := len(c.tables), -1
	for level, used := range seen {
		if used == 0 {
			continue
		}
		// Rare levels are unused by chance. Keeping them keeps the ranks in proportion to the values.
		gap := level - last
		if last >= 0 && spacing > 0 && gap > (spacing+255)>>8 {
			count := (gap<<8 + spacing/2) / spacing
			for k := 1; k < count; k++ {
				c.tables = append(c.tables, uint32(last+(k*gap+count/2)/count))
			}
		}
		c.tables = append(c.tables, uint32(level))
		last = level
	}
	table, before := c.tables[first:], -1
	c.ends = append(c.ends, len(c.tables))
	c.gaps = wire.AppendCount(c.gaps, len(table))
	for _, level := range table {
		c.gaps = wire.AppendCount(c.gaps, int(level)-before-1)
		before = int(level)
	}
	for _, value := range c.sample {
		rank, _ := slices.BinarySearch(table, uint32(value))
		low := max(rank-2, 0)
		high := min(rank+2, len(table)-1)
		if low < high {
			saved += ints.Log2(uint64(table[high]-table[low])-1) - ints.Log2(uint64(high-low-1))
		}
	}
	return saved * (end - start) / min(points, end-start) >> 8
}

// mark sets the byte of each value. seen has room for MaxLevels, so that no index needs a check.
func mark(seen []byte, values []int32) {
	all := (*[MaxLevels]byte)(seen)
	rest := ints.Unsigned(values)
	for ; len(rest) >= 4; rest = rest[4:] {
		all[rest[0]%MaxLevels] = 1
		all[rest[1]%MaxLevels] = 1
		all[rest[2]%MaxLevels] = 1
		all[rest[3]%MaxLevels] = 1
	}
	for _, value := range rest {
		all[value%MaxLevels] = 1
	}
}

// regularSpacing returns the mean gap after the sample's levels, times 256, where nearly all gaps are alike; or else 0.
func regularSpacing(seen []byte, sample []int32) int {
	const (
		stretch      = 8 // gaps that are measured after each sampled level
		alikePercent = 80
	)
	var byGap [128]int
	for _, value := range sample {
		at := int(value)
		for range stretch {
			gap := slices.Index(seen[at+1:min(at+len(byGap), len(seen))], 1) + 1
			byGap[gap]++
			at += gap
		}
	}
	for gap := 1; gap+1 < len(byGap); gap++ {
		count := byGap[gap] + byGap[gap+1]
		if count*100 > len(sample)*stretch*alikePercent && byGap[gap] > 0 {
			return gap<<8 + byGap[gap+1]<<8/count
		}
	}
	return 0
}

// setSteps makes each plane's unit its mean gap, where planes have tables of their own.
func (c *Coder) setSteps(f *field.Field) {
	if len(c.ends) != f.Planes || f.Planes == 1 {
		return
	}
	c.steps = element.Resize(c.steps, f.Planes)
	for i := range c.steps {
		table := c.table(i)
		c.steps[i] = float32(table[len(table)-1]-table[0]+1) / float32(len(table))
		if f.Steps != nil {
			c.steps[i] *= f.Steps[i]
		}
	}
	f.Steps = c.steps
}

// Read reads what Rank appended, and sets f's steps as Rank did.
func (c *Coder) Read(f *field.Field, r *wire.Reader) error {
	segments := r.Count(f.Planes)
	c.gaps = element.Resize(c.gaps, r.Count(6*f.Len()))
	if err := bytecoder.Zstd.Decode(c.gaps, r); err != nil {
		return err
	}
	gaps := wire.NewReader(c.gaps)
	c.tables, c.ends = c.tables[:0], c.ends[:0]
	if segments != 1 && segments != f.Planes {
		gaps.Fail("the tables of levels do not divide the block")
	}
	for len(c.ends) < segments && gaps.Err() == nil {
		count := gaps.Count(min(MaxLevels, f.Len()-len(c.tables)))
		level := -1
		if count == 0 {
			gaps.Fail("a table of levels is empty")
		}
		c.tables = slices.Grow(c.tables, count)[:len(c.tables)+count]
		table := c.tables[len(c.tables)-count:]
		gaps.Counts(table)
		for i, gap := range table {
			level += 1 + int(gap)
			table[i] = uint32(level)
		}
		if level >= MaxLevels {
			gaps.Fail("a level is out of range")
		}
		c.ends = append(c.ends, len(c.tables))
	}
	if gaps.Err() == nil {
		c.segment = f.Len() / segments
		c.setSteps(f)
	}
	return gaps.Err()
}

// Only returns the table after Read, or nil where each plane has its own.
func (c *Coder) Only() []int32 {
	if len(c.ends) > 1 {
		return nil
	}
	return element.View[int32](element.AsBytes(c.tables))
}

// Restore turns the field's ranks from start on back into levels, after Read.
func (c *Coder) Restore(values []int32, start int) {
	for i, part := range field.Segments(start, len(values), c.segment) {
		ints.LookUp(ints.Unsigned(values[part.Start:part.End]), c.table(i), values[part.Start:])
	}
}
