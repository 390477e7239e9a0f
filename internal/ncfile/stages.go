package ncfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/shuffle"
)

// stage is a filter in Go. Both directions reuse dst's memory. Decoders are told the most bytes to expect.
type stage struct {
	encode, decode func(dst, src []byte, params []uint32, size int) ([]byte, error)
}

var stages = map[int]stage{
	Deflate:    {encodeDeflate, decodeDeflate},
	Shuffle:    {encodeShuffle, decodeShuffle},
	Fletcher32: {encodeFletcher32, decodeFletcher32},
	LZF:        {encodeLZF, decodeLZF},
	Zstd:       {encodeZstd, decodeZstd},
	filter.ID:  {encodeGridpress, decodeGridpress},
}

// The levels for a filter that has no parameters.
const (
	defaultDeflateLevel = 4
	defaultZstdLevel    = 3
)

// firstOr returns a filter's first parameter, which for zstd may be negative.
func firstOr(params []uint32, fallback int) int {
	if len(params) == 0 {
		return fallback
	}
	return int(int32(params[0]))
}

func encodeGridpress(dst, src []byte, params []uint32, _ int) ([]byte, error) {
	return filter.AppendEncode(dst[:0], src, params)
}

func decodeGridpress(dst, src []byte, params []uint32, _ int) ([]byte, error) {
	size, err := filter.DecodedSize(src, params)
	if err != nil {
		return nil, err
	}
	dst = element.Resize(dst, size)
	return dst, filter.Decode(dst, src)
}

// ShuffleWidth returns the size of an element, from the parameters of the shuffle filter.
func ShuffleWidth(params []uint32) int { return max(firstOr(params, 1), 1) }

func encodeShuffle(dst, src []byte, params []uint32, _ int) ([]byte, error) {
	dst = element.Resize(dst, len(src))
	shuffle.Apply(dst, src, ShuffleWidth(params))
	return dst, nil
}

func decodeShuffle(dst, src []byte, params []uint32, _ int) ([]byte, error) {
	dst = element.Resize(dst, len(src))
	shuffle.Undo(dst, src, ShuffleWidth(params))
	return dst, nil
}

var (
	deflaters [zlib.BestCompression + 1]sync.Pool // by level
	inflaters sync.Pool
)

// DeflateLevel returns a level from 0 to 9, from the parameters of the deflate filter.
func DeflateLevel(params []uint32) int {
	return min(max(firstOr(params, defaultDeflateLevel), zlib.NoCompression), zlib.BestCompression)
}

func encodeDeflate(dst, src []byte, params []uint32, _ int) (stored []byte, err error) {
	level := DeflateLevel(params)
	out := bytes.NewBuffer(dst[:0])
	w, ok := deflaters[level].Get().(*zlib.Writer)
	if ok {
		w.Reset(out)
	} else {
		w, err = zlib.NewWriterLevel(out, level)
	}
	if err != nil {
		return nil, err
	}
	defer deflaters[level].Put(w)
	_, err = w.Write(src)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func decodeDeflate(dst, src []byte, _ []uint32, size int) (decoded []byte, err error) {
	r, ok := inflaters.Get().(io.ReadCloser)
	if ok {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	} else {
		r, err = zlib.NewReader(bytes.NewReader(src))
	}
	// io.ReadFull would not tell a stream that is shorter than size from one that is cut short.
	dst = element.Resize(dst, size)
	filled := 0
	for err == nil && filled < size {
		var n int
		n, err = r.Read(dst[filled:])
		filled += n
	}
	var excess []byte
	if err == nil { // The checksum is only tested at the stream's end.
		excess, err = io.ReadAll(io.LimitReader(r, int64(maxEncodedSize(size)-size)))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: the file is damaged", err)
	}
	inflaters.Put(r)
	return append(dst[:filled], excess...), nil
}

var (
	zstdEncoders sync.Map // by level
	zstdDecoder  = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
	})
)

func encodeZstd(dst, src []byte, params []uint32, _ int) ([]byte, error) {
	level := zstd.EncoderLevelFromZstd(firstOr(params, defaultZstdLevel))
	encoder, ok := zstdEncoders.Load(level)
	if !ok {
		// The plugin needs the size in the frame, which a single segment always has.
		made, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithSingleSegment(true))
		if err != nil {
			return nil, err
		}
		encoder, _ = zstdEncoders.LoadOrStore(level, made)
	}
	return encoder.(*zstd.Encoder).EncodeAll(src, dst[:0]), nil
}

func decodeZstd(dst, src []byte, _ []uint32, size int) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	dst, err = decoder.DecodeAll(src, element.Resize(dst, size)[:0])
	if err != nil {
		return nil, fmt.Errorf("zstd: %w: the file is damaged", err)
	}
	return dst, nil
}
