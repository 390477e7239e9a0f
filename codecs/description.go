package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/mapping/lattice"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// Description says how a block was coded.
type Description struct {
	// Method is how values became integers: raw, constant, bytes, integers, lattice, dictionary, floats,
	// extrapolated, interpolated, copies or runs. For a lossy block it is the family.
	Method string `json:"method"`
	// Model and Coder are named as in the options, where the method has them.
	Model string `json:"model,omitempty"`
	Coder string `json:"coder,omitempty"`
	// Lattice is that of the first plane, where the method is lattice or integers.
	Lattice *Lattice `json:"lattice,omitempty"`
	// Masked says that missing or special values went into a mask.
	Masked bool `json:"masked,omitempty"`
	// RepeatedPlanes counts planes that are stored as a reference to an earlier one.
	RepeatedPlanes int `json:"repeated_planes,omitempty"`
}

var methodNames = [...]string{
	byRaw: "raw", byConstant: "constant", byBytes: "bytes", byIntegers: "integers", byLattice: "lattice",
	byDictionary: "dictionary", byFloatBits: "floats", byExtrapolation: "extrapolated", byRuns: "runs",
}

// Describe reads how a payload of that type and shape was coded. Of a block in parts, it describes the first.
func Describe(t element.Type, axes []int, src []byte) (Description, error) {
	if len(src) > 0 && src[0] == byInterpolation {
		return Description{Method: "interpolated"}, nil
	}
	axes, src, err := readLayout(axes, src)
	if err != nil {
		return Description{}, err
	}
	shape := stack(axes)
	r := wire.NewReader(src)
	if r.Byte() == bySplitting {
		var count int
		count, src, err = readPart(&r, layers(&shape))
		if err != nil {
			return Description{}, err
		}
		axes = partAxes(&shape, count, new([3]int))
		shape = stack(axes)
	}
	r = wire.NewReader(src)
	if r.Byte() == byCopies {
		return describeCopied(t, shape.Len(), &r)
	}
	return describePlain(t, axes, src)
}

// readLayout returns the axes of a block, and the rest of its payload, once any unfolding or reshaping is undone.
func readLayout(axes []int, src []byte) ([]int, []byte, error) {
	if !isUnfolded(src) {
		return readReshaped(axes, src, new([4]int))
	}
	shape := stack(axes)
	grid, rest, err := readUnfolded(&shape, src)
	return unfoldedAxes(&shape, &grid, new([4]int)), rest, err
}

func describePlain(t element.Type, axes []int, src []byte) (d Description, err error) {
	r, shape := wire.NewReader(src), stack(axes)
	method, repeated := r.Byte(), 0
	if method == byTransposing {
		shape, method = transposed(&shape), r.Byte()
	}
	if method == byRepeats {
		unique, err := new(repeats).read(&r, shape.Planes)
		if err != nil {
			return d, err
		}
		repeated = shape.Planes - unique
		shape.Planes = unique
		shape.Lag = 0
		method = r.Byte()
	}
	if err := checkMethod(method, t); err != nil {
		return d, err
	}
	d.Method = methodNames[method]
	switch method {
	case byRaw, byConstant:
		err = r.Err()
	case byNarrowing:
		d, err = Describe(element.Float32, unstack(&shape, new([4]int)), r.Rest())
	case byBytes:
		coder, _, mode, failure := readBytesHeader(&r, shape.Len())
		d.Model = model.ModeName(mode, &shape)
		d.Coder = coder.String()
		err = failure
	case byRuns:
		d.Coder = bytecoder.Zstd.String()
	case byExtrapolation:
		err = d.describeExtrapolated(&r, t, shape.Len())
	default:
		err = d.describeField(&r, t, &shape, method)
	}
	d.RepeatedPlanes += repeated
	return d, err
}

func (d *Description) describeField(r *wire.Reader, t element.Type, shape *field.Field, method byte) error {
	parts, err := readFieldParts(r, t, shape)
	if err != nil {
		return err
	}
	d.Masked = parts.masked > 0
	d.Lattice, err = readLattice(&parts.mapping, t, shape.Len(), method)
	if err != nil {
		return err
	}
	d.Model, d.Coder, err = model.Describe(&parts.shape, parts.integers)
	return err
}

// readLattice returns the first lattice of a method's mapping, or nil where it has none.
func readLattice(r *wire.Reader, t element.Type, n int, method byte) (*Lattice, error) {
	switch method {
	case byIntegers:
		offset, step := readIntegerMapping(r, t)
		if t.IsSigned() {
			unusedBits := 64 - 8*t.Size()
			signExtended := int64(offset) << unusedBits >> unusedBits
			return &Lattice{float64(signExtended), float64(step)}, r.Err()
		}
		return &Lattice{float64(offset), float64(step)}, r.Err()
	case byLattice:
		lattices, err := lattice.ReadLattices(nil, new(varbits.Reader), r, n)
		if err != nil {
			return nil, err
		}
		return &Lattice{lattices[0].Value(0), lattices[0].Unit()}, nil
	}
	return nil, nil
}
