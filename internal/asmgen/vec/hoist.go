package vec

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The AVX2 form of a kernel reads its constants from memory, since it may need all sixteen registers. Processors load
// only two vectors in a cycle, though, and many loops would wait for that. So once registers are allocated, this file
// gives those that a loop leaves unused to the constants that it reads most.

const narrowRegisters = 16

var (
	vectorRegister = regexp.MustCompile(`\b[XY](\d+)\b`)
	// constantRead matches an instruction on 256 bits that has a constant for a source.
	constantRead = regexp.MustCompile(`^\t(V\w+) .*\b(table\d+<>\+\d+\(SB\)), .*\bY\d+\n$`)
	// partialRead matches the instructions that read less than a whole vector from memory.
	partialRead = regexp.MustCompile(`^V(P?BROADCAST|PMOV[SZ]X|INSERT|CVT)`)
)

// hoistConstants rewrites each outermost loop of every AVX2 form.
func hoistConstants(assembly string) string {
	lines := slices.Collect(strings.Lines(assembly))
	var out strings.Builder
	kernelStart := 0
	inWideForm := false
	for i := 0; i < len(lines); i++ {
		switch {
		case strings.HasPrefix(lines[i], "TEXT"):
			kernelStart = i
			inWideForm = false
		case strings.HasPrefix(lines[i], wideLabel):
			inWideForm = true
		}
		length := loopLength(lines[i:])
		if inWideForm || length == 0 {
			out.WriteString(lines[i])
			continue
		}
		// A register that nothing has named so far holds no value that is needed later.
		free := unnamedRegisters(lines[kernelStart : i+length])
		out.WriteString(withConstantsIn(free, lines[i:i+length]))
		i += length - 1
	}
	return out.String()
}

// loopLength returns the number of lines in the loop that starts with the first, or 0 where none does. A loop that may
// be empty starts with the jump to its test.
func loopLength(lines []string) int {
	head := 0
	if strings.HasPrefix(strings.Join(strings.Fields(lines[0]), " "), "JMP "+testLabel) {
		head = slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, ":\n") })
	}
	if !strings.HasPrefix(lines[head], loopLabel) {
		return 0
	}
	jumpBack := " " + strings.TrimSuffix(lines[head], ":\n") + "\n"
	return 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, jumpBack) })
}

func unnamedRegisters(lines []string) (free []string) {
	named := map[string]bool{}
	for _, match := range vectorRegister.FindAllStringSubmatch(strings.Join(lines, ""), -1) {
		named[match[1]] = true
	}
	for number := range narrowRegisters {
		if !named[fmt.Sprint(number)] {
			free = append(free, fmt.Sprint("Y", number))
		}
	}
	return free
}

// constantOf returns the constant that an instruction reads as a whole vector, or "".
func constantOf(line string) string {
	match := constantRead.FindStringSubmatch(line)
	if match == nil || partialRead.MatchString(match[1]) {
		return ""
	}
	return match[2]
}

// withConstantsIn returns the loop, behind the instructions that load its commonest constants into those registers.
func withConstantsIn(registers, loop []string) string {
	reads := map[string]int{}
	for _, line := range loop {
		reads[constantOf(line)]++
	}
	delete(reads, "")
	constants := slices.SortedFunc(maps.Keys(reads), func(a, b string) int {
		return cmp.Or(cmp.Compare(reads[b], reads[a]), cmp.Compare(a, b))
	})
	var out strings.Builder
	homes := map[string]string{}
	for k, constant := range constants[:min(len(constants), len(registers))] {
		homes[constant] = registers[k]
		fmt.Fprintf(&out, "\tVMOVUPS %s, %s\n", constant, registers[k])
	}
	for _, line := range loop {
		constant := constantOf(line)
		if homes[constant] != "" {
			line = strings.Replace(line, constant, homes[constant], 1)
		}
		out.WriteString(line)
	}
	return out.String()
}
