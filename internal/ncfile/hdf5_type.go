package ncfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gridpress/gridpress/internal/element"
)

// types holds every type met so far by its name, each with a handle that is never released.
var types sync.Map

var predefined = map[element.Type]string{
	element.Int8: "STD_I8", element.Uint8: "STD_U8", element.Int16: "STD_I16", element.Uint16: "STD_U16",
	element.Int32: "STD_I32", element.Uint32: "STD_U32", element.Int64: "STD_I64", element.Uint64: "STD_U64",
	element.Float32: "IEEE_F32", element.Float64: "IEEE_F64",
}

const objectReferenceSize = 8

// typeOf describes a type of HDF5's.
func (s *session) typeOf(id hid) *Type {
	t := &Type{class: s.int("H5Tget_class", id), Size: s.size("H5Tget_size", id)}
	switch t.class {
	case classInteger, classFloat, classBitfield:
		s.describeNumber(t, id)
	case classString:
		t.Name = TextType(t.Size).Name
		if s.int("H5Tis_variable_str", id) > 0 {
			t.Name, t.pointers = "string", []pointer{{kind: toString}}
		}
		if padding := s.int("H5Tget_strpad", id); padding != 0 {
			t.Name += fmt.Sprintf(" with padding %d", padding)
		}
		if s.int("H5Tget_cset", id) != 0 {
			t.Name += " in UTF-8"
		}
	case classOpaque:
		t.Name = fmt.Sprintf("opaque[%d] %q", t.Size, s.owned("H5Tget_tag", id))
	case classCompound, classEnum:
		s.describeMembers(t, id)
	case classReference:
		if t.Size != objectReferenceSize {
			s.fail(errors.New("references to regions, and those of HDF5 1.12, cannot be carried over"))
		}
		t.Name, t.pointers = "reference", []pointer{{kind: toObject}}
	case classSequence:
		base := s.typeOf(s.id("H5Tget_super", id))
		t.Name, t.pointers = "sequence of "+base.Name, []pointer{{kind: toSequence, base: base}}
	case classArray:
		base := s.typeOf(s.id("H5Tget_super", id))
		shape := make([]int, s.int("H5Tget_array_ndims", id))
		s.int("H5Tget_array_dims2", id, shape)
		t.Name = fmt.Sprintf("%v of %s", shape, base.Name)
		for offset := 0; !base.IsFlat() && offset < t.Size; offset += base.Size {
			t.include(base, offset)
		}
	default:
		s.fail(fmt.Errorf("HDF5's type class %d cannot be carried over", t.class))
	}
	if known, ok := types.Load(t.Name); ok {
		return known.(*Type)
	}
	if t.id = s.keep(s.id("H5Tcopy", id)); s.err == nil {
		types.Store(t.Name, t)
	}
	return t
}

func (t *Type) include(part *Type, offset int) {
	for _, p := range part.pointers {
		p.offset += offset
		t.pointers = append(t.pointers, p)
	}
}

func (s *session) describeNumber(t *Type, id hid) {
	order := s.int("H5Tget_order", id)
	t.BigEndian = order == 1
	for e := range predefined {
		if e.Size() == t.Size && e.IsFloat() == (t.class == classFloat) && s.int("H5Tequal", id, predefinedType(e, t.BigEndian)) > 0 {
			t.Element, t.Name = e, e.String()
			if t.BigEndian {
				t.Name = "big-endian " + t.Name
			}
			return
		}
	}
	details := []int{order, s.size("H5Tget_precision", id), s.int("H5Tget_offset", id)}
	switch t.class {
	case classInteger:
		t.Name, details = "integer", append(details, s.int("H5Tget_sign", id))
	case classBitfield:
		t.Name = "bitfield"
	default:
		fields := make([]int, 5)
		s.int("H5Tget_fields", id, &fields[0], &fields[1], &fields[2], &fields[3], &fields[4])
		t.Name, details = "float", slices.Concat(details, fields, []int{s.size("H5Tget_ebias", id)})
		t.half = t.Size == 2
	}
	t.Name += fmt.Sprintf("%d%v", 8*t.Size, details)
}

func (s *session) describeMembers(t *Type, id hid) {
	members := make([]string, s.int("H5Tget_nmembers", id))
	for i := range members {
		members[i] = fmt.Sprintf("%q", s.owned("H5Tget_member_name", id, i))
		if t.class == classEnum {
			value := make([]byte, t.Size)
			s.int("H5Tget_member_value", id, i, value)
			members[i] += fmt.Sprintf(" = %x", value)
			continue
		}
		member, offset := s.typeOf(s.id("H5Tget_member_type", id, i)), s.size("H5Tget_member_offset", id, i)
		members[i] += fmt.Sprintf(" at %d: %s", offset, member.Name)
		t.include(member, offset)
	}
	t.Name = fmt.Sprintf("compound[%d]", t.Size)
	if t.class == classEnum {
		t.Name = "enum of " + s.typeOf(s.id("H5Tget_super", id)).Name
	}
	t.Name += " {" + strings.Join(members, ", ") + "}"
}

func predefinedType(e element.Type, bigEndian bool) hid {
	return global("H5T_" + predefined[e] + [...]string{"LE", "BE"}[number(bigEndian)])
}

// handle returns HDF5's type for t, which lasts at least as long as the session.
func (s *session) handle(t *Type) hid {
	switch {
	case t.id != 0:
		return t.id
	case t.class == classString:
		id := s.id("H5Tcopy", global("H5T_C_S1"))
		s.int("H5Tset_size", id, t.Size)
		return id
	}
	return predefinedType(t.Element, t.BigEndian)
}
