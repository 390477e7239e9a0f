package gridpress

import (
	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy"
)

// Quantize returns values that meet a requirement and lie on a grid, so that any lossless writer stores them small.
// Under pointwise terms the grid follows from the requirement alone, so an array may be quantized piece by piece.
func Quantize[T Number](values []T, shape []int, require string) ([]T, error) {
	out := make([]T, len(values))
	layout := Layout{Type: element.TypeOf[T](), Shape: shape}
	if err := QuantizeBytes(element.AsBytes(out), element.AsBytes(values), layout, require); err != nil {
		return nil, err
	}
	return out, nil
}

// QuantizeBytes is [Quantize] into dst, for any type and byte order. dst may be data.
func QuantizeBytes(dst, data []byte, layout Layout, require string) error {
	v, c, err := wholeArray(data, layout, require)
	if err != nil {
		return err
	}
	return asArgumentError(v.Quantize(dst, c))
}

// Check returns whether decoded meets a requirement on original, with the errors that it finds.
func Check[T Number](original, decoded []T, shape []int, require string) (lossy.Report, error) {
	layout := Layout{Type: element.TypeOf[T](), Shape: shape}
	return CheckBytes(element.AsBytes(original), element.AsBytes(decoded), layout, require)
}

// CheckBytes is [Check] for any type and byte order.
func CheckBytes(original, decoded []byte, layout Layout, require string) (lossy.Report, error) {
	v, c, err := wholeArray(original, layout, require)
	if err != nil {
		return lossy.Report{}, err
	}
	tally, err := v.TallyChunk(c, decoded)
	if err != nil {
		return lossy.Report{}, argumentError{err}
	}
	return v.Report(tally), nil
}

func appendLossy(dst, data []byte, layout Layout, options Options) ([]byte, error) {
	v, c, err := wholeArray(data, layout, options.Require)
	if err != nil {
		return dst, err
	}
	dst, _, err = appendChunk(dst, v, c, "", options)
	return dst, err
}

// wholeArray returns an array as a variable and its only chunk.
func wholeArray(data []byte, layout Layout, require string) (*lossy.Variable, lossy.Chunk, error) {
	c := lossy.Chunk{Type: layout.Type, BigEndian: layout.BigEndian, Shape: layout.Shape, Data: data}
	if err := layout.Validate(); err != nil {
		return nil, c, err
	}
	v, err := lossy.NewVariable(require, layout.Shape)
	if err == nil {
		err = v.Validate(c)
	}
	return v, c, asArgumentError(err)
}

func asArgumentError(err error) error {
	if err == nil {
		return nil
	}
	return argumentError{err}
}

func decodeLossyBlock(a codecs.Array, payload []byte) error { return lossy.Decode(a, payload) }

func describeLossyBlock(t Type, _ []int, payload []byte) (codecs.Description, error) {
	return lossy.DescribeBlock(t, payload)
}
