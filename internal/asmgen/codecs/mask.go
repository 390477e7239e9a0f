package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// The mask kernel has no vectors. It is here because the compiler keeps its twin's variables in memory.
func maskKernels() {
	const parameters = "done *progress, at *cursor, row, above []int32, cols, last, end int32"
	v.X86Kernel("decodeRowKernel", parameters, decodeMaskRow)
}

// lastWord returns the address of a slice's last word.
func lastWord(base, length reg.Register) reg.Register {
	return v.Address(v.At(base, length, 4).Offset(-4))
}

// decodeMaskRow leaves done as it is where the symbols make no sense.
func decodeMaskRow() {
	at := v.Struct("at")
	symbols, numbers, row, above := at.Base("symbols"), at.Base("numbers"), v.Base("row"), v.Base("above")
	symbolsEnd := v.OnStack(v.Address(v.At(symbols, at.Len("symbols"), 1)))
	lastNumber := v.OnStack(lastWord(numbers, at.Len("numbers")))
	lastRoom := v.OnStack(lastWord(row, v.Len("row")))
	lastAbove := lastWord(above, v.Len("above"))
	effects, last := v.Global("effects"), Load(Param("last"), GP32())
	next, stop := v.NewLabel("next"), v.NewLabel("stop")
	stopAt := func(pointer reg.Register, limit operand.Mem) {
		CMPQ(pointer, limit)
		JCC(stop)
	}

	v.Place(next)
	stopAt(symbols, symbolsEnd)
	stopAt(numbers, lastNumber)
	stopAt(row, lastRoom)
	symbol := GP64()
	MOVBLZX(v.Ptr(symbols, 0), symbol.As32())
	INCQ(symbols)
	effect := func(field string) operand.Mem {
		return v.At(effects, symbol, uint8(v.Size("effect"))).Offset(v.Offset("effect", field))
	}
	is := func(name string) { CMPL(symbol.As32(), operand.I8(v.Constant(name))) }

	edge, inserted, width := GP32(), GP32(), GP32()
	MOVWLSX(effect("moved"), edge)
	ADDL(v.Arg("cols"), edge)
	ADDL(v.Ptr(above, 0), edge)
	isNear := v.NewLabel("near")
	is("far")
	JNE(isNear)
	ADDL(unzigzagWord(v.Ptr(numbers, 0)), edge)
	v.Place(isNear)
	MOVL(v.Ptr(numbers, 0), inserted)
	ADDL(last, inserted)
	is("insert")
	CMOVLEQ(inserted, edge)
	MOVL(edge, v.Ptr(row, 0))
	MOVBLSX(effect("inserts"), width)
	ANDL(v.Ptr(numbers, 4), width)
	ADDL(width, edge)
	MOVL(edge, v.Ptr(row, 4))
	is("pass")
	CMOVLNE(edge, last)

	advance := func(pointer reg.Register, field string) {
		count := GP64()
		MOVBLZX(effect(field), count.As32())
		LEAQ(v.At(pointer, count, 4), pointer)
	}
	advance(row, "edges")
	advance(numbers, "numbers")
	advance(above, "above")
	CMPQ(above, lastAbove)
	CMOVQHI(lastAbove, above)
	CMPL(last, v.Arg("end"))
	JNE(next)

	done, start := v.Struct("done"), v.Struct("at")
	report := func(field string, pointer, base reg.Register, sizeBits uint8) {
		SUBQ(base, pointer)
		SHRQ(operand.U8(sizeBits), pointer)
		MOVQ(pointer, done.Field(field))
	}
	report("symbols", symbols, start.Base("symbols"), 0)
	report("numbers", numbers, start.Base("numbers"), 2)
	report("edges", row, v.Base("row"), 2)
	v.Place(stop)
}

func unzigzagWord(from operand.Mem) reg.Register {
	half, sign := GP32(), GP32()
	XORL(sign, sign)
	MOVL(from, half)
	SHRL(operand.U8(1), half)
	SBBL(sign, sign)
	XORL(sign, half)
	return half
}
