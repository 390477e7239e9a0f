package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"log"
	"maps"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// value is what an expression or a variable stands for. Its type says which fields count.
type value struct {
	vector Op           // a float32 or an int32: a register, or memory
	base   reg.Register // an int, a pointer or a slice is base + offset; base may be nil
	offset int
	lane   bool         // the int holds the lane's number, or the address was indexed by one that does
	length reg.Register // of a slice
}

// inStepDirective, above a function, makes AVX2's two vectors take each statement in turn. They then overlap their
// waits and share what they broadcast, but need twice the registers.
const inStepDirective = "//lanes:instep"

func asksForInStep(function *ast.FuncDecl) bool {
	isDirective := func(comment *ast.Comment) bool { return comment.Text == inStepDirective }
	return function.Doc != nil && slices.ContainsFunc(function.Doc.List, isDirective)
}

// translator turns one function into assembly.
type translator struct {
	*program
	vectorUnit
	variables map[types.Object]value
	loops     int
	laneBytes reg.Register // the offset of the lanes at hand, inside a loop over them; or nil

	inStep bool                     // the function asks for its vectors to take each statement in turn
	turns  []map[types.Object]value // each vector's variables, while they do that
}

func translate(p *program, unit vectorUnit, function *ast.FuncDecl) {
	t := &translator{program: p, vectorUnit: unit, variables: map[types.Object]value{}}
	t.inStep = asksForInStep(function)
	var parameters []value
	for parameter := range p.info.Defs[function.Name].Type().(*types.Signature).Params().Variables() {
		t.variables[parameter] = t.parameter(parameter)
		parameters = append(parameters, t.variables[parameter])
	}
	if function.Name.Name == "transpose"+suffix {
		unit.transpose(parameters[0].base, parameters[1].base)
	} else {
		t.block(function.Body.List)
	}
	VZEROUPPER()
	RET()
}

func (t *translator) parameter(v *types.Var) value {
	parameter := Param(v.Name())
	if _, ok := v.Type().(*types.Slice); ok {
		return value{base: Load(parameter.Base(), GP64()), length: Load(parameter.Len(), GP64())}
	}
	if isVector(v.Type()) {
		return value{vector: t.op(VBROADCASTSS, must(parameter.Resolve()).Addr)}
	}
	return value{base: Load(parameter, GP64())}
}

func (t *translator) refuse(node ast.Node) value {
	log.Fatalf("%s: cannot translate this %T", t.files.Position(node.Pos()), node)
	return value{}
}

// block translates statements, and returns what a last return statement gives.
func (t *translator) block(statements []ast.Stmt) value {
	for _, statement := range statements {
		if t.takeTurns(statement) {
			continue
		}
		switch s := statement.(type) {
		case *ast.ReturnStmt:
			return t.expression(s.Results[0])
		case *ast.AssignStmt:
			t.assignment(s)
		case *ast.DeclStmt:
			for _, name := range s.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Names {
				t.define(name, value{vector: t.constant(0)})
			}
		case *ast.ExprStmt:
			t.expression(s.X)
		case *ast.RangeStmt:
			t.rangeLoop(s)
		case *ast.ForStmt:
			t.forLoop(s)
		default:
			t.refuse(s)
		}
	}
	return value{}
}

// takeTurns translates a statement for each vector, if they work in step and it is no loop. It reports whether it did.
func (t *translator) takeTurns(statement ast.Stmt) bool {
	switch statement.(type) {
	case *ast.RangeStmt, *ast.ForStmt:
		return false
	}
	turns := t.turns
	if turns == nil {
		return false
	}
	t.turns = nil
	t.broadcasts = map[Mem]Op{}
	for _, variables := range turns {
		t.variables = variables
		t.block([]ast.Stmt{statement})
	}
	t.broadcasts = nil
	t.turns = turns
	return true
}

// setCounter gives a loop's variable its value.
func (t *translator) setCounter(key types.Object, v value) {
	t.variables[key] = v
	for _, variables := range t.turns {
		variables[key] = v
	}
}

// define gives a number a register of its own, since it may be assigned to. An address cannot be.
func (t *translator) define(name *ast.Ident, v value) {
	if v.vector != nil {
		v.vector = t.copy(v.vector)
	}
	t.variables[t.info.Defs[name]] = v
}

func (t *translator) assignment(s *ast.AssignStmt) {
	values := make([]value, len(s.Rhs))
	for i, right := range s.Rhs {
		if s.Tok == token.DEFINE || s.Tok == token.ASSIGN {
			values[i] = t.expression(right)
		} else {
			values[i] = t.binary(s.Tok-token.ADD_ASSIGN+token.ADD, s.Lhs[i], right)
		}
		if s.Tok == token.DEFINE {
			t.define(s.Lhs[i].(*ast.Ident), values[i])
		} else if !IsRegister(values[i].vector) || len(s.Rhs) > 1 {
			values[i].vector = t.copy(values[i].vector)
		}
	}
	for i, left := range s.Lhs {
		name, isVariable := left.(*ast.Ident)
		switch {
		case s.Tok == token.DEFINE:
		case values[i].vector == nil:
			t.refuse(s)
		case isVariable:
			VMOVUPS(values[i].vector, t.variables[t.info.Uses[name]].vector)
		default:
			VMOVUPS(values[i].vector, t.memory(t.address(left)))
		}
	}
}

func (t *translator) rangeLoop(s *ast.RangeStmt) {
	counter, _ := s.Key.(*ast.Ident)
	key := t.info.Defs[counter]
	over := t.expression(s.X)
	if over.length != nil {
		t.loop(value{}, token.LSS, value{base: over.length}, func(counter reg.Register) {
			t.setCounter(key, value{base: counter})
			t.block(s.Body.List)
			INCQ(counter)
		})
		return
	}
	if over.base != nil {
		t.refuse(s)
	}
	name, _ := s.X.(*ast.Ident)
	lanes, stride := name != nil && name.Name == "width", 1
	if lanes && t.lanes == arm.lanes && len(s.Body.List) > longestUnrolled {
		t.laneLoop(key, over.offset, s.Body)
		return
	}
	if lanes && t.lanes == avx2.lanes && t.inStep {
		t.lanesInStep(key, over.offset, s.Body)
		return
	}
	if lanes {
		stride = t.lanes
	}
	for i := 0; i < over.offset; i += stride {
		t.setCounter(key, value{offset: i, lane: lanes})
		t.block(s.Body.List)
	}
}

func (t *translator) lanesInStep(key types.Object, width int, body *ast.BlockStmt) {
	for first := 0; first < width; first += t.lanes {
		variables := maps.Clone(t.variables)
		variables[key] = value{offset: first, lane: true}
		t.turns = append(t.turns, variables)
	}
	t.block(body.List)
	t.turns = nil
}

// longestUnrolled is the most statements that are repeated for each of NEON's four vectors. With more, the kernels
// would outgrow the instruction cache.
const longestUnrolled = 2

func (t *translator) laneLoop(key types.Object, width int, body *ast.BlockStmt) {
	t.loop(value{}, token.LSS, value{offset: 4 * width}, func(counter reg.Register) {
		t.variables[key], t.laneBytes = value{lane: true}, counter
		t.block(body.List)
		t.laneBytes = nil
		ADDQ(U8(4*t.lanes), counter)
	})
}

// memory returns the operand at an address.
func (t *translator) memory(at value) Mem {
	if at.lane && t.laneBytes != nil {
		return at.memory().Idx(t.laneBytes, 1)
	}
	return at.memory()
}

func (t *translator) forLoop(s *ast.ForStmt) {
	first, condition := s.Init.(*ast.AssignStmt), s.Cond.(*ast.BinaryExpr)
	key := t.info.Defs[first.Lhs[0].(*ast.Ident)]
	t.loop(t.expression(first.Rhs[0]), condition.Op, t.expression(condition.Y), func(counter reg.Register) {
		t.setCounter(key, value{base: counter})
		t.block(s.Body.List)
		if post, ok := s.Post.(*ast.AssignStmt); ok {
			MOVQ(t.binary(post.Tok-token.ADD_ASSIGN+token.ADD, post.Lhs[0], post.Rhs[0]).register(), counter)
		} else {
			INCQ(counter)
		}
	})
}

// loop runs step, which also moves the counter, while that is below limit, or for token.GTR above it.
func (t *translator) loop(first value, test token.Token, limit value, step func(counter reg.Register)) {
	t.loops++
	again, check := fmt.Sprint("loop", t.loops), fmt.Sprint("check", t.loops)
	counter, end := GP64(), limit.register()
	MOVQ(first.register(), counter)
	JMP(LabelRef(check))
	Label(again)
	step(counter)
	Label(check)
	CMPQ(counter, end)
	map[token.Token]func(Op){token.LSS: JLT, token.GTR: JGT}[test](LabelRef(again))
}
