package block

import (
	"github.com/gridpress/gridpress/codecs/bytecoder"
	"github.com/gridpress/gridpress/codecs/element"
	"github.com/gridpress/gridpress/codecs/field"
	"github.com/gridpress/gridpress/codecs/lorenzo"
	"github.com/gridpress/gridpress/codecs/model"
	"github.com/gridpress/gridpress/codecs/wire"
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

// mayBeat reports whether a piece of the words compresses well enough that all of them might take less than size.
func (b *bytePlanes[W]) mayBeat(size int, words []W, t element.Type, o Options) bool {
	return false
}

func (b *bytePlanes[W]) append(dst []byte, words []W, t element.Type, shape *field.Field, o Options) []byte {
	coder, forced := bytecoder.Named(string(o.Coder))
	if !forced {
		coder = bytecoder.Zstd
	}
	start := len(dst)
	dst = coder.Append(append(dst, byBytes, byte(coder), inPlace), element.AsBytes(words), o.Level.Effort())
	if t == element.Bytes {
		return dst
	}
	middle := len(dst)
	return model.Shorter(b.appendPlanes(dst, words, model.ChooseMode(&b.work, words, shape, o).Mode, coder, o), start, middle)
}

func (b *bytePlanes[W]) appendPlanes(dst []byte, words []W, mode lorenzo.Mode, coder bytecoder.Coder, o Options) []byte {
	b.planes.Reset(len(words))
	for start := 0; start < len(words); start += lorenzo.Tile {
		b.planes.Add(b.work.Residuals(mode, words, start, min(start+lorenzo.Tile, len(words))))
	}
	return b.planes.Append(mode.Append(append(dst, byBytes, byte(coder), inPlanes)), coder, o.Level.Effort())
}

// readBytesHeader reads what follows the method.
func readBytesHeader(r *wire.Reader, n int) (coder bytecoder.Coder, planes bool, mode lorenzo.Mode, err error) {
	if coder = bytecoder.Coder(r.Byte()); !coder.Valid() {
		return 0, false, mode, wire.Unsupported("unknown coder %d", uint8(coder))
	}
	if planes = r.Count(inPlanes) == inPlanes; planes {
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
	lorenzo.Restore(mode, words, planes.Next)
	return nil
}
