package element

import "unsafe"

// Keys turns the words of one type into keys, which sort as the values do, and back. NaNs sort outside the infinities.
// It takes no branch, so it suits loops.
type Keys[W Word] struct {
	always   W // the bits that are flipped in every word
	negative W // the further bits that are flipped in a negative one
}

// KeysOf returns the keys of a type whose size is W's.
func KeysOf[W Word](t Type) Keys[W] {
	sign := W(1) << (8*unsafe.Sizeof(W(0)) - 1)
	switch {
	case t.IsFloat():
		return Keys[W]{sign, ^sign}
	case t.IsSigned():
		return Keys[W]{sign, 0}
	}
	return Keys[W]{}
}

// flipIfNegative flips the further bits, and leaves the sign as it is.
func (k Keys[W]) flipIfNegative(word W) W {
	return word ^ k.negative&-(word>>(8*unsafe.Sizeof(word)-1))
}

// Of returns a word's key.
func (k Keys[W]) Of(word W) W { return k.flipIfNegative(word) ^ k.always }

// Word undoes Of.
func (k Keys[W]) Word(key W) W { return k.flipIfNegative(key ^ k.always) }

// Order returns the key of one word.
func Order[W Word](word W, t Type) W { return KeysOf[W](t).Of(word) }

// Unorder undoes Order.
func Unorder[W Word](key W, t Type) W { return KeysOf[W](t).Word(key) }
