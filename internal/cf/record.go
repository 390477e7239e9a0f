package cf

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// RequirementAttribute is where a lossy variable records its requirement, in physical units.
	RequirementAttribute = "gridpress_requirement"
	// QuantizationVariable is the scalar in which CF describes our bit rounding (section 8.4).
	// A rounded variable names it in its attribute "quantization".
	QuantizationVariable = "gridpress_quantization"
)

// roundingAttributes are the records of rounding that CF and libnetcdf define.
var roundingAttributes = []string{
	"quantization",
	"quantization_nsb",
	"quantization_nsd",
	"_QuantizeBitGroomNumberOfSignificantDigits",
	"_QuantizeBitRoundNumberOfSignificantBits",
	"_QuantizeGranularBitRoundNumberOfSignificantDigits",
}

// LossAttributes lists every attribute that a loss may set or remove. CF asks actual_range to be the exact extremes of
// the values, and a loss may move those inwards.
var LossAttributes = slices.Concat([]string{RequirementAttribute, "actual_range"}, roundingAttributes)

// Perishable returns those of the LossAttributes that v has. They speak of its values, and fall with them.
func (v Variable) Perishable() []string {
	return slices.DeleteFunc(slices.Clone(LossAttributes), func(name string) bool { return !v.has(name) })
}

// EarlierLoss says how v has lost before. It returns "" if no attribute records a loss.
func (v Variable) EarlierLoss() string {
	if v.has(RequirementAttribute) {
		return cmp.Or(v.Text[RequirementAttribute], RequirementAttribute)
	}
	// The last attributes of the list say the most.
	for _, name := range slices.Backward(roundingAttributes) {
		if len(v.Numbers[name]) > 0 {
			return fmt.Sprintf("%s = %v", name, v.Numbers[name][0])
		}
		if v.word(name) != "" {
			return fmt.Sprintf("%s = %q", name, v.Text[name])
		}
	}
	return ""
}

// Attribute is an attribute to write. Its value is a string or an int32.
type Attribute struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

// Record is how a file's attributes change when one of its variables loses.
type Record struct {
	// Set lists the variable's new attributes, and Remove those that no longer hold.
	Set    []Attribute `json:"set"`
	Remove []string    `json:"remove"`
	// Containers holds the attributes of scalar int32 variables that the file must have too, by name.
	Containers map[string][]Attribute `json:"containers"`
}

// NewRecord returns the record of a loss within a requirement, by that version of gridpress.
// keptBits is the number of mantissa bits where the loss is bit rounding, and otherwise 0.
func NewRecord(requirement string, keptBits int, version string) Record {
	r := Record{Set: []Attribute{{RequirementAttribute, requirement}}, Containers: map[string][]Attribute{}}
	if keptBits > 0 {
		r.Set = append(r.Set,
			Attribute{"quantization", QuantizationVariable},
			Attribute{"quantization_nsb", int32(keptBits)})
		r.Containers[QuantizationVariable] = []Attribute{
			{"algorithm", "bitround"},
			{"implementation", "gridpress version " + version},
		}
	}
	for _, name := range LossAttributes {
		if !slices.ContainsFunc(r.Set, func(a Attribute) bool { return a.Name == name }) {
			r.Remove = append(r.Remove, name)
		}
	}
	return r
}
