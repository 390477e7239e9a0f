package convert

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// comparison says how to compare two datasets.
type comparison struct {
	scanning scan.Options
	skip     func(*ncfile.Variable) bool          // whose values to leave out; may be nil
	required map[*ncfile.Variable]*lossy.Variable // of the first dataset's variables, surveyed
}

func (c comparison) run(a, b *ncfile.Dataset) (Verdict, error) {
	found, pairs := compareStructure(a, b)
	s := scan.Start(c.scanning)
	var verdicts []*VariableVerdict
	for _, pair := range pairs {
		if c.skip != nil && c.skip(pair[0]) {
			continue
		}
		verdict := &VariableVerdict{Name: source.Name(pair[0]), Check: "exact"}
		if !pair[0].IsBareDimension() {
			verdicts = append(verdicts, verdict)
			compareValues(s, pair[0], pair[1], c.required[pair[0]], verdict)
		}
	}
	err := s.Wait()
	return conclude(found, verdicts), err
}

func conclude(found differences, verdicts []*VariableVerdict) Verdict {
	all := Verdict{Differences: found}
	for _, v := range verdicts {
		if v.OK = v.problem == ""; !v.OK {
			all.Differences = append(all.Differences, v.Name+": "+v.problem)
		}
		all.Variables = append(all.Variables, *v)
	}
	all.OK = len(all.Differences) == 0
	return all
}

// note returns a commit that keeps a variable's first problem.
func (v *VariableVerdict) note(problem error) func() error {
	return func() error {
		if problem != nil && v.problem == "" {
			v.problem = problem.Error()
		}
		return nil
	}
}

func compareValues(s *scan.Scanner, a, b *ncfile.Variable, required *lossy.Variable, verdict *VariableVerdict) {
	if !a.Type.IsFlat() {
		s.Then(func() error { return verdict.note(compareFlattened(s, a, b))() })
		return
	}
	// The second file's chunks are the tiles, since a gradient's bound is checked on those. But where only the
	// first has chunks, reading along them decodes each once.
	tile, tally := scan.TileOf(b), new(lossy.Tally)
	if b.Values.Grain() == nil && a.Values.Grain() != nil && required == nil {
		tile = a.Values.Grain()
	}
	visit := func(box ncfile.Box, values []byte) (func() error, error) {
		second := ncfile.Borrow(len(values))
		defer second.Return()
		if err := b.Values.Read(box, second.Data); err != nil {
			return verdict.note(err), nil
		}
		if required == nil {
			return verdict.note(firstDifference(a, box, values, second.Data)), nil
		}
		found, err := required.TallyChunk(chunkOf(a, box, values), second.Data)
		return func() error { tally.Merge(found); return nil }, err
	}
	writtenA, sparseA := a.Written()
	writtenB, sparseB := b.Written()
	if sparseA && sparseB && required == nil && (writtenA == nil || slices.Equal(tile, a.Storage.Chunks)) {
		s.Slabs(a, slices.Values(append(writtenA, writtenB...)), tile, visit)
	} else {
		s.Variable(a, tile, visit)
	}
	if required != nil {
		s.Then(func() error {
			verdict.Check, verdict.Requirement, verdict.Report = "requirement", b.Text(lossy.RequirementAttribute), new(required.Report(*tally))
			if !verdict.Report.OK {
				return verdict.note(fmt.Errorf("breaks its requirement: %s", verdict.Failures[0]))()
			}
			return nil
		})
	}
}

func compareFlattened(s *scan.Scanner, a, b *ncfile.Variable) error {
	against := func(other *ncfile.Variable) func(ncfile.Box, []byte) error {
		return func(box ncfile.Box, values []byte) error {
			second, err := other.ReadFlattened(box)
			if err == nil && !bytes.Equal(values, second) {
				return fmt.Errorf("values differ among the %d from %v", box.Len(), box.Start)
			}
			return err
		}
	}
	err := eachFlattened(s, a, against(b))
	if _, sparse := a.Written(); sparse && err == nil { // the second may have more written
		err = eachFlattened(s, b, against(a))
	}
	return errors.Unwrap(err)
}

func firstDifference(v *ncfile.Variable, box ncfile.Box, first, second []byte) error {
	if bytes.Equal(first, second) {
		return nil
	}
	at, size := 0, v.Type.Size
	for first[at] == second[at] {
		at++
	}
	at -= at % size
	place := slices.Clone(box.Start)
	for axis, index := len(place)-1, at/size; axis >= 0; axis-- {
		place[axis], index = place[axis]+index%box.Count[axis], index/box.Count[axis]
	}
	if numbers := v.Type.Floats(nil, slices.Concat(second[at:][:size], first[at:][:size])); numbers != nil {
		return fmt.Errorf("the value at %v is %v, not %v", place, numbers[0], numbers[1])
	}
	return fmt.Errorf("the value at %v differs", place)
}

// decodeAll reads every value, each variable with a scanner of its own so that damage to one hides no other's.
func (c comparison) decodeAll(d *ncfile.Dataset) Verdict {
	var verdicts []*VariableVerdict
	for _, v := range d.Variables {
		if v.IsBareDimension() {
			continue
		}
		verdict := &VariableVerdict{Name: source.Name(v), Check: "readable", Requirement: v.Text(lossy.RequirementAttribute)}
		if v.Storage.Has(filter.ID) || v.Storage.Has(ncfile.Deflate) || v.Storage.Has(ncfile.Fletcher32) {
			verdict.Check = "checksums"
		}
		s := scan.Start(c.scanning)
		ignore := func(ncfile.Box, []byte) (func() error, error) { return nil, nil } // reading is the test
		if written, sparse := v.Written(); !v.Type.IsFlat() {
			s.Fail(eachFlattened(s, v, func(ncfile.Box, []byte) error { return nil }))
		} else if sparse {
			s.Slabs(v, slices.Values(written), scan.TileOf(v), ignore)
		} else {
			s.Variable(v, scan.TileOf(v), ignore)
		}
		if err := s.Wait(); err != nil {
			verdict.problem = errors.Unwrap(err).Error()
		}
		verdicts = append(verdicts, verdict)
	}
	return conclude(nil, verdicts)
}
