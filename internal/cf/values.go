package cf

import (
	"maps"
	"math"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
)

// DefaultFloatFill is netCDF's default fill value for both sizes of float, about 9.97e36.
const DefaultFloatFill = 0x1.ep122

// defaultFills leaves out the 64-bit integers, whose fills float64 cannot hold. Values of that size never change.
var defaultFills = map[element.Type]float64{
	element.Int8:    -math.MaxInt8,
	element.Uint8:   math.MaxUint8,
	element.Int16:   -math.MaxInt16,
	element.Uint16:  math.MaxUint16,
	element.Int32:   -math.MaxInt32,
	element.Uint32:  math.MaxUint32,
	element.Float32: DefaultFloatFill,
	element.Float64: DefaultFloatFill,
}

// DefaultFill returns the value that netCDF's readers mask in a variable with no _FillValue, or NaN if there is none.
// They mask it even where the file was written without filling.
func DefaultFill(t element.Type) float64 {
	if fill, found := defaultFills[t]; found {
		return fill
	}
	return math.NaN()
}

// Packing returns what takes a stored value to a physical one: stored * scale + offset.
func (v Variable) Packing() (scale, offset float64) {
	return v.number("scale_factor", 1), v.number("add_offset", 0)
}

// IsPacked reports whether stored values differ from physical ones.
func (v Variable) IsPacked() bool {
	scale, offset := v.Packing()
	return scale != 1 || offset != 0
}

// Unsigned reports whether signed integers stand for unsigned ones.
func (v Variable) Unsigned() bool { return v.Type.IsSigned() && v.word("_Unsigned") == "true" }

// Signed reports whether unsigned integers stand for signed ones, as OPeNDAP's bytes do.
func (v Variable) Signed() bool {
	isUnsigned := v.Type != element.Bytes && !v.Type.IsFloat() && !v.Type.IsSigned()
	return isUnsigned && v.word("_Unsigned") == "false"
}

// packingAttributes are those that make stored values mean something else.
var packingAttributes = []string{"scale_factor", "add_offset", "_Unsigned"}

// HasPacking reports whether any attribute says what stored values stand for.
func (v Variable) HasPacking() bool { return slices.ContainsFunc(packingAttributes, v.has) }

// AsStored returns v without the attributes that say what stored values stand for.
func (v Variable) AsStored() Variable {
	v.Text = maps.Clone(v.Text)
	v.Numbers = maps.Clone(v.Numbers)
	for _, name := range packingAttributes {
		delete(v.Text, name)
		delete(v.Numbers, name)
	}
	return v
}

// MayUnpackInFloat32 reports whether some reader applies v's packing in float32. xarray does so where the attributes
// have that type, and netCDF4 where the values do.
func (v Variable) MayUnpackInFloat32() bool {
	scale, offset := v.Packing()
	return v.Type == element.Float32 || float64(float32(scale)) == scale && float64(float32(offset)) == offset
}

// Meant returns the number that a stored value stands for, before it is unpacked.
func (v Variable) Meant(stored float64) float64 {
	span := math.Ldexp(1, 8*v.Type.Size())
	if v.Unsigned() && stored < 0 {
		return stored + span
	}
	if v.Signed() && stored >= span/2 {
		return stored - span
	}
	return stored
}

// MissingValues returns the finite values that mark a point as missing, as [Variable.Meant] gives them.
func (v Variable) MissingValues() []float64 {
	fills, declared := v.Numbers["_FillValue"]
	if !declared {
		fills = []float64{DefaultFill(v.Type)}
	}
	var missing []float64
	for _, stored := range slices.Concat(fills, v.Numbers["missing_value"]) {
		value := v.Meant(stored)
		if !math.IsNaN(value) && !math.IsInf(value, 0) && !slices.Contains(missing, value) {
			missing = append(missing, value)
		}
	}
	return missing
}

// ValidRange returns the limits of valid values, as [Variable.Meant] gives them. A limit that is not set is NaN.
func (v Variable) ValidRange() (low, high float64) {
	if limits := v.Numbers["valid_range"]; len(limits) == 2 {
		return v.Meant(limits[0]), v.Meant(limits[1])
	}
	return v.Meant(v.number("valid_min", math.NaN())), v.Meant(v.number("valid_max", math.NaN()))
}

// Unpack turns stored values into physical ones, in place. Missing and invalid values become NaN.
func (v Variable) Unpack(values []float64) {
	scale, offset := v.Packing()
	missing := v.MissingValues()
	low, high := v.ValidRange()
	// Many packed files give their valid range in physical units, against the conventions.
	trustRange := !v.IsPacked()
	for i, stored := range values {
		value := v.Meant(stored)
		if slices.Contains(missing, value) || trustRange && (value < low || value > high) {
			values[i] = math.NaN()
		} else {
			values[i] = value*scale + offset
		}
	}
}
