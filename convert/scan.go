package convert

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gridpress/gridpress/internal/ncfile"
)

const (
	// heldBytes bounds the slabs that have been read and not yet written.
	heldBytes = 128 << 20
	// workBytes bounds the codecs' working memory, which is about so many bytes for each value of a tile.
	workBytes = 192 << 20
	exactWork = 20
	maxWork   = 90 // at level max
	lossyWork = 60
)

// visitor works on the values of one tile, at the same time as others. The box is the tile's part inside the
// variable. What it returns, unless nil, runs afterwards on one goroutine, in an order that does not depend on timing.
type visitor func(box ncfile.Box, values []byte) (commit func() error, err error)

// scanning says how to scan.
type scanning struct {
	threads  int               // 0 for every core
	spillDir string            // "" for the system's
	progress func(bytes int64) // may be nil
}

// scanner streams variables through visitors, on many cores and in bounded memory.
type scanner struct {
	scanning
	ctx      context.Context // ends at the first error
	cancel   context.CancelCauseFunc
	perValue int // of working memory
	cores    *semaphore.Weighted
	held     *semaphore.Weighted
	queue    chan *job
	finished chan struct{}
}

// job is the work on one slab.
type job struct {
	done    chan struct{}
	commits []func() error
	bytes   int64
}

func (how scanning) start() *scanner {
	if how.threads <= 0 {
		how.threads = runtime.GOMAXPROCS(0)
	}
	s := &scanner{
		scanning: how, perValue: exactWork, finished: make(chan struct{}), queue: make(chan *job, 2*how.threads),
		cores: semaphore.NewWeighted(workBytes), held: semaphore.NewWeighted(heldBytes),
	}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	go s.commitInOrder()
	return s
}

func (s *scanner) commitInOrder() {
	defer close(s.finished)
	for j := range s.queue {
		<-j.done
		for _, commit := range j.commits {
			if commit != nil && s.ctx.Err() == nil {
				s.fail(commit())
			}
		}
		s.held.Release(min(j.bytes, heldBytes))
		if s.progress != nil {
			s.progress(j.bytes)
		}
	}
}

func (s *scanner) fail(err error) {
	if err != nil {
		s.cancel(err)
	}
}

// wait ends the scanner, and returns its first error.
func (s *scanner) wait() error {
	close(s.queue)
	<-s.finished
	defer s.cancel(nil)
	return context.Cause(s.ctx)
}

// then runs commit after all that came before it.
func (s *scanner) then(commit func() error) {
	j := &job{done: make(chan struct{}), commits: []func() error{commit}}
	close(j.done)
	s.queue <- j
}

// scan starts to visit every tile of a variable whose type is flat.
func (s *scanner) scan(v *ncfile.Variable, tile []int, visit visitor) {
	if v.Len() == 0 || s.ctx.Err() != nil {
		return
	}
	slab, efficient := slabShape(v, tile)
	if !efficient {
		spilled, err := s.spill(v, slab)
		if err != nil {
			s.fail(inVariable(v, err))
			return
		}
		defer s.then(spilled.close)
		copied := *v
		copied.Values, v = spilled, &copied
	}
	s.scanSlabs(v, ncfile.WholeBox(v.Shape).Tiles(slab), tile, visit)
}

// scanSlabs is scan for some parts of a variable, each made of whole tiles.
func (s *scanner) scanSlabs(v *ncfile.Variable, slabs iter.Seq[ncfile.Box], tile []int, visit visitor) {
	for slab := range slabs {
		slab = slab.Overlap(ncfile.WholeBox(v.Shape))
		j := &job{done: make(chan struct{}), bytes: int64(slab.Len() * v.Type.Size)}
		if s.ctx.Err() != nil || s.held.Acquire(s.ctx, min(j.bytes, heldBytes)) != nil {
			return
		}
		s.queue <- j
		go func() {
			defer close(j.done)
			s.fail(inVariable(v, s.work(j, v, slab, tile, visit)))
		}()
	}
}

func (s *scanner) work(j *job, v *ncfile.Variable, slab ncfile.Box, tile []int, visit visitor) error {
	tiles := slices.Collect(slab.Tiles(tile))
	if len(tiles) == 0 {
		return nil
	}
	var values *ncfile.Buffer
	err := s.onCore(tiles[0].Len(), func() error {
		values = ncfile.Borrow(int(j.bytes))
		return v.Values.Read(slab, values.Data)
	})
	if err != nil {
		return err
	}
	defer values.Return()
	j.commits = make([]func() error, len(tiles))
	var group errgroup.Group
	var taken atomic.Int64
	visitTiles := func() (err error) {
		for i := int(taken.Add(1)) - 1; i < len(tiles) && err == nil && s.ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
			box := tiles[i].Overlap(slab)
			part := reshaped(values.Data, slab, box, v)
			j.commits[i], err = visit(box, part.data)
			part.release()
		}
		return err
	}
	for range min(len(tiles), s.threads) {
		group.Go(func() error { return s.onCore(tiles[0].Len(), visitTiles) })
	}
	return group.Wait()
}

// onCore runs work as one of the threads, or as several where tiles of so many values need their memory.
func (s *scanner) onCore(tileValues int, work func() error) error {
	share := int64(min(max(workBytes/s.threads, tileValues*s.perValue), workBytes))
	if err := s.cores.Acquire(s.ctx, share); err != nil {
		return context.Cause(s.ctx)
	}
	defer s.cores.Release(share)
	return work()
}

// view is values that may lie in a borrowed buffer.
type view struct {
	data   []byte
	buffer *ncfile.Buffer
}

func (v view) release() {
	if v.buffer != nil {
		v.buffer.Return()
	}
}

// reshaped returns the values of another box. Those that from lacks are the variable's fill value.
func reshaped(values []byte, from, to ncfile.Box, v *ncfile.Variable) view {
	if from.Equal(to) {
		return view{data: values}
	}
	buffer := ncfile.Borrow(to.Len() * v.Type.Size)
	if !to.Overlap(from).Equal(to) {
		v.FillValues(buffer.Data)
	}
	ncfile.CopyOverlap(buffer.Data, to, values, from, v.Type.Size)
	return view{buffer.Data, buffer}
}
