package lossy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy/internal/finite"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// Description is what a file says of one variable, in the fields Name, Type, Dims, Shape, Text and Numbers.
// Text and Numbers hold the attributes by name. A variable in a group is named by its path, such as "surface/t2m".
type Description = cf.Variable

// Describe returns d as a variable to encode or check. It translates r from physical to stored units, and adds what
// d's attributes ask: missing values stay missing, and valid values stay valid. others holds d's coordinates.
func Describe(d Description, others []Description, r Requirement) (*Variable, error) {
	return describe(d, cf.NewDataset(others), r)
}

func describe(d Description, dataset cf.Dataset, r Requirement) (*Variable, error) {
	if r.Has(requirement.StoredUnits) {
		d = d.AsStored()
	}
	scale, offset := d.Packing()
	if scale == 0 || !finite.Is(scale) || !finite.Is(offset/scale) {
		return nil, fmt.Errorf("%w on %s: its scale_factor %v and add_offset %v unpack nothing",
			ErrRequirement, d.Name, scale, offset)
	}
	v := &Variable{
		Require:  r.Map(func(t requirement.Term) requirement.Term { return storedTerm(t, d) }),
		Shape:    d.Shape,
		Scale:    math.Abs(scale),
		Zero:     0 - offset/scale, // A plain minus sign would give -0.
		Unsigned: d.Unsigned(),
		Signed:   d.Signed(),
	}
	if d.IsPacked() && d.Type.Size() > 2 {
		v.UnpackingEpsilon = float64Epsilon
		if d.MayUnpackInFloat32() {
			v.UnpackingEpsilon = float32Epsilon
		}
	}
	if !r.Lossless() {
		v.Require = v.Require.And(conditionsOf(d))
	}
	if axis := dataset.VerticalAxis(d); axis >= 0 {
		v.LevelAxis = &axis
	}
	if err := v.inner().ValidateAxes(); err != nil {
		return nil, fmt.Errorf("%s with dimensions (%s): %w", d.Name, strings.Join(d.Dims, ", "), err)
	}
	return v, nil
}

// storedTerm returns a term as it applies to d's stored values.
func storedTerm(t requirement.Term, d Description) requirement.Term {
	if t.Kind == requirement.Gradient {
		if axis := slices.Index(d.Dims, t.Axis); axis >= 0 {
			t.Axis = strconv.Itoa(axis)
		}
	}
	if t.Kind == requirement.KeepBits && (d.IsPacked() || !d.Type.IsFloat()) {
		// There is no mantissa, or it is not that of the physical value.
		return requirement.Term{Kind: requirement.Lossless}
	}
	if !d.IsPacked() {
		return t
	}
	if t.Kind.NamesValue() {
		return packedCondition(t, d)
	}
	return packedBound(t, d)
}

func pack(physical float64, d Description) float64 {
	scale, offset := d.Packing()
	return finite.Clamp((physical - offset) / scale)
}

// mirrored holds what a negative scale_factor turns each limit into.
var mirrored = map[requirement.Kind]requirement.Kind{
	requirement.Minimum:      requirement.Maximum,
	requirement.Maximum:      requirement.Minimum,
	requirement.ValidMinimum: requirement.ValidMaximum,
	requirement.ValidMaximum: requirement.ValidMinimum,
}

const (
	float32Epsilon = 0x1p-23
	float64Epsilon = 0x1p-52
	// float32Error covers a few roundings in a row.
	float32Error = 2 * float32Epsilon
)

// packedCondition moves a term that names a value from physical to stored units.
func packedCondition(t requirement.Term, d Description) requirement.Term {
	if finite.Is(t.Value) {
		t.Value = pack(t.Value, d)
	}
	scale, _ := d.Packing()
	if other, found := mirrored[t.Kind]; found && scale < 0 {
		t.Kind = other
	}
	// A scale_factor that was stored as float32 puts a missing value just beside the integer that it means.
	whole := math.RoundToEven(t.Value)
	if t.Kind == requirement.Missing && math.Abs(t.Value-whole) <= float32Error*math.Abs(t.Value) {
		t.Value = whole
	}
	return t
}

// packedBound moves a bound on the error from physical to stored units, with room for the rounding of readers.
func packedBound(t requirement.Term, d Description) requirement.Term {
	scale, _ := d.Packing()
	rounding := unpackingError(d)
	// Any error in integers is a whole step or more, so giving up that share of a bound leaves enough room.
	share := 1 - rounding
	switch t.Kind {
	case requirement.Absolute:
		if d.Type.Size() <= 2 {
			t.Value = max(0, finite.Clamp(t.Value/math.Abs(scale))-rounding)
		} else {
			t.Value = finite.Clamp(t.Value / math.Abs(scale) * share)
		}
	case requirement.Quadratic:
		t.Value = finite.Clamp(t.Value / math.Abs(scale) * share)
		low, high := pack(t.Low, d), pack(t.High, d)
		t.Low = min(low, high)
		t.High = max(low, high)
	case requirement.MeanAbsolute, requirement.Bias, requirement.Gradient:
		t.Value = finite.Clamp(t.Value / math.Abs(scale) * share)
	default:
		t.Value *= share
	}
	return t
}

// unpackingError returns what readers' rounding may add to an error, as a share of a stored unit.
// The values of short integers are bounded, so all the room can be left here. For other types this covers only the
// rounding of the bound itself, and the encoder leaves the rest.
func unpackingError(d Description) float64 {
	if d.Type.Size() > 2 {
		return 0x1p-20
	}
	scale, offset := d.Packing()
	largest := math.Abs(offset/scale) + math.Ldexp(1, 8*d.Type.Size())
	return min(0.5, float32Error*largest)
}

// conditionsOf returns what d's attributes ask. The conventions give them in stored units.
func conditionsOf(d Description) Requirement {
	var terms []requirement.Term
	add := func(kind requirement.Kind, value float64) {
		if finite.Is(value) {
			terms = append(terms, requirement.Term{Kind: kind, Value: value})
		}
	}
	for _, value := range d.MissingValues() {
		add(requirement.Missing, value)
	}
	low, high := d.ValidRange()
	add(requirement.ValidMinimum, low)
	add(requirement.ValidMaximum, high)
	// Many packed files give the limits in physical units against the conventions, so values keep to that reading too.
	scale, offset := d.Packing()
	if d.IsPacked() && scale > 0 && !d.Unsigned() {
		add(requirement.Minimum, (low-offset)/scale)
		add(requirement.Maximum, (high-offset)/scale)
	}
	return requirement.Of(terms...)
}
