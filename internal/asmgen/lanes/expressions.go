package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/gridpress/gridpress/internal/asmgen/source"
)

func isFloat(t types.Type) bool  { return t == types.Typ[types.Float32] }
func isVector(t types.Type) bool { return isFloat(t) || t == types.Typ[types.Int32] }

func (t *translator) expression(e ast.Expr) value {
	kind := t.info.TypeOf(e)
	if known := t.info.Types[e].Value; known != nil {
		return t.literal(kind, known)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.Ident:
		return t.variables[t.info.Uses[e]]
	case *ast.BinaryExpr:
		return t.binary(e.Op, e.X, e.Y)
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.CallExpr:
		return t.call(e)
	case *ast.SliceExpr:
		size := source.Sizes.Sizeof(kind.Underlying().(*types.Slice).Elem())
		return t.container(e.X).plus(t.index(e.Low).times(int(size)))
	}
	at := t.address(e)
	switch {
	case !isVector(kind):
		loaded := GP64()
		MOVQ(at.memory(), loaded)
		return value{base: loaded}
	case at.lane:
		return value{vector: t.memory(at)}
	default:
		return value{vector: single{at.memory()}}
	}
}

func (t *translator) literal(kind types.Type, known constant.Value) value {
	if isFloat(kind) {
		x, _ := constant.Float32Val(known)
		return value{vector: t.constant(math.Float32bits(x))}
	}
	x, _ := constant.Int64Val(constant.ToInt(known))
	if isVector(kind) {
		return value{vector: t.constant(uint32(x))}
	}
	return value{offset: int(x)}
}

func (t *translator) unary(e *ast.UnaryExpr) value {
	if e.Op == token.AND {
		return t.address(e.X)
	}
	x := t.expression(e.X).vector
	switch {
	case e.Op == token.XOR:
		return t.apply(intOperators[token.XOR], x, t.constant(math.MaxUint32))
	case isFloat(t.info.TypeOf(e)):
		return t.apply(intOperators[token.XOR], x, t.constant(1<<31))
	default:
		return t.apply(intOperators[token.SUB], t.constant(0), x)
	}
}

var (
	floatOperators = map[token.Token]operator{
		token.ADD: {VADDPS, VADDPS_BCST},
		token.SUB: {VSUBPS, VSUBPS_BCST},
		token.QUO: {VDIVPS, VDIVPS_BCST},
	}
	intOperators = map[token.Token]operator{
		token.ADD:     {VPADDD, VPADDD_BCST},
		token.SUB:     {VPSUBD, VPSUBD_BCST},
		token.AND:     {VANDPS, VANDPS_BCST},
		token.AND_NOT: {VANDNPS, VANDNPS_BCST},
		token.OR:      {VORPS, VORPS_BCST},
		token.XOR:     {VXORPS, VXORPS_BCST},
		token.SHL:     {VPSLLVD, VPSLLVD_BCST},
		token.SHR:     {VPSRAVD, VPSRAVD_BCST},
	}
	constantShifts = map[token.Token]instruction{token.SHL: VPSLLD, token.SHR: VPSRAD}
	// intrinsics are the functions of two numbers that are not inlined.
	intrinsics = map[string]operator{
		"mul":     {VMULPS, VMULPS_BCST},
		"lesser":  {VMINPS, VMINPS_BCST},
		"greater": {VMAXPS, VMAXPS_BCST},
		"min":     {VPMINSD, VPMINSD_BCST},
		"max":     {VPMAXSD, VPMAXSD_BCST},
	}
)

func (t *translator) binary(operator token.Token, left, right ast.Expr) value {
	x, y, operators := t.expression(left), t.expression(right), intOperators
	if isFloat(t.info.TypeOf(left)) {
		operators = floatOperators
	}
	switch {
	case x.vector == nil:
		return t.scalar(operator, x, y, left)
	case y.vector == nil:
		return value{vector: t.op(constantShifts[operator], U8(y.offset), t.inRegister(x.vector))}
	case operator == token.AND_NOT:
		return t.apply(operators[operator], y.vector, x.vector)
	case operators[operator].plain != nil:
		return t.apply(operators[operator], x.vector, y.vector)
	}
	return t.refuse(left)
}

func (t *translator) call(e *ast.CallExpr) value {
	if t.info.Types[e.Fun].IsType() {
		return t.conversion(t.info.TypeOf(e), e.Args[0])
	}
	var arguments []value
	name, ok := e.Fun.(*ast.Ident)
	if !ok {
		method := e.Fun.(*ast.SelectorExpr)
		name, arguments = method.Sel, []value{t.container(method.X)}
	}
	for _, argument := range e.Args {
		arguments = append(arguments, t.expression(argument))
	}
	result := arguments[0]
	switch name.Name {
	case "len":
		return value{base: result.length}
	case "bitsOf", "fromBits":
		return result
	case "pick":
		return t.pick(result.vector, arguments[1].vector, arguments[2].vector)
	}
	if intrinsic, ok := intrinsics[name.Name]; ok {
		for _, argument := range arguments[1:] {
			result = t.apply(intrinsic, result.vector, argument.vector)
		}
		return result
	}
	return t.inline(t.info.Uses[name], arguments)
}

// inline translates a function's body in place. The function must not assign to its parameters.
func (t *translator) inline(function types.Object, arguments []value) value {
	signature := function.Type().(*types.Signature)
	if receiver := signature.Recv(); receiver != nil {
		t.variables[receiver], arguments = arguments[0], arguments[1:]
	}
	for i, argument := range arguments {
		t.variables[signature.Params().At(i)] = argument
	}
	return t.block(t.functions[function].Body.List)
}

func (t *translator) conversion(to types.Type, e ast.Expr) value {
	from := t.info.TypeOf(e)
	if !isVector(to) {
		return t.index(e)
	}
	x := t.expression(e)
	switch {
	case x.vector == nil && x.base == nil:
		return t.literal(to, constant.MakeInt64(int64(x.offset)))
	case x.vector == nil && !isFloat(to):
		low := XMM()
		VMOVQ(x.register(), low)
		return value{vector: t.op(VPBROADCASTD, low)}
	case x.vector == nil || from == to:
		return t.refuse(e)
	case isFloat(to):
		return value{vector: t.op(VCVTDQ2PS, t.spread(x.vector))}
	default:
		return value{vector: t.op(VCVTTPS2DQ, t.spread(x.vector))}
	}
}
