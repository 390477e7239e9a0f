package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/chunking"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
)

const (
	// benchBytes is about how much of a file is timed.
	benchBytes = 32 << 20
	// benchTime is how long a quick codec is repeated for, to take its best run.
	benchTime = 200 * time.Millisecond
	zstdLevel = 3
)

// Timing is one codec's size and speed on samples of a file, in memory and on one thread.
type Timing struct {
	Codec       string  `json:"codec"`
	Bytes       int64   `json:"bytes"`
	StoredBytes int64   `json:"stored_bytes"`
	Ratio       float64 `json:"ratio"`
	EncodeSpeed float64 `json:"encode_mb_per_s"`
	DecodeSpeed float64 `json:"decode_mb_per_s"`
}

// sample is a piece of a variable, as a variable of one chunk.
type sample struct {
	ncfile.Variable
	values, stored, decoded []byte
}

// benchCodec is a way to store a variable.
type benchCodec struct {
	name  string
	apply func(*ncfile.Variable) error
}

var benchCodecs = []benchCodec{
	{"gridpress fast", atLevel(gridpress.Fast)},
	{"gridpress default", atLevel(0)},
	{"gridpress max", atLevel(gridpress.Max)},
	{"gzip 4", afterShuffle(ncfile.Deflate, gzipLevel)},
	{"zstd 3", afterShuffle(ncfile.Zstd, zstdLevel)},
}

func atLevel(level gridpress.Level) func(*ncfile.Variable) error {
	return func(v *ncfile.Variable) error { return v.UseGridpress(level) }
}

func afterShuffle(id int, level uint32) func(*ncfile.Variable) error {
	return func(v *ncfile.Variable) error {
		v.Storage.Filters = []ncfile.Filter{gzipFilters(v)[0], {ID: id, Params: []uint32{level}}}
		return nil
	}
}

// Bench times each level beside gzip and zstd, both after HDF5's shuffle, on the same chunks of a file.
func Bench(ctx context.Context, path string) ([]Timing, error) {
	answer, err := Options{}.ask(ctx, request{Task: timing, Path: path})
	return answer.Timings, err
}

func timeCodecs(d *ncfile.Dataset) (timings []Timing, err error) {
	pieces, err := benchSamples(d)
	if err != nil {
		return nil, err
	}
	for _, codec := range benchCodecs {
		timing, err := codec.time(pieces)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", codec.name, err)
		}
		timings = append(timings, timing)
	}
	return timings, nil
}

// benchSamples takes from each array in proportion to its size.
func benchSamples(d *ncfile.Dataset) (pieces []*sample, err error) {
	var arrays []*ncfile.Variable
	var total float64
	for _, v := range d.Variables {
		if v.Type.IsNumeric() && v.Len() > 1 && !v.IsBareDimension() {
			arrays = append(arrays, v)
			total += float64(v.Size())
		}
	}
	// An array whose share is less than a chunk passes its share on to the next.
	owedBytes := 0.0
	for _, v := range arrays {
		tile := chunking.Shape(v.Shape, nil, 0)
		tileBytes := float64(scan.Points(tile) * v.Type.Size)
		owedBytes += benchBytes * float64(v.Size()) / total
		boxes, _ := samples(v, tile, int(max(owedBytes/tileBytes+0.5, 0)))
		for _, box := range boxes {
			size := box.Len() * v.Type.Size
			piece := &sample{Variable: *v, values: make([]byte, size), decoded: make([]byte, size)}
			piece.Storage.Chunks = box.Count
			if err := v.Values.Read(box, piece.values); err != nil {
				return nil, source.InVariable(v, err)
			}
			pieces = append(pieces, piece)
			owedBytes -= tileBytes
		}
	}
	if len(pieces) == 0 {
		return nil, errors.New("it has no numeric arrays")
	}
	return pieces, nil
}

func (c benchCodec) time(pieces []*sample) (Timing, error) {
	t := Timing{Codec: c.name}
	for _, p := range pieces {
		if err := c.apply(&p.Variable); err != nil {
			return t, err
		}
		clear(p.decoded)
	}
	encoding, err := bestTime(pieces, func(p *sample) (err error) {
		p.stored, err = p.EncodeChunk(p.stored, p.values)
		return err
	})
	if err != nil {
		return t, err
	}
	decoding, err := bestTime(pieces, func(p *sample) error { return p.DecodeChunk(p.decoded, p.stored, 0) })
	if err != nil {
		return t, err
	}
	for _, p := range pieces {
		if !bytes.Equal(p.decoded, p.values) {
			return t, errors.New("it decodes to other values")
		}
		t.Bytes += int64(len(p.values))
		t.StoredBytes += int64(len(p.stored))
	}
	megabytes := float64(t.Bytes) / 1e6
	t.Ratio = ratio(t.Bytes, t.StoredBytes)
	t.EncodeSpeed = megabytes / encoding.Seconds()
	t.DecodeSpeed = megabytes / decoding.Seconds()
	return t, nil
}

// bestTime returns the shortest of several rounds of work on all pieces.
func bestTime(pieces []*sample, work func(*sample) error) (best time.Duration, err error) {
	for began := time.Now(); time.Since(began) < benchTime; {
		round := time.Now()
		for _, p := range pieces {
			if err := work(p); err != nil {
				return 0, err
			}
		}
		took := max(time.Since(round), time.Nanosecond)
		if best == 0 || took < best {
			best = took
		}
	}
	return best, nil
}
