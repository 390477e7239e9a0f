package ncfile

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gridpress/gridpress/internal/element"
)

// Attribute is a small named array.
type Attribute struct {
	Name     string
	Type     *Type
	TypePath string // the NamedType that it uses, if any
	Shape    []int  // empty for a scalar
	// StoredAsScalar leaves out the shape of one number, which netCDF does not miss and which takes 16 bytes.
	StoredAsScalar bool
	Null           bool   // it has no values at all
	Data           []byte // flattened, where the type is not flat
	utf8           bool   // of the name
}

// NumberType returns the little-endian type of those elements.
func NumberType(t element.Type) *Type {
	class := classInteger
	if t.IsFloat() {
		class = classFloat
	}
	return &Type{Name: t.String(), Element: t, Size: t.Size(), class: class}
}

// TextType returns the type of text of a fixed length. That of length 1 is netCDF's char.
func TextType(length int) *Type {
	return &Type{Name: fmt.Sprintf("char[%d]", length), Size: length, class: classString}
}

// TextAttribute returns an attribute of netCDF's type char.
func TextAttribute(name, text string) Attribute {
	return Attribute{Name: name, Type: TextType(max(len(text), 1)), Null: text == "", Data: []byte(text)}
}

// NumberAttribute returns an attribute that holds numbers.
func NumberAttribute[T element.Number](name string, values ...T) Attribute {
	return numberAttribute(name, element.TypeOf[T](), bytes.Clone(element.AsBytes(values)))
}

func numberAttribute(name string, t element.Type, data []byte) Attribute {
	a := Attribute{Name: name, Type: NumberType(t), Null: len(data) == 0, Data: data}
	if !a.Null {
		a.Shape = []int{len(data) / t.Size()}
	}
	return a
}

func (a *Attribute) length() int {
	if a.Null {
		return 0
	}
	return Box{Count: a.Shape}.Len()
}

// Text returns an attribute's text. Several strings are joined by spaces.
func (a *Attribute) Text() (string, bool) {
	if a.Type.class != classString {
		return "", false
	}
	var parts []string
	items := a.Data[a.length()*a.Type.Size:]
	for i := range a.length() {
		part := a.Data[i*a.Type.Size:][:a.Type.Size]
		if !a.Type.IsFlat() {
			part, items = cutItem(items)
		}
		parts = append(parts, strings.TrimRight(string(part), "\x00"))
	}
	return strings.Join(parts, " "), true
}

// Numbers returns an attribute's numbers, or nil if it holds something else.
func (a *Attribute) Numbers() []float64 { return a.Type.Floats(nil, a.Data) }

// Floats appends values of the type to dst. It appends nothing unless the type has an Element.
func (t *Type) Floats(dst []float64, data []byte) []float64 {
	if t.BigEndian {
		data = bytes.Clone(data)
		t.Element.Swap(data, data)
	}
	convert := floatConverters[t.Element]
	if convert == nil {
		return dst
	}
	return convert(dst, data)
}

var floatConverters = map[element.Type]func([]float64, []byte) []float64{
	element.Int8: appendFloats[int8], element.Uint8: appendFloats[uint8],
	element.Int16: appendFloats[int16], element.Uint16: appendFloats[uint16],
	element.Int32: appendFloats[int32], element.Uint32: appendFloats[uint32],
	element.Int64: appendFloats[int64], element.Uint64: appendFloats[uint64],
	element.Float32: appendFloats[float32], element.Float64: appendFloats[float64],
}

func appendFloats[T element.Number](dst []float64, data []byte) []float64 {
	for _, v := range element.View[T](data) {
		dst = append(dst, float64(v))
	}
	return dst
}
