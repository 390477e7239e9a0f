package scan

import (
	"bytes"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
)

// counting is an array whose every value is its index, and which counts the grains that are read.
type counting struct {
	shape, grain []int
	reads        *atomic.Int64
}

func (c counting) Grain() []int { return c.grain }

func (c counting) Read(box ncfile.Box, dst []byte) error {
	for range box.Tiles(c.grain) {
		c.reads.Add(1)
	}
	values := element.View[int32](dst)[:0]
	for t := range box.Count[0] {
		for y := range box.Count[1] {
			for x := range box.Count[2] {
				values = append(values, int32(((box.Start[0]+t)*c.shape[1]+box.Start[1]+y)*c.shape[2]+box.Start[2]+x))
			}
		}
	}
	return nil
}

func countingVariable(shape, grain []int) *ncfile.Variable {
	return &ncfile.Variable{
		Object: ncfile.Object{Path: "/v"}, Type: ncfile.NumberType(element.Int32), Shape: shape,
		Dimensions: []string{"t", "y", "x"}, Values: counting{shape, grain, new(atomic.Int64)},
	}
}

func TestScanVisitsEveryValueOnceAndReadsLittle(t *testing.T) {
	for name, test := range map[string]struct {
		shape, grain, tile []int
		spills             bool
	}{
		"same":           {[]int{9, 50, 70}, []int{2, 20, 30}, []int{2, 20, 30}, false},
		"misaligned":     {[]int{31, 301, 403}, []int{7, 64, 50}, []int{3, 301, 90}, false},
		"one grain":      {[]int{40, 100, 100}, []int{40, 100, 100}, []int{1, 100, 100}, false},
		"series to maps": {[]int{230, 500, 501}, []int{230, 10, 10}, []int{1, 500, 501}, true},
	} {
		v := countingVariable(test.shape, test.grain)
		if _, efficient := slabShape(v, test.tile); efficient == test.spills {
			t.Errorf("%s: efficient is %v", name, efficient)
		}
		s := Start(Options{Threads: 3, SpillDir: t.TempDir()})
		visited := 0
		s.Variable(v, test.tile, func(box ncfile.Box, values []byte) (func() error, error) {
			want := make([]byte, len(values))
			_ = countingVariable(test.shape, test.shape).Values.Read(box, want)
			if !bytes.Equal(values, want) {
				return nil, errors.New("wrong values")
			}
			return func() error { visited += box.Len(); return nil }, nil
		})
		if err := s.Wait(); err != nil || visited != v.Len() {
			t.Errorf("%s: visited %d of %d: %v", name, visited, v.Len(), err)
		}
		grains := len(slices.Collect(ncfile.WholeBox(v.Shape).Tiles(test.grain)))
		reads := v.Values.(counting).reads.Load()
		if reads > int64(grains)*3/2 {
			t.Errorf("%s: %d reads of %d grains", name, reads, grains)
		}
	}
}
