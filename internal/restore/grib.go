package restore

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

// makeField makes the packed sections of a GRIB field. The parameters are a recipe of package grib2.
func makeField(dst []byte, e *Extent, values [][]byte) ([]byte, error) {
	t := e.Parts[0].Variable.Type
	switch {
	case len(e.Parts) != 1:
		return nil, wire.Damaged("a GRIB field is made from %d parts", len(e.Parts))
	case t.Element == element.Float32 && !t.BigEndian:
		return grib2.Repack(dst, e.Params, element.View[float32](values[0]), int(e.Size))
	case t.Element == element.Float64 && !t.BigEndian:
		return grib2.Repack(dst, e.Params, element.View[float64](values[0]), int(e.Size))
	}
	return nil, errors.New("they are not the floats of a GRIB field")
}

// fieldValues are the values of a variable that consists of GRIB fields.
type fieldValues interface {
	// ObserveFields sets a function that sees each field as it is unpacked, with the box that it fills.
	ObserveFields(func(f *grib2.Field, box ncfile.Box, values []byte))
}

// leastPacked is the size of packed data under which a field's recipe would take as much room as it saves.
const leastPacked = 16

// watchFields proves a GRIB file's fields as they are read, so that none is unpacked twice.
func (r *Recorder) watchFields() {
	var seen sync.Map
	for _, v := range r.dataset.Variables {
		fields, ok := v.Values.(fieldValues)
		if !ok {
			continue
		}
		r.watched = append(r.watched, fields)
		fields.ObserveFields(func(f *grib2.Field, box ncfile.Box, values []byte) {
			if _, again := seen.LoadOrStore(f, true); again || f.PackedSize() < leastPacked {
				return
			}
			if v.Type.Element == element.Float32 {
				proveField[float32](r, f, Part{v, box}, values)
			} else {
				proveField[float64](r, f, Part{v, box}, values)
			}
		})
	}
}

func proveField[T grib2.Float](r *Recorder, f *grib2.Field, part Part, values []byte) {
	e := Extent{Recipe: Field, Parts: []Part{part}}
	e.Offset, e.Size = f.Extent()
	if !r.sourceHas([]byte("GRIB"), min(f.Offset(), max(r.size-4, 0))) {
		r.explain("its messages are wrapped in gzip or bzip2", r.size)
		return
	}
	reason := fmt.Sprintf("%s in a form that cannot be made again", f.Packing.Name())
	for recipe, err := range grib2.Recipes(f, element.View[T](values), r.options.Aim) {
		e.Params = recipe
		if err != nil {
			reason = err.Error()
		} else if r.Prove(e, values) {
			return
		}
	}
	r.explainFor(part.Variable, reason)
}
