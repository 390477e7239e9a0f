package model

import (
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/codecs/internal/entropy/packed"
	"github.com/gridpress/gridpress/internal/coding/bytecoder"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// plainSink gives the coders that have no use for rows and flags the methods of a [predict.Sink].
type plainSink struct {
	coder   entropy
	effort  bytecoder.Effort
	packed  packed.Encoder
	planes  bytecoder.Planes[uint32]
	waiting []uint32 // those that Next gave room for, behind less than a group from before
}

func (s *plainSink) Reset(layout history.Layout) {
	count := layout.Count
	s.waiting = s.waiting[:0]
	if s.coder == byPacked {
		s.packed.Reset(count)
	} else {
		s.planes.Reset(count)
	}
}

func (s *plainSink) Next(n int) []uint32 {
	whole := len(s.waiting) &^ (packed.Group - 1)
	s.add(s.waiting[:whole])
	rest := append(s.waiting[:0], s.waiting[whole:]...)
	s.waiting = slices.Grow(rest, n+simd.Lanes)[:len(rest)+n]
	return s.waiting[len(rest):]
}

func (s *plainSink) add(residuals []uint32) {
	if s.coder == byPacked {
		s.packed.Add(residuals)
	} else {
		s.planes.Add(residuals)
	}
}

func (s *plainSink) Append(dst []byte) []byte {
	s.add(s.waiting)
	if s.coder == byPacked {
		return s.packed.Append(dst)
	}
	return s.planes.Append(dst, bytecoder.Coder(s.coder), s.effort)
}

// plainSource undoes plainSink.
type plainSource struct {
	coder  entropy
	packed packed.Decoder
	planes bytecoder.Planes[uint32]
	ahead  []uint32 // the rest of a group
	joined []uint32
	flags  history.Flags
	done   int
}

func (s *plainSource) Reset(r *wire.Reader, count int, flags history.Flags) error {
	s.ahead = nil
	s.flags = flags
	s.done = 0
	if s.coder == byPacked {
		return s.packed.Reset(r, count)
	}
	return s.planes.Read(r, count, bytecoder.Coder(s.coder))
}

func (s *plainSource) Next(n int) []uint32 {
	if s.coder == byPacked && len(s.ahead) == 0 && n%packed.Group == 0 {
		return s.packed.Next(n)
	}
	s.joined = append(element.Resize(s.joined, n+2*simd.Lanes)[:0], s.ahead...)
	if s.coder == byPacked {
		s.joined = append(s.joined, s.packed.Next(simd.RoundUp(max(n-len(s.ahead), 0)))...)
	} else {
		s.joined = append(s.joined, s.planes.Next(n)...)
	}
	s.ahead = s.joined[n:]
	return s.joined[:n]
}

func (s *plainSource) Read(cells []uint32, scale uint32) {
	for part := range slices.Chunk(cells, history.MostFlags) {
		flags := s.flags.Flags(s.done, len(part))
		for i, residual := range s.Next(len(part)) {
			part[i] = residual<<scale | uint32(flags[i])
		}
		s.done += len(part)
	}
}

func (s *plainSource) Finish() error { return nil }
