package ncfile

// This file has HDF5's calls on types.

// Classes of type, numbered as H5T_class_t.
const (
	classInteger = iota
	classFloat
	classTime
	classString
	classBitfield
	classOpaque
	classCompound
	classReference
	classEnum
	classSequence
	classArray
)

const orderBigEndian = 1 // H5T_ORDER_BE

func (s *session) typeClass(t hid) int { return s.callInt("H5Tget_class", word(t)) }

func (s *session) typeSize(t hid) int { return s.callSize("H5Tget_size", word(t)) }

func (s *session) copyType(t hid) hid { return s.callHandle("H5Tcopy", word(t)) }

func (s *session) sameType(a, b hid) bool { return s.callInt("H5Tequal", word(a), word(b)) > 0 }

func (s *session) isNamedType(t hid) bool { return s.callInt("H5Tcommitted", word(t)) > 0 }

// commitType stores a type in a file, as an object that no link leads to yet.
func (s *session) commitType(file, t, properties hid) {
	s.callInt("H5Tcommit_anon", word(file), word(t), word(properties), none)
}

// baseType returns the type of the elements of an array or a sequence, or of the values of an enum.
func (s *session) baseType(t hid) hid { return s.callHandle("H5Tget_super", word(t)) }

func (s *session) byteOrder(t hid) int { return s.callInt("H5Tget_order", word(t)) }

// significantBits returns how many bits of a number count, and where the lowest of them lies.
func (s *session) significantBits(t hid) (precision, offset int) {
	return s.callSize("H5Tget_precision", word(t)), s.callInt("H5Tget_offset", word(t))
}

func (s *session) integerSign(t hid) int { return s.callInt("H5Tget_sign", word(t)) }

// floatFields returns the place of a float's sign, the place and size of its exponent and of its mantissa, and the
// exponent's bias.
func (s *session) floatFields(t hid) []int {
	var sign, exponent, exponentSize, mantissa, mantissaSize int
	s.callInt("H5Tget_fields", word(t), result(&sign), result(&exponent), result(&exponentSize), result(&mantissa),
		result(&mantissaSize))
	return []int{sign, exponent, exponentSize, mantissa, mantissaSize, s.callSize("H5Tget_ebias", word(t))}
}

func (s *session) isVariableString(t hid) bool { return s.callInt("H5Tis_variable_str", word(t)) > 0 }

func (s *session) stringPadding(t hid) int { return s.callInt("H5Tget_strpad", word(t)) }

func (s *session) isUTF8String(t hid) bool { return s.callInt("H5Tget_cset", word(t)) != 0 }

func (s *session) createStringType(length int) hid {
	t := s.copyType(predefined("H5T_C_S1"))
	s.callInt("H5Tset_size", word(t), word(length))
	return t
}

func (s *session) opaqueTag(t hid) string { return s.callString("H5Tget_tag", word(t)) }

func (s *session) arrayShape(t hid) []int {
	shape := make([]int, s.callInt("H5Tget_array_ndims", word(t)))
	s.callInt("H5Tget_array_dims2", word(t), array(shape))
	return shape
}

func (s *session) createSequenceType(base hid) hid { return s.callHandle("H5Tvlen_create", word(base)) }

func (s *session) createCompoundType(size int) hid {
	return s.callHandle("H5Tcreate", word(classCompound), word(size))
}

func (s *session) addMember(compound hid, name string, offset int, member hid) {
	s.callInt("H5Tinsert", word(compound), text(name), word(offset), word(member))
}

// countMembers returns the number of a compound's fields, or of an enum's names.
func (s *session) countMembers(t hid) int { return s.callInt("H5Tget_nmembers", word(t)) }

func (s *session) memberName(t hid, index int) string {
	return s.callString("H5Tget_member_name", word(t), word(index))
}

func (s *session) memberType(compound hid, index int) hid {
	return s.callHandle("H5Tget_member_type", word(compound), word(index))
}

func (s *session) memberOffset(compound hid, index int) int {
	return s.callSize("H5Tget_member_offset", word(compound), word(index))
}

func (s *session) memberValue(enum hid, index int) []byte {
	value := make([]byte, s.typeSize(enum))
	s.callInt("H5Tget_member_value", word(enum), word(index), array(value))
	return value
}
