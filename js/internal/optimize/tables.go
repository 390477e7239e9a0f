package main

import (
	"bytes"
	"encoding/binary"
	"log"
)

// Go's runtime describes every function in a table, whose layout the types pcHeader and _func in its source give. The
// garbage collector and the growing of stacks need a function's frame sizes and its maps of pointers. Its name, files
// and lines serve only tracebacks, which a module that traps never prints, and so they are cleared here.

// tableMagic starts the table, and changes when its layout does. This one is that of Go 1.20 and later.
const tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

// Positions in pcHeader.
const (
	functionCountAt = 8
	namesAt         = 32
	valueTablesAt   = 56
	functionTableAt = 64
)

// Positions in _func. After it come the offsets of its tables of values by program counter, and then of its data.
const (
	nameAt            = 4
	frameSizesAt      = 16
	filesAt           = 20
	linesAt           = 24
	valueTableCountAt = 28
	unitAt            = 32
	startLineAt       = 36
	dataCountAt       = 43
	valueOffsetsAt    = 44
)

// Indices from internal/abi. Code is never preempted in WebAssembly, and only tracebacks list inlined calls and
// arguments.
var (
	unusedValueTables = []int{0, 2, 3} // PCDATA_UnsafePoint, PCDATA_InlTreeIndex, PCDATA_ArgLiveIndex
	unusedData        = []int{3, 5, 6} // FUNCDATA_InlTree, FUNCDATA_ArgInfo, FUNCDATA_ArgLiveInfo
)

const (
	offsetSize = 4
	// noData is the offset of data that a function lacks. For a table of values that is 0.
	noData = ^uint32(0)
)

var order = binary.LittleEndian

func clearTracebackTables(memory []byte) {
	if bytes.Count(memory, []byte(tableMagic)) != 1 {
		log.Fatal("cannot find the runtime's table of functions: this version of Go may have changed it")
	}
	header := memory[bytes.Index(memory, []byte(tableMagic)):]
	field := func(at int) int { return int(order.Uint64(header[at:])) }
	// The names of functions and of files lie between these two.
	clear(header[field(namesAt):field(valueTablesAt)])

	values := header[field(valueTablesAt):field(functionTableAt)]
	kept := keptTables{old: bytes.Clone(values), new: values[:1], moved: map[uint32]uint32{0: 0}}
	clear(values)
	functions := header[field(functionTableAt):]
	for index := range field(functionCountAt) {
		// The list has a pair of offsets for each function: of its code, and of its description.
		description := functions[order.Uint32(functions[(2*index+1)*offsetSize:]):]
		clearDescription(description, &kept)
	}
}

func clearDescription(description []byte, kept *keptTables) {
	for _, at := range []int{nameAt, filesAt, linesAt, unitAt, startLineAt} {
		order.PutUint32(description[at:], 0)
	}
	valueTables := int(order.Uint32(description[valueTableCountAt:]))
	valueOffsets := description[valueOffsetsAt:]
	dataOffsets := valueOffsets[valueTables*offsetSize:]
	for _, index := range unusedValueTables {
		if index < valueTables {
			order.PutUint32(valueOffsets[index*offsetSize:], 0)
		}
	}
	for _, index := range unusedData {
		if index < int(description[dataCountAt]) {
			order.PutUint32(dataOffsets[index*offsetSize:], noData)
		}
	}
	kept.move(description[frameSizesAt:])
	for index := range valueTables {
		kept.move(valueOffsets[index*offsetSize:])
	}
}

// keptTables packs the tables of values that are still used at the start of the space that all of them had.
type keptTables struct {
	old, new []byte
	moved    map[uint32]uint32 // from old offsets to new ones
}

// move keeps the table whose offset starts field, and writes its new offset there.
func (k *keptTables) move(field []byte) {
	offset := order.Uint32(field)
	if _, found := k.moved[offset]; !found {
		k.moved[offset] = uint32(len(k.new))
		k.new = append(k.new, firstTable(k.old[offset:])...)
	}
	order.PutUint32(field, k.moved[offset])
}

// firstTable returns the table that tables starts with: pairs of changes in the value and in the program counter, up to
// a change in the value of 0 in any pair but the first.
func firstTable(tables []byte) []byte {
	r := reader(tables)
	r.number()
	r.number()
	for r.number() != 0 {
		r.number()
	}
	return tables[:len(tables)-len(r)]
}
