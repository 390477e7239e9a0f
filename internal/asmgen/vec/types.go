package vec

import (
	"go/constant"
	"go/token"
	"go/types"
	"log"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/source"
)

// target is the package that the kernels belong to.
var target *types.Package

// evaluate returns the type, and any constant value, of a Go expression or type in the target package.
func evaluate(expression string) types.TypeAndValue {
	result, err := types.Eval(token.NewFileSet(), target, token.NoPos, expression)
	if err != nil {
		log.Fatalf("package %s: %s: %v", target.Name(), expression, err)
	}
	return result
}

// Constant returns the value of a constant integer expression in the target package.
func Constant(expression string) int {
	value := evaluate(expression).Value
	if value == nil {
		log.Fatalf("package %s: %s is not a constant", target.Name(), expression)
	}
	integer, exact := constant.Int64Val(constant.ToInt(value))
	if !exact {
		log.Fatalf("package %s: %s is not an integer", target.Name(), expression)
	}
	return int(integer)
}

// Assert stops the generator unless a constant expression in the target package has the value that the kernels assume.
func Assert(expression string, assumed int) {
	actual := Constant(expression)
	if actual != assumed {
		log.Fatalf("package %s: %s is %d, but its kernels assume %d", target.Name(), expression, actual, assumed)
	}
}

// Size returns how many bytes a type of the target package takes.
func Size(typeName string) int { return int(source.Sizes.Sizeof(evaluate(typeName).Type)) }

// Offset returns where a field lies in a struct type of the target package. The field may be a path, such as "a.b".
func Offset(typeName, field string) int { return offsetIn(evaluate(typeName).Type, field) }

func offsetIn(outer types.Type, path string) int {
	total := 0
	for name := range strings.SplitSeq(path, ".") {
		found, indices, _ := types.LookupFieldOrMethod(outer, false, target, name)
		if found == nil {
			log.Fatalf("%s has no field %s", outer, name)
		}
		offset, inner := source.Field(outer, indices)
		total += offset
		outer = inner
	}
	return total
}

// Record is a pointer to a Go struct, held in a register.
type Record struct {
	Pointer reg.Register
	kind    types.Type
}

// Struct loads a parameter that points to a struct.
func Struct(name string) Record {
	parameter := parameterNamed(name)
	if parameter == nil {
		log.Fatalf("the kernel has no parameter %s", name)
	}
	return Record{Pointer: Int(name), kind: parameter.Type()}
}

// Field addresses a field, which may be a path such as "a.b". For an array, that is its first element.
func (r Record) Field(name string) operand.Mem { return Ptr(r.Pointer, offsetIn(r.kind, name)) }

// Int loads a field that is an int or a pointer.
func (r Record) Int(name string) reg.GPVirtual { return Copy(r.Field(name)) }

// Base loads where a slice field starts.
func (r Record) Base(name string) reg.GPVirtual { return Copy(r.Field(name)) }

// Len loads the length of a slice field, which follows the slice's pointer.
func (r Record) Len(name string) reg.GPVirtual { return Copy(r.Field(name).Offset(8)) }
