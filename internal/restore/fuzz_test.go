package restore

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/restore/deflate"
)

// fuzzedSize is the size that fuzzed records claim for their source.
const fuzzedSize = 1 << 16

func fuzzedDataset() *ncfile.Dataset {
	s := newSample(ncfile.Classic, 3).add("a", element.Int16, contiguous, "t", "x")
	return &s.add("b", element.Float64, contiguous, "t", "y").add("c", element.Int8, contiguous).Dataset
}

// seedSegment returns a table of variables, and a segment that uses each recipe.
func seedSegment() (names, segment []byte) {
	d := fuzzedDataset()
	a := Part{d.Variables[0], ncfile.WholeBox([]int{3, 61})}
	b := Part{d.Variables[1], ncfile.WholeBox([]int{3, 45})}
	table := &variableTable{paths: []string{"/a", "/b", "/c"}, numbers: map[string]int{"/b": 1, "/c": 2}}
	pipeline := []chunkFilter{
		{id: ncfile.Fletcher32}, {id: ncfile.Shuffle, width: 2}, {id: storedBlocks, blocks: []byte{0x78, 1, 9, 0}},
		{id: ncfile.Deflate, settings: deflate.Level(6)},
	}
	chunk := chunkParams{shape: []int{4, 64}, filters: pipeline, background: []byte{1, 2}}
	w := segmentWriter{coder: newLayoutCoder(table), skeleton: []byte("head")}
	w.addExtent(&Extent{Size: 366, Recipe: Plain, Parts: []Part{a}, Params: []byte{reversedOrder}})
	w.addExtent(&Extent{Size: 1452, Recipe: Records, Parts: []Part{a, b}, Params: []byte{2, 0, 1, 2, 3, 4, 5, 6}})
	w.addExtent(&Extent{Size: 150, Recipe: Chunk, Parts: []Part{a}, Params: chunk.encode()})
	w.skeleton = appendEntry(append(w.skeleton, leafHeader(1)...), w.extents[2])
	return encodeVariableTable(table), w.encode()
}

// rebuildFrames gives the frames a valid checksum, so that fuzzing reaches what lies behind it.
func rebuildFrames(t *testing.T, frames []byte) {
	data := append(appendHeader(nil, fuzzedSize, make([]byte, sha256.Size)), frames...)
	record := must(Open(annexOf(appendFooter(data, xxh3.Hash(data)))))
	var written bytes.Buffer
	if record.Rebuild(&written, fuzzedDataset(), Options{Threads: 1}) == nil {
		t.Error("bytes were accepted whose SHA-256 is not the recorded one")
	}
	if written.Len() > fuzzedSize {
		t.Errorf("%d bytes were written", written.Len())
	}
}

func FuzzFrames(f *testing.F) {
	names, segment := seedSegment()
	f.Add(slices.Concat(must(compress(names)), must(compress(segment))))
	f.Fuzz(rebuildFrames)
}

// FuzzSegment runs every recipe that a segment names, even where Rebuild would have stopped at an earlier one.
func FuzzSegment(f *testing.F) {
	_, segment := seedSegment()
	f.Add(segment)
	table := &variableTable{paths: []string{"/a", "/b", "/c"}, variables: fuzzedDataset().Variables}
	f.Fuzz(func(t *testing.T, segment []byte) {
		pieces, _ := decodeSegment(segment, table, 0)
		for _, p := range pieces {
			if p.extent == nil || p.extent.Size > fuzzedSize {
				continue
			}
			for _, part := range p.extent.Parts {
				if !part.Box.Overlap(ncfile.WholeBox(part.Variable.Shape)).Equal(part.Box) {
					t.Fatalf("%v lies outside %s", part.Box, part.Variable.Path)
				}
			}
			values := p.extent.layOutValues(make([]byte, p.extent.spaceForValues()))
			_, _ = p.extent.make(nil, values) // It may fail, but must not panic.
		}
	})
}
