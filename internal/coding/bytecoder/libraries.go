package bytecoder

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"

	"github.com/gridpress/gridpress/internal/wire"
)

// window bounds how far back zstd and LZMA2 look, and so a decoder's memory.
const window = 1 << 22

var errLength = errors.New("the length is wrong")

// must unwraps calls that fail only on wrong constant options or on a failing writer, which a buffer is not.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newZstdEncoder(effort Effort) *zstd.Encoder {
	levels := [...]zstd.EncoderLevel{
		Quick:    zstd.SpeedFastest,
		Normal:   zstd.SpeedBetterCompression,
		Thorough: zstd.SpeedBestCompression,
	}
	return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(levels[effort]), zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderCRC(false), zstd.WithWindowSize(window), zstd.WithAllLitEntropyCompression(true)))
}

var (
	// These pools have no New, which would link the encoder into programs that only decode.
	zstdEncoders [Thorough + 1]sync.Pool
	zstdDecoders = sync.Pool{New: func() any {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)))
	}}
	// A scratch that served both directions would allocate at each change.
	huffEncoders = sync.Pool{New: func() any { return new(huff0.Scratch) }}
	huffDecoders = sync.Pool{New: huffEncoders.New}
)

func appendZstd(dst, src []byte, effort Effort) []byte {
	encoder, found := zstdEncoders[effort].Get().(*zstd.Encoder)
	if !found {
		encoder = newZstdEncoder(effort)
	}
	defer zstdEncoders[effort].Put(encoder)
	return encoder.EncodeAll(src, dst)
}

func decodeZstd(dst, src []byte) error {
	decoder := zstdDecoders.Get().(*zstd.Decoder)
	defer zstdDecoders.Put(decoder)
	out, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	if err != nil {
		return err
	}
	if len(out) > 0 && len(out) == len(dst) && &out[0] == &dst[0] {
		return nil
	}
	return decodeStored(dst, out)
}

func appendZlib(dst, src []byte, effort Effort) []byte {
	out := bytes.NewBuffer(dst)
	levels := [...]int{Quick: zlib.BestSpeed, Normal: 6, Thorough: zlib.BestCompression}
	writeAll(must(zlib.NewWriterLevel(out, levels[effort])), src)
	return out.Bytes()
}

func decodeZlib(dst, src []byte) error {
	reader, err := zlib.NewReader(bytes.NewReader(src))
	if err == nil {
		_, err = io.ReadFull(reader, dst)
	}
	return err
}

func dictionarySize(n int) int { return min(max(n, lzma.MinDictCap), window) }

func appendLZMA2(dst, src []byte, _ Effort) []byte {
	out := bytes.NewBuffer(dst)
	// Bytes of one plane have no alignment, so position bits would only dilute the statistics.
	config := lzma.Writer2Config{DictCap: dictionarySize(len(src)), Properties: &lzma.Properties{LC: 4}}
	writeAll(must(config.NewWriter2(out)), src)
	return out.Bytes()
}

func decodeLZMA2(dst, src []byte) error {
	reader, err := lzma.Reader2Config{DictCap: dictionarySize(len(dst))}.NewReader2(bytes.NewReader(src))
	if err == nil {
		_, err = io.ReadFull(reader, dst)
	}
	return err
}

func writeAll(w io.WriteCloser, src []byte) {
	must(w.Write(src))
	must(0, w.Close())
}

// huffPiece is how many bytes share a Huffman table.
const huffPiece = 1 << 16

// appendHuff writes a section a piece: one byte that repeats, the piece itself, or a table and four bit streams.
func appendHuff(dst, src []byte, effort Effort) []byte {
	// Building a table takes a decoder as long as a thousand values, which a small chunk's mask is seldom worth.
	leastSaving := 32
	if effort == Quick {
		leastSaving = 1
	}
	scratch := huffEncoders.Get().(*huff0.Scratch)
	defer huffEncoders.Put(scratch)
	for len(src) > 0 {
		piece := src[:min(len(src), huffPiece)]
		src = src[len(piece):]
		scratch.Reuse = huff0.ReusePolicyNone
		buffer := scratch.Out
		coded, _, err := huff0.Compress4X(piece, scratch)
		if scratch.Out == nil { // The library drops its buffer where it gives up.
			scratch.Out = buffer
		}
		if errors.Is(err, huff0.ErrUseRLE) {
			coded = piece[:1]
		} else if err != nil || len(coded)+leastSaving > len(piece) {
			coded = piece
		}
		dst = wire.AppendSection(dst, coded)
	}
	return dst
}

func decodeHuff(dst, src []byte) error {
	scratch := huffDecoders.Get().(*huff0.Scratch)
	defer huffDecoders.Put(scratch)
	r := wire.NewReader(src)
	for len(dst) > 0 {
		n := min(len(dst), huffPiece)
		if err := decodeHuffPiece(dst[:n:n], r.Section(), scratch); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

func decodeHuffPiece(piece, coded []byte, scratch *huff0.Scratch) error {
	switch len(coded) {
	case len(piece):
		return decodeStored(piece, coded)
	case 1:
		for i := range piece {
			piece[i] = coded[0]
		}
		return nil
	}
	table, streams, err := huff0.ReadTable(coded, scratch)
	if err != nil {
		return err
	}
	out, err := table.Decoder().Decompress4X(piece[:0], streams)
	if err != nil {
		return err
	}
	return decodeStored(piece, out)
}
