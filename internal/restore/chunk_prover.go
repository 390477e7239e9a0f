package restore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/restore/deflate"
)

// maxDeflateLevel is zlib's highest.
const maxDeflateLevel = 9

// chunkProver proves the chunks of one HDF5 variable when they are read, so that none is inflated a second time.
type chunkProver struct {
	recorder   *Recorder
	variable   *ncfile.Variable
	chunkBytes int
	lock       sync.Mutex
	unseen     map[int]int64 // the offset of each chunk that has not been read yet, by its number
}

// watchChunks starts to observe a variable, or says why its chunks will be kept as bytes.
func (r *Recorder) watchChunks(v *ncfile.Variable) {
	chunkBytes := ncfile.WholeBox(v.Storage.Chunks).Len() * v.Type.Size
	if chunkBytes < smallestExtent || v.Stored == 0 {
		return
	}
	for _, f := range v.Storage.Filters {
		if !slices.Contains([]int{ncfile.Deflate, ncfile.Shuffle, ncfile.Fletcher32}, f.ID) {
			r.explainFor(v, fmt.Sprintf("HDF5 filter %d cannot be repeated", f.ID))
			return
		}
	}
	if chunkBytes > maxExtentBytes {
		r.explainFor(v, "its chunks are over 1 GiB")
		return
	}
	chunks, err := v.Chunks()
	if err != nil {
		r.explainFor(v, err.Error())
		return
	}
	p := &chunkProver{recorder: r, variable: v, chunkBytes: chunkBytes, unseen: make(map[int]int64, len(chunks))}
	for _, chunk := range chunks {
		number, ok := ncfile.TileNumber(chunk.Start, v.Storage.Chunks, v.Shape)
		if ok {
			p.unseen[number] = chunk.Offset
		}
	}
	if !v.Observe(p.prove) {
		r.explainFor(v, "its edge chunks are stored without their filters")
		return
	}
	r.provers = append(r.provers, p)
}

// take returns a chunk's offset the first time that it is asked for.
func (p *chunkProver) take(start []int) (offset int64, first bool) {
	number, _ := ncfile.TileNumber(start, p.variable.Storage.Chunks, p.variable.Shape)
	p.lock.Lock()
	defer p.lock.Unlock()
	offset, first = p.unseen[number]
	delete(p.unseen, number)
	return offset, first
}

// unseenChunks returns the numbers of the chunks that have not been read.
func (p *chunkProver) unseenChunks() (numbers []int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for number := range p.unseen {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return numbers
}

// read reads some chunks, only so that they are proved.
func (p *chunkProver) read(numbers []int) error {
	v := p.variable
	values := ncfile.Borrow(p.chunkBytes)
	defer values.Return()
	for _, number := range numbers {
		part := Part{v, ncfile.NumberedTile(number, v.Storage.Chunks, v.Shape).Overlap(ncfile.WholeBox(v.Shape))}
		if err := v.Values.Read(part.Box, values.Data[:part.size()]); err != nil {
			return err
		}
	}
	return nil
}

// prove is the variable's [ncfile.ChunkObserver].
func (p *chunkProver) prove(start []int, stored []byte, skipped uint32, decoded []byte) {
	offset, first := p.take(start)
	if !first {
		return
	}
	v := p.variable
	chunk := ncfile.Box{Start: start, Count: v.Storage.Chunks}
	part := Part{v, chunk.Overlap(ncfile.WholeBox(v.Shape))}
	params := chunkParams{shape: chunk.Count}
	values := decoded
	if !part.Box.Equal(chunk) {
		inside := ncfile.Reshape(decoded, chunk, part.Box, v)
		defer inside.Release()
		values = inside.Data
		params.background = backgroundOf(decoded, chunk, part, values)
	}
	e := Extent{Offset: offset, Size: int64(len(stored)), Recipe: Chunk, Parts: []Part{part}}
	prove := func(filters []chunkFilter) bool {
		params.filters = filters
		e.Params = params.encode()
		return filters != nil && p.recorder.Prove(e, values)
	}
	applied := v.Storage.Applied(skipped)
	if slices.ContainsFunc(likelyPipelines(applied, stored), prove) {
		return
	}
	if prove(correctedPipeline(applied, stored, decoded)) {
		return
	}
	if v.Storage.Has(ncfile.Deflate) {
		p.recorder.explainFor(v, "its chunks are deflated in a way that cannot be made again")
	} else {
		p.recorder.explainFor(v, "its chunks are not where HDF5 says that they are")
	}
}

// backgroundOf returns one value if all of a chunk's padding is that value, as it is where HDF5 has filled the chunk.
// Otherwise it returns the whole chunk, with zeros in place of the part's values.
func backgroundOf(decoded []byte, chunk ncfile.Box, part Part, values []byte) []byte {
	size := part.Variable.Type.Size
	lastValue := decoded[len(decoded)-size:]
	padded := ncfile.Borrow(len(decoded))
	defer padded.Return()
	pad(padded.Data, chunk, lastValue, part, values)
	if bytes.Equal(padded.Data, decoded) {
		return lastValue
	}
	background := bytes.Clone(decoded)
	ncfile.CopyOverlap(background, chunk, make([]byte, len(values)), part.Box, size)
	return background
}

// pipelineOf returns some filters without the settings of deflate, and the index of that filter or -1.
func pipelineOf(applied []ncfile.Filter) (filters []chunkFilter, deflateAt int) {
	filters = make([]chunkFilter, len(applied))
	for i, f := range applied {
		filters[i] = chunkFilter{id: f.ID, width: ncfile.ShuffleWidth(f.Params)}
	}
	return filters, slices.IndexFunc(applied, func(f ncfile.Filter) bool { return f.ID == ncfile.Deflate })
}

// correctedPipeline returns the filters of a chunk that another deflater than zlib has made, or nil.
func correctedPipeline(applied []ncfile.Filter, stored, decoded []byte) []chunkFilter {
	filters, at := pipelineOf(applied)
	if at < 0 {
		return nil
	}
	for _, f := range filters[:at] {
		decoded, _ = f.apply(nil, decoded, 0) // Shuffle and Fletcher-32 cannot fail.
	}
	corrections, err := deflate.Corrections(stored, decoded)
	if err != nil || len(corrections) >= len(stored) {
		return nil
	}
	filters[at] = chunkFilter{id: corrected, blocks: corrections}
	return filters
}

// likelyPipelines returns the ways in which zlib and some other filters may have made a stored chunk.
func likelyPipelines(applied []ncfile.Filter, stored []byte) (pipelines [][]chunkFilter) {
	filters, at := pipelineOf(applied)
	if at < 0 {
		return [][]chunkFilter{filters}
	}
	for _, deflater := range likelyDeflaters(stored, ncfile.DeflateLevel(applied[at].Params)) {
		filters[at] = deflater
		pipelines = append(pipelines, slices.Clone(filters))
	}
	return pipelines
}

// likelyDeflaters returns zlib at the level that the filter declares, unless the stream's header belies that level:
// programs that deflate chunks themselves need not keep to it.
func likelyDeflaters(stream []byte, declared int) (deflaters []chunkFilter) {
	blocks := describeStoredBlocks(stream)
	if blocks != nil {
		return []chunkFilter{{id: storedBlocks, blocks: blocks}}
	}
	if len(stream) < zlibHeaderSize {
		return nil
	}
	for level := 1; level <= maxDeflateLevel; level++ {
		f := chunkFilter{id: ncfile.Deflate, settings: deflate.Level(level)}
		if f.settings.Header() != binary.BigEndian.Uint16(stream) {
			continue
		}
		if level == declared {
			return []chunkFilter{f}
		}
		deflaters = append(deflaters, f)
	}
	return deflaters
}
