package codecs

import (
	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/codecs/internal/model"
	"github.com/gridpress/gridpress/codecs/internal/prediction/lorenzo"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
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

// bytesMayBeat reports whether the words might take less than size as bytes. Only words that often repeat a neighbour
// exactly, though they are dear to predict, get as far as a trial on some pieces.
func (e *encoder[F, W]) bytesMayBeat(size int) bool {
	const points, pieces = 64, 4
	n, cols := len(e.words), e.shape.Cols%len(e.words)
	piece := min(max(n/256, 4*cols, 256), n/pieces)
	if e.options.Level == Fast || e.options.Model != "" || e.options.Coder != "" || piece < 256 || size < n/128 {
		return false
	}
	same, unchanged, present, plane := 0, 0, 0, e.shape.Rows*e.shape.Cols
	for k := range points {
		if i := cols + 1 + ints.Spread(k, points, 1, n-cols-1); e.masked == 0 || e.holes[i] == 0 {
			if present++; e.words[i] == e.words[i-1] || cols > 0 && e.words[i] == e.words[i-cols] {
				same++
			}
			if i >= plane && e.words[i] == e.words[i-plane] {
				unchanged++
			}
		}
	}
	// Wide words are stored partly raw, even where they stay the same from plane to plane.
	if unchanged*8 > present && size > 2*n {
		return true
	}
	// Smooth data repeats by chance, about as often as two to the power of minus its bits.
	if same*4 < present || e.masked > 0 && present < points*3/4 || same<<min(8*size/n, 8) < 2*present && 8*size >= n*2 {
		return false
	}
	total, b := 0, &e.bytePlanes
	for k := range pieces {
		words := e.words[ints.Spread(k, pieces, piece, n):][:piece]
		b.trial = b.append(b.trial[:0], words, e.t, &field.Field{Planes: 1, Rows: piece / max(cols, 1), Cols: max(cols, 1)}, Options{Level: Fast})
		total += len(b.trial)
	}
	return total*n < size*pieces*piece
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
	return wire.Shorter(b.appendPlanes(dst, words, model.ChooseMode(&b.work, words, shape, o).Mode, coder, o), start, middle)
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
	if coder, err = bytecoder.Read(r); err != nil {
		return coder, false, mode, err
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
	lorenzo.Restore(mode, words, planes.Next, func(int) {})
	return nil
}
