package lossy

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/internal/element"
)

// RequirementAttribute is where a lossy variable records its requirement, in physical units.
const RequirementAttribute = "gridpress_requirement"

// Description is what a file says of one variable.
type Description struct {
	Name    string
	Type    element.Type
	Dims    []string
	Shape   []int
	Text    map[string]string    // the attributes that are text
	Numbers map[string][]float64 // those that are numbers
}

// Describe returns d as a variable to encode or check, with r translated from physical to stored units and joined by
// what d's attributes ask: missing values stay missing, and valid values valid. group holds d's coordinates.
func Describe(d Description, group []Description, r Requirement) (*Variable, error) {
	scale, offset := d.number("scale_factor", 1), d.number("add_offset", 0)
	if scale == 0 || !finite(scale) || !finite(offset/scale) {
		return nil, fmt.Errorf("%w on %s: its scale_factor %v and add_offset %v unpack nothing", ErrRequirement, d.Name, scale, offset)
	}
	v := &Variable{Shape: d.Shape, LevelAxis: verticalAxis(d, group), Scale: math.Abs(scale), Zero: 0 - offset/scale}
	v.Unsigned = d.Type.IsSigned() && strings.EqualFold(d.Text["_Unsigned"], "true")
	v.Require = r.mapped(func(t *term) {
		if index := slices.Index(d.Dims, t.axis); t.kind == gradient && index >= 0 {
			t.axis = strconv.Itoa(index)
		}
		packed := scale != 1 || offset != 0
		if t.kind == keepBits && (packed || !d.Type.IsFloat()) {
			t.kind = lossless // there is no mantissa, or it is not the physical one
		} else if packed {
			t.pack(scale, offset, d.Type)
		}
	})
	if !r.Lossless() {
		v.Require = v.Require.And(d.conditions(v.Unsigned, scale, offset))
	}
	if err := v.validateAxes(); err != nil {
		return nil, fmt.Errorf("%s with dimensions (%s): %w", d.Name, strings.Join(d.Dims, ", "), err)
	}
	return v, nil
}

func (d Description) number(name string, absent float64) float64 {
	if values := d.Numbers[name]; len(values) > 0 {
		return values[0]
	}
	return absent
}

// unpackingSlip returns the share of a step by which readers' rounding may add to an error. They unpack short integers
// to float32, and all else to float64.
func unpackingSlip(t element.Type, zero float64) float64 {
	if t.Size() > 2 {
		return 0x1p-20
	}
	return min(0.5, 0x1p-22*(math.Abs(zero)+math.Ldexp(1, 8*t.Size())))
}

// mirrored holds what a negative scale_factor turns each limit into.
var mirrored = map[kind]kind{minimum: maximum, maximum: minimum, validMinimum: validMaximum, validMaximum: validMinimum}

// pack moves a term from physical to stored units.
func (t *term) pack(scale, offset float64, packed element.Type) {
	// Any error in integers is a whole step or more, so a share of the bound leaves room for the slip.
	slip := unpackingSlip(packed, offset/scale)
	share := 1 - slip
	stored := func(x float64) float64 { return saturate((x - offset) / scale) }
	switch {
	case t.kind.namesValue():
		if finite(t.value) {
			t.value = stored(t.value)
		}
		if other, found := mirrored[t.kind]; found && scale < 0 {
			t.kind = other
		}
		if t.kind == missing {
			t.value = wholeIfNear(t.value)
		}
	case t.kind == absolute && packed.Size() <= 2:
		t.value = max(0, saturate(t.value/math.Abs(scale))-slip)
	case slices.Contains([]kind{absolute, quadratic, meanAbsolute, bias, gradient}, t.kind):
		t.value = saturate(t.value / math.Abs(scale) * share)
		t.low, t.high = min(stored(t.low), stored(t.high)), max(stored(t.low), stored(t.high))
	default:
		t.value *= share
	}
}

// wholeIfNear undoes the rounding of a scale_factor that was stored as float32.
func wholeIfNear(x float64) float64 {
	if whole := math.RoundToEven(x); math.Abs(x-whole) <= 0x1p-22*math.Abs(x) {
		return whole
	}
	return x
}

// conditions returns what d's attributes ask. The conventions give them in stored units.
func (d Description) conditions(unsigned bool, scale, offset float64) Requirement {
	var r Requirement
	add := func(k kind, value float64) {
		if unsigned && value < 0 {
			value += math.Ldexp(1, 8*d.Type.Size())
		}
		if finite(value) {
			r.clauses = append(r.clauses, clause{{kind: k, value: value}})
		}
	}
	for _, value := range slices.Compact(slices.Concat(d.Numbers["_FillValue"], d.Numbers["missing_value"])) {
		add(missing, value)
	}
	low, high := d.number("valid_min", math.NaN()), d.number("valid_max", math.NaN())
	if limits := d.Numbers["valid_range"]; len(limits) == 2 {
		low, high = limits[0], limits[1]
	}
	add(validMinimum, low)
	add(validMaximum, high)
	// Many packed files give the limits in physical units against the conventions, so values keep to that reading too.
	if scale > 0 && (scale != 1 || offset != 0) && !unsigned {
		add(minimum, (low-offset)/scale)
		add(maximum, (high-offset)/scale)
	}
	return r
}

var (
	verticalNames = []string{
		"lev", "level", "levels", "plev", "ilev", "pressure", "pressure_level", "model_level", "model_level_number",
		"isobaric", "isobaricinhpa", "isobaricinpa", "hybrid", "height", "altitude", "depth", "z", "bottom_top",
		"bottom_top_stag", "nvertlevels", "sigma",
	}
	pressureUnits = []string{"pa", "hpa", "mb", "mbar", "millibar", "millibars", "bar", "dbar", "decibar", "atm"}
)

// isVertical reports whether d is the coordinate of a vertical dimension.
func (d Description) isVertical() bool {
	return d.isCoordinate() && (strings.EqualFold(d.Text["axis"], "z") || d.Text["positive"] != "" ||
		slices.Contains(pressureUnits, strings.ToLower(d.Text["units"])))
}

func (d Description) isCoordinate() bool {
	return len(d.Dims) == 1 && path.Base(d.Dims[0]) == path.Base(d.Name)
}

// verticalAxis finds d's vertical dimension by the CF conventions, or failing that by its name.
func verticalAxis(d Description, group []Description) *int {
	axis := slices.IndexFunc(d.Dims, func(dim string) bool {
		return slices.ContainsFunc(group, func(c Description) bool {
			return c.isVertical() && c.Dims[0] == dim
		})
	})
	if axis < 0 {
		axis = slices.IndexFunc(d.Dims, func(dim string) bool {
			return slices.Contains(verticalNames, strings.ToLower(path.Base(dim)))
		})
	}
	if axis < 0 {
		return nil
	}
	return &axis
}
