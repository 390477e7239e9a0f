package model

import (
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/mixing"
	"github.com/gridpress/gridpress/codecs/wire"
)

// The predictors of level max, as the format numbers them.
const byMixing = byFitted + 1

func appendMax(dst []byte, f *field.Field) []byte { return mixing.Append(append(dst, byMixing), f) }

func decodeMax(f *field.Field, src []byte) error {
	if _, _, err := describeMax(src); err != nil {
		return err
	}
	return mixing.Decode(f, src[1:])
}

func describeMax(src []byte) (predictor, coder string, err error) {
	if src[0] != byMixing {
		return "", "", wire.Unsupported("unknown predictor %d", src[0])
	}
	return "mixing", "rans", nil
}
