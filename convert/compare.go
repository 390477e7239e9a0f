package convert

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// comparison says how to compare two datasets. Its fields are about the variables of the first.
type comparison struct {
	scanning scan.Options
	skip     func(*ncfile.Variable) bool          // whose values to leave out; may be nil
	required map[*ncfile.Variable]*lossy.Variable // what the lossy ones are held to
}

// run compares structure and values. What cannot be read of the second dataset is a difference, and of the first an
// error.
func (c comparison) run(a, b *ncfile.Dataset) (Verdict, error) {
	found, pairs := compareStructure(a, b)
	s := scan.Start(c.scanning)
	var verdicts []*VariableVerdict
	for _, p := range pairs {
		if p.first.IsBareDimension() || c.skip != nil && c.skip(p.first) {
			continue
		}
		verdict := &VariableVerdict{Name: source.Name(p.first), Check: "exact"}
		verdicts = append(verdicts, verdict)
		switch {
		case !p.first.Type.IsFlat():
			s.Then(func() error { return verdict.note(p.compareFlattened(s)) })
		case c.required[p.first] != nil:
			p.checkRequirement(s, c.required[p.first], verdict)
		default:
			p.compareExactly(s, verdict)
		}
	}
	err := s.Wait()
	return conclude(found, verdicts), err
}

func conclude(found differences, verdicts []*VariableVerdict) Verdict {
	all := Verdict{Differences: found}
	for _, v := range verdicts {
		v.OK = v.problem == ""
		if !v.OK {
			all.Differences = append(all.Differences, v.Name+": "+v.problem)
		}
		all.Variables = append(all.Variables, *v)
	}
	all.OK = len(all.Differences) == 0
	return all
}

// note keeps a variable's first problem. It returns nil, since a problem must not stop the scan of other variables.
func (v *VariableVerdict) note(problem error) error {
	if problem != nil && v.problem == "" {
		v.problem = problem.Error()
	}
	return nil
}

// pair is two variables of the same type and shape.
type pair struct{ first, second *ncfile.Variable }

// withSecond returns a visitor of the first variable that gives visit the same box of both.
func (p pair) withSecond(
	verdict *VariableVerdict, visit func(box ncfile.Box, first, second []byte) (func() error, error),
) scan.Visitor {
	return func(box ncfile.Box, first []byte) (func() error, error) {
		second := ncfile.Borrow(len(first))
		defer second.Return()
		if err := p.second.Values.Read(box, second.Data); err != nil {
			return func() error { return verdict.note(err) }, nil
		}
		return visit(box, first, second.Data)
	}
}

func (p pair) compareExactly(s *scan.Scanner, verdict *VariableVerdict) {
	// Where only the first has chunks, reading along those decodes each of them once.
	tile := scan.TileOf(p.second)
	if p.second.Values.Grain() == nil && p.first.Values.Grain() != nil {
		tile = p.first.Values.Grain()
	}
	visit := p.withSecond(verdict, func(box ncfile.Box, first, second []byte) (func() error, error) {
		if source.SamePlaces(p.first, first, second) {
			return nil, nil
		}
		difference := firstDifference(p.first, box, first, second)
		return func() error { return verdict.note(difference) }, nil
	})
	inFirst, firstIsSparse := writtenTiles(p.first, tile)
	inSecond, secondIsSparse := p.second.Written()
	if firstIsSparse && secondIsSparse {
		s.Slabs(p.first, slices.Values(slices.Concat(inFirst, inSecond)), tile, visit)
	} else {
		s.Variable(p.first, tile, visit)
	}
}

// checkRequirement goes by the second variable's chunks, since a bound on gradients holds within each of those.
func (p pair) checkRequirement(s *scan.Scanner, required *lossy.Variable, verdict *VariableVerdict) {
	var tally lossy.Tally
	visit := p.withSecond(verdict, func(box ncfile.Box, first, second []byte) (func() error, error) {
		found, err := required.TallyChunk(chunkOf(p.first, box, first), second)
		return func() error {
			tally.Merge(found)
			return nil
		}, err
	})
	s.Variable(p.first, scan.TileOf(p.second), visit)
	s.Then(func() error {
		verdict.Check = "requirement"
		verdict.Requirement = p.second.Text(lossy.RequirementAttribute)
		verdict.Report = new(required.Report(tally))
		if verdict.Report.OK {
			return nil
		}
		return verdict.note(fmt.Errorf("breaks its requirement: %s", verdict.Failures[0]))
	})
}

// compareFlattened compares strings, sequences and references.
func (p pair) compareFlattened(s *scan.Scanner) error {
	against := func(other *ncfile.Variable) func(ncfile.Box, []byte) error {
		return func(box ncfile.Box, values []byte) error {
			second, err := other.ReadFlattened(box)
			if err == nil && !bytes.Equal(values, second) {
				return fmt.Errorf("values differ among the %d from %v", box.Len(), box.Start)
			}
			return err
		}
	}
	err := eachFlattened(s, p.first, against(p.second))
	_, sparse := p.first.Written()
	if sparse && err == nil {
		// More may have been written of the second.
		err = eachFlattened(s, p.second, against(p.first))
	}
	return withoutName(err)
}

// withoutName undoes [source.InVariable], for a verdict that names the variable itself.
func withoutName(err error) error { return errors.Unwrap(err) }

func firstDifference(v *ncfile.Variable, box ncfile.Box, first, second []byte) error {
	if bytes.Equal(first, second) {
		return nil
	}
	at := 0
	for first[at] == second[at] {
		at++
	}
	size := v.Type.Size
	index := at / size
	point := unravel(index, box.Count)
	for axis, start := range box.Start {
		point[axis] += start
	}
	numbers := v.Type.Floats(nil, slices.Concat(second[index*size:][:size], first[index*size:][:size]))
	if numbers == nil {
		return fmt.Errorf("the value at %v differs", point)
	}
	return fmt.Errorf("the value at %v is %v, not %v", point, numbers[0], numbers[1])
}
