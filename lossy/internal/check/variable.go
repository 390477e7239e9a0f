package check

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// Variable is a requirement on a whole array, which is encoded or checked a chunk at a time.
type Variable struct {
	// Require is in stored units.
	Require requirement.Requirement `json:"require"`
	Shape   []int                   `json:"shape"`
	// LevelAxis is the vertical axis, or nil. The guard holds on each of its levels.
	LevelAxis *int `json:"level_axis,omitempty"`
	// Survey covers the whole variable. Without it each chunk meets the requirement on its own, which is stricter.
	Survey *Survey `json:"survey,omitempty"`
	// Scale is the physical size of a stored unit, for reports. A scale of 0 means 1.
	Scale float64 `json:"scale,omitempty"`
	// Zero is the stored value that means zero. Relative terms measure from it.
	Zero float64 `json:"zero,omitempty"`
	// Unsigned says that signed integers stand for unsigned ones.
	Unsigned bool `json:"unsigned,omitempty"`
	// Signed says that unsigned integers stand for signed ones.
	Signed bool `json:"signed,omitempty"`
	// UnpackingEpsilon is that of the floats in which readers may unpack the values, where Require has not left room
	// for their rounding. Otherwise it is 0.
	UnpackingEpsilon float64 `json:"unpacking_epsilon,omitempty"`
	// Unnamed says that the requirement was given for all fields at once, so that nobody chose it for this one.
	Unnamed bool `json:"unnamed,omitempty"`
}

// BoundOnly reports whether the requirement gives up everything that is not written in it.
func (v *Variable) BoundOnly() bool { return v.Require.Has(requirement.BoundOnly) }

// Guarded reports whether the guard against erased fields applies. A pointwise bound that was chosen for this variable
// is carried out as it is.
func (v *Variable) Guarded() bool { return (v.Unnamed || v.Require.HasMeanOrRange()) && !v.BoundOnly() }

// GradientAxis returns the index of a gradient term's axis, or -1 where v has no such axis.
func (v *Variable) GradientAxis(t requirement.Term) int {
	rank := len(v.Shape)
	axis, err := strconv.Atoi(t.Axis)
	if err != nil || axis < -rank || axis >= rank {
		return -1
	}
	return (axis + rank) % rank
}

// ValidateAxes returns an error where v names an axis that its shape lacks.
func (v *Variable) ValidateAxes() error {
	rank := len(v.Shape)
	for t := range v.Require.Terms() {
		if t.Kind == requirement.Gradient && v.GradientAxis(t) < 0 {
			return requirement.Refuse(t.String(), fmt.Errorf("an array of %d dimensions has no axis %q", rank, t.Axis))
		}
	}
	if v.LevelAxis != nil && (*v.LevelAxis < 0 || *v.LevelAxis >= rank) {
		return fmt.Errorf("an array of %d dimensions has no vertical axis %d", rank, *v.LevelAxis)
	}
	return nil
}

// Validate returns an error where c cannot be a chunk of v.
func (v *Variable) Validate(c Chunk) error {
	if err := v.ValidateAxes(); err != nil {
		return err
	}
	if !c.Type.Valid() || c.Type == element.Bytes {
		return requirement.Refuse(v.Require.String(), fmt.Errorf("it needs numbers, and the data is %v", c.Type))
	}
	sameRank := len(c.Shape) == len(v.Shape) && (c.Origin == nil || len(c.Origin) == len(v.Shape))
	negative := slices.ContainsFunc(slices.Concat(c.Shape, c.Origin), func(n int) bool { return n < 0 })
	if !sameRank || negative {
		return fmt.Errorf("a chunk of shape %v at %v does not fit a variable of shape %v", c.Shape, c.Origin, v.Shape)
	}
	// A product in float64 cannot wrap around to the right size.
	size := float64(c.Type.Size())
	for _, length := range c.Shape {
		size *= float64(length)
	}
	if size != float64(len(c.Data)) {
		return fmt.Errorf("shape %v of %v needs %.0f bytes, but there are %d", c.Shape, c.Type, size, len(c.Data))
	}
	return nil
}
