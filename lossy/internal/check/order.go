package check

import (
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/tile"
)

const (
	// certainFalls is more falls than the outliers can explain, since each explains one fall to it and one from it.
	certainFalls = 2*2*mostOutliers + 1
	// tracedLines is how many lines along an axis are followed from chunk to chunk. A fall between chunks on another
	// line goes unseen. The order is then kept where it need not be, which costs room and nothing else.
	tracedLines = 64
)

// Order is what is known of whether values ever fall along one axis, as those of an accumulation never do.
type Order struct {
	// Falls holds examples as {from, to}. No two start at the same value, and no two end at the same value.
	// Which values are outliers is known only once all chunks are in, and a fall to or from one does not count.
	Falls [][2]float64 `json:"falls,omitempty"`
	// LeastRise is the smallest step from one value to the next. It is 0 where a chunk does not span the axis.
	LeastRise float64 `json:"least_rise"`
	// Traces holds the first and the last known point of some lines, by the line's number.
	Traces map[int][2]tracePoint `json:"traces,omitempty"`
}

type tracePoint struct {
	Index int     `json:"i"`
	Value float64 `json:"v"`
}

func (o *Order) surelyFalls() bool { return len(o.Falls) >= certainFalls }

// neverFalls reports whether every fall that was seen is to or from an outlier.
func (o *Order) neverFalls(outliers []float64) bool {
	return !slices.ContainsFunc(o.Falls, func(fall [2]float64) bool {
		return !slices.Contains(outliers, fall[0]) && !slices.Contains(outliers, fall[1])
	})
}

func (o *Order) addFall(from, to float64) {
	known := slices.ContainsFunc(o.Falls, func(fall [2]float64) bool { return fall[0] == from || fall[1] == to })
	if !known && !o.surelyFalls() {
		o.Falls = append(o.Falls, [2]float64{from, to})
	}
}

func (o *Order) merge(other Order) {
	o.LeastRise = min(o.LeastRise, other.LeastRise)
	for _, fall := range other.Falls {
		o.addFall(fall[0], fall[1])
	}
	for line := range tracedLines {
		if ends, found := other.Traces[line]; found {
			o.addToTrace(line, ends[0])
			o.addToTrace(line, ends[1])
		}
	}
	if o.surelyFalls() {
		o.Traces = nil
	}
}

// addToTrace compares a point with the known ends of its line, and makes it an end if it lies beyond them.
func (o *Order) addToTrace(line int, p tracePoint) {
	ends, found := o.Traces[line]
	if !found {
		ends = [2]tracePoint{p, p}
	}
	for _, end := range ends {
		if end.Index < p.Index && end.Value > p.Value {
			o.addFall(end.Value, p.Value)
		}
		if p.Index < end.Index && p.Value > end.Value {
			o.addFall(p.Value, end.Value)
		}
	}
	if p.Index < ends[0].Index {
		ends[0] = p
	}
	if p.Index > ends[1].Index {
		ends[1] = p
	}
	if o.Traces == nil {
		o.Traces = map[int][2]tracePoint{}
	}
	o.Traces[line] = ends
}

// SpansAxis reports whether the chunk holds all of the variable's length along an axis.
func (s *Source) SpansAxis(axis int) bool { return s.inside(axis) == s.Shape[axis] }

// surveyOrder looks for falls along an axis. For most fields it is certain of them within the first tile.
func (s *Source) surveyOrder(axis int) Order {
	o := Order{LeastRise: math.MaxFloat64}
	stride := s.Chunk.stride(axis)
	var buffer [tile.Size]float64
	for start := stride; start < s.Len && s.Chunk.Shape[axis] > 1 && !o.surelyFalls(); start += tile.Size {
		n := min(tile.Size, s.Len-start)
		before := buffer[:copy(buffer[:], s.Original(Span{Start: start - stride, Len: n}))]
		for i, x := range s.Original(Span{Start: start, Len: n}) {
			rise := x - before[i]
			if !(rise < o.LeastRise) || !finite.Is(x) || !finite.Is(before[i]) || s.startsLine(start+i, axis) {
				continue
			}
			o.LeastRise = max(0, rise)
			if rise < 0 {
				o.addFall(before[i], x)
			}
			if o.surelyFalls() {
				break
			}
		}
	}
	if !s.SpansAxis(axis) {
		o.LeastRise = 0
		for line := 0; line < tracedLines && !o.surelyFalls(); line++ {
			s.trace(&o, axis, line)
		}
	}
	return o
}

// startsLine reports whether a point is the first along an axis, so that the point one stride back is no neighbour.
func (s *Source) startsLine(index, axis int) bool {
	return index/s.Chunk.stride(axis)%s.Chunk.Shape[axis] == 0
}

// trace notes where one of the variable's traced lines enters and leaves the chunk, if it passes through.
func (s *Source) trace(o *Order, axis, line int) {
	first := 0
	for other, length := range s.Shape {
		if other == axis {
			continue
		}
		index := ints.Scatter((line+1)*(2*other+1), length) - s.Chunk.origin(other)
		if index < 0 || index >= s.inside(other) {
			return
		}
		first += index * s.Chunk.stride(other)
	}
	if s.inside(axis) == 0 {
		return
	}
	for _, index := range [...]int{0, s.inside(axis) - 1} {
		if value := s.Original(Point(first + index*s.Chunk.stride(axis)))[0]; finite.Is(value) {
			o.addToTrace(line, tracePoint{s.Chunk.origin(axis) + index, value})
		}
	}
}

// KeepsOrder reports whether the decoded values fall along an axis only where the original ones do.
func (s *Source) KeepsOrder(decoded []byte, axis int) bool {
	stride := s.Chunk.stride(axis)
	var before [tile.Size]float64
	for start := stride; start < s.Len && s.Chunk.Shape[axis] > 1; start += tile.Size {
		n := min(tile.Size, s.Len-start)
		copy(before[:], s.Decoded(decoded, Span{Start: start - stride, Len: n}))
		for i, y := range s.Decoded(decoded, Span{Start: start, Len: n}) {
			if y < before[i] && !s.startsLine(start+i, axis) && s.rises(start+i-stride, start+i) {
				return false
			}
		}
	}
	return true
}

// rises reports whether two points are present, and the second's original value is at least the first's.
func (s *Source) rises(first, second int) bool {
	from := s.Original(Point(first))[0]
	to := s.Original(Point(second))[0]
	return finite.Is(from) && finite.Is(to) && from <= to
}
