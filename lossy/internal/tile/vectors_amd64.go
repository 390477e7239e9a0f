//go:build !noasm

package tile

import _ "github.com/gridpress/gridpress/internal/simd" // the kernels read simd.Active

//go:generate go run -C ../../../internal/asmgen ./tile -out ../../lossy/internal/tile/vectors_amd64.s

// Each kernel does the first values of its last slice, and returns how many. Other slices are as long.

//go:noescape
func widenVectors(dst []float64, src []float32) int

//go:noescape
func narrowVectors(dst []float32, src []float64, m *Map) int

//go:noescape
func convertVectors(dst, src []float32, m *Map) int

//go:noescape
func roundVectors(dst, src []float64, origin, step float64) int

//go:noescape
func blankVectors(src []float64, value float64) int

//go:noescape
func measureVectors(sums *momentLanes, src []float64, zero, pivot float64) int

//go:noescape
func compareVectors(sums *differenceLanes, x, src []float64, zero float64) int
