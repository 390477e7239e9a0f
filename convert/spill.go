package convert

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
	slab   []int
	pieces map[string][]piece // by the start of their slab
}

type piece struct {
	box    ncfile.Box
	offset int64
}

func (s *scanner) spill(v *ncfile.Variable, slab []int) (*spilled, error) {
	file, err := os.CreateTemp(s.spillDir, "gridpress-rechunk-")
	if err != nil {
		return nil, err
	}
	out, end := &spilled{file, slab, map[string][]piece{}}, int64(0)
	reader := scanning{threads: s.threads}.start()
	reader.fail(os.Remove(file.Name()))
	source := grown(v, v.Values.Grain(), largestSlab/4)
	reader.scanSlabs(v, ncfile.WholeBox(v.Shape).Tiles(source), source, func(box ncfile.Box, values []byte) (func() error, error) {
		sorted, at := ncfile.Borrow(len(values)), 0
		for target := range box.Tiles(slab) {
			part := target.Overlap(box)
			ncfile.CopyOverlap(sorted.Data[at:], part, values, box, v.Type.Size)
			at += part.Len() * v.Type.Size
		}
		return func() error {
			defer sorted.Return()
			for target := range box.Tiles(slab) {
				key, part := fmt.Sprint(target.Start), target.Overlap(box)
				out.pieces[key] = append(out.pieces[key], piece{part, end})
				end += int64(part.Len() * v.Type.Size)
			}
			_, err := file.Write(sorted.Data)
			return err
		}, nil
	})
	if err := reader.wait(); err != nil {
		return nil, errors.Join(err, out.close())
	}
	return out, nil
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
