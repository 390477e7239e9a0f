package codecs

import (
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// appendSmallest is appendPlanes at level max. It tries the default level too, so that max never loses to it.
func (e *encoder[F, W]) appendSmallest(dst []byte) []byte {
	start := len(dst)
	for _, level := range [...]Level{Default, Max} {
		e.options.Level = level
		middle := len(dst)
		dst = wire.Shorter(e.appendPlanes(dst), start, middle)
	}
	if !e.mayTryMethods() {
		return dst
	}
	return e.tryStrongCoders(dst, start)
}

// tryStrongCoders replaces the payload from start on by the words under a strong general coder, where that is shorter.
// They find values that repeat from far away. Each takes ten times as long as the one before, so it runs only where
// that one came near.
func (e *encoder[F, W]) tryStrongCoders(dst []byte, start int) []byte {
	b := &e.bytePlanes
	best, expected := e.tryArrangements()
	// A stretch misses the repeats from far away, so it only rules out the hopeless.
	if expected > 2*(len(dst)-start) {
		return dst
	}
	for _, trial := range [...]struct {
		coder  bytecoder.Coder
		effort bytecoder.Effort
	}{{bytecoder.Zstd, bytecoder.Quick}, {bytecoder.Zstd, bytecoder.Thorough}, {bytecoder.LZMA2, bytecoder.Thorough}} {
		size := len(dst) - start
		middle := len(dst)
		dst = b.appendArranged(dst, e.words, best, trial.coder, trial.effort)
		tried := len(dst) - middle
		dst = wire.Shorter(dst, start, middle)
		// On data that is nearer to noise than this, a stronger coder gains next to nothing.
		isNoisy := tried > len(element.AsBytes(e.words))*5/8
		if isNoisy || tried > size+size/16 {
			break
		}
	}
	return dst
}
