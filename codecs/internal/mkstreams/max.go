package main

import (
	"math/rand/v2"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/codecs/internal/prediction/n320"
	"github.com/gridpress/gridpress/internal/element"
)

// regridded is a rough slope on N320, interpolated to a cut across longitude 0 and then packed again, as ERA5 is.
func regridded() ([]byte, gridpress.Layout) {
	const planes, rows, cols = 3, 48, 64
	values := make([]int16, planes*rows*cols)
	for i := range values {
		plane := i / (rows * cols)
		value := n320.Interpolate(130+i/cols%rows, 1410+i%cols, func(row, column int) int32 {
			noise := rand.NewPCG(uint64(row*planes+plane), uint64(column)).Uint64() % 150
			return int32(20*row+15*((column+720)%1440)) + int32(noise) - 12000
		})
		values[i] = int16((int(value)*213 + 70*plane) / 100)
	}
	return element.AsBytes(values), gridpress.Layout{Type: gridpress.Int16, Shape: []int{planes, rows, cols}}
}
