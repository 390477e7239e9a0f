package main

import "log"

// Opcodes, from the WebAssembly specification.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opFirstNumeric = 0x45
	opI32Sub       = 0x6b
	opLastNumeric  = 0xc4
	opPrefixed     = 0xfc

	prefixedMemoryCopy = 10
	prefixedMemoryFill = 11

	// noResult is the type of a block that leaves no value.
	noResult = 0x40
)

type instruction struct {
	opcode  byte
	operand int   // the first, if that is a number; of a br_table, the default label
	labels  []int // of a br_table
	encoded []byte
}

func (i instruction) is(opcode byte, operand int) bool {
	return i.opcode == opcode && i.operand == operand
}

// depthChange tells how many more blocks are open after the instruction than before it.
func (i instruction) depthChange() int {
	switch i.opcode {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	default:
		return 0
	}
}

func readInstruction(r *reader) instruction {
	start := *r
	i := instruction{opcode: r.byte()}
	within := func(first, last byte) bool { return first <= i.opcode && i.opcode <= last }
	switch {
	case within(opUnreachable, opNop), within(opDrop, opSelect), within(opFirstNumeric, opLastNumeric),
		i.opcode == opElse, i.opcode == opEnd, i.opcode == opReturn:
		// These have no operands.
	case within(opBlock, opIf), within(opBr, opBrIf), within(opLocalGet, opGlobalSet), within(opMemorySize, opI64Const),
		i.opcode == opCall:
		i.operand = r.number()
	case within(opFirstLoad, opLastStore), i.opcode == opCallIndirect:
		r.number()
		r.number()
	case i.opcode == opBrTable:
		for range r.number() {
			i.labels = append(i.labels, r.number())
		}
		i.operand = r.number()
	case i.opcode == opF32Const:
		r.take(4)
	case i.opcode == opF64Const:
		r.take(8)
	case i.opcode == opPrefixed:
		readPrefixed(r)
	default:
		log.Fatalf("unknown opcode %#x", i.opcode)
	}
	i.encoded = start[:len(start)-len(*r)]
	return i
}

func readPrefixed(r *reader) {
	const lastConversion = 7
	switch opcode := r.number(); {
	case opcode == prefixedMemoryCopy:
		r.take(2)
	case opcode == prefixedMemoryFill:
		r.take(1)
	case opcode > lastConversion:
		log.Fatalf("unknown opcode %#x %d", opPrefixed, opcode)
	}
}
