package convert

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// smallFileBytes is the size under which a file cannot keep many cores busy, since much of its time goes into
	// libhdf5, which works on one thread, and into waiting for the disk.
	smallFileBytes = 8 << 20
	// mostWorkers bounds the memory of the child processes that work on small files at the same time.
	mostWorkers = 4
)

// entryWork handles an entry, perhaps at the same time as others. The commit that it returns runs afterwards on one
// goroutine, in the order of the entries.
type entryWork func(e *entry, o Options) (commit func())

// crew is the workers of a run on a tree, and its progress.
type crew struct {
	workers []*workerClient
	places  *semaphore.Weighted // one for each worker

	lock        sync.Mutex
	busy        []bool
	show        func(done, total int64) // may be nil
	done, total int64
}

// eachEntry does work on every entry. A large file has all cores to itself, and small ones are handled several at once.
// A folder's work is done before that of any entry after it begins.
func eachEntry(ctx context.Context, entries []*entry, o Options, work entryWork) error {
	c := newCrew(entries, o)
	commits := make(chan chan func(), len(entries))
	var committer sync.WaitGroup
	committer.Go(func() {
		for next := range commits {
			commit := <-next
			if ctx.Err() == nil {
				commit()
			}
		}
	})
	for _, e := range entries {
		places := c.placesFor(e)
		if c.places.Acquire(ctx, places) != nil {
			break
		}
		commit := make(chan func(), 1)
		commits <- commit
		handle := func() {
			defer c.places.Release(places)
			commit <- c.handle(e, o, work)
		}
		if e.isFolder() {
			handle()
		} else {
			go handle()
		}
	}
	close(commits)
	committer.Wait()
	for _, w := range c.workers {
		w.Stop()
	}
	return context.Cause(ctx)
}

func newCrew(entries []*entry, o Options) *crew {
	count := min(cmp.Or(max(o.Threads, 0), runtime.GOMAXPROCS(0)), mostWorkers)
	c := &crew{places: semaphore.NewWeighted(int64(count)), busy: make([]bool, count), show: o.Progress}
	for range count {
		c.workers = append(c.workers, o.Launch.newWorker())
	}
	for _, e := range entries {
		c.total += e.size()
	}
	return c
}

func (c *crew) placesFor(e *entry) int64 {
	// The outputs of NAME and NAME.nc may want the same name.
	plain := gribName(e.input)
	if e.size() >= smallFileBytes || plain != e.input && exists(plain) {
		return int64(len(c.workers))
	}
	return 1
}

// handle always takes the first free worker, so that only one of them ever holds a large file's memory.
func (c *crew) handle(e *entry, o Options, work entryWork) (commit func()) {
	c.lock.Lock()
	index := slices.Index(c.busy, false)
	c.busy[index] = true
	c.lock.Unlock()

	o.worker = c.workers[index]
	if o.Threads > 0 && c.placesFor(e) == 1 {
		o.Threads /= len(c.workers)
	}
	var counted int64
	advance := func(part, whole int64) {
		c.lock.Lock()
		defer c.lock.Unlock()
		reached := int64(ratio(part, whole) * float64(e.size()))
		c.done += reached - counted
		counted = reached
		c.show(c.done, c.total)
	}
	if c.show != nil {
		o.Progress = advance
		defer advance(1, 1)
	}
	commit = work(e, o)

	c.lock.Lock()
	c.busy[index] = false
	c.lock.Unlock()
	return commit
}
