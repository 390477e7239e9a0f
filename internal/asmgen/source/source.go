// Package source reads the Go package that a generator writes kernels for, and compiles the kernels.
package source

import (
	"flag"
	"go/types"
	"io"
	"iter"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"golang.org/x/tools/go/packages"
)

// Sizes gives the layout of types, which is the same on amd64 and arm64.
var Sizes = types.SizesFor("gc", "amd64")

// Folder returns where a folder of the project is. Generators run in internal/asmgen.
func Folder(fromRoot string) string { return filepath.Join("..", "..", fromRoot) }

// Load parses and type-checks the package in a folder. Type errors are let pass, because the package may already call
// a kernel that has yet to be generated.
func Load(folder string) *packages.Package {
	config := packages.Config{
		Dir:  folder,
		Mode: packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo,
	}
	loaded, err := packages.Load(&config, ".")
	if err != nil {
		log.Fatal(err)
	}
	if len(loaded[0].Syntax) == 0 {
		log.Fatalf("%s: %v", folder, loaded[0].Errors)
	}
	return loaded[0]
}

// Compile runs avo's Generate, and returns the assembly without avo's own banner. It goes through a temporary file,
// because avo empties its output before it knows whether the kernels are sound.
func Compile() string {
	output, err := os.CreateTemp("", "kernels-*.s")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(output.Name())
	defer output.Close()
	if err := flag.CommandLine.Parse([]string{"-out", output.Name()}); err != nil {
		log.Fatal(err)
	}
	build.Generate()
	generated, err := io.ReadAll(output)
	if err != nil {
		log.Fatal(err)
	}
	_, assembly, _ := strings.Cut(string(generated), "\n")
	return assembly
}

// Field returns the offset and the type of a field of a struct, or of the struct that outer points to. indices lead to
// the field through embedded structs, as go/types gives them.
func Field(outer types.Type, indices []int) (offset int, field types.Type) {
	field = outer
	if pointer, ok := outer.(*types.Pointer); ok {
		field = pointer.Elem()
	}
	for _, index := range indices {
		fields := slices.Collect(field.Underlying().(*types.Struct).Fields())
		offset += int(Sizes.Offsetsof(fields)[index])
		field = fields[index].Type()
	}
	return offset, field
}

// PlainSignature spells a signature in types of the same layout that need no package, since avo cannot see the package.
func PlainSignature(signature *types.Signature) string {
	return "func(" + plainVariables(signature.Params().Variables(), ", ") + ")"
}

func plainVariables(variables iter.Seq[*types.Var], separator string) string {
	var spelt []string
	for variable := range variables {
		spelt = append(spelt, variable.Name()+" "+plainType(variable.Type()))
	}
	return strings.Join(spelt, separator)
}

func plainType(kind types.Type) string {
	switch underlying := kind.Underlying().(type) {
	case *types.Pointer:
		return "*byte"
	case *types.Slice:
		return "[]byte"
	case *types.Struct:
		return "struct{" + plainVariables(underlying.Fields(), "; ") + "}"
	default:
		return underlying.String()
	}
}
