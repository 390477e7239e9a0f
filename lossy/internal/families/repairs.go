package families

import (
	"slices"

	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/check"
)

// Repairs is a payload's repair layer: the points that keep their original values in place of the rendered ones.
type Repairs struct {
	points []repair
	list   patches.List
}

type repair struct {
	index    int
	rendered uint64
}

// Len returns how many points are repaired.
func (r *Repairs) Len() int { return len(r.points) }

// Reset forgets the points.
func (r *Repairs) Reset() { r.points = r.points[:0] }

// Keep gives a point of decoded its original value.
func (r *Repairs) Keep(b *Block, decoded []byte, index int) {
	elements := wordsOf(b.Chunk.Type)
	rendered := elements.at(decoded, index)
	if rendered == elements.at(b.Chunk.Data, index) {
		return
	}
	copy(b.Bytes(decoded, check.Point(index)), b.Bytes(b.Chunk.Data, check.Point(index)))
	r.points = append(r.points, repair{index, rendered})
}

func (r *Repairs) append(dst []byte, t element.Type, decoded []byte) []byte {
	slices.SortFunc(r.points, func(a, b repair) int { return a.index - b.index })
	elements := wordsOf(t)
	r.list.Reset()
	for _, point := range r.points {
		elements.addPatch(&r.list, point.index, elements.at(decoded, point.index), point.rendered)
	}
	return r.list.Append(dst)
}
