package neon

import (
	"fmt"
	"log"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// halves are the two NEON registers of a 256-bit vector, the lower first.
type halves [2]value

// part is one of avo's general registers, or a half of one of its vectors.
type part struct {
	id   reg.ID
	half int
}

// translator turns one of avo's functions into a program.
type translator struct {
	builder
	file    *File
	current *ir.Instruction

	// writes counts the instructions that write each of avo's registers.
	writes map[reg.ID]int
	// contents holds the value that each part has now. For a register that is written more than once, that is known
	// only up to the next label, and homes has the value that carries it further.
	contents, homes map[part]value
	// flags tests a condition on what x86's flags would hold now.
	flags flags
	// bytesInVector maps a general register that is known to be under 256 to a vector that holds the same number.
	bytesInVector map[value]value
	// pair is where a table of two registers is put, since they must be consecutive.
	pair halves
}

// translation translates an instruction, given its operands in Go's order.
type translation func(t *translator, operands []operand.Op)

func translate(file *File, function *ir.Function) *program {
	t := &translator{
		builder:       newBuilder(&file.pool, function.LocalSize),
		file:          file,
		writes:        map[reg.ID]int{},
		contents:      map[part]value{},
		homes:         map[part]value{},
		bytesInVector: map[value]value{},
	}
	t.pair = halves{t.newValue(vector), t.newValue(vector)}
	t.pinned[t.pair[0]], t.pinned[t.pair[1]] = 30, 31
	for _, i := range function.Instructions() {
		for _, output := range i.OutputRegisters() {
			t.writes[output.ID()]++
		}
	}
	for _, node := range function.Nodes {
		switch node := node.(type) {
		case ir.Label:
			t.place(string(node))
		case *ir.Instruction:
			t.current = node
			t.find(node.Opcode)(t, node.Operands)
		}
	}
	return t.finish()
}

func (t *translator) find(name string) translation {
	for _, table := range []map[string]translation{scalars, vectors, shuffles} {
		if table[name] != nil {
			return table[name]
		}
	}
	condition, isMove := strings.CutPrefix(name, "CMOV")
	switch {
	case isMove:
		return conditionalMove(condition[1:], condition[0] == 'L')
	case t.current.IsConditional:
		return conditionalJump(name[1:])
	}
	t.refuse("has no translation")
	return nil
}

func (t *translator) refuse(why string) {
	log.Fatalf("NEON: %s %s; see internal/asmgen/neon", t.current.OpcodeWithSuffixes(), why)
}

func (t *translator) place(name string) {
	t.emit(instruction{kind: label, target: name})
	t.flags = nil
	for p := range t.contents {
		if t.writes[p.id] != 1 {
			delete(t.contents, p)
		}
	}
}

func (t *translator) home(p part, c class) value {
	_, found := t.homes[p]
	if !found {
		t.homes[p] = t.newValue(c)
	}
	return t.homes[p]
}

func (t *translator) readPart(p part, c class) value {
	_, found := t.contents[p]
	if !found {
		// The home may change while this value is still in use. Where it does not, the allocator drops the copy.
		t.contents[p] = t.newValue(c)
		t.copy(t.contents[p], t.home(p, c))
	}
	return t.contents[p]
}

func (t *translator) writePart(p part, v value) {
	t.contents[p] = v
	t.copy(t.home(p, t.classes[v]), v)
}

// immediate returns the number that an operand is, if it is one.
func immediate(op operand.Op) (number int64, ok bool) {
	constant, ok := op.(operand.Constant)
	if !ok {
		return 0, false
	}
	text := strings.TrimLeft(constant.Asm(), "$+")
	number, err := strconv.ParseInt(text, 0, 64)
	if err == nil {
		return number, true
	}
	unsigned, err := strconv.ParseUint(text, 0, 64)
	return int64(unsigned), err == nil
}

// control returns the byte that steers a shuffle or a comparison.
func control(op operand.Op) int {
	number, _ := immediate(op)
	return int(uint8(number))
}

// width returns the bytes of the instruction's widest vector.
func (t *translator) width() int {
	for _, op := range t.current.Operands {
		if operand.IsYMM(op) {
			return 32
		}
	}
	return 16
}

// readVector returns a vector operand. If it is in memory, that many bytes are loaded and the others are zero.
func (t *translator) readVector(op operand.Op, bytes int) halves {
	memory, inMemory := op.(operand.Mem)
	switch {
	case inMemory:
		return t.loadVector(memory, bytes)
	case operand.IsYMM(op):
		id := op.(reg.Register).ID()
		return halves{t.readPart(part{id, 0}, vector), t.readPart(part{id, 1}, vector)}
	}
	return halves{t.readPart(part{op.(reg.Register).ID(), 0}, vector), t.zero()}
}

// read returns a vector operand of the instruction's own width.
func (t *translator) read(op operand.Op) halves {
	if len(t.current.Suffixes) > 0 && operand.IsMem(op) {
		// The only suffix in use is BCST, which spreads a word from memory over all lanes.
		return t.broadcast(t.readVector(op, word32.bytes()), word32)
	}
	return t.readVector(op, t.width())
}

// writeVector sets a vector operand. If it is in memory, that many bytes are stored.
func (t *translator) writeVector(op operand.Op, bytes int, v halves) {
	memory, inMemory := op.(operand.Mem)
	if inMemory {
		t.storeVector(memory, bytes, v)
		return
	}
	if !operand.IsYMM(op) {
		v[1] = t.zero() // An instruction on 128 bits clears the upper half.
	}
	for half := range v {
		t.writePart(part{op.(reg.Register).ID(), half}, v[half])
	}
}

// write sets the instruction's last operand, which has the instruction's own width.
func (t *translator) write(v halves) {
	t.writeVector(t.current.Operands[len(t.current.Operands)-1], t.width(), v)
}

// readScalar returns a general register, a number, or that many bytes of memory with zeros above them.
func (t *translator) readScalar(op operand.Op, bytes int) value {
	number, isNumber := immediate(op)
	memory, inMemory := op.(operand.Mem)
	switch {
	case isNumber:
		return t.scalar(fmt.Sprintf("MOVD $%d, R%%[1]d", number))
	case inMemory:
		return t.loadScalar(memory, unsignedLoads[bytes], bytes)
	}
	return t.readPart(part{id: op.(reg.Register).ID()}, general)
}

// writeScalar sets a whole general register, or that many bytes of memory.
func (t *translator) writeScalar(op operand.Op, bytes int, v value) {
	memory, inMemory := op.(operand.Mem)
	switch {
	case inMemory:
		t.storeScalar(memory, bytes, v)
	case bytes < word32.bytes():
		t.refuse("writes part of a register")
	default:
		t.writePart(part{id: op.(reg.Register).ID()}, v)
	}
}
