package restore

import (
	"cmp"
	"slices"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// firstBatch returns how many pieces make the first batch, and the memory that they need. A chunk that two batches
// share is decoded twice, so a batch that is a quarter full may end early, where a chunk starts.
func firstBatch(pieces []piece) (count, bytes int) {
	var countAtChunk, bytesAtChunk int
	begun := begunChunks{}
	for _, p := range pieces {
		if bytes >= smallestBatch && len(begun) == 0 {
			break
		}
		if bytes >= batchBytes/4 && startsChunk(p.extent) {
			countAtChunk = count
			bytesAtChunk = bytes
		}
		if count > 0 && bytes+spaceFor(p) > batchBytes {
			return cmp.Or(countAtChunk, count), cmp.Or(bytesAtChunk, bytes)
		}
		count++
		bytes += spaceFor(p)
		begun.add(p.extent)
	}
	return count, bytes
}

// begunChunks holds the chunks of which a batch uses only a part, and how many values of each it leaves.
type begunChunks map[chunkID]int

func (b begunChunks) add(e *Extent) {
	if e == nil {
		return
	}
	for _, part := range e.Parts {
		v := part.Variable
		grain := v.Values.Grain()
		if grain == nil {
			continue
		}
		for chunk := range part.Box.Tiles(grain) {
			number, _ := ncfile.TileNumber(chunk.Start, grain, v.Shape)
			id := chunkID{v, number}
			b[id] = cmp.Or(b[id], chunk.Overlap(ncfile.WholeBox(v.Shape)).Len()) - chunk.Overlap(part.Box).Len()
			if b[id] <= 0 {
				delete(b, id)
			}
		}
	}
}

// startsChunk reports whether an extent's first value is the first of a chunk in the compressed file.
func startsChunk(e *Extent) bool {
	if e == nil {
		return false
	}
	part := e.Parts[0]
	grain := part.Variable.Values.Grain()
	return grain == nil || slices.Equal(part.Box.Enclosing(grain).Start, part.Box.Start)
}
