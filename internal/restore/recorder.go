package restore

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"sync"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// compareBytes is how much of the source is read at once to be compared: little enough to stay in the cache.
	compareBytes = 128 << 10
	// leastTaskBytes joins tiny chunks in one task, since a goroutine costs more than the proof of one.
	leastTaskBytes = 32 << 10
)

// Recorder gathers the extents of a source while its values are being compressed.
type Recorder struct {
	options Options
	source  *os.File
	size    int64
	dataset *ncfile.Dataset
	table   *variableTable
	provers []*chunkProver
	watched []fieldValues

	lock sync.Mutex // guards all below
	// The proved extents wait in a file, since their parameters can be a good part of the source's size.
	spool       *os.File
	spoolWriter *bufio.Writer
	spoolSize   int64
	proved      []spooled
	err         error // the first failure to read the source or to write the spool

	reason      string
	reasonBytes int64 // the stored size of the variable that the reason is about
}

// spooled is a proved extent, whose layout and parameters are in the spool.
type spooled struct {
	offset, size int64 // in the source
	at           int64 // in the spool
	length       int
}

// NewRecorder starts a record of the file at a path, which the dataset describes. It comes before any values are
// read, because the chunks of an HDF5 file are proved as they are read.
func NewRecorder(path string, source *ncfile.Dataset, options Options) (*Recorder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	spool, err := options.temporaryFile()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r := &Recorder{
		options: options, source: file, size: info.Size(), dataset: source,
		table: &variableTable{variables: source.Variables, numbers: map[string]int{}},
		spool: spool, spoolWriter: bufio.NewWriter(spool),
	}
	for number, v := range source.Variables {
		r.table.paths = append(r.table.paths, v.Path)
		r.table.numbers[v.Path] = number
		if v.Storage.Chunks != nil && v.Type.IsFlat() && !v.IsBareDimension() {
			r.watchChunks(v)
		}
	}
	r.watchFields()
	return r, nil
}

// Close frees the recorder. A record that it has given stays usable.
func (r *Recorder) Close() error {
	for _, p := range r.provers {
		p.variable.Observe(nil)
	}
	for _, fields := range r.watched {
		fields.ObserveFields(nil)
	}
	return errors.Join(r.source.Close(), r.spool.Close())
}

// Prove makes an extent from the values of its parts, and keeps it if that gives the source's bytes. It may be called
// from many goroutines, in any order, and more than once for the same bytes.
func (r *Recorder) Prove(e Extent, values ...[]byte) bool {
	entry := newLayoutCoder(r.table).append(nil, &e)
	fitsSegment := len(entry) <= maxLayoutBytes/2 && len(e.Params) <= maxSegmentBytes/2
	inSource := e.Offset >= 0 && e.Size > 0 && e.Size <= r.size-e.Offset
	if !fitsSegment || !inSource || e.Size > maxExtentBytes || e.valueBytes() > maxExtentBytes {
		return false
	}
	space := ncfile.Borrow(roomFor(e.Size + makerSlack))
	defer space.Return()
	made, err := e.make(space.Data, values)
	if err != nil || !r.sourceHas(made, e.Offset) {
		return false
	}
	entry = append(entry, e.Params...)

	r.lock.Lock()
	defer r.lock.Unlock()
	r.proved = append(r.proved, spooled{offset: e.Offset, size: e.Size, at: r.spoolSize, length: len(entry)})
	r.spoolSize += int64(len(entry))
	_, _ = r.spoolWriter.Write(entry) // The writer keeps an error until it is flushed.
	return true
}

// roomFor rounds a size up to the largest that shares a pool with it, so that extents of many sizes reuse one buffer.
func roomFor(size int64) int { return 1<<bits.Len64(uint64(size)) - 1 }

// sourceHas reports whether the source has those bytes at an offset.
func (r *Recorder) sourceHas(data []byte, offset int64) bool {
	buffer := ncfile.Borrow(compareBytes)
	defer buffer.Return()
	for part := range slices.Chunk(data, compareBytes) {
		found := buffer.Data[:len(part)]
		if _, err := r.source.ReadAt(found, offset); err != nil {
			r.fail(err)
			return false
		}
		if !bytes.Equal(found, part) {
			return false
		}
		offset += int64(len(part))
	}
	return true
}

func (r *Recorder) fail(err error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.err = cmp.Or(r.err, err)
}

// readSpooled returns a proved extent.
func (r *Recorder) readSpooled(s spooled) (*Extent, error) {
	entry := make([]byte, s.length)
	if _, err := r.spool.ReadAt(entry, s.at); err != nil {
		return nil, err
	}
	e := &Extent{Offset: s.offset, Size: s.size}
	fields := wire.NewReader(entry)
	err := newLayoutCoder(r.table).read(&fields, e)
	e.Params = fields.Rest()
	return e, err
}

// Explain says why some array data has to be kept as bytes. The first reason is kept.
func (r *Recorder) Explain(reason string) { r.explain(reason, 0) }

// explainFor is Explain for a variable. The reason of the largest one is kept.
func (r *Recorder) explainFor(v *ncfile.Variable, reason string) {
	r.explain(fmt.Sprintf("%s: %s", v.Path[1:], reason), v.Stored)
}

func (r *Recorder) explain(reason string, storedBytes int64) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.reason == "" || storedBytes > r.reasonBytes {
		r.reason = reason
		r.reasonBytes = storedBytes
	}
}

// Reason returns why much of the source is kept as bytes, or "". It is complete once Finish has returned.
func (r *Recorder) Reason() string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.reason
}

// proveRest proves the plain values, and the chunks that nobody has read.
func (r *Recorder) proveRest() error {
	group := newCores(r.options.Threads).group(context.Background())
	for e := range plainExtents(r.dataset, r.size) {
		group.run(int(e.Size), func() error { return r.provePlain(e) })
	}
	for _, p := range r.provers {
		for numbers := range slices.Chunk(p.unseenChunks(), max(leastTaskBytes/p.chunkBytes, 1)) {
			group.run(decodingBytes(p.variable), func() error { return p.read(numbers) })
		}
	}
	if err := group.wait(); err != nil {
		return err
	}
	return cmp.Or(r.err, r.spoolWriter.Flush())
}
