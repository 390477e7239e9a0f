package codecs

import (
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// appendSmallest is appendPlanes at level max. It tries the default level too, so that max never loses to it, and the
// strongest coders of bytes wherever a quick one comes near: they find values that repeat from far away.
func (e *encoder[F, W]) appendSmallest(dst []byte) []byte {
	start, b := len(dst), &e.bytePlanes
	for _, e.options.Level = range [...]Level{Default, Max} {
		middle := len(dst)
		dst = wire.Shorter(e.appendPlanes(dst), start, middle)
	}
	if e.options.Model != "" || e.options.Coder != "" {
		return dst
	}
	size := len(dst) - start
	near := size
	if size < len(element.AsBytes(e.words))*5/8 { // nearer to noise than this, the strong coders gain nothing
		near += size / 16
	}
	if b.trial = b.append(b.trial[:0], e.words, e.t, &e.shape, Options{Level: Fast}); len(b.trial) < near {
		for _, coder := range [...]bytecoder.Coder{bytecoder.Zstd, bytecoder.LZMA2} {
			middle := len(dst)
			dst = wire.Shorter(b.append(dst, e.words, e.t, &e.shape, Options{Level: Max, Coder: Coder(coder.String())}), start, middle)
		}
	}
	return dst
}
