package model

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/prediction/mixing"
	"github.com/gridpress/gridpress/codecs/internal/prediction/n320"
	"github.com/gridpress/gridpress/codecs/internal/prediction/thinning"
	"github.com/gridpress/gridpress/internal/wire"
)

// The predictors of level max, as the format numbers them. One of the first two follows byThinning's description.
const (
	byMixing = byFitted + 1 + iota
	byN320
	byThinning
)

// isOfMax reports whether integers were coded by a predictor of level max, or by an unknown one.
func isOfMax(src []byte) bool {
	return len(src) > 0 && src[0] > byFitted && src[0] != byCentre && src[0] != byStacked
}

func appendMax(dst []byte, f *field.Field) []byte {
	thin, description := thinning.Thin(f)
	if thin != nil {
		dst = append(dst, byThinning)
		dst = wire.AppendSection(dst, description)
		f = thin
	}
	start := len(dst)
	dst, regridded := n320.Append(append(dst, byN320), f)
	if !regridded {
		dst = dst[:start]
	} else if n320.Pays(f, len(dst)-start) {
		return dst
	}
	middle := len(dst)
	return wire.Shorter(mixing.Append(append(dst, byMixing), f), start, middle)
}

// parseMax splits what appendMax wrote. thinned is nil, or the description of the thinning.
func parseMax(src []byte) (predictor byte, thinned, payload []byte, err error) {
	r := wire.NewReader(src)
	predictor = r.Byte()
	if predictor == byThinning {
		thinned, predictor = r.Section(), r.Byte()
	}
	if r.Err() == nil && predictor != byMixing && predictor != byN320 {
		return 0, nil, nil, wire.Unsupported("unknown predictor %d", predictor)
	}
	return predictor, thinned, r.Rest(), r.Err()
}

func decodeMax(f *field.Field, src []byte) error {
	predictor, thinned, payload, err := parseMax(src)
	if err != nil {
		return err
	}
	decode := func(f *field.Field) error {
		if predictor == byN320 {
			return n320.Decode(f, payload)
		}
		return mixing.Decode(f, payload)
	}
	if thinned != nil {
		return thinning.Restore(f, thinned, decode)
	}
	return decode(f)
}

func describeMax(src []byte) (predictor, coder string, err error) {
	kind, _, _, err := parseMax(src)
	if kind == byN320 {
		return "n320", "rans", err
	}
	return "mixing", "rans", err
}
