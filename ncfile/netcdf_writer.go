package ncfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

const (
	ncNoFill      = 0x100
	ncBufferSize  = 1 << 16 // trades system calls against rewriting the neighbours of small records
	fillAttribute = "_FillValue"
	// Old files hold fill values of the wrong type, which libnetcdf only takes under another name until the
	// values are written. One of the same length leaves the header's size as it is.
	fillPlaceholder = "_gridpress"
)

var ncModes = map[Format]int{Classic: 0, Offset64: 0x200, CDF5: 0x20}

type classicWriter struct {
	id        int32
	name      string
	dataset   *Dataset
	variables map[*Variable]int32
}

// FitsClassic returns why a dataset in netCDF's view cannot be written in a netCDF-3 format, or nil.
func (d *Dataset) FitsClassic(format Format) error {
	if len(d.Groups) > 1 {
		return errors.New("it has groups")
	}
	unlimited := slices.DeleteFunc(slices.Clone(d.Root().Dimensions), func(d Dimension) bool { return !d.Unlimited })
	if len(unlimited) > 1 {
		return errors.New("it has several unlimited dimensions")
	}
	lacks := func(t *Type) bool { return format != CDF5 && ncTypeOf(t) > ncDouble }
	lacksAttribute := func(a Attribute) bool { return lacks(a.Type) }
	for _, v := range d.Variables {
		if lacks(v.Type) || slices.ContainsFunc(v.Attributes, lacksAttribute) {
			return fmt.Errorf("%s %w", v.Name(), ErrEnhanced)
		}
		if len(v.MaxShape) > 1 && slices.Contains(v.MaxShape[1:], Unlimited) {
			return fmt.Errorf("the unlimited dimension of %s is not its first", v.Name())
		}
	}
	if slices.ContainsFunc(d.Root().Attributes, lacksAttribute) {
		return fmt.Errorf("a global attribute %w", ErrEnhanced)
	}
	return nil
}

func ncTypeOf(t *Type) int { return 1 + slices.Index(ncTypes[1:], t.Element) }

// CreateClassic creates a file of a dataset's Format, which it must fit, with all but its variables' values.
func CreateClassic(name string, d *Dataset) (Writer, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	var s session
	w, bufferSize := &classicWriter{name: name, dataset: d, variables: map[*Variable]int32{}}, ncBufferSize
	if s.nc("nc__create", name, ncModes[d.Format], 0, &bufferSize, &w.id); s.err != nil {
		return nil, s.err
	}
	s.nc("nc_set_fill", w.id, ncNoFill, new(int32))
	dimensions := map[string]int32{}
	for _, dimension := range d.Root().Dimensions {
		var id int32
		s.nc("nc_def_dim", w.id, dimension.Name, dimension.Length*number(!dimension.Unlimited), &id)
		dimensions[dimension.Name] = id
	}
	w.writeAttributes(&s, ncGlobal, d.Root().Attributes)
	for _, v := range d.Variables {
		s.within(v.Path, func(s *session) {
			id, ids := int32(0), make([]int32, len(v.Dimensions))
			for axis, name := range v.Dimensions {
				ids[axis] = dimensions[name]
			}
			s.nc("nc_def_var", w.id, v.Name(), ncTypeOf(v.Type), len(ids), ids, &id)
			w.writeAttributes(s, id, v.Attributes)
			w.variables[v] = id
		})
	}
	if s.nc("nc_enddef", w.id); s.err != nil {
		return nil, s.err
	}
	return w, nil
}

func (w *classicWriter) writeAttributes(s *session, variable int32, attributes []Attribute) {
	for _, a := range attributes {
		s.within("attribute "+a.Name, func(s *session) {
			name := a.Name
			if name == fillAttribute && variable != ncGlobal {
				name = fillPlaceholder
			}
			s.nc("nc_put_att", w.id, variable, name, ncTypeOf(a.Type), len(a.Data)/a.Type.Element.Size(), a.Data)
		})
	}
}

func (w *classicWriter) Write(v *Variable, box Box, values []byte) error {
	var s session
	s.nc("nc_put_vara", w.id, w.variables[v], box.Start, box.Count, values)
	return s.err
}

func (w *classicWriter) Close() error {
	var synced, closed session // nc_close alone drops some errors of its last writes
	for v, id := range w.variables {
		if v.Attribute(fillAttribute) != nil {
			synced.nc("nc_rename_att", w.id, id, fillPlaceholder, fillAttribute)
		}
	}
	synced.nc("nc_sync", w.id)
	closed.nc("nc_close", w.id)
	if synced.fail(closed.err); synced.err != nil {
		return synced.err
	}
	return surround(w.name, w.dataset)
}
