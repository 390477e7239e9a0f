package scan

import (
	"errors"
	"fmt"
	"os"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// spilled is a variable's values in a temporary file, cut so that each slab reads only its own. It turns series into
// maps, or maps into series, in one pass over the source.
type spilled struct {
	file   *os.File
	size   int64
	slab   []int
	pieces map[string][]piece // by the start of their slab
}

// piece is the part of one slab that one read of the source held.
type piece struct {
	box    ncfile.Box
	offset int64
}

func (s *Scanner) spill(v *ncfile.Variable, slab []int) (*spilled, error) {
	file, err := os.CreateTemp(s.SpillDir, "gridpress-rechunk-")
	if err != nil {
		return nil, err
	}
	out := &spilled{file: file, slab: slab, pieces: map[string][]piece{}}
	reader := Start(Options{Threads: s.Threads})
	// A file without a name cannot be left behind.
	reader.Fail(os.Remove(file.Name()))

	sortBySlab := func(box ncfile.Box, values []byte) (func() error, error) {
		sorted := ncfile.Borrow(len(values))
		at := 0
		for target := range box.Tiles(slab) {
			part := target.Overlap(box)
			ncfile.CopyOverlap(sorted.Data[at:], part, values, box, v.Type.Size)
			at += part.Len() * v.Type.Size
		}
		return func() error {
			defer sorted.Return()
			return out.add(box, sorted.Data, v.Type.Size)
		}, nil
	}
	grains := grow(v, v.Values.Grain(), largestSlab/4)
	reader.Slabs(v, ncfile.WholeBox(v.Shape).Tiles(grains), grains, sortBySlab)
	if err := reader.Wait(); err != nil {
		return nil, errors.Join(err, out.close())
	}
	return out, nil
}

// add appends the values of a box, which are sorted by slab, and notes where each slab's piece lies.
func (s *spilled) add(box ncfile.Box, sorted []byte, valueSize int) error {
	for target := range box.Tiles(s.slab) {
		key := fmt.Sprint(target.Start)
		part := target.Overlap(box)
		s.pieces[key] = append(s.pieces[key], piece{box: part, offset: s.size})
		s.size += int64(part.Len() * valueSize)
	}
	_, err := s.file.Write(sorted)
	return err
}

func (s *spilled) close() error { return s.file.Close() }

func (s *spilled) Grain() []int { return s.slab }

// Read takes whole slabs only.
func (s *spilled) Read(box ncfile.Box, dst []byte) error {
	size := len(dst) / box.Len()
	for _, p := range s.pieces[fmt.Sprint(box.Start)] {
		values := ncfile.Borrow(p.box.Len() * size)
		if _, err := s.file.ReadAt(values.Data, p.offset); err != nil {
			return err
		}
		ncfile.CopyOverlap(dst, box, values.Data, p.box, size)
		values.Return()
	}
	return nil
}
