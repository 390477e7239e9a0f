package main

import "log"

// activeSegment is the kind of data segment that is copied to a constant address when the module starts.
const activeSegment = 0

// readMemory returns the memory that a data section describes, from address 0.
func readMemory(section []byte) []byte {
	var memory []byte
	r := reader(section)
	for range r.number() {
		kind := r.number()
		address := readInstruction(&r)
		if kind != activeSegment || address.opcode != opI32Const || r.byte() != opEnd {
			log.Fatal("a data segment has no constant address")
		}
		content := r.sized()
		missing := max(0, address.operand+len(content)-len(memory))
		memory = append(memory, make([]byte, missing)...)
		copy(memory[address.operand:], content)
	}
	return memory
}

// memorySection returns a data section with one segment. Go's linker cuts the memory at every few zeros, and the tens
// of thousands of addresses gzip far worse than the zeros do.
func memorySection(memory []byte) []byte {
	const segments = 1
	return appendSized([]byte{segments, activeSegment, opI32Const, 0, opEnd}, memory)
}
