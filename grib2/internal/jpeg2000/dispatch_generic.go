//go:build !amd64 || noasm

package jpeg2000

func (d *blockDecoder) runPass(pass int, half uint32)   { d.runPassPortable(pass, half) }
func takeSamples(dst []int32, samples []uint32)         { takeSamplesPortable(dst, samples) }
func update(dst, low, before, after []int32)            { updatePortable(dst, low, before, after) }
func predict(dst, high, before, after []int32)          { predictPortable(dst, high, before, after) }
func interleave(dst, even, odd []int32)                 { interleavePortable(dst, even, odd) }
func toSamples(dst []uint32, row []int32, middle int32) { toSamplesPortable(dst, row, middle) }
