package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func stripesKernels() {
	v.Assert("MaxLanes", stripeLanes)
	const parameters = "at *Lanes, cursor *int, words, values []uint32, widths, holes []byte, shift uint32"
	v.Kernel("prependVector", parameters, prependStripes)
	v.Kernel("addVector", parameters, addStripes)
}

const stripeLanes = 16

// stripes has a vector, or two, for each field of stripes.Lanes.
type stripes struct{ words, used []v.V }

// loadStripes reads a stripes.Lanes whose fields are at those addresses.
func loadStripes(words, used operand.Mem) stripes {
	var s stripes
	for lane := 0; lane < stripeLanes; lane += v.Lanes {
		s.words = append(s.words, v.Load(words.Offset(4*lane)))
		s.used = append(s.used, v.Load(used.Offset(4*lane)))
	}
	return s
}

func (s stripes) store(words, used operand.Mem) {
	for k := range s.words {
		v.Store(words.Offset(4*v.Lanes*k), s.words[k])
		v.Store(used.Offset(4*v.Lanes*k), s.used[k])
	}
}

// take returns the next bits of vector k's lanes, with high above them unless that is nil.
func (s stripes) take(k int, unpacker v.Unpacker, input reg.Register, high, width v.V) v.V {
	words, used := s.words[k%len(s.words)], s.used[k%len(s.words)]
	word, end := v.Load(words), v.Add(width, used)
	next := unpacker.Take(input, 4, v.HasBit(end, 5), word)
	top := v.ShlFrom(word, next, used)
	v.Store(words, next)
	v.Store(used, v.And(end, v.Const(31)))
	if high == nil {
		return v.ShrBy(top, v.Sub(v.Load(v.Const(32)), width))
	}
	return v.ShlFrom(high, top, width)
}

// widthsAt returns the vectors of the widths from i on, which are 0 at holes.
func widthsAt(widths, holes, i reg.Register) (vectors []v.V) {
	all := XMM()
	VPCMPEQB(v.At(holes, i, 1), v.Zero().AsX(), all)
	VPAND(v.At(widths, i, 1), all, all)
	VPAND(v.InMemory(0x1f1f1f1f), all, all)
	vectors = append(vectors, v.LoadBytes(all))
	if v.Wide() {
		return vectors
	}
	VPUNPCKHQDQ(all, all, all)
	return append(vectors, v.LoadBytes(all))
}

func prependStripes() {
	at := v.Struct("at")
	words, values, widths, holes := v.Base("words"), v.Base("values"), v.Base("widths"), v.Base("holes")
	s := loadStripes(at.Field("Words"), at.Field("Used"))
	packer, shift := v.NewPacker(), v.SplatArg("shift")
	free, i := v.Copy(v.Ptr(v.Int("cursor"), 0)), v.Len("values")
	v.Repeat(v.Len("values"), stripeLanes, func(reg.Register) {
		SUBQ(operand.I8(stripeLanes), i)
		for k, width := range slices.Backward(widthsAt(widths, holes, i)) {
			bits := v.LowBits(v.ShrBy(v.Load(v.At(values, i, 4).Offset(4*v.Lanes*k)), shift), width)
			word := v.Or(v.ShlBy(bits, v.Sub(v.Load(v.Const(32)), s.used[k])), s.words[k])
			left := v.Sub(s.used[k], width)
			full := v.HasBit(left, 31)
			packer.Prepend(words, free, 4, full, word)
			v.Store(s.words[k], v.Select(full, v.ShrBy(bits, s.used[k]), word))
			v.Store(s.used[k], v.And(left, v.Const(31)))
		}
	})
	s.store(at.Field("Words"), at.Field("Used"))
	MOVQ(free, v.Ptr(v.Int("cursor"), 0))
}

func addStripes() {
	at := v.Struct("at")
	words, values, widths, holes := v.Base("words"), v.Base("values"), v.Base("widths"), v.Base("holes")
	s := loadStripes(at.Field("Words"), at.Field("Used"))
	unpacker, shift := v.NewUnpacker(), v.SplatArg("shift")
	v.Repeat(v.Len("values"), stripeLanes, func(i reg.Register) {
		for k, width := range widthsAt(widths, holes, i) {
			value := v.At(values, i, 4).Offset(4 * v.Lanes * k)
			v.Store(value, v.Add(v.ShlBy(s.take(k, unpacker, words, nil, width), shift), value))
		}
	})
	s.store(at.Field("Words"), at.Field("Used"))
	SUBQ(v.Base("words"), words)
	SHRQ(operand.U8(2), words)
	MOVQ(words, v.Ptr(v.Int("cursor"), 0))
}
