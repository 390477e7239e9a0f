package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/predict"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
)

// policy holds the choices in which the levels differ while they map values to integers.
type policy struct {
	masksDominant bool // a dominant value, such as the zero of rain, goes into a mask
	ranksDominant bool // a dictionary takes the dominant value too, and not a mask
	maskCoder     bytecoder.Coder
	leastSpacing  int // how far apart integers must seem, in percent, to be ranked
	floatLimits   floatbits.Limits
}

// wideSpacing suits level fast, whose decoding a table slows by a third. It also suits level max, which has a better
// way where few integers are skipped.
const wideSpacing = 250

var (
	fastLimits = floatbits.Limits{Value: predict.ValueBits, Step: model.StepBits}
	// The steps at fronts and coasts are several times those of a sample, and each that overflows misleads the fitted
	// predictor at the points around it.
	fittedLimits = floatbits.Limits{Value: predict.ValueBits, Step: model.StepBits - 2}
	// The model of level max takes all of a float's bits, and then a value that repeats costs none of them.
	noLimits = floatbits.Limits{Value: 32, Step: 33}
)

var policies = [...]policy{
	Fast: {
		maskCoder:    bytecoder.Huff,
		leastSpacing: wideSpacing,
		floatLimits:  fastLimits,
	},
	Default: {
		masksDominant: true,
		maskCoder:     bytecoder.Huff,
		leastSpacing:  levels.Noticeable,
		floatLimits:   fittedLimits,
	},
	Max: {
		ranksDominant: true,
		maskCoder:     bytecoder.RC1,
		leastSpacing:  wideSpacing,
		floatLimits:   noLimits,
	},
}

func (e *encoder[F, W]) policy() *policy { return &policies[e.options.Level] }
