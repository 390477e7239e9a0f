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

// These constants steer the guess at whether a general coder would beat a field.
const (
	probedPoints  = 64  // points that are compared with their neighbours
	trialPieces   = 4   // stretches of the block that are coded as a trial
	minTrialPiece = 256 // values in such a stretch; fewer say nothing of a general coder
	trialShare    = 256 // a stretch is one part in so many of the block, which bounds the trial's time
	tinyShare     = 128 // a field that takes less than a byte for so many values leaves nothing to gain
)

// bytesMayBeat reports whether the words might take fewer than size bytes under a general coder. Only words that often
// repeat a neighbour exactly, though they are dear to predict, get as far as a trial on some pieces.
func (e *encoder[F, W]) bytesMayBeat(size int) bool {
	if e.options.Level == Fast || e.options.Model != "" || e.options.Coder != "" {
		return false
	}
	n := len(e.words)
	cols := e.shape.Cols % n // A single row has no row above it.
	piece := min(max(n/trialShare, 4*cols, minTrialPiece), n/trialPieces)
	if piece < minTrialPiece || size < n/tinyShare {
		return false
	}
	probes := e.probeNeighbours(cols)
	// Wide words are stored partly raw, even where they stay the same from plane to plane.
	if probes.unchanged*8 > probes.present && size > 2*n {
		return true
	}
	mostlyHoles := e.masked > 0 && probes.present < probedPoints*3/4
	if mostlyHoles || !probes.repeatBeyondChance(8*size/n) {
		return false
	}
	total := 0
	b := &e.bytePlanes
	shape := field.Field{Planes: 1, Rows: piece / max(cols, 1), Cols: max(cols, 1)}
	for k := range trialPieces {
		words := e.words[ints.Spread(k, trialPieces, piece, n):][:piece]
		b.trial = b.append(b.trial[:0], words, e.t, &shape, Options{Level: Fast})
		total += len(b.trial)
	}
	return total*n < size*trialPieces*piece
}

// neighbourProbes counts how often the probed points equal their neighbours.
type neighbourProbes struct {
	present   int // points that are not holes
	same      int // points that equal the one to the left or above
	unchanged int // points that equal the one a plane before
}

func (e *encoder[F, W]) probeNeighbours(cols int) (probes neighbourProbes) {
	plane := e.shape.Rows * e.shape.Cols
	for k := range probedPoints {
		i := cols + 1 + ints.Spread(k, probedPoints, 1, len(e.words)-cols-1)
		if e.masked > 0 && e.holes[i] != 0 {
			continue
		}
		probes.present++
		if e.words[i] == e.words[i-1] || cols > 0 && e.words[i] == e.words[i-cols] {
			probes.same++
		}
		if i >= plane && e.words[i] == e.words[i-plane] {
			probes.unchanged++
		}
	}
	return probes
}

// repeatBeyondChance reports whether many points repeat a neighbour. Smooth data does so by chance, about as often as
// two to the power of minus its bits a value.
func (p neighbourProbes) repeatBeyondChance(bitsPerValue int) bool {
	if p.same*4 < p.present {
		return false
	}
	return bitsPerValue < 2 || p.same<<min(bitsPerValue, 8) >= 2*p.present
}

// append appends the shorter of the two arrangements.
func (b *bytePlanes[W]) append(dst []byte, words []W, t element.Type, shape *field.Field, o Options) []byte {
	coder, forced := bytecoder.Named(string(o.Coder))
	if !forced {
		coder = bytecoder.Zstd
	}
	start := len(dst)
	dst = append(dst, byBytes, byte(coder), inPlace)
	dst = coder.Append(dst, element.AsBytes(words), o.Level.Effort())
	if t == element.Bytes {
		return dst
	}
	middle := len(dst)
	mode := model.ChooseMode(&b.work, words, shape, o).Mode
	dst = b.appendPlanes(dst, words, mode, coder, o.Level.Effort())
	return wire.Shorter(dst, start, middle)
}

func (b *bytePlanes[W]) appendPlanes(
	dst []byte, words []W, mode lorenzo.Mode, coder bytecoder.Coder, effort bytecoder.Effort,
) []byte {
	b.planes.Reset(len(words))
	for start := 0; start < len(words); start += lorenzo.Tile {
		end := min(start+lorenzo.Tile, len(words))
		b.planes.Add(b.work.Residuals(mode, words, start, end))
	}
	dst = append(dst, byBytes, byte(coder), inPlanes)
	dst = mode.Append(dst)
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
