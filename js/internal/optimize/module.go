package main

import (
	"bytes"
	"encoding/binary"
	"log"
	"maps"
	"slices"
)

const preamble = "\x00asm\x01\x00\x00\x00"

// The numbers of the sections, from the WebAssembly specification.
const (
	customSection = 0
	importSection = 2
	codeSection   = 10
	dataSection   = 11

	functionNamesSubsection = 1
)

// reader consumes a module's bytes. It panics at their end.
type reader []byte

func (r *reader) take(count int) []byte {
	taken := (*r)[:count]
	*r = (*r)[count:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

// number reads an unsigned LEB128, which is also right for a signed one that is not negative.
func (r *reader) number() int {
	value := 0
	for shift := 0; ; shift += 7 {
		b := r.byte()
		value |= int(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

func (r *reader) sized() []byte { return r.take(r.number()) }

func appendNumber(dst []byte, value int) []byte { return binary.AppendUvarint(dst, uint64(value)) }

// appendSigned appends a signed LEB128 of a value that is not negative. The last byte's bit 6 is the sign.
func appendSigned(dst []byte, value int) []byte {
	for ; value >= 0x40; value >>= 7 {
		dst = append(dst, byte(value)|0x80)
	}
	return append(dst, byte(value))
}

func appendSized(dst, content []byte) []byte {
	return append(appendNumber(dst, len(content)), content...)
}

// module is a file's sections by their numbers. Of the custom ones it keeps only the names, which it does not write.
type module struct {
	sections map[byte][]byte
	names    []byte
}

func readModule(file []byte) module {
	rest, ok := bytes.CutPrefix(file, []byte(preamble))
	if !ok {
		log.Fatal("the input is not a WebAssembly module")
	}
	m := module{sections: map[byte][]byte{}}
	for r := reader(rest); len(r) > 0; {
		id := r.byte()
		content := reader(r.sized())
		if id != customSection {
			m.sections[id] = content
		} else if string(content.sized()) == "name" {
			m.names = content
		}
	}
	return m
}

func (m module) bytes() []byte {
	file := []byte(preamble)
	for _, id := range slices.Sorted(maps.Keys(m.sections)) {
		file = appendSized(append(file, id), m.sections[id])
	}
	return file
}

// imports counts the imported functions, which come first in the numbering. Go imports nothing else.
func (m module) imports() int {
	r := reader(m.sections[importSection])
	return r.number()
}

// function is one of a module's functions. An imported one has nothing in its fields.
type function struct {
	name   string
	body   []byte
	locals []byte // the declarations that the body starts with
	code   []instruction
}

// functions returns all functions, indexed as a call names them.
func (m module) functions() []function {
	functions := make([]function, m.imports())
	code := reader(m.sections[codeSection])
	for range code.number() {
		functions = append(functions, readFunction(code.sized()))
	}

	names := reader(m.names)
	if len(names) == 0 || names.byte() != functionNamesSubsection {
		log.Fatal("the module has no names of functions: link it without -s")
	}
	names = names.sized()
	for range names.number() {
		index := names.number()
		functions[index].name = string(names.sized())
	}
	return functions
}

func readFunction(body []byte) function {
	r := reader(body)
	for range r.number() {
		r.number() // how many locals
		r.byte()   // of which type
	}
	f := function{body: body, locals: body[:len(body)-len(r)]}
	for len(r) > 0 {
		f.code = append(f.code, readInstruction(&r))
	}
	return f
}
