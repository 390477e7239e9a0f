package filter

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridpress/gridpress"
)

const (
	// ID is the filter's number, from HDF5's range for unregistered filters.
	ID = 40721
	// Name is what HDF5's tools call the filter.
	Name = "gridpress"
	// MaxParams is as many parameters as HDF5's tools can hold.
	MaxParams = 20
)

// Positions in the parameter list. The user gives the level, and Derive the rest.
const (
	levelAt = iota
	versionAt
	typeAt
	bigEndianAt
	shuffleAt
	shapeAt // the chunk's lengths, and then the level again

	paramsVersion = 1
	maxRank       = MaxParams - shapeAt - 1
)

// Numbers that HDF5 defines: H5T_class_t and H5Z_filter_t.
const (
	classInteger  = 0
	classFloat    = 1
	classBitfield = 4
	classEnum     = 8

	shuffleID    = 2
	fletcher32ID = 3
)

// Dataset is what HDF5 knows of a dataset when it is created.
type Dataset struct {
	Class     int // the element's H5T_class_t
	Size      int // bytes in an element
	Signed    bool
	BigEndian bool
	Chunk     []int // the shape of a chunk
	Before    []int // ids of the filters that run ahead of this one, in order
}

// Layout is the array that the filter sees in one whole chunk. Unless other filters run ahead
// of this one, any stream of this layout is a valid stored chunk.
func (d Dataset) Layout() gridpress.Layout {
	shape := slices.Clone(d.Chunk)
	t := d.elementType()
	if t == gridpress.Bytes {
		return gridpress.Layout{Type: t, Shape: []int{count(shape) * d.Size}}
	}
	extra := len(shape) - maxRank
	if extra > 0 { // The parameters have no room for more axes, so the first ones become one.
		shape = append([]int{count(shape[:extra+1])}, shape[extra+1:]...)
	}
	return gridpress.Layout{Type: t, BigEndian: d.BigEndian && d.Size > 1, Shape: shape}
}

func (d Dataset) elementType() gridpress.Type {
	candidates := []gridpress.Type{gridpress.Uint8, gridpress.Uint16, gridpress.Uint32, gridpress.Uint64}
	switch {
	case d.Class == classFloat:
		// The bits of half floats are ordered much as integers are.
		candidates = []gridpress.Type{gridpress.Uint16, gridpress.Float32, gridpress.Float64}
	case !slices.Contains([]int{classInteger, classBitfield, classEnum}, d.Class):
		return gridpress.Bytes
	case d.Signed:
		candidates = []gridpress.Type{gridpress.Int8, gridpress.Int16, gridpress.Int32, gridpress.Int64}
	}
	for _, t := range candidates {
		if t.Size() == d.Size {
			return t
		}
	}
	return gridpress.Bytes
}

func (d Dataset) shuffling() shuffling {
	at := slices.Index(d.Before, shuffleID)
	switch {
	case at < 0:
		return notShuffled
	case slices.Contains(d.Before[:at], fletcher32ID):
		return shuffledWithTail
	default:
		return shuffled
	}
}

// Params returns the parameters that ask for a level.
func Params(level gridpress.Level) []uint32 {
	return []uint32{uint32(level)}
}

// Derive returns the parameters to store with a new dataset. Of those given it keeps only the
// level, because h5repack passes on the ones derived for another chunk shape.
func Derive(params []uint32, d Dataset) ([]uint32, error) {
	level, err := levelOf(params)
	if err != nil {
		return nil, err
	}
	derived := Params(level)
	layout := d.Layout()
	tooLong := func(length int) bool { return int64(length) > math.MaxUint32 }
	if layout.Type == gridpress.Bytes || slices.ContainsFunc(layout.Shape, tooLong) {
		return derived, nil
	}
	var bigEndian uint32
	if layout.BigEndian {
		bigEndian = 1
	}
	derived = append(derived, paramsVersion, uint32(layout.Type), bigEndian, uint32(d.shuffling()))
	for _, n := range layout.Shape {
		derived = append(derived, uint32(n))
	}
	// NCO copies only the last parameter of a filter that it does not know.
	return append(derived, uint32(level)), nil
}

func levelOf(params []uint32) (gridpress.Level, error) {
	if len(params) == 0 {
		return gridpress.Default, nil
	}
	if params[levelAt] > uint32(gridpress.Max) {
		return 0, fmt.Errorf("%w: the filter's first parameter is %d; use 0 (default), 1 (fast) or 2 (max)",
			gridpress.ErrArgument, params[levelAt])
	}
	return gridpress.Level(params[levelAt]), nil
}

// hint is what the derived parameters say of every chunk.
type hint struct {
	layout    gridpress.Layout
	size      int // bytes in the array
	shuffling shuffling
}

// hintOf reports false if the parameters were not derived, or not by this version.
func hintOf(params []uint32) (h hint, ok bool) {
	if !areDerived(params) {
		return hint{}, false
	}
	h.layout = gridpress.Layout{Type: gridpress.Type(params[typeAt]), BigEndian: params[bigEndianAt] != 0}
	shape := params[shapeAt : len(params)-1]
	h.layout.Shape = make([]int, len(shape))
	h.shuffling = shuffling(params[shuffleAt])
	for i, n := range shape {
		h.layout.Shape[i] = int(n)
	}
	if h.layout.Validate() != nil {
		return hint{}, false
	}
	h.size = h.layout.Size()
	return h, true
}

// areDerived reports whether the parameters are a list that Derive could have given for a typed array.
func areDerived(params []uint32) bool {
	const shortest = shapeAt + 2 // one length, and the level again
	if len(params) < shortest || len(params) > MaxParams || params[versionAt] != paramsVersion {
		return false
	}
	typed := params[typeAt] != uint32(gridpress.Bytes) && params[typeAt] <= uint32(gridpress.Float64)
	return typed && params[shuffleAt] <= uint32(shuffledWithTail)
}

func count(shape []int) int { return gridpress.Layout{Shape: shape}.Len() }
