package jpeg2000

import (
	"math"
	"slices"
)

// The irreversible 9/7 wavelet (annex F.3.8.2) works on floats, so the standard allows decoders to differ slightly.
// Nearly all GRIB readers use OpenJPEG. To give their values, this file computes in float32, in the same order and with
// the same constants. Every product is converted before it is added, so that no processor fuses the two.

// The lifting steps, in the order in which the synthesis undoes them (table F.4).
const (
	liftDelta = 0.443506852
	liftGamma = 0.882911075
	liftBeta  = -0.052980118
	liftAlpha = -1.586134342
)

// The scales of the two bands. The high one is 2/K, which takes in the subbands' gains of table E.1. OpenJPEG has it
// to 13 bits only, and on samples of 16 bits or more the exact figure would give other integers than its own.
const (
	lowScale  = 1.230174105
	highScale = 13318.0 / 8192
)

// dequantize converts a row of samples, which are signs and doubled magnitudes, and leaves zeros for the next block.
func dequantize(dst []float32, samples []uint32, step float32) {
	for i, sample := range samples {
		magnitude := float32(int32(sample&^signBit)) * (step / 2)
		dst[i] = math.Float32frombits(math.Float32bits(magnitude) | sample&signBit)
		samples[i] = 0
	}
}

// floatImage is the memory in which the 9/7 wavelet is undone.
type floatImage struct {
	coefficients []float32 // each level's subbands lie side by side
	samples      []float32
	stride       int
}

func (f *floatImage) resize(width, height int) {
	f.stride = width
	f.coefficients = slices.Grow(f.coefficients[:0], width*height)[:width*height]
	f.samples = slices.Grow(f.samples[:0], width*height)[:width*height]
}

// synthesize undoes all levels, and returns the image.
func (f *floatImage) synthesize(width, height, levels int) []float32 {
	if levels == 0 {
		return f.coefficients
	}
	for level := levels - 1; level >= 0; level-- {
		columns, rows := shrink(width, level), shrink(height, level)
		f.synthesizeLevel(columns, rows)
		// The result is the low-pass band of the next level.
		for y := 0; y < rows && level > 0; y++ {
			copy(f.coefficients[y*f.stride:][:columns], f.samples[y*f.stride:])
		}
	}
	return f.samples
}

func (f *floatImage) synthesizeLevel(width, height int) {
	row := func(y int) []float32 {
		// The image is mirrored about its first and last row.
		y = max(y, -y)
		y = min(y, 2*(height-1)-y)
		return f.samples[y*f.stride:][:width]
	}
	for y := range height {
		source := y/2 + y%2*shrink(height, 1) // the low-pass rows come first
		synthesizeRow(row(y), f.coefficients[source*f.stride:][:width])
	}
	if height == 1 {
		return
	}
	// Each step runs a row behind the one before it, so all six work on rows that are still in the cache.
	steps := [...]float32{-liftDelta, -liftGamma, -liftBeta, -liftAlpha}
	for front := 0; front < height+len(steps)+1; front += 2 {
		if front < height {
			scale(row(front), lowScale)
		}
		if front+1 < height {
			scale(row(front+1), highScale)
		}
		for behind, factor := range steps {
			if y := front - behind; y >= 0 && y < height {
				lift(row(y), row(y-1), row(y+1), factor)
			}
		}
	}
}

// synthesizeRow undoes the wavelet along one row, whose bands it overwrites.
func synthesizeRow(dst, bands []float32) {
	low, high := bands[:shrink(len(bands), 1)], bands[shrink(len(bands), 1):]
	pairs := len(high)
	if pairs > 0 {
		scale(low, lowScale)
		scale(high, highScale)
		liftRow(low, high, -liftDelta, -liftGamma)
		liftRow(low, high, -liftBeta, -liftAlpha)
	}
	for i, value := range low {
		dst[2*i] = value
	}
	for i, value := range high {
		dst[2*i+1] = value
	}
}

// liftRow takes a lifting step on each band of a row, whose ends are mirrored.
func liftRow(low, high []float32, lowFactor, highFactor float32) {
	pairs, last := len(high), len(low)-1
	lift(low[:1], high, high, lowFactor)
	lift(low[1:pairs], high, high[1:], lowFactor)
	lift(low[pairs:], high[pairs-1:], high[pairs-1:], lowFactor)
	lift(high[:last], low, low[1:], highFactor)
	lift(high[last:], low[last:], low[last:], highFactor)
}

func lift(dst, before, after []float32, factor float32) {
	before, after = before[:len(dst)], after[:len(dst)]
	for i := range dst {
		dst[i] += float32((before[i] + after[i]) * factor)
	}
}

func scale(values []float32, factor float32) {
	for i := range values {
		values[i] = float32(values[i] * factor)
	}
}

// roundToSamples is [toSamples] for floats.
func roundToSamples(dst []uint32, row []float32, middle int32) {
	limit := float64(middle)
	for i, value := range row {
		rounded := math.RoundToEven(float64(value))
		switch {
		case rounded >= limit:
			rounded = limit - 1
		case !(rounded > -limit): // also NaN, which damaged steps can cause
			rounded = -limit
		}
		dst[i] = uint32(int32(rounded) + middle)
	}
}
