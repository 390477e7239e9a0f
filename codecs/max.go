package codecs

import (
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/wire"
)

// appendSmallest is appendPlanes at level max. It tries the default level too, so that max never loses to it, and the
// strongest coders of bytes wherever a quick one comes near: they find values that repeat from far away.
func (e *encoder[F, W]) appendSmallest(dst []byte) []byte {
	start := len(dst)
	for _, level := range [...]Level{Default, Max} {
		e.options.Level = level
		middle := len(dst)
		dst = wire.Shorter(e.appendPlanes(dst), start, middle)
	}
	if e.options.Model != "" || e.options.Coder != "" || !e.bytesComeNear(len(dst)-start) {
		return dst
	}
	for _, coder := range [...]bytecoder.Coder{bytecoder.Zstd, bytecoder.LZMA2} {
		middle := len(dst)
		dst = e.bytePlanes.append(dst, e.words, e.t, &e.shape, Options{Level: Max, Coder: Coder(coder.String())})
		dst = wire.Shorter(dst, start, middle)
	}
	return dst
}

// bytesComeNear reports whether the quickest general coder takes little more than size bytes.
func (e *encoder[F, W]) bytesComeNear(size int) bool {
	near := size
	// On data that is nearer to noise than this, the strong coders gain nothing over the quick one.
	if size < len(element.AsBytes(e.words))*5/8 {
		near += size / 16
	}
	b := &e.bytePlanes
	b.trial = b.append(b.trial[:0], e.words, e.t, &e.shape, Options{Level: Fast})
	return len(b.trial) < near
}
