package ncfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/element"
)

// The ids of other filters that matter here.
const (
	Deflate     = 1
	Shuffle     = 2
	Fletcher32  = 3
	ScaleOffset = 6
	LZF         = 32000
	Zstd        = 32015
)

// stage is a filter in Go. Both directions reuse dst's memory. Size is that of a whole decoded chunk.
type stage struct {
	encode, decode func(dst, src []byte, params []uint32, size int) ([]byte, error)
}

var stages = map[int]stage{
	Deflate: {deflate, inflate},
	Shuffle: {shuffling(filter.Shuffle), shuffling(filter.Unshuffle)},
	LZF:     {encodeLZF, decodeLZF},
	Zstd:    {encodeZstd, decodeZstd},
	filter.ID: {
		func(dst, src []byte, params []uint32, _ int) ([]byte, error) {
			return filter.AppendEncode(dst[:0], src, params)
		},
		func(dst, src []byte, params []uint32, _ int) ([]byte, error) {
			size, err := filter.DecodedSize(src, params)
			if err != nil {
				return nil, err
			}
			dst = element.Resize(dst, size)
			return dst, filter.Decode(dst, src)
		},
	},
}

func (f Filter) inGo() bool { return stages[f.ID].encode != nil }

func (f Filter) inLibrary() bool {
	var s session
	return s.int("H5Zfilter_avail", f.ID) > 0
}

// CodesInGo reports whether the variable's chunks are encoded and decoded here, and so on any number of cores.
func (v *Variable) CodesInGo() bool {
	return v.Storage.Chunks != nil && v.Type.IsFlat() && !slices.ContainsFunc(v.Storage.Filters, func(f Filter) bool { return !f.inGo() })
}

// CanCode reports whether the variable's pipeline can be run, here or by the library.
func (v *Variable) CanCode() bool {
	return v.CodesInGo() || !slices.ContainsFunc(v.Storage.Filters, func(f Filter) bool { return !f.inLibrary() })
}

// UseGridpress makes the filter the whole pipeline of a numeric variable that has chunks.
func (v *Variable) UseGridpress(level gridpress.Level) error {
	params, err := filter.Derive(filter.Params(level), v.filterDataset())
	v.Storage.Filters = []Filter{{ID: filter.ID, Params: params}}
	return err
}

// ChunkLayout returns the array that the filter sees in one chunk.
func (v *Variable) ChunkLayout() gridpress.Layout { return v.filterDataset().Layout() }

func (v *Variable) filterDataset() filter.Dataset {
	t := v.Type
	return filter.Dataset{Class: t.class, Size: t.Size, Signed: t.Element.IsSigned(), BigEndian: t.BigEndian, Chunk: v.Storage.Chunks}
}

// EncodeChunk runs a whole chunk through a pipeline that [Variable.CodesInGo], into memory that reuses dst's.
func (v *Variable) EncodeChunk(dst, chunk []byte) (stored []byte, err error) {
	return runStages(dst, chunk, v.Storage.Filters, len(chunk), false)
}

// DecodeChunk is the inverse, into dst of a chunk's size. Skipped has a bit for each filter that was not applied.
func (v *Variable) DecodeChunk(dst, stored []byte, skipped uint32) error {
	var applied []Filter
	for i, f := range slices.Backward(v.Storage.Filters) {
		if skipped>>i&1 == 0 {
			applied = append(applied, f)
		}
	}
	decoded, err := runStages(dst[:0:len(dst)], stored, applied, len(dst), true)
	if err == nil && len(decoded) != len(dst) {
		return fmt.Errorf("it holds %d bytes, not %d: the file is damaged", len(decoded), len(dst))
	}
	if err == nil && &decoded[0] != &dst[0] {
		copy(dst, decoded)
	}
	return err
}

// maxEncodedSize is the most that filters can credibly make of a chunk of that size.
func maxEncodedSize(size int) int { return 2*size + 1<<16 }

func runStages(dst, src []byte, filters []Filter, size int, reverse bool) (result []byte, err error) {
	for i, f := range filters {
		run := stages[f.ID].encode
		if reverse {
			run = stages[f.ID].decode
		}
		if i == len(filters)-1 {
			return run(dst, src, f.Params, size)
		}
		room := size
		if reverse && slices.ContainsFunc(filters[i+1:], func(f Filter) bool { return f.ID != Shuffle }) {
			room = maxEncodedSize(size) // what is left to undo may have enlarged the chunk
		}
		between := Borrow(room)
		defer between.Return()
		if src, err = run(between.Data, src, f.Params, room); err != nil {
			return nil, err
		}
	}
	return append(dst[:0], src...), nil
}

func firstOr(params []uint32, fallback int) int {
	if len(params) == 0 {
		return fallback
	}
	return int(int32(params[0]))
}

func shuffling(move func(dst, src []byte, width int)) func([]byte, []byte, []uint32, int) ([]byte, error) {
	return func(dst, src []byte, params []uint32, _ int) ([]byte, error) {
		dst = element.Resize(dst, len(src))
		move(dst, src, max(firstOr(params, 1), 1))
		return dst, nil
	}
}

var (
	deflaters [zlib.BestCompression + 1]sync.Pool
	inflaters sync.Pool
)

func deflate(dst, src []byte, params []uint32, _ int) (stored []byte, err error) {
	level, out := min(max(firstOr(params, 4), 0), zlib.BestCompression), bytes.NewBuffer(dst[:0])
	w, ok := deflaters[level].Get().(*zlib.Writer)
	if ok {
		w.Reset(out)
	} else if w, err = zlib.NewWriterLevel(out, level); err != nil {
		return nil, err
	}
	defer deflaters[level].Put(w)
	_, err = w.Write(src)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

// inflate gives no more than size bytes and a little: an earlier stage may have made a chunk larger.
func inflate(dst, src []byte, _ []uint32, size int) (decoded []byte, err error) {
	r, ok := inflaters.Get().(io.ReadCloser)
	if ok {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	} else {
		r, err = zlib.NewReader(bytes.NewReader(src))
	}
	dst = element.Resize(dst, size)
	n := 0
	for err == nil && n < size {
		var got int
		got, err = r.Read(dst[n:])
		n += got
	}
	var rest []byte
	if err == nil { // the checksum is only tested at the stream's end
		rest, err = io.ReadAll(io.LimitReader(r, int64(size)+1<<16))
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a reader returns io.EOF itself
		return nil, fmt.Errorf("%w: the file is damaged", err)
	}
	inflaters.Put(r)
	return append(dst[:n], rest...), nil
}

var (
	zstdEncoders sync.Map // by level
	zstdDecoder  = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })
)

func encodeZstd(dst, src []byte, params []uint32, _ int) ([]byte, error) {
	level := zstd.EncoderLevelFromZstd(firstOr(params, 3))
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
	if dst, err = decoder.DecodeAll(src, element.Resize(dst, size)[:0]); err != nil {
		return nil, fmt.Errorf("zstd: %w: the file is damaged", err)
	}
	return dst, nil
}
