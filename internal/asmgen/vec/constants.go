package vec

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// tables holds the read-only data of the file, by its contents, so that equal tables are stored once.
var tables = map[string]operand.Mem{}

// Table returns an even number of read-only 32-bit words.
func Table(count int, word func(i int) uint32) operand.Mem {
	words := make([]uint32, count)
	for i := range words {
		words[i] = word(i)
	}
	key := fmt.Sprint(words)
	table, found := tables[key]
	if found {
		return table
	}
	table = build.GLOBL(fmt.Sprint("table", len(tables)), build.RODATA|build.NOPTR)
	for i := 0; i < count; i += 2 {
		build.DATA(4*i, operand.U64(uint64(words[i])|uint64(words[i+1])<<32))
	}
	tables[key] = table
	return table
}

// PerLane returns a constant vector in memory.
func PerLane(word func(lane int) uint32) operand.Mem { return Table(wideLanes, word) }

// PerByte returns a constant vector in memory, given each of its bytes.
func PerByte(value func(index int) byte) operand.Mem {
	return PerLane(func(lane int) uint32 { return packBytes(4*lane, value) })
}

// packBytes returns the little-endian word of the four bytes from first on.
func packBytes(first int, value func(index int) byte) uint32 {
	var word uint32
	for b := range 4 {
		word |= uint32(value(first+b)) << (8 * b)
	}
	return word
}

// LaneNumbers returns a constant vector in memory that counts from 0.
func LaneNumbers() operand.Mem { return PerLane(func(lane int) uint32 { return uint32(lane) }) }

// InMemory returns a vector in memory with word in every lane.
func InMemory(word uint32) operand.Mem { return PerLane(func(int) uint32 { return word }) }

var (
	used []uint32     // the constants of the present kernel's AVX2 form
	held map[uint32]V // the same in its AVX-512 form, which has registers to spare for them
)

// Const returns a vector with word in every lane. It may be in memory.
//
// The AVX-512 form of a kernel holds in registers the constants that its AVX2 form asked for. That is why some
// functions ask for a constant before they look at [Wide], although only the AVX-512 form uses it.
func Const(word uint32) Op {
	v, found := held[word]
	if found {
		return v
	}
	if !slices.Contains(used, word) {
		used = append(used, word)
	}
	return InMemory(word)
}

// holdConstants loads the constants once, since the linker aligns data to half a cache line only.
func holdConstants() {
	loaded := map[uint32]V{}
	for _, word := range used {
		loaded[word] = Splat(Const(word))
	}
	held = loaded
}

func forgetConstants() {
	used = nil
	held = nil
}
