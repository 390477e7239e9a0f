// Package jpeg2000 decodes the JPEG 2000 codestreams (ITU-T T.800) that GRIB's template 5.40 holds: one tile of one
// unsigned component, under either wavelet. Anything else is refused with an error that wraps [errors.ErrUnsupported].
//
// A codestream is cut into packets (codestream.go, packets.go), which hold the bytes of code blocks. An arithmetic
// decoder (mq.go) turns those into wavelet coefficients, one bit plane after another (block.go, contexts.go). Undoing
// the wavelet (wavelet.go, irreversible.go) gives the samples. The encoder (encoder.go) goes the other way, to make a
// given codestream again. Comments name the standard's annexes.
package jpeg2000

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gridpress/gridpress/internal/tasks"
)

//go:generate go run -C ../../../internal/asmgen ./grib grib2/internal/jpeg2000

// batchSamples are handed on at once: few enough to stay in the first-level cache.
const batchSamples = 2048

// Decoder holds the scratch memory of Decode. The zero value is ready for use.
type Decoder struct {
	coefficients, rows []int32
	floats             floatImage // takes their place under the irreversible wavelet
	workers            []*blockDecoder
	batch              [batchSamples]uint32
}

// Decode hands the count samples of an image to emit, a batch at a time. Up to threads goroutines decode code blocks.
func (d *Decoder) Decode(src []byte, count, threads int, emit func([]uint32)) error {
	c, blocks, err := readImage(src, count)
	if err != nil {
		return err
	}
	const bytesPerThread = 8 << 10 // less is decoded before another thread has woken
	threads = max(1, min(threads, len(src)/bytesPerThread))
	if c.reversible {
		d.decodeReversible(c, blocks, threads, emit)
	} else {
		d.decodeIrreversible(c, blocks, threads, emit)
	}
	return nil
}

// readImage reads the headers of a codestream that must have count samples, and finds its code blocks.
func readImage(src []byte, count int) (*codestream, []*codeBlock, error) {
	c, err := readCodestream(src)
	if err != nil {
		return nil, nil, err
	}
	if uint64(c.width)*uint64(c.height) != uint64(count) || count == 0 {
		return nil, nil, fmt.Errorf("a JPEG 2000 image of %d x %d for %d values", c.width, c.height, count)
	}
	blocks, err := c.readPackets()
	return c, blocks, err
}

func (d *Decoder) decodeReversible(c *codestream, blocks []*codeBlock, threads int, emit func([]uint32)) {
	d.coefficients = slices.Grow(d.coefficients[:0], c.width*c.height)[:c.width*c.height]
	d.decodeBlocks(blocks, threads, func(worker *blockDecoder, block *codeBlock) {
		worker.decode(block, d.coefficients, c.width)
	})
	image := newSynthesis(d.coefficients, c.width, c.width, c.height, c.levels)
	d.rows = slices.Grow(d.rows[:0], image.scratchSize())
	image.allocate(d.rows[:image.scratchSize()])
	for range c.height {
		for part := range slices.Chunk(image.next(), batchSamples) {
			toSamples(d.batch[:len(part)], part, 1<<(c.precision-1))
			emit(d.batch[:len(part)])
		}
	}
}

func (d *Decoder) decodeIrreversible(c *codestream, blocks []*codeBlock, threads int, emit func([]uint32)) {
	d.floats.resize(c.width, c.height)
	d.decodeBlocks(blocks, threads, func(worker *blockDecoder, block *codeBlock) {
		worker.decodeFloats(block, d.floats.coefficients, c.width)
	})
	for part := range slices.Chunk(d.floats.synthesize(c.width, c.height, c.levels), batchSamples) {
		roundToSamples(d.batch[:len(part)], part, 1<<(c.precision-1))
		emit(d.batch[:len(part)])
	}
}

// decodeBlocks calls decode for every block, on some threads that each have a block decoder.
func (d *Decoder) decodeBlocks(blocks []*codeBlock, threads int, decode func(*blockDecoder, *codeBlock)) {
	for len(d.workers) < threads {
		d.workers = append(d.workers, newBlockDecoder())
	}
	var taken atomic.Int64
	work := func(worker *blockDecoder) {
		for i := taken.Add(1); i <= int64(len(blocks)); i = taken.Add(1) {
			decode(worker, blocks[i-1])
		}
	}
	var others tasks.Group
	for _, worker := range d.workers[1:threads] {
		others.Go(func() error {
			work(worker)
			return nil
		})
	}
	work(d.workers[0])
	_ = others.Wait() // none fails, but a panic comes back here
}
