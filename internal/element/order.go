package element

import "unsafe"

func signBit[W Word]() W { return 1 << (8*unsafe.Sizeof(W(0)) - 1) }

// Order returns a word that sorts as the value with these bits does. NaNs sort outside the infinities.
func Order[W Word](word W, t Type) W {
	switch {
	case t.IsFloat() && word&signBit[W]() != 0:
		return ^word
	case t.IsFloat() || t.IsSigned():
		return word ^ signBit[W]()
	}
	return word
}

// Unorder undoes Order.
func Unorder[W Word](key W, t Type) W {
	switch {
	case t.IsFloat() && key&signBit[W]() == 0:
		return ^key
	case t.IsFloat() || t.IsSigned():
		return key ^ signBit[W]()
	}
	return key
}
