package codecs

import (
	"fmt"
	"math"

	"github.com/gridpress/gridpress/internal/element"
)

// This is the array that the package's documentation follows.
func Example() {
	nan := math.Float32frombits(0x7fc00000)
	values := []float32{
		271.00, 271.25, 271.75, 272.50, 273.00, 273.25,
		271.25, 271.50, 272.00, 272.50, nan, nan,
		271.50, 272.00, 272.50, 273.00, nan, nan,
		272.00, 272.50, 273.25, 273.75, 274.00, 274.50,
	}
	block := Array{Type: element.Float32, Shape: []int{4, 6}, Data: element.AsBytes(values)}
	payload := Append(nil, block, Options{})
	description, _ := Describe(block.Type, block.Shape, payload)
	fmt.Println(description.Method, *description.Lattice, description.Masked, description.Model, description.Coder)
	fmt.Printf("field:    % x\n", payload[:2])
	fmt.Printf("mapping:  % x\n", payload[2:11])
	fmt.Printf("mask:     % x\n", payload[11:26])
	fmt.Printf("integers: % x\n", payload[26:30])
	fmt.Printf("head:     % x\n", payload[30:50])
	fmt.Printf("tokens:   % x\n", payload[50:])
	// Output:
	// lattice {271 0.25} true spatial rice
	// field:    06 01
	// mapping:  08 01 04 2d 60 f1 00 00 00
	// mask:     00 00 c0 7f 0a 03 05 05 01 08 05 01 09 00 00
	// integers: 00 12 0d 00
	// head:     13 84 40 00 00 00 40 06 00 00 00 00 00 00 00 00 00 00 00 00
	// tokens:   09 09 81 90 00 ee e4 18 66 12 00 00
}
