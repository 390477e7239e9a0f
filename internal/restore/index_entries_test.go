package restore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

func leafHeader(entries uint16) []byte {
	header := binary.LittleEndian.AppendUint16([]byte(leafStart), entries)
	return append(header, make([]byte, 2*addressSize)...)
}

func chunkAt(offset int64, start ...int) *Extent {
	return &Extent{Offset: offset, Size: 100, Recipe: Chunk, Parts: []Part{{Box: ncfile.Box{Start: start}}}}
}

func TestAnIndexOfSmallChunksTakesLittleRoom(t *testing.T) {
	const chunks = 40 * 3 * 4
	storage := ncfile.Storage{Chunks: []int{1, 15, 16}, Filters: []ncfile.Filter{deflated(1)}}
	s := newSample(ncfile.NetCDF4, 40).add("v", element.Float32, storage, "t", "y", "x")
	assertComesBack(t, s.write(t), 1000+3*chunks)
}

func TestOnlyEntriesThatCanBeMadeAgainAreTakenOut(t *testing.T) {
	extents := []*Extent{chunkAt(1000, 0, 0), chunkAt(1100, 0, 20), chunkAt(1200, 7)}
	entry := func(number int) []byte { return appendEntry(nil, extents[number]) }
	unknown := appendEntry(nil, chunkAt(1100, 0, 40))
	// The first leaf is out of order, and has a stale entry and a repeated one. The last is cut short.
	firstLeaf := slices.Concat(leafHeader(4), entry(1), unknown, entry(0), entry(1))
	skeleton := slices.Concat(firstLeaf, leafHeader(9), entry(2), unknown[:9])
	column, rest := takeOutEntries(skeleton, extents)
	if want := slices.Concat(leafHeader(4), unknown, entry(1), leafHeader(9), unknown[:9]); !bytes.Equal(rest, want) {
		t.Errorf("left are %x", rest)
	}
	if whole, err := putBackEntries(column, rest, extents); err != nil || !bytes.Equal(whole, skeleton) {
		t.Errorf("the skeleton does not come back: %v", err)
	}
}

func TestWrongEntriesAreDamage(t *testing.T) {
	for name, column := range map[string][]byte{
		"past the skeleton":       {5, 0},
		"before the first extent": {0, 1},
		"after the last extent":   {0, 2},
		"more than extents":       {0, 0, 0, 0},
		"cut short":               {0},
	} {
		_, err := putBackEntries(column, []byte("rest"), []*Extent{chunkAt(0, 0)})
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
