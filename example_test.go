package gridpress_test

import (
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/gridpress/gridpress"
)

// smoothField returns temperatures in steps of a quarter of a degree.
func smoothField() (values []float32, shape []int) {
	const rows, cols = 90, 120
	for i := range rows * cols {
		y, x := i/cols, i%cols
		values = append(values, 250+float32(y*(rows-y)/20+x*x/300)/4)
	}
	return values, []int{rows, cols}
}

func ExampleEncode() {
	values, shape := smoothField()
	blob, err := gridpress.Encode(values, shape, gridpress.Options{})
	if err != nil {
		log.Fatal(err)
	}
	decoded, decodedShape, err := gridpress.Decode[float32](blob)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decodedShape, slices.Equal(decoded, values), len(blob) < len(values))
	// Output: [90 120] true true
}

func ExampleAppendEncode() {
	values, shape := smoothField()
	var blob []byte
	decoded := make([]float32, len(values))
	for range 3 { // after the first round, this allocates nothing
		var err error
		blob, err = gridpress.AppendEncode(blob[:0], values, shape, gridpress.Options{Level: gridpress.Fast})
		if err != nil {
			log.Fatal(err)
		}
		if err := gridpress.DecodeInto(decoded, blob, 1); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(slices.Equal(decoded, values))
	// Output: true
}

func ExampleDecode_damaged() {
	values, shape := smoothField()
	blob, err := gridpress.Encode(values, shape, gridpress.Options{})
	if err != nil {
		log.Fatal(err)
	}
	blob[len(blob)-1] ^= 1
	_, _, err = gridpress.Decode[float32](blob)
	fmt.Println(errors.Is(err, gridpress.ErrDamaged), err)
	// Output: true block 0: checksum mismatch: the data is damaged
}

func ExampleInspect() {
	values, shape := smoothField()
	blob, err := gridpress.Encode(values, shape, gridpress.Options{Checksum: gridpress.SHA256})
	if err != nil {
		log.Fatal(err)
	}
	info, err := gridpress.Inspect(blob)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(info.Type, info.Shape, info.Checksum, info.Blocks[0].Method)
	// Output: float32 [90 120] sha256 lattice
}

func ExampleDetectLattice() {
	values, _ := smoothField()
	lattice, found := gridpress.DetectLattice(values)
	fmt.Println(found, lattice.Offset, lattice.Step)
	// Output: true 250 0.25
}
