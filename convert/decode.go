package convert

import (
	"slices"
	"sync"

	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// decodeAll reads all that was written of every variable, and does nothing with it: reading is the test.
func (c comparison) decodeAll(d *ncfile.Dataset) (Verdict, error) {
	s := scan.Start(c.scanning)
	var verdicts []*VariableVerdict
	for _, v := range d.Variables {
		if v.IsBareDimension() {
			continue
		}
		verdict := &VariableVerdict{Name: source.Name(v), Check: "readable"}
		verdict.Requirement = v.Text(lossy.RequirementAttribute)
		if v.Storage.Has(filter.ID) || v.Storage.Has(ncfile.Deflate) || v.Storage.Has(ncfile.Fletcher32) {
			verdict.Check = "checksums"
		}
		verdicts = append(verdicts, verdict)
		startDecoding(s, v, verdict)
	}
	err := s.Wait()
	return conclude(nil, verdicts), err
}

func startDecoding(s *scan.Scanner, v *ncfile.Variable, verdict *VariableVerdict) {
	if !v.Type.IsFlat() {
		ignore := func(ncfile.Box, []byte) error { return nil }
		s.Then(func() error { return verdict.note(withoutName(eachFlattened(s, v, ignore))) })
		return
	}
	values := &tolerantValues{Values: v.Values}
	tolerant := *v
	tolerant.Values = values
	tile := v.Values.Grain()
	if tile == nil {
		tile = scan.TileOf(v)
	}
	ignore := func(ncfile.Box, []byte) (func() error, error) { return nil, nil }
	written, sparse := v.Written()
	if sparse {
		s.Slabs(&tolerant, slices.Values(written), tile, ignore)
	} else {
		s.Variable(&tolerant, tile, ignore)
	}
	s.Then(func() error { return verdict.note(values.firstError) })
}

// tolerantValues keeps errors to itself, so that damage to one variable does not end the scan and hide another's.
type tolerantValues struct {
	ncfile.Values
	lock       sync.Mutex
	firstError error // the first in the array, whichever thread came first
	firstStart []int
}

func (t *tolerantValues) Read(box ncfile.Box, dst []byte) error {
	err := t.Values.Read(box, dst)
	t.lock.Lock()
	defer t.lock.Unlock()
	if err != nil && (t.firstError == nil || slices.Compare(box.Start, t.firstStart) < 0) {
		t.firstError = err
		t.firstStart = box.Start
	}
	return nil
}
