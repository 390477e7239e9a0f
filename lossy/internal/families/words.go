package families

import (
	"github.com/gridpress/gridpress/internal/coding/mask"
	"github.com/gridpress/gridpress/internal/coding/patches"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// words works on the bits of elements of one size.
type words interface {
	at(data []byte, index int) uint64
	find(buffer mask.Runs, data []byte, word uint64) mask.Runs
	paint(data []byte, runs mask.Runs, word uint64)
	addPatch(list *patches.List, index int, wanted, found uint64)
	applyPatches(list *patches.List, data []byte, r *wire.Reader) error
}

var wordsBySize = [...]words{1: sized[uint8]{}, 2: sized[uint16]{}, 4: sized[uint32]{}, 8: sized[uint64]{}}

func wordsOf(t element.Type) words { return wordsBySize[t.Size()] }

type sized[W element.Word] struct{}

func (sized[W]) at(data []byte, index int) uint64 { return uint64(element.View[W](data)[index]) }

func (sized[W]) find(buffer mask.Runs, data []byte, word uint64) mask.Runs {
	return mask.Find(buffer, element.View[W](data), W(word))
}

func (sized[W]) paint(data []byte, runs mask.Runs, word uint64) {
	mask.Paint(element.View[W](data), runs, W(word))
}

func (sized[W]) addPatch(list *patches.List, index int, wanted, found uint64) {
	patches.Add(list, index, W(wanted), W(found))
}

func (sized[W]) applyPatches(list *patches.List, data []byte, r *wire.Reader) error {
	return patches.Apply(list, element.View[W](data), r)
}
