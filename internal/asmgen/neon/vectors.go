package neon

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// vectors translates the instructions whose elements stay in their places.
var vectors = func() map[string]translation {
	table := map[string]translation{
		"VMOVUPS": moveVector, "VMOVUPD": moveVector, "VMOVDQU": moveVector, "VMOVDQA": moveVector,
		"VMOVD": moveElement(word32), "VMOVSS": moveElement(word32), "VMOVQ": moveElement(double64),
		"VPMASKMOVD": loadMasked,

		"VPAND": plain(and), "VPOR": plain(orr), "VPXOR": plain(eor), "VPANDN": lanewise(andNotFirst),
		"VPBLENDVB": blendBySigns(byte8), "VBLENDVPS": blendBySigns(word32), "VBLENDVPD": blendBySigns(double64),
		"VPTEST": testVectors(false), "VTESTPS": testVectors(true), "VPTERNLOGD": ternary,
		"VPMOVMSKB": byteSigns, "VMOVMSKPS": wideSigns(word32), "VMOVMSKPD": wideSigns(double64),

		"VPMULLW": plain(mul.on(half16)), "VPMULLD": plain(mul.on(word32)),
		"VPMULHW": products(smull, uzp2.on(half16)), "VPMULHUW": products(umull, uzp2.on(half16)),
		"VPMADDWD": products(smull, addp.on(word32)), "VPSADBW": lanewise(sumOfDistances),
		"VPHADDW": plain(addp.on(half16)), "VPHADDD": plain(addp.on(word32)),

		"VPSLLVD": shiftByLanes(word32, shl), "VPSRLVD": shiftByLanes(word32, ushr),
		"VPSRAVD": shiftByLanes(word32, sshr),
		"VPSLLVQ": shiftByLanes(double64, shl), "VPSRLVQ": shiftByLanes(double64, ushr),

		"VPACKSSWB": pack(sqxtn, byte8), "VPACKSSDW": pack(sqxtn, half16),
		"VPACKUSWB": pack(sqxtun, byte8), "VPACKUSDW": pack(sqxtun, half16),

		"VCVTDQ2PS": single(scvtf.onFloats(word32)), "VCVTPS2DQ": floatsToInts(fcvtns),
		"VCVTTPS2DQ": floatsToInts(fcvtzs), "VCVTPS2PD": floatsToDoubles, "VCVTDQ2PD": intsToDoubles,
		"VCVTPD2PSY": doublesToFloats, "VCVTPD2DQY": doublesToInts,
	}
	for letter, e := range elements {
		for name, o := range map[string]opcode{
			"VPADD": add, "VPSUB": sub, "VPADDS": sqadd, "VPADDUS": uqadd, "VPSUBS": sqsub, "VPSUBUS": uqsub,
			"VPMINS": smin, "VPMINU": umin, "VPMAXS": smax, "VPMAXU": umax, "VPAVG": urhadd,
		} {
			table[name+letter] = plain(o.on(e))
		}
		table["VPCMPEQ"+letter] = comparison(cmeq, e)
		table["VPCMPGT"+letter] = comparison(cmgt, e)
		table["VPABS"+letter] = single(abs.on(e))
		table["VPSIGN"+letter] = applySigns(e)
		table["VPSLL"+letter] = shiftAll(e, shl)
		table["VPSRL"+letter] = shiftAll(e, ushr)
		table["VPSRA"+letter] = shiftAll(e, sshr)
	}
	for letters, e := range map[string]element{"PS": word32, "PD": double64} {
		for name, translate := range map[string]translation{
			"VADD": plain(fadd.onFloats(e)), "VSUB": plain(fsub.onFloats(e)), "VDIV": plain(fdiv.onFloats(e)),
			"VMUL": multiplyFloats(e), "VSQRT": single(fsqrt.onFloats(e)), "VROUND": round(e),
			"VMIN": extreme(e, false), "VMAX": extreme(e, true), "VCMP": compareFloats(e),
			"VAND": table["VPAND"], "VOR": table["VPOR"], "VXOR": table["VPXOR"], "VANDN": table["VPANDN"],
		} {
			table[name+letters] = translate
		}
	}
	return table
}()

// elements has the size that each letter of a mnemonic stands for.
var elements = map[string]element{"B": byte8, "W": half16, "D": word32, "Q": double64}

// lanewise translates an instruction of two sources, given its work on one half. a and b are in Intel's order.
func lanewise(half func(t *translator, a, b value) value) translation {
	return func(t *translator, operands []operand.Op) {
		last := len(operands) - 1
		a, b := t.read(operands[last-1]), t.read(operands[last-2])
		t.write(halves{half(t, a[0], b[0]), half(t, a[1], b[1])})
	}
}

// eachHalf is lanewise for an instruction of one source.
func eachHalf(half func(t *translator, a value) value) translation {
	return func(t *translator, operands []operand.Op) {
		a := t.read(operands[len(operands)-2])
		t.write(halves{half(t, a[0]), half(t, a[1])})
	}
}

func plain(encoding uint32) translation {
	return lanewise(func(t *translator, a, b value) value { return t.op(encoding, a, b) })
}

func single(encoding uint32) translation {
	return eachHalf(func(t *translator, a value) value { return t.op(encoding, a) })
}

func comparison(o opcode, e element) translation {
	return lanewise(func(t *translator, a, b value) value { return t.asMask(e, t.op(o.on(e), a, b)) })
}

func andNotFirst(t *translator, a, b value) value { return t.op(bic, b, a) }

func moveVector(t *translator, operands []operand.Op) { t.write(t.read(operands[0])) }

// moveElement translates a move of the lowest element between a vector and memory or a general register.
func moveElement(e element) translation {
	return func(t *translator, operands []operand.Op) {
		from, to := operands[0], operands[1]
		switch {
		case operand.IsMem(from) || operand.IsMem(to):
			t.writeVector(to, e.bytes(), t.readVector(from, e.bytes()))
		case operand.IsXMM(from) && operand.IsXMM(to):
			t.refuse("between two vectors has no translation")
		case operand.IsXMM(to):
			t.write(t.toVector(t.readScalar(from, e.bytes()), e))
		default:
			t.writeScalar(to, e.bytes(), t.toGeneral(t.read(from)[0], e))
		}
	}
}

func blendBySigns(e element) translation {
	return func(t *translator, operands []operand.Op) {
		mask, yes, no := t.read(operands[0]), t.read(operands[1]), t.read(operands[2])
		t.write(halves{t.choose(t.signs(e, mask[0]), yes[0], no[0]), t.choose(t.signs(e, mask[1]), yes[1], no[1])})
	}
}

// ternary translates the one truth table of VPTERNLOGD that is a selection by the destination.
func ternary(t *translator, operands []operand.Op) {
	const firstPicksSecondOrThird = 0xca
	if control(operands[0]) != firstPicksSecondOrThird {
		t.refuse("has no translation for this truth table")
	}
	no, yes, mask := t.read(operands[1]), t.read(operands[2]), t.read(operands[3])
	t.write(halves{t.choose(mask[0], yes[0], no[0]), t.choose(mask[1], yes[1], no[1])})
}

// bitWeights has the number of each element, modulo 8, as a bit in that element.
func (t *translator) bitWeights(e element) value {
	var weights block
	for i := 0; i < len(weights); i += e.bytes() {
		weights[i] = 1 << (i / e.bytes() % 8)
	}
	return t.constant(weights)
}

func byteSigns(t *translator, operands []operand.Op) {
	a, weights := t.read(operands[0]), t.bitWeights(byte8)
	sums := t.op(addp.on(byte8), t.op(and, t.signs(byte8, a[0]), weights), t.op(and, t.signs(byte8, a[1]), weights))
	for range 2 {
		sums = t.op(addp.on(byte8), sums, sums)
	}
	t.writeScalar(operands[1], 4, t.toGeneral(sums, word32))
}

func wideSigns(e element) translation {
	return func(t *translator, operands []operand.Op) {
		t.writeScalar(operands[1], 4, t.signBits(e, t.read(operands[0])))
	}
}

// signBits returns the sign of each element of 32 or 64 bits, as a bit of a general register. It first gathers the
// upper half of every element in one register.
func (t *translator) signBits(e element, a halves) value {
	narrow := e - 1
	upper := t.op(uzp2.on(narrow), a[0], a[1])
	if !t.isMask(e, a[0]) || !t.isMask(e, a[1]) {
		upper = t.signs(narrow, upper)
	}
	sum := t.op(addv.on(narrow), t.op(and, upper, t.bitWeights(narrow)))
	bits := t.toGeneral(sum, word32)
	t.bytesInVector[bits] = sum
	return bits
}

// products multiplies 16-bit elements to 32 bits, and joins the lower four products with the upper four.
func products(multiply opcode, join uint32) translation {
	return lanewise(func(t *translator, a, b value) value {
		return t.op(join, t.op(multiply.on(half16), a, b), t.op(multiply.on(half16)|upperHalf, a, b))
	})
}

func sumOfDistances(t *translator, a, b value) value {
	sums := t.op(sub.on(byte8), t.op(umax.on(byte8), a, b), t.op(umin.on(byte8), a, b))
	for e := byte8; e < double64; e++ {
		sums = t.op(uaddlp.on(e), sums)
	}
	return sums
}

func applySigns(e element) translation {
	return lanewise(func(t *translator, a, b value) value {
		return t.op(and, t.choose(t.signs(e, b), t.op(neg.on(e), a), a), t.op(cmtst.on(e), b, b))
	})
}

// shiftBy shifts each element by its own count. NEON reads a count's low byte as signed, and shifts right where that is
// negative. x86 takes the whole count as unsigned, so it is limited first.
func (t *translator) shiftBy(e element, direction opcode, a, counts value) value {
	limit := t.splat(e, uint64(e.bits()))
	if e == double64 {
		// NEON has no minimum of 64 bits. Counts of 2^32 and more are not translated.
		counts = t.op(umin.on(word32), counts, limit)
	} else {
		counts = t.op(umin.on(e), counts, limit)
	}
	switch direction {
	case shl:
		return t.op(ushl.on(e), a, counts)
	case ushr:
		return t.op(ushl.on(e), a, t.op(neg.on(e), counts))
	}
	return t.op(sshl.on(e), a, t.op(neg.on(e), counts))
}

func shiftByLanes(e element, direction opcode) translation {
	return lanewise(func(t *translator, a, counts value) value { return t.shiftBy(e, direction, a, counts) })
}

// shiftAll translates a shift by a constant, or by the first element of a vector.
func shiftAll(e element, direction opcode) translation {
	return func(t *translator, operands []operand.Op) {
		_, isConstant := immediate(operands[0])
		count := control(operands[0])
		eachHalf(func(t *translator, a value) value {
			switch {
			case !isConstant:
				return t.shiftBy(e, direction, a, t.broadcast(t.readVector(operands[0], 16), e)[0])
			case count == 0:
				return a
			case direction == sshr && count >= e.bits()-1:
				return t.signs(e, a)
			case count >= e.bits():
				return t.zero()
			case direction == shl:
				return t.op(shiftLeftBy(e, count), a)
			}
			return t.op(shiftRightBy(direction, e, count), a)
		})(t, operands)
	}
}

// narrow joins two vectors whose elements an instruction halves in size.
func (t *translator) narrow(encoding uint32, lower, upper value) value {
	return t.opInto(encoding|upperHalf, t.op(encoding, lower), upper)
}

func pack(saturate opcode, to element) translation {
	return lanewise(func(t *translator, a, b value) value { return t.narrow(saturate.on(to), a, b) })
}

// multiplyFloats needs no broadcast for a factor in memory.
func multiplyFloats(e element) translation {
	return func(t *translator, operands []operand.Op) {
		memory, inMemory := operands[0].(operand.Mem)
		if len(t.current.Suffixes) == 0 || !inMemory || e != word32 {
			plain(fmul.onFloats(e))(t, operands)
			return
		}
		factor := t.loadVector(memory, e.bytes())[0]
		eachHalf(func(t *translator, a value) value { return t.op(fmulByFirst, a, factor) })(t, operands)
	}
}

func round(e element) translation {
	return func(t *translator, operands []operand.Op) {
		const modeBits = 7
		if control(operands[0])&modeBits != 0 {
			t.refuse("is translated only for rounding to nearest")
		}
		single(frintn.onFloats(e))(t, operands)
	}
}

// extreme translates a minimum or a maximum, which on x86 is b where either is NaN or both are zeros. NEON's own
// instructions differ in both cases.
func extreme(e element, greatest bool) translation {
	return lanewise(func(t *translator, a, b value) value {
		if greatest {
			return t.choose(t.op(fcmgt.onFloats(e), a, b), a, b)
		}
		return t.choose(t.op(fcmgt.onFloats(e), b, a), a, b)
	})
}

func compareFloats(e element) translation {
	// The top bit of a predicate only says whether a NaN raises an exception.
	const equal, less, unordered, unequal, notGreater, greater = 0x0, 0x1, 0x3, 0x4, 0xa, 0xe
	return lanewise(func(t *translator, a, b value) value {
		var mask value
		switch control(t.current.Operands[0]) & 0xf {
		case equal:
			mask = t.op(fcmeq.onFloats(e), a, b)
		case unequal:
			mask = t.op(not, t.op(fcmeq.onFloats(e), a, b))
		case less:
			mask = t.op(fcmgt.onFloats(e), b, a)
		case greater:
			mask = t.op(fcmgt.onFloats(e), a, b)
		case notGreater:
			mask = t.op(not, t.op(fcmgt.onFloats(e), a, b))
		case unordered:
			mask = t.op(not, t.op(and, t.op(fcmeq.onFloats(e), a, a), t.op(fcmeq.onFloats(e), b, b)))
		default:
			t.refuse("has no translation for this predicate")
		}
		return t.asMask(e, mask)
	})
}

// leastInt is what x86 converts NaN and any float out of range to. NEON saturates, and converts NaN to 0.
const leastInt = 1 << 31

func floatsToInts(convert opcode) translation {
	return eachHalf(func(t *translator, a value) value {
		inRange := t.op(fcmgt.onFloats(word32), t.splat(word32, uint64(math.Float32bits(1<<31))), a)
		return t.choose(inRange, t.op(convert.onFloats(word32), a), t.splat(word32, leastInt))
	})
}

func doublesToInts(t *translator, operands []operand.Op) {
	a := t.readVector(operands[0], 32)
	limit, below := t.splat(double64, math.Float64bits(1<<31-0.5)), fcmgt.onFloats(double64)
	inRange := t.op(uzp1.on(word32), t.op(below, limit, a[0]), t.op(below, limit, a[1]))
	convert := fcvtns.onFloats(double64)
	integers := t.narrow(sqxtn.on(word32), t.op(convert, a[0]), t.op(convert, a[1]))
	t.writeVector(operands[1], 16, halves{t.choose(inRange, integers, t.splat(word32, leastInt))})
}

func doublesToFloats(t *translator, operands []operand.Op) {
	a := t.readVector(operands[0], 32)
	t.writeVector(operands[1], 16, halves{t.narrow(fcvtn, a[0], a[1])})
}

func floatsToDoubles(t *translator, operands []operand.Op) {
	a := t.readVector(operands[0], t.width()/2)[0]
	t.write(halves{t.op(fcvtl, a), t.op(fcvtl|upperHalf, a)})
}

func intsToDoubles(t *translator, operands []operand.Op) {
	// A widening product by one extends the sign.
	a, one := t.readVector(operands[0], t.width()/2)[0], t.splat(word32, 1)
	lower, upper := t.op(smull.on(word32), a, one), t.op(smull.on(word32)|upperHalf, a, one)
	t.write(halves{t.op(scvtf.onFloats(double64), lower), t.op(scvtf.onFloats(double64), upper)})
}
