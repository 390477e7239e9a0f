package n320

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/mixing"
	"github.com/gridpress/gridpress/internal/element"
)

// guideRows is how many of the rows above a band are resampled to its longitudes, for its first rows to lean on.
const guideRows = 4

// clearSources returns room for the sources of that many planes.
func (m *mesh) clearSources(planes int) []int32 {
	m.sources = element.Resize(m.sources, planes*len(m.unused))
	clear(m.sources)
	return m.sources
}

// codeSources encodes or decodes the sources of all planes of f, a band at a time.
func (m *mesh) codeSources(series *mixing.Series, f *field.Field, sources []int32) {
	size, widest := len(m.unused), 0
	for _, b := range m.bands {
		widest = max(widest, b.cols)
	}
	part := &m.part
	part.Planes, part.Steps, part.Lag = f.Planes, f.Steps, f.Lag
	for i := range m.bands {
		b := &m.bands[i]
		if b.guides == nil {
			b.guides = m.guides(i)
		}
		guides := b.guides
		own := b.rows * b.cols
		part.Rows, part.Cols = len(guides)/b.cols+b.rows, b.cols
		part.Values, part.Holes = part.Values[:0], part.Holes[:0]
		for p := range f.Planes {
			plane := sources[p*size:][:size]
			for k := range guides {
				part.Values = append(part.Values, int32((guides[k].at(plane)+one/2)>>weightBits))
				part.Holes = append(part.Holes, guides[k].hole)
			}
			part.Values = append(part.Values, plane[b.start:][:own]...)
			part.Holes = append(part.Holes, m.unused[b.start:][:own]...)
		}
		series.Code(part, part.Rows-b.rows, widest)
		for p := range f.Planes {
			copy(sources[p*size+b.start:][:own], part.Values[p*(len(guides)+own)+len(guides):])
		}
	}
}

// guide is a point of an earlier row at the longitude of a band's column.
type guide struct {
	sources [4]int32
	weights [4]int32
	hole    byte
}

func (g *guide) at(sources []int32) (sum int64) {
	for i, source := range &g.sources {
		sum += int64(sources[source]) * int64(g.weights[i])
	}
	return sum
}

// guides returns the rows above the i-th band, in order.
func (m *mesh) guides(i int) []guide {
	b := m.bands[i]
	var guides []guide
	for j := max(b.top-guideRows, m.bands[0].top); j < b.top; j++ {
		above := i
		for m.bands[above].top > j {
			above--
		}
		for x := range b.cols {
			guides = append(guides, m.resample(m.bands[above], j, b.left+x, pointsOn[b.top]))
		}
	}
	return guides
}

// resample interpolates row j of band b at a point of a row with that many: by a cubic, or less where sources lack.
func (m *mesh) resample(b band, j, index, points int) guide {
	const unit = 1 << 10
	n := pointsOn[j]
	place := (index + points) * n * unit / points
	var g guide
	var known [4]bool
	for i := range g.sources {
		x := (place/unit - 1 + i - b.left + n) % n
		source := b.start + (j-b.top)*b.cols + x
		if x < b.cols && m.unused[source] == 0 {
			g.sources[i], known[i] = int32(source), true
		}
	}
	t := int32(place % unit)
	switch {
	case known == [4]bool{true, true, true, true}:
		const scale = unit * unit * unit / one
		g.weights[0] = -t * (t - unit) * (t - 2*unit) / (6 * scale)
		g.weights[2] = -int32(int64(t+unit) * int64(t*(t-2*unit)) / (2 * scale))
		g.weights[3] = (t + unit) * t * (t - unit) / (6 * scale)
	case known[1] && known[2]:
		g.weights[2] = t * (one / unit)
	case known[2]:
		g.weights[2] = one
	case !known[1]:
		return guide{hole: 1}
	}
	g.weights[1] = one - g.weights[0] - g.weights[2] - g.weights[3]
	return g
}
