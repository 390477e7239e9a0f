package synthetic

import (
	"math/rand/v2"

	"github.com/gridpress/gridpress/internal/element"
)

// Array is a made array that is no ordinary field of weather.
type Array struct {
	Name  string
	Type  element.Type
	Shape []int
	Data  []byte
}

// fill returns an array whose values are a function of their place.
func fill[T element.Number](name string, value func(i int) T, shape ...int) Array {
	n := 1
	for _, length := range shape {
		n *= length
	}
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return Array{name, element.TypeOf[T](), shape, element.AsBytes(values)}
}

// projected is a coordinate of a map projection: a formula that is smooth down to the last bit.
func projected(row, col int) float64 {
	x := affine(float64(col), 0.0011, 0.3)
	y := affine(float64(row), 0.0009, 0.2)
	return 70 * x / (1 + float64(x*x) + float64(y*y))
}

// Unusual returns one small array of each kind that needs a method or an arrangement of its own.
func Unusual() []Array {
	random := rand.New(rand.NewPCG(1, 0))
	const cols = 48
	corner := func(i int) (row, col int) {
		cell := i / 4
		return cell/cols + i%4/2, cell%cols + (i+1)%4/2
	}
	rough := make([]float64, 41*(cols+1))
	for i := range rough {
		rough[i] = random.Float64()
	}
	return []Array{
		fill("coordinates", func(i int) float64 { return projected(i/cols, i%cols) }, 60, cols),
		fill("single-coordinates", func(i int) float32 {
			return float32(projected(i/cols%40*9, i%cols*9+i/cols/40))
		}, 2, 40, cols),
		fill("times", func(i int) int64 {
			return 1_700_000_000e9 + int64(i)*1_019_430_000_007 + random.Int64N(4)
		}, 900),
		fill("sorted", func(i int) float64 { return affine(random.Float64(), 1e-7, float64(i)+1024) }, 900),
		fill("corners", func(i int) float64 { return projected(corner(i)) }, 24, cols, 4),
		fill("mirrored", func(i int) float64 { return rough[min(i%100, 99-i%100)+i/100*50] }, 2000),
		fill("classes", func(i int) uint8 {
			row, col := i/150, i%150
			return uint8((col/37 + row/9*5 + col/100*(row%3)) * 7 % 23)
		}, 200, 150),
		fill("speckle", func(int) int16 { return int16(500 + random.IntN(400) - random.IntN(400)) }, 60, 70),
		fill("stations", func(int) float32 {
			return [...]float32{1e20, 1e20, 1e20, 1e20, 1e20, 1e20, 0, random.Float32()}[random.IntN(8)]
		}, 70, 90),
		Flattened(2, 64, 128),
		fill("nested", nestedValue, 2*32*32),
		onRings("rings", 4*32-1, func(row int) int { return 4 * min(row+1, 32, 4*32-1-row) }),
		onRings("octahedral", 2*64, func(row int) int { return 20 + 4*min(row, 2*64-1-row) }),
	}
}

// nestedValue is a smooth field on squares of 32 by 32 points in Z order, as HEALPix's nested faces have them.
func nestedValue(i int) int16 {
	var x, y int
	for bit := range 5 {
		x |= i >> (2 * bit) & 1 << bit
		y |= i >> (2*bit + 1) & 1 << bit
	}
	return int16(round(3000 * wave(float64(x+i>>10*9)/47) * wave(float64(y)/59+0.1)))
}

// onRings returns a smooth field on circles of latitude that differ in length, from pole to pole in one long axis.
func onRings(name string, rows int, length func(row int) int) Array {
	var values []int16
	for row := range rows {
		south := float64(row) / float64(rows)
		for col := range length(row) {
			east := float64(col) / float64(length(row))
			values = append(values, int16(round(300*wave(affine(east, 5, south))*wave(affine(south, 3, 0.1)))))
		}
	}
	return fill(name, func(i int) int16 { return values[i] }, len(values))
}

// Flattened returns a chunk of a training set: that many variables with their own units, each a grid in one long axis.
func Flattened(variables, rows, cols int) Array {
	random := rand.New(rand.NewPCG(2, 0))
	return fill("flattened", func(i int) float32 {
		variable := i / (rows * cols)
		x, y := float64(i%cols), float64(i/cols%rows)
		smooth := wave(x/affine(float64(variable), 17.3, 20.7)+y/53) * wave(y/float64(31-variable)+0.3)
		step := 1 / float64(int(1)<<(5*variable%16))
		return float32(affine(round(affine(smooth, 900, random.Float64())), step, 4000*step))
	}, 1, variables, 1, rows*cols)
}
