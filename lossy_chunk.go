package gridpress

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/lossy"
)

// Outcome is how a chunk was encoded, and what that cost it.
type Outcome struct {
	Plan  lossy.Plan
	Tally lossy.Tally
}

// AppendEncodeChunk appends a stream for one chunk of a variable, to the variable's requirement in place of
// options.Require. A plan from an earlier outcome gives the same bytes without a search, and the empty plan searches.
// The stream is decoded again, and the outcome's tally is of those decoded values.
func AppendEncodeChunk(
	dst []byte, v *lossy.Variable, c lossy.Chunk, plan lossy.Plan, options Options,
) ([]byte, Outcome, error) {
	if err := options.Validate(); err != nil {
		return dst, Outcome{}, err
	}
	if err := layoutOfChunk(c).Validate(); err != nil {
		return dst, Outcome{}, err
	}
	if err := v.Validate(c); err != nil {
		return dst, Outcome{}, argumentError{err}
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
	if err != nil {
		return dst, Outcome{}, err
	}
	if tally.Breached() {
		return dst, Outcome{}, fmt.Errorf("the decoded chunk breaks %v, though the encoder passed it", v.Require)
	}
	return out, Outcome{plan, tally}, nil
}

func layoutOfChunk(c lossy.Chunk) Layout {
	return Layout{Type: c.Type, BigEndian: c.BigEndian, Shape: c.Shape}
}

// appendChunk appends the stream of a valid chunk, and returns the plan that it followed.
func appendChunk(
	dst []byte, v *lossy.Variable, c lossy.Chunk, plan lossy.Plan, options Options,
) ([]byte, lossy.Plan, error) {
	h := header{layoutOfChunk(c), options.Checksum, v.Require.String()}
	blocks := h.partition()
	plans := plan.Blocks()
	if plan == "" {
		plans = make([]lossy.Plan, blocks.count)
	}
	if len(plans) != blocks.count {
		return dst, "", wrongArgument("the plan is for %d blocks, but a chunk of shape %v has %d",
			len(plans), c.Shape, blocks.count)
	}
	if blocks.count > 1 && v.Survey == nil && v.NeedsSurvey() {
		survey, err := v.SurveyChunk(c)
		if err != nil {
			return dst, "", err
		}
		v = new(*v)
		v.Survey = &survey
	}

	// On one thread, a block's values stay in this encoder until their checksum has been taken.
	shared := lossy.NewEncoder()
	defer shared.Release()
	parallel := workers(options.Threads, blocks.count) > 1
	encodeBlock := func(dst []byte, a codecs.Array, index int, options codecs.Options) ([]byte, []byte, error) {
		encoder := shared
		if parallel {
			encoder = lossy.NewEncoder()
			defer encoder.Release()
		}
		start, _, _ := blocks.locate(index, c.Shape, nil)
		block := c.Part(start/c.Type.Size(), a.Shape, a.Data)
		out, decoded, followed, err := encoder.AppendBlock(dst, v, block, plans[index], options)
		plans[index] = followed
		if parallel {
			decoded = bytes.Clone(decoded)
		}
		return out, decoded, asArgumentError(err)
	}
	out, err := appendStream(dst, c.Data, h, options, encodeBlock)
	if err != nil {
		return dst, "", err
	}
	if !slices.ContainsFunc(plans, func(p lossy.Plan) bool { return p != lossy.Exact }) {
		// Nothing was lost, so the stream drops its requirement and is the lossless one.
		headerEnd := len(dst) + len(h.append(nil))
		h.require = ""
		out = slices.Replace(out, len(dst), headerEnd, h.append(nil)...)
	}
	return out, lossy.Join(plans), nil
}
