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
	level := func(l gridpress.Level) func(*ncfile.Variable) error {
		return func(v *ncfile.Variable) error { return v.UseGridpress(l) }
	}
	shuffled := func(id int, level uint32) func(*ncfile.Variable) error {
		return func(v *ncfile.Variable) error {
			v.Storage.Filters = []ncfile.Filter{gzipFilters(v)[0], {ID: id, Params: []uint32{level}}}
			return nil
		}
	}
	for _, codec := range []struct {
		name  string
		apply func(*ncfile.Variable) error
	}{
		{"gridpress fast", level(gridpress.Fast)}, {"gridpress default", level(0)}, {"gridpress max", level(gridpress.Max)},
		{"gzip 4", shuffled(ncfile.Deflate, gzipLevel)}, {"zstd 3", shuffled(ncfile.Zstd, 3)},
	} {
		timing, err := timeCodec(pieces, codec.apply)
		if timing.Codec = codec.name; err != nil {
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
			arrays, total = append(arrays, v), total+float64(v.Size())
		}
	}
	owed := 0.0 // bytes; what one array is too small for passes to the next
	for _, v := range arrays {
		tile := chunking.Shape(v.Shape, nil, 0)
		tileBytes := float64(scan.Points(tile) * v.Type.Size)
		owed += benchBytes * float64(v.Size()) / total
		boxes, _ := samples(v, tile, int(max(owed/tileBytes+0.5, 0)))
		for _, box := range boxes {
			piece := &sample{Variable: *v, values: make([]byte, box.Len()*v.Type.Size), decoded: make([]byte, box.Len()*v.Type.Size)}
			if err := v.Values.Read(box, piece.values); err != nil {
				return nil, source.InVariable(v, err)
			}
			piece.Storage.Chunks, pieces, owed = box.Count, append(pieces, piece), owed-tileBytes
		}
	}
	if len(pieces) == 0 {
		return nil, errors.New("it has no numeric arrays")
	}
	return pieces, nil
}

func timeCodec(pieces []*sample, apply func(*ncfile.Variable) error) (t Timing, err error) {
	for _, p := range pieces {
		if t.Bytes += int64(len(p.values)); err == nil {
			err = apply(&p.Variable)
		}
	}
	speed := func(work func(*sample) error) (best float64) {
		for began := time.Now(); err == nil && time.Since(began) < benchTime; {
			round := time.Now()
			for _, p := range pieces {
				if err = work(p); err != nil {
					return 0
				}
			}
			best = max(best, float64(t.Bytes)/1e6/time.Since(round).Seconds())
		}
		return best
	}
	t.EncodeSpeed = speed(func(p *sample) (err error) {
		p.stored, err = p.EncodeChunk(p.stored, p.values)
		return err
	})
	t.DecodeSpeed = speed(func(p *sample) error { return p.DecodeChunk(p.decoded, p.stored, 0) })
	for _, p := range pieces {
		if t.StoredBytes += int64(len(p.stored)); err == nil && !bytes.Equal(p.decoded, p.values) {
			err = errors.New("it decodes to other values")
		}
		clear(p.decoded)
	}
	t.Ratio = ratio(t.Bytes, t.StoredBytes)
	return t, err
}
