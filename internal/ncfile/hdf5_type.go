package ncfile

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gridpress/gridpress/internal/element"
)

// types holds every type met so far by its name, each with a handle that is never released.
var types sync.Map

// numberTypes names HDF5's predefined types, but for their byte order.
var numberTypes = map[element.Type]string{
	element.Int8: "H5T_STD_I8", element.Uint8: "H5T_STD_U8",
	element.Int16: "H5T_STD_I16", element.Uint16: "H5T_STD_U16",
	element.Int32: "H5T_STD_I32", element.Uint32: "H5T_STD_U32",
	element.Int64: "H5T_STD_I64", element.Uint64: "H5T_STD_U64",
	element.Float32: "H5T_IEEE_F32", element.Float64: "H5T_IEEE_F64",
}

func numberHandle(e element.Type, bigEndian bool) hid {
	if bigEndian {
		return predefined(numberTypes[e] + "BE")
	}
	return predefined(numberTypes[e] + "LE")
}

// handle returns HDF5's type for t, which lasts at least as long as the session.
func (s *session) handle(t *Type) hid {
	switch {
	case t.id != 0:
		return t.id
	case t.class == classString:
		return s.createStringType(t.Size)
	}
	return numberHandle(t.Element, t.BigEndian)
}

// typeOf describes a type of HDF5's.
func (s *session) typeOf(id hid) *Type {
	t := &Type{class: s.typeClass(id), Size: s.typeSize(id)}
	switch t.class {
	case classInteger, classFloat, classBitfield:
		s.describeNumber(t, id)
	case classString:
		s.describeString(t, id)
	case classOpaque:
		t.Name = fmt.Sprintf("opaque[%d] %q", t.Size, s.opaqueTag(id))
	case classCompound:
		s.describeCompound(t, id)
	case classEnum:
		s.describeEnum(t, id)
	case classReference:
		if t.Size != wordSize {
			s.fail(errors.New("references to regions, and those of HDF5 1.12, cannot be carried over"))
		}
		t.Name = "reference"
		t.pointers = []pointer{{kind: toObject}}
	case classSequence:
		base := s.typeOf(s.baseType(id))
		t.Name = "sequence of " + base.Name
		t.pointers = []pointer{{kind: toSequence, base: base}}
	case classArray:
		base := s.typeOf(s.baseType(id))
		t.Name = fmt.Sprintf("%v of %s", s.arrayShape(id), base.Name)
		for offset := 0; !base.IsFlat() && offset < t.Size; offset += base.Size {
			t.includePointers(base, offset)
		}
	default:
		s.fail(fmt.Errorf("HDF5's type class %d cannot be carried over", t.class))
	}
	known, ok := types.Load(t.Name)
	if ok {
		return known.(*Type)
	}
	t.id = s.keep(s.copyType(id))
	if s.err == nil {
		types.Store(t.Name, t)
	}
	return t
}

// includePointers adds the pointers of a part that lies at an offset within t.
func (t *Type) includePointers(part *Type, offset int) {
	for _, p := range part.pointers {
		p.offset += offset
		t.pointers = append(t.pointers, p)
	}
}

func (s *session) describeNumber(t *Type, id hid) {
	order := s.byteOrder(id)
	t.BigEndian = order == orderBigEndian
	for e := range numberTypes {
		similar := e.Size() == t.Size && e.IsFloat() == (t.class == classFloat)
		if similar && s.sameType(id, numberHandle(e, t.BigEndian)) {
			t.Element = e
			t.Name = e.String()
			if t.BigEndian {
				t.Name = "big-endian " + t.Name
			}
			return
		}
	}

	// Any other number is named by all that sets it apart.
	precision, offset := s.significantBits(id)
	details := []int{order, precision, offset}
	kind := "bitfield"
	switch t.class {
	case classInteger:
		kind = "integer"
		details = append(details, s.integerSign(id))
	case classFloat:
		kind = "float"
		details = append(details, s.floatFields(id)...)
		t.half = t.Size == 2
	}
	t.Name = fmt.Sprintf("%s%d%v", kind, 8*t.Size, details)
}

func (s *session) describeString(t *Type, id hid) {
	t.Name = TextType(t.Size).Name
	if s.isVariableString(id) {
		t.Name = "string"
		t.pointers = []pointer{{kind: toString}}
	}
	padding := s.stringPadding(id)
	if padding != 0 {
		t.Name += fmt.Sprintf(" with padding %d", padding)
	}
	if s.isUTF8String(id) {
		t.Name += " in UTF-8"
	}
}

func (s *session) describeCompound(t *Type, id hid) {
	members := make([]string, s.countMembers(id))
	for i := range members {
		member := s.typeOf(s.memberType(id, i))
		offset := s.memberOffset(id, i)
		members[i] = fmt.Sprintf("%q at %d: %s", s.memberName(id, i), offset, member.Name)
		t.includePointers(member, offset)
	}
	t.Name = fmt.Sprintf("compound[%d] {%s}", t.Size, strings.Join(members, ", "))
}

func (s *session) describeEnum(t *Type, id hid) {
	members := make([]string, s.countMembers(id))
	for i := range members {
		members[i] = fmt.Sprintf("%q = %x", s.memberName(id, i), s.memberValue(id, i))
	}
	t.Name = fmt.Sprintf("enum of %s {%s}", s.typeOf(s.baseType(id)).Name, strings.Join(members, ", "))
}
