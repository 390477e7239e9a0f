package restore

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

// A segment describes a stretch of the source. See "Segments" in docs/format-restore.md.

// Limits of the format. They bound what a reader allocates for one segment.
const (
	maxSegmentBytes   = 64 << 20
	maxSegmentExtents = 1 << 16
	maxLayoutBytes    = 2 << 20
)

// A writer ends a segment at these sizes, and keeps no extent that has more than half of a limit by itself.
const (
	fullSegmentBytes = 8 << 20
	fullLayoutBytes  = maxLayoutBytes / 4
)

// variableTable numbers the variables that extents name.
type variableTable struct {
	paths     []string
	variables []*ncfile.Variable // nil for one that the file no longer has
	numbers   map[string]int     // by path; only for writing
}

// layoutCoder writes or reads the layouts of extents: each one's recipe and parts. A box's start is coded as the step
// from that of the variable's previous box, which repeats and so compresses to almost nothing.
type layoutCoder struct {
	table     *variableTable
	lastStart map[int][]int // by the variable's number
}

func newLayoutCoder(table *variableTable) layoutCoder {
	return layoutCoder{table: table, lastStart: map[int][]int{}}
}

// swapStart notes the start of a variable's box, and returns that of its previous one, or zeros.
func (c layoutCoder) swapStart(number int, start []int) []int {
	last, ok := c.lastStart[number]
	c.lastStart[number] = start
	if !ok {
		return make([]int, len(start))
	}
	return last
}

func (c layoutCoder) append(dst []byte, e *Extent) []byte {
	dst = append(dst, byte(e.Recipe))
	dst = wire.AppendCount(dst, len(e.Parts))
	for _, part := range e.Parts {
		number := c.table.numbers[part.Variable.Path]
		dst = wire.AppendCount(dst, number)
		dst = wire.AppendCount(dst, len(part.Box.Start))
		last := c.swapStart(number, part.Box.Start)
		for axis, start := range part.Box.Start {
			dst = binary.AppendVarint(dst, int64(start-last[axis]))
			dst = wire.AppendCount(dst, part.Box.Count[axis])
		}
	}
	return dst
}

func (c layoutCoder) read(r *wire.Reader, e *Extent) error {
	e.Recipe = Recipe(r.Byte())
	count := r.Count(r.Len())
	if count == 0 {
		r.Fail("an extent has no parts")
	}
	room := maxExtentBytes
	for range count {
		part, err := c.readPart(r)
		if err != nil {
			return err
		}
		room -= part.size()
		if room < 0 {
			return wire.Damaged("an extent is made from over 1 GiB of values")
		}
		e.Parts = append(e.Parts, part)
	}
	if r.Err() == nil && makers[e.Recipe] == nil {
		return wire.Unsupported("recipe %d", e.Recipe)
	}
	return r.Err()
}

// readPart gives only boxes that hold values and lie inside their variables.
func (c layoutCoder) readPart(r *wire.Reader) (Part, error) {
	number := r.Count(len(c.table.variables) - 1)
	rank := r.Count(r.Len())
	if r.Err() != nil {
		return Part{}, r.Err()
	}
	v := c.table.variables[number]
	if v == nil || len(v.Shape) != rank || v.Null || !v.Type.IsFlat() {
		return Part{}, fmt.Errorf("%w: %q is gone, or is another kind of array", ErrChanged, c.table.paths[number])
	}
	box := ncfile.Box{Start: make([]int, rank), Count: make([]int, rank)}
	last := c.swapStart(number, box.Start)
	room := maxExtentBytes / v.Type.Size
	for axis, length := range v.Shape {
		box.Start[axis] = last[axis] + int(r.Varint())
		box.Count[axis] = r.Count(room)
		if box.Count[axis] == 0 || box.Start[axis] < 0 {
			r.Fail("a box is empty or starts before its variable")
			return Part{}, r.Err()
		}
		if box.Start[axis] > length-box.Count[axis] {
			return Part{}, fmt.Errorf("%w: %q has become smaller", ErrChanged, c.table.paths[number])
		}
		room /= box.Count[axis]
	}
	return Part{v, box}, nil
}

// segmentWriter gathers a segment. Like goes with like, in columns, since that compresses best.
type segmentWriter struct {
	coder                                  layoutCoder
	extents                                []*Extent // without their parameters
	gaps, sizes, layouts, params, skeleton []byte
	claimed                                int // the bytes of skeleton that lie before the last extent
}

// addExtent adds an extent that follows all skeleton added so far.
func (w *segmentWriter) addExtent(e *Extent) {
	w.extents = append(w.extents, &Extent{Offset: e.Offset, Size: e.Size, Recipe: e.Recipe, Parts: e.Parts})
	w.gaps = wire.AppendCount(w.gaps, len(w.skeleton)-w.claimed)
	w.claimed = len(w.skeleton)
	w.sizes = wire.AppendCount(w.sizes, int(e.Size))
	w.layouts = w.coder.append(w.layouts, e)
	w.params = wire.AppendSection(w.params, e.Params)
}

func (w *segmentWriter) isFull() bool {
	return len(w.extents) == maxSegmentExtents || len(w.layouts) >= fullLayoutBytes ||
		len(w.params)+len(w.skeleton) >= fullSegmentBytes
}

func (w *segmentWriter) encode() []byte {
	entries, skeleton := takeOutEntries(w.skeleton, w.extents)
	dst := wire.AppendCount(nil, len(w.extents))
	for _, column := range [][]byte{w.gaps, w.sizes, w.layouts, w.params, entries} {
		dst = wire.AppendSection(dst, column)
	}
	return append(dst, skeleton...)
}

// piece is some skeleton and the extent that follows it. The last piece of a segment has no extent.
type piece struct {
	skeleton []byte
	extent   *Extent
}

func (p piece) size() int64 {
	if p.extent == nil {
		return int64(len(p.skeleton))
	}
	return int64(len(p.skeleton)) + p.extent.Size
}

// decodeSegment returns the pieces of a segment that starts at an offset in the source. They may point into data.
func decodeSegment(data []byte, table *variableTable, offset int64) ([]piece, error) {
	r := wire.NewReader(data)
	extents, err := decodeExtents(&r, table, offset)
	if err != nil {
		return nil, err
	}
	entries := r.Section()
	skeleton, err := putBackEntries(entries, r.Rest(), extents)
	if err := cmp.Or(r.Err(), err); err != nil {
		return nil, err
	}
	rest := wire.NewReader(skeleton)
	pieces := make([]piece, 0, len(extents)+1)
	for _, e := range extents {
		pieces = append(pieces, piece{rest.Bytes(int(e.Offset - offset)), e})
		offset = e.Offset + e.Size
	}
	return append(pieces, piece{skeleton: rest.Rest()}), rest.Err()
}

// decodeExtents reads a segment's number of extents, and the four columns that describe them.
func decodeExtents(r *wire.Reader, table *variableTable, offset int64) (extents []*Extent, err error) {
	count := r.Count(maxSegmentExtents)
	gaps := wire.NewReader(r.Section())
	sizes := wire.NewReader(r.Section())
	layouts := wire.NewReader(r.Section())
	params := wire.NewReader(r.Section())
	if layouts.Len() > maxLayoutBytes {
		r.Fail("the layouts are too long")
	}
	coder := newLayoutCoder(table)
	for range count {
		e := &Extent{Offset: offset + int64(gaps.Count(maxSegmentBytes)), Size: int64(sizes.Count(maxExtentBytes))}
		e.Params = params.Section()
		if e.Size == 0 {
			sizes.Fail("an extent is empty")
		}
		if err := cmp.Or(r.Err(), gaps.Err(), sizes.Err(), params.Err()); err != nil {
			return nil, err
		}
		if err := coder.read(&layouts, e); err != nil {
			return nil, err
		}
		extents = append(extents, e)
		offset = e.Offset + e.Size
	}
	if gaps.Len()+sizes.Len()+layouts.Len()+params.Len() > 0 {
		r.Fail("a column is longer than its extents")
	}
	return extents, r.Err()
}
