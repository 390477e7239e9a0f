package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// LookUp emits an instruction that only NEON has: each byte of result becomes the byte of table that indices names, or
// 0 where table has no such byte. table is a register of 128 or 256 bits. Indices in memory may have any scale.
func LookUp(table, indices, result operand.Op) {
	build.Instruction(&ir.Instruction{
		Opcode:   "LOOKUP",
		Operands: []operand.Op{indices, table, result},
		Outputs:  []operand.Op{result},
	})
}

// shuffles translates the instructions that move elements. Most only say where each element of the result comes from.
var shuffles = func() map[string]translation {
	table := map[string]translation{
		"VBROADCASTSS": broadcast(word32), "VBROADCASTSD": broadcast(double64),
		"VBROADCASTI128": broadcastHalf, "VBROADCASTF128": broadcastHalf,
		"VINSERTI128": insertHalf, "VINSERTF128": insertHalf, "VEXTRACTI128": extractHalf, "VPERM2I128": pickHalves,

		"VUNPCKLPS": interleave(word32, 0), "VUNPCKHPS": interleave(word32, 1),
		"VUNPCKLPD": interleave(double64, 0), "VUNPCKHPD": interleave(double64, 1),

		"VPSHUFD": fixed(word32, func(k, control int) (int, int) { return 0, k&4 | field(control, k) }),
		"VSHUFPS": fixed(word32, func(k, control int) (int, int) { return k / 2 % 2, k&4 | field(control, k) }),
		"VPERMQ":  fixed(double64, func(k, control int) (int, int) { return 0, field(control, k) }),

		"VPBLENDD": fixed(word32, func(k, control int) (int, int) { return control >> k & 1, k }),
		"VPBLENDW": fixed(half16, func(k, control int) (int, int) { return control >> (k % 8) & 1, k }),

		"VPALIGNR": fixed(byte8, alignBytes),
		"VPSLLDQ":  fixed(byte8, func(k, control int) (int, int) { return slideBytes(k, -control) }),
		"VPSRLDQ":  fixed(byte8, slideBytes),

		"VPSHUFB": shuffleBytes, "VPERMILPS": shuffleWords, "VPERMD": permuteWords, "LOOKUP": lookUp,
	}
	table["VPERMPD"] = table["VPERMQ"]
	for letters, e := range map[string]element{"BW": byte8, "WD": half16, "DQ": word32, "QDQ": double64} {
		table["VPUNPCKL"+letters] = interleave(e, 0)
		table["VPUNPCKH"+letters] = interleave(e, 1)
	}
	for letter, from := range elements {
		table["VPBROADCAST"+letter] = broadcast(from)
		table["VPEXTR"+letter] = extractElement(from)
		table["VPINSR"+letter] = insertElement(from)
		for wider, to := range elements {
			table["VPMOVZX"+letter+wider] = extendElements(from, to, false)
			table["VPMOVSX"+letter+wider] = extendElements(from, to, true)
		}
	}
	return table
}()

// field returns the two bits of a control byte that belong to element k.
func field(control, k int) int { return control >> (k % 4 * 2) & 3 }

// noSource stands for the source of an element that is zero.
const noSource = -1

// rearrange returns a vector whose element k is the element index of sources[source], as pick says.
func (t *translator) rearrange(e element, sources []halves, pick func(k int) (source, index int)) halves {
	var result halves
	for half := range result {
		var want pattern
		for i := range want {
			at := half*len(want) + i
			source, index := pick(at / e.bytes())
			from := index*e.bytes() + at%e.bytes()
			if source == noSource {
				want[i] = origin{from: t.zero()}
			} else {
				want[i] = origin{sources[source][from/len(want)], from % len(want)}
			}
		}
		result[half] = t.arrange(want)
	}
	return result
}

// fixed translates a shuffle whose pattern follows from its control byte, if it has one. pick numbers the sources in
// Intel's order.
func fixed(e element, pick func(k, control int) (source, index int)) translation {
	return func(t *translator, operands []operand.Op) {
		var sources []halves
		for i := len(operands) - 2; i >= 0; i-- {
			_, isControl := immediate(operands[i])
			if !isControl {
				sources = append(sources, t.read(operands[i]))
			}
		}
		t.write(t.rearrange(e, sources, func(k int) (int, int) { return pick(k, control(operands[0])) }))
	}
}

// interleave takes the lower or the upper elements of each half of two vectors in turn.
func interleave(e element, upper int) translation {
	count := len(block{}) / e.bytes()
	return fixed(e, func(k, _ int) (int, int) { return k % 2, k/count*count + upper*count/2 + k%count/2 })
}

func alignBytes(k, by int) (source, index int) {
	from := k%16 + by
	if from >= 32 {
		return noSource, 0
	}
	return 1 - from/16, k&16 | from%16
}

func slideBytes(k, by int) (source, index int) {
	from := k%16 + by
	if from < 0 || from >= 16 {
		return noSource, 0
	}
	return 0, k&16 | from
}

func (t *translator) broadcast(v halves, e element) halves {
	return t.rearrange(e, []halves{v}, func(int) (int, int) { return 0, 0 })
}

func broadcast(e element) translation {
	return func(t *translator, operands []operand.Op) {
		t.write(t.broadcast(t.readVector(operands[0], e.bytes()), e))
	}
}

func broadcastHalf(t *translator, operands []operand.Op) {
	half := t.readVector(operands[0], 16)[0]
	t.write(halves{half, half})
}

func insertHalf(t *translator, operands []operand.Op) {
	v := t.read(operands[2])
	v[control(operands[0])&1] = t.readVector(operands[1], 16)[0]
	t.write(v)
}

func extractHalf(t *translator, operands []operand.Op) {
	t.writeVector(operands[2], 16, halves{t.read(operands[1])[control(operands[0])&1]})
}

func extractElement(e element) translation {
	return func(t *translator, operands []operand.Op) {
		text := fmt.Sprintf("VMOV V%%[2]d.%c[%d], R%%[1]d", "BHSD"[e], control(operands[0]))
		bytes := e.bytes()
		if !operand.IsMem(operands[2]) {
			bytes = 8 // The whole register is set.
		}
		t.writeScalar(operands[2], bytes, t.scalar(text, t.read(operands[1])[0]))
	}
}

func insertElement(e element) translation {
	return func(t *translator, operands []operand.Op) {
		sources := []halves{t.read(operands[2]), t.toVector(t.readScalar(operands[1], e.bytes()), double64)}
		t.write(t.rearrange(e, sources, func(k int) (int, int) {
			if k == control(operands[0]) {
				return 1, 0
			}
			return 0, k
		}))
	}
}

func pickHalves(t *translator, operands []operand.Op) {
	const cleared = 8
	a, b := t.read(operands[2]), t.read(operands[1])
	choices := [4]value{a[0], a[1], b[0], b[1]}
	var result halves
	for half := range result {
		choice := control(operands[0]) >> (4 * half)
		result[half] = choices[choice&3]
		if choice&cleared != 0 {
			result[half] = t.zero()
		}
	}
	t.write(result)
}

// extendElements puts each narrow element at the bottom of a wide one. To extend its sign, it puts it at the top and
// shifts it down.
func extendElements(from, to element, signed bool) translation {
	return func(t *translator, operands []operand.Op) {
		ratio, place := to.bytes()/from.bytes(), 0
		if signed {
			place = ratio - 1
		}
		result := t.rearrange(from, []halves{t.readVector(operands[0], t.width()/ratio)}, func(k int) (int, int) {
			if k%ratio != place {
				return noSource, 0
			}
			return 0, k / ratio
		})
		for half := 0; signed && half < len(result); half++ {
			result[half] = t.op(shiftRightBy(sshr, to, to.bits()-from.bits()), result[half])
		}
		t.write(result)
	}
}

// knownBytes returns the contents of a vector, if it is a constant.
func (t *translator) knownBytes(v halves) (contents []byte, known bool) {
	lower, lowerKnown := t.constants[v[0]]
	upper, upperKnown := t.constants[v[1]]
	return append(lower[:], upper[:]...), lowerKnown && upperKnown
}

// shuffleBytes translates VPSHUFB, which takes the low four bits of an index and gives 0 where its top bit is set.
func shuffleBytes(t *translator, operands []operand.Op) {
	indices, a := t.read(operands[0]), t.read(operands[1])
	contents, known := t.knownBytes(indices)
	if known {
		t.write(t.rearrange(byte8, []halves{a}, func(k int) (int, int) {
			if contents[k]&0x80 != 0 {
				return noSource, 0
			}
			return 0, k&16 | int(contents[k]&15)
		}))
		return
	}
	counted := t.splat(byte8, 0x8f)
	t.write(halves{t.op(tbl, a[0], t.op(and, indices[0], counted)), t.op(tbl, a[1], t.op(and, indices[1], counted))})
}

// bytesOfWords turns the index of a word, modulo count, into the indices of its four bytes.
func (t *translator) bytesOfWords(indices value, count uint64) value {
	firsts := t.op(mul.on(word32), t.op(and, indices, t.splat(word32, count-1)), t.splat(word32, 0x04040404))
	return t.op(orr, firsts, t.splat(word32, 0x03020100))
}

func shuffleWords(t *translator, operands []operand.Op) {
	_, isControl := immediate(operands[0])
	if isControl {
		t.refuse("is translated with indices in a vector; use VPSHUFD")
	}
	indices, a := t.read(operands[0]), t.read(operands[1])
	t.write(halves{t.op(tbl, a[0], t.bytesOfWords(indices[0], 4)), t.op(tbl, a[1], t.bytesOfWords(indices[1], 4))})
}

func permuteWords(t *translator, operands []operand.Op) {
	a, indices := t.read(operands[0]), t.read(operands[1])
	contents, known := t.knownBytes(indices)
	if known {
		t.write(t.rearrange(word32, []halves{a}, func(k int) (int, int) { return 0, int(contents[4*k] & 7) }))
		return
	}
	t.write(t.lookUpInPair(a, halves{t.bytesOfWords(indices[0], 8), t.bytesOfWords(indices[1], 8)}))
}

func lookUp(t *translator, operands []operand.Op) {
	indices, table := t.read(operands[0]), t.read(operands[1])
	if operand.IsYMM(operands[1]) {
		t.write(t.lookUpInPair(table, indices))
	} else {
		t.write(halves{t.op(tbl, table[0], indices[0]), t.op(tbl, table[0], indices[1])})
	}
}

func (t *translator) lookUpInPair(table, indices halves) halves {
	t.copy(t.pair[0], table[0])
	t.copy(t.pair[1], table[1])
	var result halves
	for half := range result {
		result[half] = t.newValue(vector)
		uses := []value{t.pair[0], indices[half], t.pair[1]}
		t.emit(instruction{encoding: tblPair, results: []value{result[half]}, uses: uses, implied: 1})
	}
	return result
}
