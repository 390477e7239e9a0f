package restore

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

// The source is made in batches of pieces that follow each other. Each batch decodes the chunks that it needs, then
// runs its recipes, and is then written. Several are under way at once, so that no stage leaves cores idle.
const (
	// batchBytes bounds a batch's values and the bytes that it makes, together. It is the largest size that one pool
	// of buffers serves. Larger batches share fewer chunks with their neighbours, and take more memory.
	batchBytes = 32<<20 - 1
	// smallestBatch is where a batch ends if it shares no chunk with the next. Its memory then stays in the caches.
	smallestBatch = 2 << 20
	// heldBytes bounds the batches that are under way.
	heldBytes = 4 * batchBytes
	// writeBytes is what small pieces are gathered into before they are written.
	writeBytes = 64 << 10
)

// batch is a stretch of the source that is made together.
type batch struct {
	pieces []piece
	bytes  int            // the memory that its extents need
	space  *ncfile.Buffer // holds the values and the made bytes of all extents
	values [][][]byte     // for each piece, and each part of its extent
	made   [][]byte       // for each piece
	done   chan struct{}  // is closed when all of made is ready
}

// spaceFor returns the memory that a piece needs in a batch.
func spaceFor(p piece) int {
	if p.extent == nil {
		return 0
	}
	return p.extent.spaceForValues() + aligned(int(p.extent.Size)+makerSlack)
}

// rebuilder is one run of Rebuild.
type rebuilder struct {
	Options
	ctx      context.Context // ends at the first error
	stages   *errgroup.Group
	cores    cores
	held     *semaphore.Weighted
	queue    chan *batch // in the order of the source
	gatherer gatherer
}

// Rebuild writes the source's bytes in order, from the values of the compressed file that the record was made for.
// It fails with ErrChanged unless they have the source's SHA-256, which it only knows when all are written.
func (r *Record) Rebuild(w io.Writer, compressed *ncfile.Dataset, options Options) error {
	b := &rebuilder{Options: options, cores: newCores(options.Threads)}
	b.queue = make(chan *batch, b.cores.threads) // A batch may be a single task.
	b.held = semaphore.NewWeighted(heldBytes)
	b.stages, b.ctx = errgroup.WithContext(context.Background())
	b.gatherer = gatherer{options: options, cores: b.cores, usage: map[*ncfile.Variable]*usage{}}
	defer b.gatherer.close()

	digest := sha256.New()
	b.stages.Go(func() error { return b.writeBatches(w, digest) })
	b.stages.Go(func() error {
		defer close(b.queue)
		return r.eachSegment(compressed, b.startBatches)
	})
	if err := b.stages.Wait(); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != r.SHA256 {
		return fmt.Errorf("%w: the bytes that they make do not have the source's SHA-256", ErrChanged)
	}
	return nil
}

// startBatches cuts a segment into batches.
func (b *rebuilder) startBatches(pieces []piece) error {
	for len(pieces) > 0 {
		count, bytes := firstBatch(pieces)
		if err := b.start(&batch{pieces: pieces[:count], bytes: bytes, done: make(chan struct{})}); err != nil {
			return err
		}
		pieces = pieces[count:]
	}
	return nil
}

// start begins the work on a batch, once there is memory for it.
func (b *rebuilder) start(next *batch) error {
	if err := b.held.Acquire(b.ctx, next.weight()); err != nil {
		return err
	}
	next.allocate()
	reads, err := b.gatherer.plan(b.ctx, next)
	if err != nil {
		return err
	}
	b.stages.Go(func() error { return b.make(next, reads) })
	select {
	case b.queue <- next:
		return nil
	case <-b.ctx.Done():
		return b.ctx.Err()
	}
}

// weight is the share of heldBytes that a batch takes. One that needs more than all of it runs alone.
func (b *batch) weight() int64 { return int64(min(roomFor(int64(b.bytes)), heldBytes)) }

func (b *batch) allocate() {
	b.space = ncfile.Borrow(roomFor(int64(b.bytes)))
	b.values = make([][][]byte, len(b.pieces))
	b.made = make([][]byte, len(b.pieces))
	free := b.space.Data
	for i, p := range b.pieces {
		if p.extent != nil {
			b.values[i] = p.extent.layOutValues(free)
			b.made[i] = free[p.extent.spaceForValues():][: 0 : p.extent.Size+makerSlack]
			free = free[spaceFor(p):]
		}
	}
}

// make reads a batch's values, and runs its recipes.
func (b *rebuilder) make(next *batch, reads []*read) error {
	reading := b.cores.group(b.ctx)
	for _, r := range reads {
		reading.run(decodingBytes(r.variable), r.run)
	}
	if err := reading.wait(); err != nil {
		return err
	}
	making := b.cores.group(b.ctx)
	for i, p := range next.pieces {
		if p.extent != nil {
			making.run(spaceFor(p), func() (err error) {
				next.made[i], err = p.extent.make(next.made[i], next.values[i])
				return aboutExtent(p.extent, err)
			})
		}
	}
	if err := making.wait(); err != nil {
		return err
	}
	close(next.done)
	return nil
}

// aboutExtent blames a recipe's failure on the values, unless the recipe found fault with its parameters.
func aboutExtent(e *Extent, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, wire.ErrDamaged), errors.Is(err, wire.ErrUnsupported):
		return aboutRecord(err)
	}
	part := e.Parts[0]
	return fmt.Errorf("%w: %s at %v: %w", ErrChanged, part.Variable.Path[1:], part.Box.Start, err)
}

// writeBatches writes and hashes each batch when it is ready.
func (b *rebuilder) writeBatches(w io.Writer, digest hash.Hash) error {
	buffered := bufio.NewWriterSize(w, writeBytes)
	for next := range b.queue {
		select {
		case <-next.done:
		case <-b.ctx.Done():
			return b.ctx.Err()
		}
		var both errgroup.Group
		both.Go(func() error { return next.writeTo(digest) })
		both.Go(func() error { return next.writeTo(buffered) })
		if err := both.Wait(); err != nil {
			return err
		}
		next.space.Return()
		b.held.Release(next.weight())
		if b.Progress != nil {
			b.Progress(next.size())
		}
	}
	return buffered.Flush()
}

func (b *batch) writeTo(w io.Writer) error {
	for i, p := range b.pieces {
		if _, err := w.Write(p.skeleton); err != nil {
			return err
		}
		if _, err := w.Write(b.made[i]); err != nil {
			return err
		}
	}
	return nil
}

// size returns the bytes of the source that the batch makes.
func (b *batch) size() (size int64) {
	for _, p := range b.pieces {
		size += p.size()
	}
	return size
}
