package restore

import (
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/restore/deflate"
	"github.com/gridpress/gridpress/internal/shuffle"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// maxFilters bounds a chunk's pipeline, and so the work that one extent can ask for.
	maxFilters = 4
	// maxDeflateRatio is the most that deflate can shrink anything: 258 bytes to two bits.
	maxDeflateRatio = 1032
	// filterGrowth is room for what filters add to a chunk, so that a buffer is seldom too small.
	filterGrowth = 1 << 10
)

// chunkParams are the parameters of the Chunk recipe, which makes one chunk of an HDF5 file.
type chunkParams struct {
	shape   []int // of the whole chunk, whose first corner the part fills
	filters []chunkFilter
	// background is repeated to fill the chunk before the values are put in. It is empty if they fill all of it.
	background []byte
}

// storedBlocks is the number of a filter of our own: a zlib stream whose blocks hold their bytes as they are. That is
// what deflate gives at level 0, where each version of zlib ends the blocks at other places.
const storedBlocks = 4

// corrected is another: a zlib stream from any deflater, with the corrections of package deflate.
const corrected = 5

// chunkFilter is a filter that a chunk went through.
type chunkFilter struct {
	id       int              // ncfile.Deflate, ncfile.Shuffle, ncfile.Fletcher32, storedBlocks or corrected
	width    int              // of the shuffled elements
	settings deflate.Settings // of the deflater
	blocks   []byte           // what describeStoredBlocks gives, or the corrections
}

func (p chunkParams) encode() (dst []byte) {
	for _, length := range p.shape {
		dst = wire.AppendCount(dst, length)
	}
	dst = wire.AppendCount(dst, len(p.filters))
	for _, f := range p.filters {
		dst = append(dst, byte(f.id))
		switch f.id {
		case ncfile.Shuffle:
			dst = wire.AppendCount(dst, f.width)
		case ncfile.Deflate:
			s := f.settings
			dst = append(dst, s.Level, s.WindowBits, s.MemoryLevel, byte(s.Strategy))
		case storedBlocks, corrected:
			dst = wire.AppendSection(dst, f.blocks)
		}
	}
	return append(dst, p.background...)
}

func decodeChunkParams(e *Extent) (p chunkParams, err error) {
	r := wire.NewReader(e.Params)
	part := e.Parts[0]
	room := int(min(maxExtentBytes, e.Size*maxDeflateRatio)) / part.Variable.Type.Size
	for _, count := range part.Box.Count {
		length := r.Count(room)
		if length < count {
			r.Fail("a chunk is smaller than its values")
			return p, r.Err()
		}
		p.shape = append(p.shape, length)
		room /= length
	}
	p.filters = make([]chunkFilter, r.Count(maxFilters))
	for i := range p.filters {
		p.filters[i], err = decodeChunkFilter(&r)
		if err != nil {
			return p, err
		}
	}
	p.background = r.Rest()
	hasPadding := ncfile.WholeBox(p.shape).Len() > part.Box.Len()
	if len(e.Parts) != 1 || hasPadding != (len(p.background) > 0) {
		r.Fail("a chunk has wrong parameters")
	}
	return p, r.Err()
}

func decodeChunkFilter(r *wire.Reader) (chunkFilter, error) {
	f := chunkFilter{id: int(r.Byte())}
	switch f.id {
	case ncfile.Fletcher32:
	case ncfile.Shuffle:
		f.width = r.Count(maxExtentBytes)
		if f.width == 0 {
			r.Fail("a shuffle has no width")
		}
	case ncfile.Deflate:
		f.settings.Level = r.Byte()
		f.settings.WindowBits = r.Byte()
		f.settings.MemoryLevel = r.Byte()
		f.settings.Strategy = deflate.Strategy(r.Byte())
		if f.settings.Validate() != nil {
			r.Fail("zlib has no such settings")
		}
	case storedBlocks:
		f.blocks = r.Section()
		if len(f.blocks) < zlibHeaderSize || len(f.blocks)%blockLengthSize != 0 {
			r.Fail("stored blocks have wrong lengths")
		}
	case corrected:
		f.blocks = r.Section()
	default:
		if r.Err() == nil {
			return f, wire.Unsupported("filter %d in a chunk's recipe", f.id)
		}
	}
	return f, r.Err()
}

func makeChunk(dst []byte, e *Extent, values [][]byte) ([]byte, error) {
	p, err := decodeChunkParams(e)
	if err != nil {
		return nil, err
	}
	part := e.Parts[0]
	data := values[0]
	if len(p.background) > 0 {
		chunk := ncfile.Box{Start: part.Box.Start, Count: p.shape}
		padded := ncfile.Borrow(chunk.Len() * part.Variable.Type.Size)
		defer padded.Return()
		pad(padded.Data, chunk, p.background, part, data)
		data = padded.Data
		if len(p.filters) == 0 {
			return append(dst, data...), nil
		}
	}
	for i, f := range p.filters {
		into := dst
		if i < len(p.filters)-1 {
			between := ncfile.Borrow(len(data) + filterGrowth)
			defer between.Return()
			into = between.Data[:0]
		}
		data, err = f.apply(into, data, int(e.Size))
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// pad fills dst, which holds a chunk, with the background and then a part's values.
func pad(dst []byte, chunk ncfile.Box, background []byte, part Part, values []byte) {
	for filled := copy(dst, background); filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
	ncfile.CopyOverlap(dst, chunk, values, part.Box, part.Variable.Type.Size)
}

// apply returns the filtered form of src, in memory that may reuse the empty dst. It may fail once that passes a limit.
func (f chunkFilter) apply(dst, src []byte, limit int) ([]byte, error) {
	switch f.id {
	case ncfile.Shuffle:
		dst = element.Resize(dst, len(src))
		shuffle.Apply(dst, src, f.width)
		return dst, nil
	case ncfile.Deflate:
		return deflate.Append(dst, src, f.settings), nil
	case storedBlocks:
		return appendStoredBlocks(dst, src, f.blocks), nil
	case corrected:
		return deflate.AppendCorrected(dst, src, f.blocks, limit)
	default:
		return ncfile.AppendFletcher32(append(dst, src...)), nil
	}
}
