package restore

import (
	"context"
	"errors"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// Options say how to work. Only Aim changes the result.
type Options struct {
	Aim      grib2.Aim         // of the recipes of GRIB fields, when a record is made
	Threads  int               // 0 for every core
	TempDir  string            // "" for the system's
	Progress func(bytes int64) // is told of each run of bytes that Rebuild has written; may be nil
}

// temporaryFile returns a file that has no name, so that nothing is left of it however the process ends.
func (o Options) temporaryFile() (*os.File, error) {
	file, err := os.CreateTemp(o.TempDir, "gridpress-record-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

const (
	// workBytes bounds the working memory of the tasks that run at once.
	workBytes = 128 << 20
	// The decoders need about so many bytes for each value of a chunk.
	decodingPerValue    = 16
	decodingPerValueMax = 90
)

// decodingBytes estimates the memory that it takes to decode one of a variable's chunks.
func decodingBytes(v *ncfile.Variable) int {
	perValue := decodingPerValue
	for _, f := range v.Storage.Filters {
		if f.ID == filter.ID && len(f.Params) > 0 && f.Params[0] == uint32(gridpress.Max) {
			perValue = decodingPerValueMax
		}
	}
	return ncfile.WholeBox(v.Storage.Chunks).Len() * perValue
}

// cores lets as many tasks run at once as there are threads, or fewer where they need much memory.
type cores struct {
	memory  *semaphore.Weighted
	threads int
}

func newCores(threads int) cores {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return cores{memory: semaphore.NewWeighted(workBytes), threads: threads}
}

// taskGroup is tasks that are waited for together. Several groups may share the cores.
type taskGroup struct {
	cores
	parent context.Context
	ctx    context.Context // ends with the parent, or at the first error
	tasks  *errgroup.Group
}

func (c cores) group(parent context.Context) taskGroup {
	tasks, ctx := errgroup.WithContext(parent)
	return taskGroup{cores: c, parent: parent, ctx: ctx, tasks: tasks}
}

// run starts a task that needs so many bytes, once there is room. After an error it starts nothing.
func (g taskGroup) run(bytes int, task func() error) {
	share := int64(min(max(bytes, workBytes/g.threads), workBytes))
	if g.ctx.Err() != nil || g.memory.Acquire(g.ctx, share) != nil {
		return
	}
	g.tasks.Go(func() error {
		defer g.memory.Release(share)
		return task()
	})
}

// wait returns nil only if every task was started and has succeeded.
func (g taskGroup) wait() error {
	if err := g.tasks.Wait(); err != nil {
		return err
	}
	return g.parent.Err()
}
