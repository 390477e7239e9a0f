package neon

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These are the moves between memory and a register, by the bytes that they move.
var (
	unsignedLoads = map[int]string{1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}
	signedMoves   = map[int]string{1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"} // which also store
	vectorMoves   = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}
)

// address returns a memory operand for an access of that many bytes, and the values that it uses. Its text numbers
// those from first on.
func (t *translator) address(m operand.Mem, bytes, first int) (text string, uses []value) {
	if m.Base == reg.FramePointer {
		return m.Asm(), nil
	}
	if m.Base == reg.StackPointer && m.Index == nil {
		return fmt.Sprintf("%d(RSP)", linkBytes+m.Disp), nil
	}
	base := t.base(m)
	if m.Index == nil {
		return fmt.Sprintf("%d(R%%[%d]d)", m.Disp, first), []value{base}
	}
	index, shift := t.readScalar(m.Index, 8), bits.TrailingZeros8(m.Scale)
	// arm64 has an index only without an offset, and scales it only by the size of the access.
	if m.Disp == 0 && bytes <= 8 && int(m.Scale) == bytes && shift > 0 {
		return fmt.Sprintf("(R%%[%d]d)(R%%[%d]d<<%d)", first, first+1, shift), []value{base, index}
	}
	return fmt.Sprintf("%d(R%%[%d]d)", m.Disp, first), []value{t.addShifted(base, index, shift)}
}

// base returns the address that a memory operand's offset and index count from.
func (t *translator) base(m operand.Mem) value {
	switch m.Base {
	case reg.StackPointer:
		return t.scalar(fmt.Sprintf("ADD $%d, RSP, R%%[1]d", linkBytes))
	case reg.StaticBase:
		t.file.keep(m.Symbol)
		return t.scalar(fmt.Sprintf("MOVD $%s(SB), R%%[1]d", m.Symbol))
	}
	return t.readScalar(m.Base, 8)
}

func (t *translator) addShifted(base, index value, shift int) value {
	return t.scalar(fmt.Sprintf("ADD R%%[3]d<<%d, R%%[2]d, R%%[1]d", shift), base, index)
}

// effectiveAddress returns the address that a memory operand stands for.
func (t *translator) effectiveAddress(m operand.Mem) value {
	sum := t.base(m)
	if m.Index != nil {
		sum = t.addShifted(sum, t.readScalar(m.Index, 8), bits.TrailingZeros8(m.Scale))
	}
	if m.Disp != 0 {
		sum = t.scalar(fmt.Sprintf("ADD $%d, R%%[2]d, R%%[1]d", m.Disp), sum)
	}
	return sum
}

func (t *translator) loadScalar(m operand.Mem, mnemonic string, bytes int) value {
	from, uses := t.address(m, bytes, 2)
	result := t.newValue(general)
	t.emit(instruction{text: mnemonic + " " + from + ", R%[1]d", results: []value{result}, uses: uses})
	return result
}

func (t *translator) storeScalar(m operand.Mem, bytes int, v value) {
	to, uses := t.address(m, bytes, 2)
	t.emit(instruction{kind: effect, text: signedMoves[bytes] + " R%[1]d, " + to, uses: append([]value{v}, uses...)})
}

func (t *translator) loadVector(m operand.Mem, bytes int) halves {
	data, isConstant := t.file.contents(m, bytes)
	if isConstant {
		var lower, upper block
		copy(upper[:], data[copy(lower[:], data):])
		return halves{t.constant(lower), t.constant(upper)}
	}
	if bytes < word32.bytes() {
		return t.toVector(t.loadScalar(m, unsignedLoads[bytes], bytes), double64)
	}
	lower := t.newValue(vector)
	if bytes < 32 {
		from, uses := t.address(m, bytes, 2)
		t.emit(instruction{text: vectorMoves[bytes] + " " + from + ", F%[1]d", results: []value{lower}, uses: uses})
		return halves{lower, t.zero()}
	}
	upper := t.newValue(vector)
	from, uses := t.address(m, bytes, 3)
	t.emit(instruction{text: "FLDPQ " + from + ", (F%[1]d, F%[2]d)", results: []value{lower, upper}, uses: uses})
	return halves{lower, upper}
}

func (t *translator) storeVector(m operand.Mem, bytes int, v halves) {
	text, sources := "FSTPQ (F%[1]d, F%[2]d), ", v[:]
	if bytes < 32 {
		text, sources = vectorMoves[bytes]+" F%[1]d, ", []value{v[0]}
	}
	to, uses := t.address(m, bytes, len(sources)+1)
	t.emit(instruction{kind: effect, text: text + to, uses: append(sources, uses...)})
}

// loadMasked translates the load of VPMASKMOVD. A lane that is left out must not touch its memory, so it reads the
// stack instead, and is cleared afterwards.
func loadMasked(t *translator, operands []operand.Op) {
	from, isLoad := operands[0].(operand.Mem)
	if !isLoad {
		t.refuse("is translated only as a load")
	}
	mask := t.read(operands[1])
	chosen, harmless := t.signBits(word32, mask), t.base(operand.Mem{Base: reg.StackPointer})
	var lanes []halves
	for lane := range t.width() / word32.bytes() {
		wanted := t.effectiveAddress(from.Offset(lane * word32.bytes()))
		address, loaded := t.newValue(general), t.newValue(vector)
		t.emit(instruction{kind: effect, text: fmt.Sprintf("TST $%d, R%%[1]d", 1<<lane), uses: []value{chosen}})
		const choice = "CSEL NE, R%[2]d, R%[3]d, R%[1]d"
		t.emit(instruction{text: choice, results: []value{address}, uses: []value{wanted, harmless}})
		t.emit(instruction{text: "FMOVS (R%[2]d), F%[1]d", results: []value{loaded}, uses: []value{address}})
		lanes = append(lanes, halves{loaded})
	}
	all := t.rearrange(word32, lanes, func(k int) (int, int) { return k % len(lanes), 0 })
	t.write(halves{t.op(and, all[0], t.signs(word32, mask[0])), t.op(and, all[1], t.signs(word32, mask[1]))})
}

// toVector puts the low 32 or 64 bits of a general register in a vector that is otherwise zero.
func (t *translator) toVector(v value, e element) halves {
	text := vectorMoves[e.bytes()] + " R%[2]d, F%[1]d"
	return halves{t.compute(vector, instruction{text: text, uses: []value{v}}), t.zero()}
}

// toGeneral returns the low 32 or 64 bits of a vector.
func (t *translator) toGeneral(v value, e element) value {
	return t.scalar(vectorMoves[e.bytes()]+" F%[2]d, R%[1]d", v)
}
