package lossy

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gridpress/gridpress/internal/element"
)

// Variable is a requirement on a whole array, which is encoded or checked a chunk at a time.
// Its methods may be called from many goroutines.
type Variable struct {
	// Require is in stored units.
	Require Requirement `json:"require"`
	Shape   []int       `json:"shape"`
	// LevelAxis is the vertical axis, on each level of which the guard holds, or nil.
	LevelAxis *int `json:"level_axis,omitempty"`
	// Survey covers the whole variable. Without it each chunk meets the requirement on its own, which is stricter.
	Survey *Survey `json:"survey,omitempty"`
	// Scale is the physical size of a stored unit, for reports. 0 means 1.
	Scale float64 `json:"scale,omitempty"`
	// Zero is the stored value that means zero, from which relative terms measure.
	Zero float64 `json:"zero,omitempty"`
	// Unsigned says that signed integers stand for unsigned ones.
	Unsigned bool `json:"unsigned,omitempty"`
}

// NewVariable returns the variable for an array of that shape that has no attributes.
func NewVariable(require string, shape []int) (*Variable, error) {
	r, err := Parse(require)
	if err != nil {
		return nil, err
	}
	v := &Variable{Require: r, Shape: shape}
	return v, v.validateAxes()
}

// NeedsSurvey reports whether a term refers to the whole variable, so that Survey should be set before other work.
func (v *Variable) NeedsSurvey() bool { return v.Require.guarded() && !v.Require.Lossless() }

// axisOf returns the index of a gradient term's axis, or -1 where v has none such.
func (v *Variable) axisOf(t term) int {
	axis, err := strconv.Atoi(t.axis)
	if err != nil || axis < -len(v.Shape) || axis >= len(v.Shape) {
		return -1
	}
	return (axis + len(v.Shape)) % len(v.Shape)
}

func (v *Variable) validateAxes() error {
	for t := range v.Require.terms() {
		if t.kind == gradient && v.axisOf(t) < 0 {
			return refuse(t.String(), fmt.Errorf("an array of %d dimensions has no axis %q", len(v.Shape), t.axis))
		}
	}
	if v.LevelAxis != nil && (*v.LevelAxis < 0 || *v.LevelAxis >= len(v.Shape)) {
		return fmt.Errorf("an array of %d dimensions has no vertical axis %d", len(v.Shape), *v.LevelAxis)
	}
	return nil
}

// Validate returns an error where c cannot be a chunk of v.
func (v *Variable) Validate(c Chunk) error {
	if err := v.validateAxes(); err != nil {
		return err
	}
	if !c.Type.Valid() || c.Type == element.Bytes {
		return refuse(v.Require.String(), fmt.Errorf("it needs numbers, and the data is %v", c.Type))
	}
	if len(c.Shape) != len(v.Shape) || c.Origin != nil && len(c.Origin) != len(v.Shape) ||
		slices.ContainsFunc(slices.Concat(c.Shape, c.Origin), func(n int) bool { return n < 0 }) {
		return fmt.Errorf("a chunk of shape %v at %v does not fit a variable of shape %v", c.Shape, c.Origin, v.Shape)
	}
	size := float64(c.Type.Size())
	for _, length := range c.Shape {
		size *= float64(length)
	}
	if size != float64(len(c.Data)) {
		return fmt.Errorf("shape %v of %v needs %.0f bytes, but there are %d", c.Shape, c.Type, size, len(c.Data))
	}
	return nil
}
