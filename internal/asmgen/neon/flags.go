package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// Most of x86's instructions set flags that nothing reads. So an instruction only notes what its flags would say, and
// the test is emitted where a jump or a conditional move asks for it.

// flags returns a test for a condition, which has arm64's name.
type flags func(condition string) test

// test compares two numbers. second is an immediate where it has no value.
type test struct {
	condition string
	first     value
	second    source
	narrow    bool // only the low 32 bits count
}

// conditions has arm64's name for each name that avo has for a condition.
var conditions = map[string]string{
	"E": "EQ", "EQ": "EQ", "Z": "EQ", "NE": "NE", "NZ": "NE",
	"L": "LT", "LT": "LT", "LE": "LE", "G": "GT", "GT": "GT", "GE": "GE",
	"A": "HI", "HI": "HI", "AE": "HS", "CC": "HS", "NC": "HS", "B": "LO", "C": "LO", "CS": "LO", "BE": "LS", "LS": "LS",
	"S": "MI", "MI": "MI", "NS": "PL", "PL": "PL",
}

// compared returns the flags of a subtraction, which answer any condition.
func compared(first value, second source, narrow bool) flags {
	return func(condition string) test { return test{condition, first, second, narrow} }
}

// setResult notes the flags of an instruction of which only the result's sign and zero are translated.
func (t *translator) setResult(result value, narrow bool) {
	t.flags = func(condition string) test {
		switch condition {
		case "EQ", "NE", "MI", "PL":
		default:
			t.refuse("needs a carry or an overflow that only CMP and SUB give here")
		}
		return test{condition, result, source{isNumber: true}, narrow}
	}
}

func (t *translator) test(name string) test {
	if t.flags == nil || conditions[name] == "" {
		t.refuse("needs flags that are not known here")
	}
	return t.flags(conditions[name])
}

func (t *translator) compare(c test) {
	second, uses := c.second.operand(2, c.narrow)
	text := fmt.Sprintf("CMP%s %s, R%%[1]d", suffix(c.narrow), second)
	t.emit(instruction{kind: effect, text: text, uses: append([]value{c.first}, uses...)})
}

func conditionalJump(condition string) translation {
	return func(t *translator, operands []operand.Op) {
		c, target := t.test(condition), operands[0].Asm()
		onZero := map[string]string{"EQ": "CBZ", "NE": "CBNZ"}[c.condition]
		if onZero != "" && c.second == (source{isNumber: true}) {
			text := onZero + suffix(c.narrow) + " R%[1]d, " + target
			t.emit(instruction{kind: branch, text: text, uses: []value{c.first}, target: target})
			return
		}
		t.compare(c)
		t.emit(instruction{kind: branch, text: "B" + c.condition + " " + target, target: target})
	}
}

func conditionalMove(condition string, narrow bool) translation {
	return func(t *translator, operands []operand.Op) {
		bytes := scalarBytes(narrow)
		yes, no := t.readScalar(operands[0], bytes), t.readScalar(operands[1], bytes)
		c, result := t.test(condition), t.newValue(general)
		t.compare(c)
		text := "CSEL" + suffix(narrow) + " " + c.condition + ", R%[2]d, R%[3]d, R%[1]d"
		t.emit(instruction{text: text, results: []value{result}, uses: []value{yes, no}})
		t.writeScalar(operands[1], bytes, result)
	}
}

// testVectors translates VPTEST, or VTESTPS where only the signs count. The zero flag says that the operands share no
// bit, and the carry that the first has no bit which the second lacks.
func testVectors(signsOnly bool) translation {
	return func(t *translator, operands []operand.Op) {
		first, second := t.read(operands[0]), t.read(operands[1])
		t.flags = func(condition string) test {
			combine := and
			onZero := map[string]string{"EQ": "EQ", "NE": "NE", "LO": "EQ", "HS": "NE"}[condition]
			if onZero == "" {
				t.refuse("needs both flags of a test of vectors")
			}
			if onZero != condition {
				combine = bic
			}
			bits := first
			if combine == bic || first != second {
				bits = halves{t.op(combine, first[0], second[0]), t.op(combine, first[1], second[1])}
			}
			all := t.op(orr, bits[0], bits[1])
			if signsOnly {
				all = t.signs(word32, all)
			}
			folded := t.toGeneral(t.op(umaxp.on(word32), all, all), double64)
			return test{condition: onZero, first: folded, second: source{isNumber: true}}
		}
	}
}
