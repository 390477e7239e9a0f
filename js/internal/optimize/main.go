// Optimize rewrites a WebAssembly module that Go has linked, so that it runs faster and gzips smaller.
//
//	optimize IN.wasm OUT.wasm
//
// Go's compiler sends every jump through one dispatcher at the top of its function, because a goroutine must be able to
// resume there. An engine then sees no loops, and cannot keep values in registers. General optimizers such as wasm-opt
// do not see through this either. So this program
//
//   - finds each function's jumps (flow.go), groups them into loops (loops.go), and writes them as direct branches,
//     with the dispatcher kept only for resuming (emit.go);
//   - turns panics into traps (traps.go);
//   - joins the data's many small segments into one (memory.go);
//   - clears the tables that serve only to print tracebacks (tables.go).
//
// It knows only the instructions and the layouts that Go emits, and fails on anything else.
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: optimize IN.wasm OUT.wasm")
	}
	linked, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], optimize(linked), 0o644); err != nil {
		log.Fatal(err)
	}
}

func optimize(linked []byte) []byte {
	m := readModule(linked)
	m.sections[codeSection] = rewriteCode(m)

	memory := readMemory(m.sections[dataSection])
	clearTracebackTables(memory)
	m.sections[dataSection] = memorySection(memory)
	return m.bytes()
}

// rewriteCode returns the code section with every function restructured.
func rewriteCode(m module) []byte {
	functions := m.functions()
	section := appendNumber(nil, len(functions)-m.imports())
	for _, f := range functions[m.imports():] {
		body := f.body
		if graph, ok := readFlow(f, functions); ok {
			body = emit(graph)
		}
		section = appendSized(section, body)
	}
	return section
}
