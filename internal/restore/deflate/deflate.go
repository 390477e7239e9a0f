package deflate

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/gridpress/gridpress/internal/pool"
)

//go:generate go run -C ../../asmgen ./deflate internal/restore/deflate

// MaxInput is the size of the longest input.
const MaxInput = math.MaxInt32

// Strategy is zlib's parameter of that name, with zlib's numbers.
type Strategy uint8

// The strategies.
const (
	Default     Strategy = iota
	Filtered             // no match under six bytes at levels 4 to 9; libpng's choice for filtered rows
	HuffmanOnly          // no matches
	RunLength            // matches at distance 1 only
	Fixed                // no dynamic Huffman codes
)

// Settings are the parameters of zlib's deflateInit2.
type Settings struct {
	Level       uint8 // 0 to 9
	WindowBits  uint8 // 9 to 15
	MemoryLevel uint8 // 1 to 9
	Strategy    Strategy
}

// Level returns the settings of zlib's compress2, which HDF5's filter calls.
func Level(level int) Settings {
	return Settings{Level: uint8(level), WindowBits: 15, MemoryLevel: 8}
}

// Validate returns an error if zlib has no such settings.
func (s Settings) Validate() error {
	windowValid := s.WindowBits >= 9 && s.WindowBits <= 15
	memoryValid := s.MemoryLevel >= 1 && s.MemoryLevel <= 9
	if s.Level > 9 || !windowValid || !memoryValid || s.Strategy > Fixed {
		return fmt.Errorf("zlib has no settings %+v", s)
	}
	return nil
}

// Header returns the two bytes that start a stream with these settings (RFC 1950, section 2.2).
func (s Settings) Header() uint16 {
	const methodDeflate = 8
	var effort uint16
	switch {
	case s.Level < 2 || s.Strategy >= HuffmanOnly:
		effort = 0
	case s.Level < 6:
		effort = 1
	case s.Level == 6:
		effort = 2
	default:
		effort = 3
	}
	header := uint16(s.WindowBits-8)<<12 | methodDeflate<<8 | effort<<6
	return header + 31 - header%31
}

// Append appends to dst the zlib stream of src. The settings must be valid, and src no longer than MaxInput.
func Append(dst, src []byte, settings Settings) []byte {
	e := encoders.Get()
	defer encoders.Put(e)
	return e.encode(dst, src, settings, nil)
}

// Remakes reports whether Append would give stream. It stops at the first block that differs, so wrong settings cost
// little.
func Remakes(stream, src []byte, settings Settings) bool {
	return compare(stream, src, settings, bytes.Equal)
}

// Begins reports whether what Append would give starts with prefix. It deflates little more than that takes.
func Begins(prefix, src []byte, settings Settings) bool {
	return compare(prefix, src, settings, bytes.HasPrefix)
}

func compare(stream, src []byte, settings Settings, agree func(made, stream []byte) bool) bool {
	if len(stream) < 2 || binary.BigEndian.Uint16(stream) != settings.Header() {
		return false
	}
	e := encoders.Get()
	defer encoders.Put(e)
	e.spare = e.encode(e.spare[:0], src, settings, stream)
	return agree(e.spare, stream)
}

// An encoder holds the tables that one stream needs, which are too large to allocate for each.
type encoder struct {
	chains chains
	blocks blockWriter
	spare  []byte // the output that is only compared
}

var encoders pool.Of[encoder]

// encode appends the stream to dst. If expected is not nil, it may give up once the output differs from expected.
func (e *encoder) encode(dst, src []byte, settings Settings, expected []byte) []byte {
	if len(src) > MaxInput || settings.Validate() != nil {
		panic("deflate: the caller did not check the size and the settings")
	}
	w := &e.blocks
	w.start(binary.BigEndian.AppendUint16(dst, settings.Header()), src, settings, expected)
	switch {
	case settings.Level == 0:
		w.storeAll()
	case settings.Strategy == HuffmanOnly:
		w.window.lookahead = 1
		w.finish()
	case settings.Strategy == RunLength:
		w.window.lookahead = maxMatch + 1
		matchRuns(w, src)
	case settings.Level < firstLazyLevel:
		e.chains.start(src, settings, w.window)
		e.chains.matchGreedily(w)
	default:
		w.delay = 1
		e.chains.start(src, settings, w.window)
		e.chains.matchLazily(w, settings.Strategy == Filtered)
	}
	dst = w.out.take()
	if !w.differs {
		dst = appendChecksum(dst, src)
	}
	// A pooled encoder must not keep the caller's memory alive.
	e.chains.src, w.src, w.expected = nil, nil, nil
	return dst
}
