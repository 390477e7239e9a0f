package gridpress

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy"
)

// Quantize returns values that meet a requirement and lie on a grid, so that any lossless writer stores them small.
// Under pointwise terms the grid follows from the requirement alone, so an array may be quantized piece by piece.
func Quantize[T Number](values []T, shape []int, require string) ([]T, error) {
	out := make([]T, len(values))
	if err := QuantizeBytes(element.AsBytes(out), element.AsBytes(values), Layout{Type: element.TypeOf[T](), Shape: shape}, require); err != nil {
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
	return CheckBytes(element.AsBytes(original), element.AsBytes(decoded), Layout{Type: element.TypeOf[T](), Shape: shape}, require)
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

// Outcome is how a chunk was encoded, and what that cost it.
type Outcome struct {
	Plan  lossy.Plan
	Tally lossy.Tally
}

// AppendEncodeChunk appends a stream for one chunk of a variable, to the variable's requirement in place of
// options.Require. A plan from an earlier outcome gives the same bytes without a search; the empty one searches.
// The stream has been decoded again, and the tally is of that.
func AppendEncodeChunk(dst []byte, v *lossy.Variable, c lossy.Chunk, plan lossy.Plan, options Options) ([]byte, Outcome, error) {
	layout := Layout{Type: c.Type, BigEndian: c.BigEndian, Shape: c.Shape}
	for _, err := range []error{options.Validate(), layout.Validate(), asArgumentError(v.Validate(c))} {
		if err != nil {
			return dst, Outcome{}, err
		}
	}
	out, plan, err := appendChunk(dst, v, c, plan, options)
	if err != nil {
		return dst, Outcome{}, err
	}
	decoded := make([]byte, len(c.Data))
	if err := DecodeBytes(decoded, out[len(dst):], options.Threads); err != nil {
		return dst, Outcome{}, fmt.Errorf("the chunk does not decode to what was checked: %w", err)
	}
	tally, err := v.TallyChunk(c, decoded)
	if err == nil && tally.Breached() {
		err = fmt.Errorf("the decoded chunk breaks %v, though the encoder passed it", v.Require)
	}
	if err != nil {
		return dst, Outcome{}, err
	}
	return out, Outcome{plan, tally}, nil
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

// appendChunk appends the stream of a valid chunk.
func appendChunk(dst []byte, v *lossy.Variable, c lossy.Chunk, plan lossy.Plan, options Options) ([]byte, lossy.Plan, error) {
	h := header{Layout{c.Type, c.BigEndian, c.Shape}, options.Checksum, v.Require.String()}
	blocks, plans := h.partition(), plan.Blocks()
	if plan == "" {
		plans = make([]lossy.Plan, blocks.count)
	} else if len(plans) != blocks.count {
		return dst, "", wrongArgument("the plan is for %d blocks, but a chunk of shape %v has %d", len(plans), c.Shape, blocks.count)
	}
	if blocks.count > 1 && v.Survey == nil && v.NeedsSurvey() {
		survey, err := v.SurveyChunk(c)
		if err != nil {
			return dst, "", err
		}
		surveyed := *v
		surveyed.Survey, v = &survey, &surveyed
	}
	// On one thread, a block's values stay in this encoder until their checksum has been taken.
	shared := lossy.NewEncoder()
	defer shared.Release()
	out, err := appendStream(dst, c.Data, h, options, func(dst []byte, a codecs.Array, index int, blockOptions codecs.Options) (out, values []byte, err error) {
		encoder := shared
		if workers(options.Threads, blocks.count) > 1 {
			encoder = lossy.NewEncoder()
			defer func() { values = bytes.Clone(values); encoder.Release() }()
		}
		start, _, _ := blocks.locate(index, c.Shape, nil)
		out, values, plans[index], err = encoder.AppendBlock(dst, v, c.Part(start/c.Type.Size(), a.Shape, a.Data), plans[index], blockOptions)
		return out, values, asArgumentError(err)
	})
	if err == nil && !slices.ContainsFunc(plans, func(p lossy.Plan) bool { return p != lossy.Exact }) {
		// Nothing was lost, so the stream is the lossless one, and no longer.
		end := len(dst) + len(h.append(nil))
		h.require = ""
		out = slices.Replace(out, len(dst), end, h.append(nil)...)
	}
	return out, lossy.Join(plans), err
}

func decodeLossyBlock(a codecs.Array, payload []byte) error { return lossy.Decode(a, payload) }

func describeLossyBlock(t Type, _ []int, payload []byte) (codecs.Description, error) {
	return lossy.DescribeBlock(t, payload)
}
