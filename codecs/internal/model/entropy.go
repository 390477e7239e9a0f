package model

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/entropy/rans"
	"github.com/gridpress/gridpress/codecs/internal/entropy/rice"
	"github.com/gridpress/gridpress/codecs/internal/prediction/predict"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/wire"
)

// This file is the one place that knows the entropy coders: their numbers, their names, and which value does their
// work.

// entropy is an entropy coder's number in the format: a bytecoder.Coder, or one of those below.
type entropy uint8

const (
	byRANS   entropy = 16
	byPacked entropy = 17
	byRice   entropy = 18

	// byChoice is in no stream. It stands for the coder that an adaptiveSink chooses.
	byChoice entropy = 255
)

// entropyNames has the names of the coders from byRANS on, as the options spell them.
var entropyNames = []Coder{"rans", "packed", "rice"}

// sinks holds an encoder of each kind.
type sinks struct {
	adaptive adaptiveSink // it has the rANS and Rice encoders
	plain    plainSink
}

// sink returns the encoder for the options' coder.
func (s *sinks) sink(o Options) predict.Sink {
	switch o.entropy() {
	case byChoice:
		return &s.adaptive
	case byRANS:
		return &s.adaptive.rans
	case byRice:
		return &s.adaptive.rice
	}
	s.plain.coder = o.entropy()
	s.plain.effort = o.Level.Effort()
	return &s.plain
}

// coderUsed returns the coder of the last block that went to the sink for those options.
func (s *sinks) coderUsed(o Options) entropy {
	if o.entropy() == byChoice {
		return s.adaptive.chosen
	}
	return o.entropy()
}

// sources holds a decoder of each kind.
type sources struct {
	rans   rans.Decoder
	rice   rice.Decoder
	plain  plainSource
	source predict.Source // the one in use
}

// readCoder reads an entropy coder's number, and makes that coder the source.
func (s *sources) readCoder(r *wire.Reader) error {
	coder, err := readEntropy(r)
	switch coder {
	case byRANS:
		s.source = &s.rans
	case byRice:
		s.source = &s.rice
	default:
		s.plain.coder = coder
		s.source = &s.plain
	}
	return err
}

func (c entropy) isGeneral() bool { return bytecoder.Coder(c).Valid() }

func (c entropy) String() string {
	if c.isGeneral() {
		return bytecoder.Coder(c).String()
	}
	return string(entropyNames[c-byRANS])
}

func readEntropy(r *wire.Reader) (entropy, error) {
	c := entropy(r.Byte())
	if !c.isGeneral() && (c < byRANS || int(c-byRANS) >= len(entropyNames)) {
		return 0, wire.Unsupported("unknown coder %d", uint8(c))
	}
	return c, r.Err()
}

// named returns the coder that the options call so.
func named(name Coder) (c entropy, found bool) {
	i := slices.Index(entropyNames, name)
	if i >= 0 {
		return byRANS + entropy(i), true
	}
	general, found := bytecoder.Named(string(name))
	return entropy(general), found
}

// entropy returns the coder that o forces, or else the level's own.
func (o Options) entropy() entropy {
	forced, isForced := named(o.Coder)
	switch {
	case isForced:
		return forced
	case o.Level == Fast:
		return byPacked
	}
	return byChoice
}

// knowsRows reports whether the coder looks at the rows above and skips holes, which the fitted predictor profits from.
func (c entropy) knowsRows() bool { return !c.isGeneral() && c != byPacked }

// Effort returns how hard a general coder should try at that level.
func (l Level) Effort() bytecoder.Effort {
	return [...]bytecoder.Effort{Fast: bytecoder.Quick, Default: bytecoder.Normal, Max: bytecoder.Thorough}[l]
}
