//go:build !noasm

package jpeg2000

import (
	"unsafe"

	"github.com/gridpress/gridpress/internal/simd"
)

//go:generate go run -C ../../../internal/asmgen ./gribjpeg -out ../../grib2/internal/jpeg2000/kernels_amd64.s -stubs ../../grib2/internal/jpeg2000/kernels_amd64.go -pkg jpeg2000

func (d *blockDecoder) runPass(pass int, half uint32) {
	switch decoder := (*byte)(unsafe.Pointer(d)); {
	case simd.Active == simd.Portable:
		d.runPassPortable(pass, half)
	case pass == passSignificance:
		propagateBMI2(decoder, half)
	case pass == passRefinement:
		refineBMI2(decoder, half)
	default:
		cleanUpBMI2(decoder, half)
	}
}

// vectorPart returns how many of count elements the kernels take.
func vectorPart(count int) int {
	if simd.Active == simd.Portable {
		return 0
	}
	return count &^ 7
}

func takeSamples(dst []int32, samples []uint32) {
	n := vectorPart(len(samples))
	takeSamplesAVX2(dst[:n], samples[:n])
	takeSamplesPortable(dst[n:], samples[n:])
}

func update(dst, low, before, after []int32) {
	n := vectorPart(len(dst))
	updateAVX2(dst[:n], low[:n], before[:n], after[:n])
	updatePortable(dst[n:], low[n:], before[n:], after[n:])
}

func predict(dst, high, before, after []int32) {
	n := vectorPart(len(dst))
	predictAVX2(dst[:n], high[:n], before[:n], after[:n])
	predictPortable(dst[n:], high[n:], before[n:], after[n:])
}

func interleave(dst, even, odd []int32) {
	n := vectorPart(len(odd))
	interleaveAVX2(dst[:2*n], even[:n], odd[:n])
	interleavePortable(dst[2*n:], even[n:], odd[n:])
}

func toSamples(dst []uint32, row []int32, middle int32) {
	n := vectorPart(len(row))
	toSamplesAVX2(dst[:n], row[:n], uint32(middle))
	toSamplesPortable(dst[n:], row[n:], middle)
}
