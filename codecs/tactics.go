package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/mapping/floatbits"
	"github.com/gridpress/gridpress/codecs/internal/mapping/levels"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/predict"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
)

// tactics are the choices in which the levels differ, before the model.
type tactics struct {
	masksDominant bool // a value such as the zero of rain goes into a mask
	ranksDominant bool // a dictionary takes it all the same
	maskCoder     bytecoder.Coder
	leastSpacing  int // of levels that get a table, in percent
	floatLimits   floatbits.Limits
}

// wideSpacing suits fast, whose decoding a table slows by a third, and max, which has a better way where few levels are skipped.
const wideSpacing = 250

var fittedLimits = floatbits.Limits{Value: predict.ValueBits, Step: model.StepBits}

var tacticsByLevel = [...]tactics{
	Fast:    {maskCoder: bytecoder.Huff, leastSpacing: wideSpacing, floatLimits: fittedLimits},
	Default: {masksDominant: true, maskCoder: bytecoder.Huff, leastSpacing: levels.Noticeable, floatLimits: fittedLimits},
	// Its model takes all of a float's bits, and then a value that repeats costs none of them.
	Max: {ranksDominant: true, maskCoder: bytecoder.RC1, leastSpacing: wideSpacing, floatLimits: floatbits.Limits{Value: 32, Step: 33}},
}

func (e *encoder[F, W]) tactics() *tactics { return &tacticsByLevel[e.options.Level] }
