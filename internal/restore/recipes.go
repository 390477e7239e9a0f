package restore

import (
	"fmt"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

// maxExtentBytes bounds an extent, the values that it is made from, and whatever a recipe makes in between.
const maxExtentBytes = 1 << 30

// Extent is a run of a source's bytes that can be made from values.
type Extent struct {
	Offset, Size int64
	Recipe       Recipe
	Parts        []Part
	Params       []byte // what else the recipe needs
}

// Part is a box of a variable.
type Part struct {
	Variable *ncfile.Variable
	Box      ncfile.Box
}

// size returns the bytes that the part's values take.
func (p Part) size() int { return p.Box.Len() * p.Variable.Type.Size }

// Recipe is a way to make bytes from values. What a released recipe makes never changes.
type Recipe uint8

// The recipes, with their numbers in the record.
const (
	Plain   Recipe = 1
	Records Recipe = 2
	Chunk   Recipe = 3
	Field   Recipe = 4
)

// maker returns an extent's bytes, in memory that may reuse dst or be one of the values. Values has a slice for each
// part, of which there is at least one, in C order and the variable's own type. A maker does not change the values.
// It does not trust the extent, except that the parts lie inside their variables and that Size is within bounds.
type maker func(dst []byte, e *Extent, values [][]byte) ([]byte, error)

// makerSlack is room after an extent's bytes, for a maker that stores a whole word at a time.
const makerSlack = 16

var makers = map[Recipe]maker{
	Plain:   makePlain,
	Records: makeRecords,
	Chunk:   makeChunk,
	Field:   makeField,
}

// make runs the extent's recipe, and fails unless that gives as many bytes as the extent has.
func (e *Extent) make(dst []byte, values [][]byte) ([]byte, error) {
	recipe := makers[e.Recipe]
	if recipe == nil {
		return nil, wire.Unsupported("recipe %d", e.Recipe)
	}
	made, err := recipe(dst[:0], e, values)
	if err == nil && int64(len(made)) != e.Size {
		err = e.wrongSize(len(made))
	}
	return made, err
}

func (e *Extent) wrongSize(size int) error {
	return fmt.Errorf("they make %d bytes where the source had %d", size, e.Size)
}

// valueBytes returns the size of the values of all parts.
func (e *Extent) valueBytes() (size int) {
	for _, part := range e.Parts {
		size += part.size()
	}
	return size
}

// valueAlignment lets a part's bytes be seen as numbers of any size.
const valueAlignment = 8

func aligned(size int) int { return (size + valueAlignment - 1) &^ (valueAlignment - 1) }

// spaceForValues returns the memory that layOutValues needs.
func (e *Extent) spaceForValues() (size int) {
	for _, part := range e.Parts {
		size += aligned(part.size())
	}
	return size
}

// layOutValues returns a slice of space for each part.
func (e *Extent) layOutValues(space []byte) [][]byte {
	values := make([][]byte, len(e.Parts))
	for i, part := range e.Parts {
		size := part.size()
		values[i] = space[:size:size]
		space = space[aligned(size):]
	}
	return values
}
