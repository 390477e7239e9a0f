package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/source"
)

func (v value) memory() Mem { return Mem{Base: v.base, Disp: v.offset} }

// register returns a register that holds an int. The caller must not change it.
func (v value) register() reg.Register {
	if v.base != nil && v.offset == 0 {
		return v.base
	}
	return v.copy()
}

func (v value) copy() reg.Register {
	r := GP64()
	if v.base == nil {
		MOVQ(I64(v.offset), r)
	} else {
		LEAQ(v.memory(), r)
	}
	return r
}

func (v value) plus(w value) value {
	sum := value{base: v.base, offset: v.offset + w.offset, lane: v.lane || w.lane}
	if v.base == nil {
		sum.base = w.base
	} else if w.base != nil {
		sum.base = GP64()
		LEAQ(Mem{Base: v.base, Index: w.base, Scale: 1}, sum.base)
	}
	return sum
}

func (v value) times(factor int) value {
	product := value{offset: v.offset * factor, lane: v.lane}
	if v.base != nil {
		product.base = GP64()
		if bits.OnesCount(uint(factor)) == 1 {
			MOVQ(v.base, product.base)
			SHLQ(U8(bits.TrailingZeros(uint(factor))), product.base)
		} else {
			IMUL3Q(I32(factor), v.base, product.base)
		}
	}
	return product
}

// scalar applies an operator to two ints. All but + and & need a constant on the right.
func (t *translator) scalar(operator token.Token, x, y value, node ast.Node) value {
	switch {
	case operator == token.ADD:
		return x.plus(y)
	case operator == token.AND:
		result := x.copy()
		ANDQ(y.register(), result)
		return value{base: result}
	case y.base != nil:
	case operator == token.SUB:
		return x.plus(value{offset: -y.offset})
	case operator == token.MUL:
		return x.times(y.offset)
	case operator == token.SHR:
		result := x.copy()
		SARQ(U8(y.offset), result)
		return value{base: result}
	}
	return t.refuse(node)
}

// index returns the int that an expression of any integer type gives.
func (t *translator) index(e ast.Expr) value {
	if !isVector(t.info.TypeOf(e)) {
		return t.expression(e)
	}
	result := GP64()
	MOVLQSX(t.address(e).memory(), result)
	return value{base: result}
}

// container returns where the array, struct or slice that e is, or points to, starts.
func (t *translator) container(e ast.Expr) value {
	switch t.info.TypeOf(e).Underlying().(type) {
	case *types.Pointer, *types.Slice:
		return t.expression(e)
	}
	return t.address(e)
}

// address returns where an element or a field lies.
func (t *translator) address(e ast.Expr) value {
	switch e := e.(type) {
	case *ast.IndexExpr:
		return t.container(e.X).plus(t.index(e.Index).times(int(source.Sizes.Sizeof(t.info.TypeOf(e)))))
	case *ast.SelectorExpr:
		at := t.container(e.X)
		offset, _ := source.Field(t.info.TypeOf(e.X), t.info.Selections[e].Index())
		at.offset += offset
		return at
	}
	return t.refuse(e)
}
