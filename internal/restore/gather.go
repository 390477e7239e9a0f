package restore

import (
	"context"
	"fmt"
	"os"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// The source's order can cut across the compressed file's chunks, as when maps are made from chunks that are long
// series. Every batch would then decode every chunk. Such a variable is decoded once, into a temporary file.
const (
	// mostRereads is how many bytes may be decoded for each that is used, before the temporary file is cheaper.
	mostRereads = 3
	// smallestSpill is the size of a variable that costs next to nothing to decode for every batch.
	smallestSpill = 64 << 10
)

// read is the one read of a chunk that serves all parts of a batch, or the read of a part that lies in no chunks.
type read struct {
	variable *ncfile.Variable
	values   ncfile.Values // the variable's own, or its copy in the temporary file
	box      ncfile.Box    // holds all that the targets need
	targets  []target
}

// target is the memory for a part's values.
type target struct {
	box  ncfile.Box
	data []byte
}

func (r *read) run() error {
	if err := r.fillTargets(); err != nil {
		return fmt.Errorf("%s: %w", r.variable.Path[1:], err)
	}
	return nil
}

func (r *read) fillTargets() error {
	size := r.variable.Type.Size
	first, isRun := r.box.RunWithin(r.targets[0].box)
	if len(r.targets) == 1 && isRun {
		return r.values.Read(r.box, r.targets[0].data[first*size:][:r.box.Len()*size])
	}
	values := ncfile.Borrow(r.box.Len() * size)
	defer values.Return()
	if err := r.values.Read(r.box, values.Data); err != nil {
		return err
	}
	for _, t := range r.targets {
		ncfile.CopyOverlap(t.data, t.box, values.Data, r.box, size)
	}
	return nil
}

// gatherer plans the reads of each batch in turn.
type gatherer struct {
	options   Options
	cores     cores
	usage     map[*ncfile.Variable]*usage
	spillFile *os.File // nil until a variable needs it
	spillSize int64
}

// usage is how a variable has been read so far.
type usage struct {
	decoded, used int64 // bytes
	spilled       *spilled
}

// chunkID names a chunk of the compressed file.
type chunkID struct {
	variable *ncfile.Variable
	number   int
}

// plan returns the reads that fill a batch's values.
func (g *gatherer) plan(ctx context.Context, b *batch) ([]*read, error) {
	var reads []*read
	byChunk := map[chunkID]*read{}
	for i, values := range b.values {
		for j, data := range values {
			part := b.pieces[i].extent.Parts[j]
			v := part.Variable
			t := target{part.Box, data}
			grain := v.Values.Grain()
			if grain == nil {
				reads = append(reads, &read{variable: v, values: v.Values, box: part.Box, targets: []target{t}})
				continue
			}
			u := g.usageOf(v)
			u.used += int64(len(data))
			for chunk := range part.Box.Tiles(grain) {
				number, _ := ncfile.TileNumber(chunk.Start, grain, v.Shape)
				needed := chunk.Overlap(part.Box)
				r := byChunk[chunkID{v, number}]
				if r == nil {
					r = &read{variable: v, values: v.Values, box: needed}
					byChunk[chunkID{v, number}] = r
					reads = append(reads, r)
					u.decoded += int64(chunk.Overlap(ncfile.WholeBox(v.Shape)).Len() * v.Type.Size)
				}
				r.box = r.box.Span(needed)
				r.targets = append(r.targets, t)
			}
		}
	}
	return reads, g.spillWhereCheaper(ctx, reads)
}

func (g *gatherer) usageOf(v *ncfile.Variable) *usage {
	if g.usage[v] == nil {
		g.usage[v] = &usage{}
	}
	return g.usage[v]
}

// spillWhereCheaper turns reads to the temporary file, for each variable that would be decoded too often.
func (g *gatherer) spillWhereCheaper(ctx context.Context, reads []*read) error {
	for _, r := range reads {
		u := g.usageOf(r.variable)
		size := r.variable.Size()
		// Waiting for half of the variable keeps the cost of the copy in proportion to the work that was asked for.
		wasteful := u.decoded > mostRereads*u.used && u.decoded >= size/2 && size > smallestSpill
		if wasteful && u.spilled == nil {
			copied, err := g.spill(ctx, r.variable)
			if err != nil {
				return err
			}
			u.spilled = copied
		}
		if u.spilled != nil {
			r.values = u.spilled
		}
	}
	return nil
}

func (g *gatherer) spill(ctx context.Context, v *ncfile.Variable) (_ *spilled, err error) {
	if g.spillFile == nil {
		g.spillFile, err = g.options.temporaryFile()
		if err != nil {
			return nil, err
		}
	}
	s := &spilled{variable: v, file: g.spillFile, start: g.spillSize}
	whole := ncfile.WholeBox(v.Shape)
	g.spillSize += int64(whole.Enclosing(s.Grain()).Len() * v.Type.Size)
	copying := g.cores.group(ctx)
	for chunk := range whole.Tiles(s.Grain()) {
		copying.run(decodingBytes(v), func() error { return s.copyChunk(chunk.Overlap(whole)) })
	}
	return s, copying.wait()
}

func (g *gatherer) close() {
	if g.spillFile != nil {
		_ = g.spillFile.Close() // Nothing in it is needed any more.
	}
}

// spilled is a variable's decoded chunks in a file, in C order and without their padding.
type spilled struct {
	variable *ncfile.Variable
	file     *os.File
	start    int64
}

func (s *spilled) Grain() []int { return s.variable.Values.Grain() }

func (s *spilled) offsetOf(chunk ncfile.Box) int64 {
	number, _ := ncfile.TileNumber(chunk.Start, s.Grain(), s.variable.Shape)
	return s.start + int64(number)*int64(ncfile.WholeBox(s.Grain()).Len()*s.variable.Type.Size)
}

func (s *spilled) copyChunk(chunk ncfile.Box) error {
	v := s.variable
	values := ncfile.Borrow(chunk.Len() * v.Type.Size)
	defer values.Return()
	r := read{variable: v, values: v.Values, box: chunk, targets: []target{{chunk, values.Data}}}
	if err := r.run(); err != nil {
		return err
	}
	_, err := s.file.WriteAt(values.Data, s.offsetOf(chunk))
	return err
}

// Read takes only boxes that lie in one chunk.
func (s *spilled) Read(box ncfile.Box, dst []byte) error {
	chunk := box.Enclosing(s.Grain()).Overlap(ncfile.WholeBox(s.variable.Shape))
	inChunk := ncfile.WholeBox(box.Count)
	for axis := range inChunk.Start {
		inChunk.Start[axis] = box.Start[axis] - chunk.Start[axis]
	}
	place := ncfile.Placement{Offset: s.offsetOf(chunk)}
	return ncfile.InFile(s.file, chunk.Count, s.variable.Type, place).Read(inChunk, dst)
}
