package ncfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	ncNoFill      = 0x100
	ncBufferSize  = 1 << 16 // trades system calls against rewriting the neighbours of small records
	fillAttribute = "_FillValue"
)

var ncModes = map[Format]int{Classic: 0, Offset64: 0x200, CDF5: 0x20}

type classicWriter struct {
	id        int32
	name      string
	dataset   *Dataset
	variables map[*Variable]int32
	names     []string // in the header's order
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
	for i, dimension := range d.Root().Dimensions {
		var id int32
		s.nc("nc_def_dim", w.id, w.standIn(dimension.Name, i), dimension.Length*number(!dimension.Unlimited), &id)
		dimensions[dimension.Name] = id
	}
	w.writeAttributes(&s, ncGlobal, d.Root().Attributes)
	for i, v := range d.Variables {
		s.within(v.Path, func(s *session) {
			id, ids := int32(0), make([]int32, len(v.Dimensions))
			for axis, name := range v.Dimensions {
				ids[axis] = dimensions[name]
			}
			s.nc("nc_def_var", w.id, w.standIn(v.Name(), i), ncTypeOf(v.Type), len(ids), ids, &id)
			w.writeAttributes(s, id, v.Attributes)
			w.variables[v] = id
		})
	}
	if s.nc("nc_enddef", w.id); s.err != nil {
		return nil, s.err
	}
	return w, nil
}

// standIn returns a name that takes as much room in the header, for the item at that place in its list. Files of other
// and older writers hold what libnetcdf reads but will not write: names such as "m/s", and fill values of the wrong type.
func (w *classicWriter) standIn(name string, place int) string {
	w.names = append(w.names, name)
	digits := strconv.FormatInt(int64(place), 36)
	return digits + strings.Repeat("_", max(padded(len(name))-len(digits), 0))
}

// putNames writes the real names over their stand-ins in the closed file.
func (w *classicWriter) putNames() error {
	file, err := os.OpenFile(w.name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	layout, err := readClassicLayout(file, math.MaxInt64)
	for i := 0; i < len(layout.names) && err == nil; i++ {
		name := w.names[i]
		field := binary.BigEndian.AppendUint32(nil, uint32(len(name))) // CDF-5's count has four zeros before this
		field = append(append(field, name...), make([]byte, padded(len(name))-len(name))...)
		_, err = file.WriteAt(field, layout.names[i]-4)
	}
	return errors.Join(err, file.Close())
}

func (w *classicWriter) writeAttributes(s *session, variable int32, attributes []Attribute) {
	for i, a := range attributes {
		s.within("attribute "+a.Name, func(s *session) {
			s.nc("nc_put_att", w.id, variable, w.standIn(a.Name, i), ncTypeOf(a.Type), len(a.Data)/a.Type.Element.Size(), a.Data)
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
	synced.nc("nc_sync", w.id)
	closed.nc("nc_close", w.id)
	if synced.fail(closed.err); synced.err != nil {
		return synced.err
	}
	if err := w.putNames(); err != nil {
		return err
	}
	return surround(w.name, w.dataset)
}
