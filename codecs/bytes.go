package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// bytePlanes is the method for words as they are: Lorenzo differences of their bits, or the bytes themselves, through
// a general coder. It finds what prediction does not: patterns that repeat, and 64-bit words that change slowly.
type bytePlanes[W element.Word] struct {
	work   lorenzo.Work[W]
	planes bytecoder.Planes[W]
	trial  []byte
}

// The arrangements of the bytes.
const (
	inPlace = iota
	inPlanes
)

// arrangement is one way to lay out words as bytes.
type arrangement struct {
	inPlanes bool
	mode     lorenzo.Mode
}

// append appends the words as they are, or as planes of their best differences, whichever is shorter.
func (b *bytePlanes[W]) append(dst []byte, words []W, t element.Type, shape *field.Field, o Options) []byte {
	coder, forced := bytecoder.Named(string(o.Coder))
	if !forced {
		coder = bytecoder.Zstd
	}
	effort := o.Level.Effort()
	if t == element.Bytes {
		return b.appendArranged(dst, words, arrangement{}, coder, effort)
	}
	// A quick coder chooses the arrangement.
	start := len(dst)
	dst = b.appendArranged(dst, words, arrangement{}, bytecoder.Zstd, bytecoder.Quick)
	middle := len(dst)
	best := arrangement{true, model.ChooseMode(&b.work, words, shape, o).Mode}
	dst = b.appendArranged(dst, words, best, bytecoder.Zstd, bytecoder.Quick)
	if coder == bytecoder.Zstd && effort == bytecoder.Quick {
		return wire.Shorter(dst, start, middle)
	}
	if middle-start <= len(dst)-middle {
		best = arrangement{}
	}
	return b.appendArranged(dst[:start], words, best, coder, effort)
}

func (b *bytePlanes[W]) appendArranged(
	dst []byte, words []W, a arrangement, coder bytecoder.Coder, effort bytecoder.Effort,
) []byte {
	if !a.inPlanes {
		dst = append(dst, byBytes, byte(coder), inPlace)
		return coder.Append(dst, element.AsBytes(words), effort)
	}
	b.planes.Reset(len(words))
	for start := 0; start < len(words); start += lorenzo.Tile {
		end := min(start+lorenzo.Tile, len(words))
		b.planes.Add(b.work.Residuals(a.mode, words, start, end))
	}
	dst = append(dst, byBytes, byte(coder), inPlanes)
	dst = a.mode.Append(dst)
	return b.planes.Append(dst, coder, effort)
}

// readBytesHeader reads what follows the method.
func readBytesHeader(r *wire.Reader, n int) (coder bytecoder.Coder, planes bool, mode lorenzo.Mode, err error) {
	coder, err = bytecoder.Read(r)
	if err != nil {
		return coder, false, mode, err
	}
	planes = r.Count(inPlanes) == inPlanes
	if planes {
		mode = lorenzo.ReadMode(r, n)
	}
	return coder, planes, mode, r.Err()
}

func decodeBytes[W element.Word](planes *bytecoder.Planes[W], words []W, r *wire.Reader) error {
	coder, inPlanes, mode, err := readBytesHeader(r, len(words))
	if err != nil {
		return err
	}
	if !inPlanes {
		return coder.Decode(element.AsBytes(words), r)
	}
	if err := planes.Read(r, len(words), coder); err != nil {
		return err
	}
	lorenzo.Restore(mode, words, planes.Next, func(int) {})
	return nil
}
