package neon

import (
	"encoding/binary"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"golang.org/x/arch/arm64/arm64asm"
)

// File is the arm64 assembly of a package.
type File struct {
	functions strings.Builder
	pool      pool
	tables    map[string][]byte // the contents of avo's read-only data
	kept      []string          // the tables whose address a kernel takes
}

// Capture makes avo's Generate translate some of its functions, in place of compiling them for amd64. names maps the
// name of each to the name that its translation gets. The file is complete once Generate has returned.
func Capture(names map[string]string) *File {
	f := &File{tables: map[string][]byte{}}
	translateAndRemove := pass.Func(func(source *ir.File) error {
		for _, section := range source.Sections {
			table, isTable := section.(*ir.Global)
			if isTable {
				f.addTable(table)
			}
		}
		for _, function := range source.Functions() {
			if names[function.Name] != "" {
				f.addFunction(names[function.Name], function)
				source.Sections = slices.DeleteFunc(source.Sections, func(s ir.Section) bool { return s == function })
			}
		}
		dropUnusedTables(source)
		return nil
	})
	pass.Compile = pass.Concat(translateAndRemove, pass.Compile)
	return f
}

// dropUnusedTables removes the data that only the translated functions had.
func dropUnusedTables(source *ir.File) {
	used := map[operand.Symbol]bool{}
	for _, function := range source.Functions() {
		for _, i := range function.Instructions() {
			for _, op := range i.Operands {
				memory, _ := op.(operand.Mem)
				used[memory.Symbol] = true
			}
		}
	}
	source.Sections = slices.DeleteFunc(source.Sections, func(section ir.Section) bool {
		table, isTable := section.(*ir.Global)
		return isTable && !used[table.Symbol]
	})
}

func (f *File) addTable(table *ir.Global) {
	data := make([]byte, (table.Size+7)&^7)
	for _, datum := range table.Data {
		number, ok := immediate(datum.Value)
		if !ok {
			log.Fatalf("NEON: table %s holds something other than integers", table.Symbol)
		}
		copy(data[datum.Offset:], binary.LittleEndian.AppendUint64(nil, uint64(number))[:datum.Value.Bytes()])
	}
	f.tables[table.Symbol.String()] = data
}

// contents returns the bytes at a memory operand, if they are a constant.
func (f *File) contents(m operand.Mem, bytes int) (data []byte, isConstant bool) {
	data, isConstant = f.tables[m.Symbol.String()]
	if !isConstant || m.Index != nil {
		return nil, false
	}
	return data[m.Disp:][:bytes], true
}

// keep notes that a symbol's address is used.
func (f *File) keep(symbol operand.Symbol) {
	if symbol.Static && !slices.Contains(f.kept, symbol.String()) {
		f.kept = append(f.kept, symbol.String())
	}
}

func (f *File) addFunction(name string, function *ir.Function) {
	p := translate(f, function)
	registers := p.allocate()
	fmt.Fprintf(&f.functions, "\nTEXT ·%s(SB), $%d-%d\n", name, (p.frame+15)&^15, function.ArgumentBytes())
	fmt.Fprintf(&f.functions, "\tMOVD $constants<>(SB), %s\n", poolRegister)
	for _, i := range p.code {
		for _, line := range p.spell(i, registers) {
			fmt.Fprintln(&f.functions, line)
		}
	}
}

// spell returns the lines of assembly for an instruction.
func (p *program) spell(i instruction, registers []int) []string {
	if i.kind == computation {
		contents, isConstant := p.constants[i.results[0]]
		if isConstant {
			i = p.pool.load(contents, i.results[0])
		}
	}
	var numbers []int
	var arguments []any
	for _, v := range slices.Concat(i.results, i.uses) {
		numbers = append(numbers, registers[v])
		arguments = append(arguments, registers[v])
	}
	switch {
	case i.kind == label:
		return []string{i.target + ":"}
	case i.kind == move && numbers[0] == numbers[1]:
		return nil
	case i.kind == move && p.classes[i.uses[0]] == general:
		return []string{fmt.Sprintf("\tMOVD R%d, R%d", numbers[1], numbers[0])}
	case i.kind == move:
		return []string{word(orr, numbers[0], numbers[1], numbers[1])}
	case i.kind == selection:
		return spellSelection(numbers[0], numbers[1], numbers[2], numbers[3])
	case i.text == "":
		return []string{word(i.encoding, numbers[:len(numbers)-i.implied]...)}
	case len(arguments) == 0:
		return []string{"\t" + i.text}
	}
	return []string{"\t" + fmt.Sprintf(i.text, arguments...)}
}

// spellSelection picks among NEON's three selections, each of which overwrites another of its sources.
func spellSelection(result, mask, yes, no int) []string {
	switch result {
	case mask:
		return []string{word(bsl, result, yes, no)}
	case no:
		return []string{word(bit, result, yes, mask)}
	case yes:
		return []string{word(bif, result, no, mask)}
	}
	return []string{word(orr, result, mask, mask), word(bsl, result, yes, no)}
}

// word spells a NEON instruction, given its destination and up to two sources. Its comment comes from a disassembler,
// which thus checks every encoding.
func word(encoding uint32, registers ...int) string {
	for k, register := range registers {
		encoding |= uint32(register) << [...]int{0, 5, 16}[k]
	}
	decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, encoding))
	if err != nil {
		log.Fatalf("NEON: %#08x is no instruction", encoding)
	}
	return fmt.Sprintf("\tWORD $%#08x // %s", encoding, arm64asm.GNUSyntax(decoded))
}

// String returns the file's text, but for the comment that says that it is generated.
func (f *File) String() string {
	var text strings.Builder
	text.WriteString("\n//go:build !noasm\n\n#include \"textflag.h\"\n" + f.functions.String())
	writeTable := func(name string, data []byte) {
		text.WriteString("\n")
		for at := 0; at < len(data); at += 8 {
			fmt.Fprintf(&text, "DATA %s+%d(SB)/8, $%#016x\n", name, at, binary.LittleEndian.Uint64(data[at:]))
		}
		fmt.Fprintf(&text, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", name, max(len(data), 1))
	}
	var constants []byte
	for _, contents := range f.pool.blocks {
		constants = append(constants, contents[:]...)
	}
	writeTable("constants<>", constants)
	for _, name := range f.kept {
		writeTable(name, f.tables[name])
	}
	return text.String()
}
