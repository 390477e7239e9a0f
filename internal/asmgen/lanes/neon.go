package main

import (
	"fmt"
	"log"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// avo knows only amd64. So the NEON kernels are first made as amd64 code on 128-bit vectors, which gives them their
// registers, and that is then respelt line by line. Go's assembler lacks most of these instructions, so they are words.

// The registers that amd64 does not have, and so are free within one line.
const (
	firstSpare, lastSpare       = 16, 18
	spare, indexed, constantsAt = "R19", "R20", "R21"
)

// encodings are those of the instructions on four 32-bit lanes, or on all bits, with every register 0.
var encodings = map[string]uint32{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "fcmgt": 0x6ea0e400,
	"add": 0x4ea08400, "sub": 0x6ea08400, "smin": 0x4ea06c00, "smax": 0x4ea06400, "sshl": 0x4ea04400,
	"and": 0x4e201c00, "bic": 0x4e601c00, "orr": 0x4ea01c00, "eor": 0x6e201c00, "bsl": 0x6e601c00,
	"zip1": 0x4e803800, "zip2": 0x4e807800, "zip1.2d": 0x4ec03800, "zip2.2d": 0x4ec07800,
	"neg": 0x6ea0b800, "scvtf": 0x4e21d800, "fcvtzs": 0x4ea1b800, "dup.s0": 0x4e040400, "fmul.s0": 0x4f809000,
	"shl": 0x4f205400, "sshr": 0x4f200400, // their count stands in the place of a third register
}

// counterparts take the same operands as an instruction of amd64.
var counterparts = map[string]string{
	"VADDPS": "fadd", "VSUBPS": "fsub", "VMULPS": "fmul", "VDIVPS": "fdiv", "VPADDD": "add", "VPSUBD": "sub",
	"VPMINSD": "smin", "VPMAXSD": "smax", "VPSLLVD": "sshl", "VANDPS": "and", "VORPS": "orr", "VXORPS": "eor",
	"VUNPCKLPS": "zip1", "VUNPCKHPS": "zip2", "VUNPCKLPD": "zip1.2d", "VUNPCKHPD": "zip2.2d",
	"VCVTDQ2PS": "scvtf", "VCVTTPS2DQ": "fcvtzs",
}

// scalarCounterparts do too, once general registers are renamed.
var scalarCounterparts = map[string]string{
	"MOVQ": "MOVD", "MOVLQSX": "MOVW", "ADDQ": "ADD", "ANDQ": "AND", "SHLQ": "LSL", "SARQ": "ASR",
	"JMP": "B", "JLT": "BLT", "JGT": "BGT", "RET": "RET",
}

var (
	generalNames = strings.NewReplacer(
		"AX", "R0", "CX", "R1", "DX", "R2", "BX", "R3", "BP", "R5", "SI", "R6", "DI", "R7")
	vectorName   = regexp.MustCompile(`^X(\d+)$`)
	memoryName   = regexp.MustCompile(`^(-?\d*)\((R\d+)\)(?:\((R\d+)\*1\))?$`)
	constantName = regexp.MustCompile(`^x([0-9a-f]{8})<>`)
	frameSize    = regexp.MustCompile(`\$\d+-`)
)

// respeller writes arm64 assembly.
type respeller struct {
	strings.Builder
	constants []string // each fills a vector of the table that constantsAt points to
	sum       string   // the two registers whose sum indexed holds, if any
}

// respell returns the arm64 assembly for the texts of some amd64 functions.
func respell(functions []string) string {
	var r respeller
	for _, function := range functions {
		for line := range strings.Lines(function) {
			name, operands, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch {
			case name == "TEXT":
				r.WriteString("\n" + frameSize.ReplaceAllLiteralString(line, "$0-"))
				r.line("MOVD $constants<>(SB), %s", constantsAt)
			case strings.HasSuffix(name, ":"):
				r.WriteString(line)
				r.sum = ""
			case name != "" && name != "//":
				r.instruction(name, strings.Split(generalNames.Replace(strings.TrimSpace(operands)), ", "))
			}
		}
	}
	r.WriteString("\n")
	for i, bits := range r.constants {
		for half := range 2 {
			fmt.Fprintf(&r, "DATA constants<>+%d(SB)/8, $0x%s%[2]s\n", 16*i+8*half, bits)
		}
	}
	fmt.Fprintf(&r, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(r.constants))
	return r.String()
}

func (r *respeller) line(format string, values ...any) {
	r.WriteString("\t" + strings.TrimSpace(fmt.Sprintf(format, values...)) + "\n")
}

func (r *respeller) word(name string, d, n, m int) {
	r.line("WORD $0x%08x // %s %d, %d, %d", encodings[name]|uint32(m<<16|n<<5|d), name, d, n, m)
}

// address returns a memory operand without an index, which arm64 cannot have beside an offset.
func (r *respeller) address(operand string) string {
	parts := memoryName.FindStringSubmatch(operand)
	if parts == nil || parts[3] == "" {
		return operand
	}
	if sum := parts[2] + ", " + parts[3]; sum != r.sum {
		r.line("ADD %s, %s", sum, indexed)
		r.sum = sum
	}
	return parts[1] + "(" + indexed + ")"
}

func vectorNumber(operand string) (int, bool) {
	parts := vectorName.FindStringSubmatch(operand)
	if parts == nil {
		return 0, false
	}
	return must(strconv.Atoi(parts[1])), true
}

// vector returns the register that holds an operand: its own, or else into. A single number is spread over all lanes.
func (r *respeller) vector(operand string, into int, single bool) int {
	if number, ok := vectorNumber(operand); ok {
		return number
	}
	switch parts := constantName.FindStringSubmatch(operand); {
	case parts != nil:
		if !slices.Contains(r.constants, parts[1]) {
			r.constants = append(r.constants, parts[1])
		}
		r.line("FMOVQ %d(%s), F%d", 16*slices.Index(r.constants, parts[1]), constantsAt, into)
	case single:
		r.line("FMOVS %s, F%d", r.address(operand), into)
		r.word("dup.s0", into, into, 0)
	default:
		r.line("FMOVQ %s, F%d", r.address(operand), into)
	}
	return into
}

func (r *respeller) move(d, n int) {
	if d != n {
		r.word("orr", d, n, n)
	}
}

func (r *respeller) instruction(name string, operands []string) {
	d, toVector := vectorNumber(operands[len(operands)-1])
	switch {
	case name == "VZEROUPPER":
	case toVector:
		r.vectorInstruction(name, operands, d)
	case name == "VMOVUPS":
		r.line("FMOVQ F%d, %s", r.vector(operands[0], firstSpare, false), r.address(operands[1]))
	default:
		r.scalarInstruction(name, operands)
		r.sum = ""
	}
}

func (r *respeller) vectorInstruction(name string, operands []string, d int) {
	name, single := strings.CutSuffix(name, ".BCST")
	source := func(i int) int { return r.vector(operands[i], firstSpare+i, single) }
	count := func() int { return int(must(strconv.ParseInt(operands[0][1:], 0, 8))) }
	switch {
	case name == "VMOVUPS", name == "VBROADCASTSS":
		r.move(d, r.vector(operands[0], d, name == "VBROADCASTSS"))
	case name == "VMOVQ":
		r.line("FMOVD %s, F%d", operands[0], d)
	case name == "VPBROADCASTD":
		r.word("dup.s0", d, source(0), 0)
	case name == "VMULPS" && single && !constantName.MatchString(operands[0]):
		r.line("FMOVS %s, F%d", r.address(operands[0]), firstSpare)
		r.word("fmul.s0", d, source(1), firstSpare)
	case name == "VANDNPS":
		r.word("bic", d, source(0), source(1))
	case name == "VPSLLD":
		r.word("shl", d, source(1), count())
	case name == "VPSRAD":
		r.word("sshr", d, source(1), 32-count())
	case name == "VPSRAVD":
		r.word("neg", firstSpare, source(0), 0)
		r.word("sshl", d, source(1), firstSpare)
	case name == "VMINPS", name == "VMAXPS": // NEON's own differ on NaN and on the sign of zero
		a, b := source(1), source(0)
		if name == "VMINPS" {
			r.word("fcmgt", lastSpare, b, a)
		} else {
			r.word("fcmgt", lastSpare, a, b)
		}
		r.word("bsl", lastSpare, a, b)
		r.move(d, lastSpare)
	case name == "VPTERNLOGD": // only pick uses it
		r.word("bsl", d, source(2), source(1))
	case counterparts[name] == "":
		log.Fatalf("arm64 has no counterpart of %s", name)
	case len(operands) == 2:
		r.word(counterparts[name], d, source(0), 0)
	default:
		r.word(counterparts[name], d, source(1), source(0))
	}
}

func (r *respeller) scalarInstruction(name string, operands []string) {
	operands[0] = strings.Replace(r.address(operands[0]), "$+", "$", 1)
	switch name {
	case "LEAQ":
		r.line("MOVD $%s, %s", operands[0], operands[1])
	case "INCQ":
		r.line("ADD $1, %s", operands[0])
	case "CMPQ":
		r.line("CMP %s, %s", operands[1], operands[0])
	case "IMUL3Q":
		r.line("MOVD %s, %s", operands[0], spare)
		r.line("MUL %s, %s, %s", spare, operands[1], operands[2])
	default:
		if scalarCounterparts[name] == "" {
			log.Fatalf("arm64 has no counterpart of %s", name)
		}
		r.line("%s %s", scalarCounterparts[name], strings.Join(operands, ", "))
	}
}
