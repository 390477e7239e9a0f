package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// scalars translates the instructions on general registers, other than those with a condition.
var scalars = func() map[string]translation {
	table := map[string]translation{
		"MOVQ": moveScalar(8), "MOVL": moveScalar(4), "MOVW": moveScalar(2), "MOVB": moveScalar(1),
		"MOVBLZX": widen(1, false), "MOVBQZX": widen(1, false), "MOVBQSX": widen(1, true),
		"MOVWLZX": widen(2, false), "MOVWQZX": widen(2, false), "MOVWQSX": widen(2, true),
		"MOVLQZX": widen(4, false), "MOVLQSX": widen(4, true),

		"CMPB": compareSmall(1), "CMPW": compareSmall(2),
		"LEAQ": loadAddress, "XCHGQ": exchange, "JMP": jumpTo, "RET": leave,
		"VZEROUPPER": ignore, "PREFETCHT0": ignore,
	}
	for size, narrow := range map[string]bool{"Q": false, "L": true} {
		for name, translate := range map[string]translation{
			"ADD": update("ADD", narrow), "SUB": update("SUB", narrow), "IMUL": update("MUL", narrow),
			"AND": update("AND", narrow), "OR": update("ORR", narrow), "XOR": update("EOR", narrow),
			"SHL": update("LSL", narrow), "SHR": update("LSR", narrow), "SAR": update("ASR", narrow),
			"INC": step("ADD", narrow), "DEC": step("SUB", narrow),

			"SHLX": flagless("LSL", narrow), "SHRX": flagless("LSR", narrow), "SARX": flagless("ASR", narrow),
			"RORX": flagless("ROR", narrow), "IMUL3": flagless("MUL", narrow),
			"NOT": unary(narrow, "MVN"), "BSWAP": unary(narrow, "REV"),

			"NEG":   withResult(unary(narrow, "NEG"), narrow),
			"LZCNT": withResult(unary(narrow, "CLZ"), narrow),
			"TZCNT": withResult(unary(narrow, "RBIT", "CLZ"), narrow),
			"ANDN":  withResult(andNot(narrow), narrow),
			"BLSR":  withResult(clearLowest(narrow), narrow),

			"POPCNT": withResult(countBits(narrow), narrow),
			"CMP":    compare(narrow),
			"TEST":   testBits(narrow),
		} {
			table[name+size] = translate
		}
	}
	return table
}()

// source is the second operand of an instruction: a number, or else a value.
type source struct {
	isNumber bool
	number   int64
	value    value
}

func (t *translator) readSource(op operand.Op, narrow bool) source {
	number, isNumber := immediate(op)
	if isNumber {
		return source{isNumber: true, number: number}
	}
	return source{value: t.readScalar(op, scalarBytes(narrow))}
}

// operand spells a source as the n-th register of an instruction, and returns the values that it uses.
func (s source) operand(n int, narrow bool) (string, []value) {
	switch {
	case !s.isNumber:
		return fmt.Sprintf("R%%[%d]d", n), []value{s.value}
	case narrow:
		return fmt.Sprintf("$%d", uint32(s.number)), nil
	}
	return fmt.Sprintf("$%d", s.number), nil
}

func suffix(narrow bool) string {
	if narrow {
		return "W"
	}
	return ""
}

func scalarBytes(narrow bool) int {
	if narrow {
		return 4
	}
	return 8
}

// binary returns the result of an arm64 instruction on 64 bits, or on 32 with zeros above them.
func (t *translator) binary(mnemonic string, first value, second source, narrow bool) value {
	if mnemonic == "MUL" && second.isNumber {
		second = source{value: t.readScalar(operand.I64(second.number), 8)}
	}
	text, uses := second.operand(3, narrow)
	return t.scalar(mnemonic+suffix(narrow)+" "+text+", R%[2]d, R%[1]d", append([]value{first}, uses...)...)
}

// moveScalar translates a move of that many bytes.
func moveScalar(bytes int) translation {
	return func(t *translator, operands []operand.Op) {
		v := t.readScalar(operands[0], bytes)
		if bytes == 4 && !operand.IsMem(operands[0]) && !operand.IsMem(operands[1]) {
			v = t.scalar("MOVWU R%[2]d, R%[1]d", v)
		}
		t.writeScalar(operands[1], bytes, v)
	}
}

// readExtended returns that many bytes of a register or of memory as 64 bits.
func (t *translator) readExtended(op operand.Op, bytes int, signed bool) value {
	mnemonic := unsignedLoads[bytes]
	if signed {
		mnemonic = signedMoves[bytes]
	}
	memory, inMemory := op.(operand.Mem)
	if inMemory {
		return t.loadScalar(memory, mnemonic, bytes)
	}
	return t.scalar(mnemonic+" R%[2]d, R%[1]d", t.readScalar(op, 8))
}

func widen(bytes int, signed bool) translation {
	return func(t *translator, operands []operand.Op) {
		t.writeScalar(operands[1], 8, t.readExtended(operands[0], bytes, signed))
	}
}

// update translates an instruction that changes its second operand by its first.
func update(mnemonic string, narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		bytes := scalarBytes(narrow)
		if mnemonic == "EOR" && operands[0].Asm() == operands[1].Asm() {
			t.writeScalar(operands[1], bytes, t.readScalar(operand.U8(0), bytes))
			t.flags = nil
			return
		}
		first, second := t.readScalar(operands[1], bytes), t.readSource(operands[0], narrow)
		result := t.binary(mnemonic, first, second, narrow)
		t.writeScalar(operands[1], bytes, result)
		t.setResult(result, narrow)
		if mnemonic != "SUB" {
			return
		}
		// The result alone answers the usual conditions, and does not keep the old value alive.
		byResult := t.flags
		t.flags = func(condition string) test {
			if condition == "EQ" || condition == "NE" || condition == "MI" || condition == "PL" {
				return byResult(condition)
			}
			return test{condition, first, second, narrow}
		}
	}
}

// step translates INC and DEC.
func step(mnemonic string, narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		update(mnemonic, narrow)(t, []operand.Op{operand.U8(1), operands[0]})
	}
}

// flagless translates an instruction that sets its third operand from its second and its first.
func flagless(mnemonic string, narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		bytes := scalarBytes(narrow)
		result := t.binary(mnemonic, t.readScalar(operands[1], bytes), t.readSource(operands[0], narrow), narrow)
		t.writeScalar(operands[2], bytes, result)
	}
}

// unary translates an instruction that passes its first operand through those of arm64, into its last.
func unary(narrow bool, mnemonics ...string) translation {
	return func(t *translator, operands []operand.Op) {
		v := t.readScalar(operands[0], scalarBytes(narrow))
		for _, mnemonic := range mnemonics {
			v = t.scalar(mnemonic+suffix(narrow)+" R%[2]d, R%[1]d", v)
		}
		t.writeScalar(operands[len(operands)-1], scalarBytes(narrow), v)
	}
}

// withResult adds the flags of the result, which is in a register, to a translation.
func withResult(inner translation, narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		inner(t, operands)
		t.setResult(t.readScalar(operands[len(operands)-1], scalarBytes(narrow)), narrow)
	}
}

func andNot(narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		flagless("BIC", narrow)(t, []operand.Op{operands[1], operands[0], operands[2]})
	}
}

func clearLowest(narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		v := t.readScalar(operands[0], scalarBytes(narrow))
		less := t.binary("SUB", v, source{isNumber: true, number: 1}, narrow)
		t.writeScalar(operands[1], scalarBytes(narrow), t.binary("AND", v, source{value: less}, narrow))
	}
}

// countBits goes through a vector, since only NEON can count bits on every arm64 processor.
func countBits(narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		v := t.readScalar(operands[0], scalarBytes(narrow))
		size := double64
		if narrow {
			size = word32
		}
		var count value
		inVector, isByte := t.bytesInVector[v]
		if isByte {
			count = t.op(cnt, inVector)
		} else {
			count = t.op(addv.on(byte8), t.op(cnt, t.toVector(v, size)[0]))
		}
		t.writeScalar(operands[1], scalarBytes(narrow), t.toGeneral(count, word32))
	}
}

func compare(narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		t.flags = compared(t.readScalar(operands[0], scalarBytes(narrow)), t.readSource(operands[1], narrow), narrow)
	}
}

// compareSmall translates a comparison of bytes or of 16 bits. Extending the sign keeps their unsigned order too.
func compareSmall(bytes int) translation {
	return func(t *translator, operands []operand.Op) {
		number, isNumber := immediate(operands[1])
		spare := 64 - 8*bytes
		second := source{isNumber: true, number: number << spare >> spare}
		if !isNumber {
			second = source{value: t.readExtended(operands[1], bytes, true)}
		}
		t.flags = compared(t.readExtended(operands[0], bytes, true), second, false)
	}
}

func testBits(narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		v := t.readScalar(operands[1], scalarBytes(narrow))
		if operands[0].Asm() != operands[1].Asm() {
			v = t.binary("AND", v, t.readSource(operands[0], narrow), narrow)
		}
		t.setResult(v, narrow)
	}
}

func loadAddress(t *translator, operands []operand.Op) {
	t.writeScalar(operands[1], 8, t.effectiveAddress(operands[0].(operand.Mem)))
}

func exchange(t *translator, operands []operand.Op) {
	first, second := t.readScalar(operands[0], 8), t.readScalar(operands[1], 8)
	t.writeScalar(operands[0], 8, second)
	t.writeScalar(operands[1], 8, first)
}

func jumpTo(t *translator, operands []operand.Op) {
	t.emit(instruction{kind: jump, text: "B " + operands[0].Asm(), target: operands[0].Asm()})
}

func leave(t *translator, _ []operand.Op) { t.emit(instruction{kind: jump, text: "RET"}) }

func ignore(*translator, []operand.Op) {}
