// Package scan streams the values of variables through a function, on many cores and in bounded memory.
//
// Three shapes are involved. A grain is what the source decodes whole, such as its chunk or a GRIB field. A tile is
// what the function is given, usually a chunk of the output. A slab is what is read at once: whole tiles and, where
// memory allows, whole grains, so that no grain is decoded often.
package scan

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

const (
	// heldBytes bounds the slabs that have been read and not yet committed.
	heldBytes = 128 << 20
	// workBytes bounds the working memory of all visitors together.
	workBytes = 192 << 20
	// exactWorkPerValue is about how many bytes the lossless codec needs for each value of a tile.
	exactWorkPerValue = 20
	// queueLength is how many slabs may wait for their commits, so that small ones go on while a large one is at work.
	queueLength = 256
)

// Visitor works on the values of one tile, at the same time as other tiles. The box is the tile's part inside the
// variable. The commit that it returns, unless nil, runs afterwards on one goroutine, in the order of the tiles.
type Visitor func(box ncfile.Box, values []byte) (commit func() error, err error)

// Options say how to scan.
type Options struct {
	Threads      int               // 0 for every core
	SpillDir     string            // where temporary files go; "" for the system's folder
	WorkPerValue int               // a visitor's bytes of memory for each value of a tile; 0 for the lossless codec's
	Progress     func(bytes int64) // is told of each slab that is done; may be nil
}

// Scanner is a queue of slabs at work.
type Scanner struct {
	Options
	ctx      context.Context // ends at the first error
	cancel   context.CancelCauseFunc
	working  *semaphore.Weighted // counts workBytes, of which each thread takes at least its equal share
	held     *semaphore.Weighted // counts heldBytes
	queue    chan *job
	finished chan struct{}
}

// job is the work on one slab.
type job struct {
	done    chan struct{}
	commits []func() error
	bytes   int64 // of the slab
	weight  int64 // its share of heldBytes
}

// Start returns a scanner. The caller must end it with [Scanner.Wait].
func Start(options Options) *Scanner {
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	if options.WorkPerValue == 0 {
		options.WorkPerValue = exactWorkPerValue
	}
	s := &Scanner{
		Options:  options,
		working:  semaphore.NewWeighted(workBytes),
		held:     semaphore.NewWeighted(heldBytes),
		queue:    make(chan *job, max(queueLength, 2*options.Threads)),
		finished: make(chan struct{}),
	}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	go s.commitInOrder()
	return s
}

func (s *Scanner) commitInOrder() {
	defer close(s.finished)
	for j := range s.queue {
		<-j.done
		for _, commit := range j.commits {
			if commit != nil && !s.Failed() {
				s.Fail(commit())
			}
		}
		s.held.Release(j.weight)
		if s.Progress != nil {
			s.Progress(j.bytes)
		}
	}
}

// Fail stops all further work, unless err is nil.
func (s *Scanner) Fail(err error) {
	if err != nil {
		s.cancel(err)
	}
}

// Failed reports whether there has been an error.
func (s *Scanner) Failed() bool { return s.ctx.Err() != nil }

// Wait ends the scanner, and returns its first error.
func (s *Scanner) Wait() error {
	close(s.queue)
	<-s.finished
	defer s.cancel(nil)
	return context.Cause(s.ctx)
}

// Then runs commit after all the commits that were queued before it.
func (s *Scanner) Then(commit func() error) {
	j := &job{done: make(chan struct{}), commits: []func() error{commit}}
	close(j.done)
	s.queue <- j
}

// Variable starts to visit every tile of a variable whose type is flat.
func (s *Scanner) Variable(v *ncfile.Variable, tile []int, visit Visitor) {
	if v.Len() == 0 || s.Failed() {
		return
	}
	slab, efficient := slabShape(v, tile)
	if !efficient {
		spilled, err := s.spill(v, slab)
		if err != nil {
			s.Fail(source.InVariable(v, err))
			return
		}
		defer s.Then(spilled.close)
		copied := *v
		copied.Values = spilled
		v = &copied
	}
	s.Slabs(v, ncfile.WholeBox(v.Shape).Tiles(slab), tile, visit)
}

// Slabs starts to visit some parts of a variable, each of which is made of whole tiles.
func (s *Scanner) Slabs(v *ncfile.Variable, slabs iter.Seq[ncfile.Box], tile []int, visit Visitor) {
	for slab := range slabs {
		slab = slab.Overlap(ncfile.WholeBox(v.Shape))
		tiles := slices.Collect(slab.Tiles(tile))
		if len(tiles) == 0 {
			continue
		}
		j := &job{done: make(chan struct{}), bytes: int64(slab.Len() * v.Type.Size)}
		// What a commit holds may be as large as a whole tile, even where little of that lies inside the variable.
		j.weight = min(int64(len(tiles)*tiles[0].Len()*v.Type.Size), heldBytes)
		if s.Failed() || s.held.Acquire(s.ctx, j.weight) != nil {
			return
		}
		// A slab is not read until a thread is free to visit it. Reading ahead would only take more memory.
		share := s.shareFor(tiles[0].Len())
		if s.working.Acquire(s.ctx, share) != nil {
			return
		}
		go func() {
			defer close(j.done)
			defer s.working.Release(share)
			s.Fail(source.InVariable(v, s.work(j, v, slab, tiles, visit)))
		}()
		s.queue <- j
	}
}

// work reads a slab and visits its tiles, with the help of any threads that become free.
func (s *Scanner) work(j *job, v *ncfile.Variable, slab ncfile.Box, tiles []ncfile.Box, visit Visitor) error {
	values := ncfile.Borrow(int(j.bytes))
	defer values.Return()
	if err := v.Values.Read(slab, values.Data); err != nil {
		return err
	}

	j.commits = make([]func() error, len(tiles))
	var taken atomic.Int64
	visitTiles := func() (err error) {
		for err == nil && !s.Failed() {
			i := int(taken.Add(1)) - 1
			if i >= len(tiles) {
				break
			}
			box := tiles[i].Overlap(slab)
			part := ncfile.Reshape(values.Data, slab, box, v)
			j.commits[i], err = visit(box, part.Data)
			part.Release()
		}
		return err
	}
	tilesLeft, allTaken := context.WithCancel(s.ctx)
	share := s.shareFor(tiles[0].Len())
	var helpers errgroup.Group
	for range min(len(tiles), s.Threads) - 1 {
		helpers.Go(func() error {
			if s.working.Acquire(tilesLeft, share) != nil {
				return nil
			}
			defer s.working.Release(share)
			return visitTiles()
		})
	}
	err := visitTiles()
	allTaken()
	return cmp.Or(err, helpers.Wait())
}

// shareFor returns one thread's share of workBytes, or more where tiles of so many values need the memory.
func (s *Scanner) shareFor(tileValues int) int64 {
	return int64(min(max(workBytes/s.Threads, tileValues*s.WorkPerValue), workBytes))
}
