package ncfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ncBufferSize trades system calls against rewriting the neighbours of small records.
const ncBufferSize = 1 << 16

// ncModes has the flags NC_64BIT_OFFSET and NC_64BIT_DATA.
var ncModes = map[Format]int{Classic: 0, Offset64: 0x200, CDF5: 0x20}

// classicWriter writes a netCDF-3 file through libnetcdf.
type classicWriter struct {
	root      ncGroup
	file      *os.File
	dataset   *Dataset
	variables map[*Variable]ncVariable
	names     []string // the real names of all dimensions, attributes and variables, in the header's order
}

// FitsClassic returns why a dataset in netCDF's view cannot be written in a netCDF-3 format, or nil.
func (d *Dataset) FitsClassic(format Format) error {
	if len(d.Groups) > 1 {
		return errors.New("it has groups")
	}
	unlimited := 0
	for _, dimension := range d.Root().Dimensions {
		if dimension.Unlimited {
			unlimited++
		}
	}
	if unlimited > 1 {
		return errors.New("it has several unlimited dimensions")
	}
	lacksType := func(t *Type) bool { return format != CDF5 && ncTypeOf(t) > ncDouble }
	lacksTypeOf := func(a Attribute) bool { return lacksType(a.Type) }
	for _, v := range d.Variables {
		if lacksType(v.Type) || slices.ContainsFunc(v.Attributes, lacksTypeOf) {
			return fmt.Errorf("%s %w", v.Name(), ErrEnhanced)
		}
		if len(v.MaxShape) > 1 && slices.Contains(v.MaxShape[1:], Unlimited) {
			return fmt.Errorf("the unlimited dimension of %s is not its first", v.Name())
		}
	}
	if slices.ContainsFunc(d.Root().Attributes, lacksTypeOf) {
		return fmt.Errorf("a global attribute %w", ErrEnhanced)
	}
	return nil
}

func ncTypeOf(t *Type) ncType { return ncType(1 + slices.Index(ncElements[1:], t.Element)) }

// CreateClassic creates a file of a dataset's Format, which it must fit, with all but its variables' values.
func CreateClassic(name string, d *Dataset) (Writer, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	var s session
	w := &classicWriter{file: file, dataset: d, variables: map[*Variable]ncVariable{}}
	w.root = s.ncCreate(file, ncModes[d.Format], ncBufferSize)
	w.define(&s)
	s.ncEndDefinitions(w.root)
	if s.err != nil {
		return nil, errors.Join(s.err, file.Close())
	}
	return w, nil
}

func (w *classicWriter) define(s *session) {
	dimensions := map[string]ncDimension{}
	for i, dimension := range w.dataset.Root().Dimensions {
		length := dimension.Length
		if dimension.Unlimited {
			length = 0
		}
		dimensions[dimension.Name] = s.ncDefineDimension(w.root, w.standIn(dimension.Name, i), length)
	}
	w.defineAttributes(s, ncGlobal, w.dataset.Root().Attributes)
	for i, v := range w.dataset.Variables {
		s.within(v.Path, func(s *session) {
			ids := make([]ncDimension, len(v.Dimensions))
			for axis, name := range v.Dimensions {
				ids[axis] = dimensions[name]
			}
			w.variables[v] = s.ncDefineVariable(w.root, w.standIn(v.Name(), i), ncTypeOf(v.Type), ids)
			w.defineAttributes(s, w.variables[v], v.Attributes)
		})
	}
}

func (w *classicWriter) defineAttributes(s *session, variable ncVariable, attributes []Attribute) {
	for i, a := range attributes {
		s.within("attribute "+a.Name, func(s *session) {
			length := len(a.Data) / a.Type.Element.Size()
			s.ncWriteAttribute(w.root, variable, w.standIn(a.Name, i), ncTypeOf(a.Type), length, a.Data)
		})
	}
}

// standIn returns a name that takes as much room in the header, for the item at that place in its list. Files of
// other and older writers hold what libnetcdf reads but will not write: names such as "m/s", and a _FillValue of the
// wrong type.
func (w *classicWriter) standIn(name string, place int) string {
	w.names = append(w.names, name)
	const densestBase = 36
	digits := strconv.FormatInt(int64(place), densestBase)
	return digits + strings.Repeat("_", max(padded(len(name))-len(digits), 0))
}

// putNames writes the real names over their stand-ins, once libnetcdf has closed the file.
func (w *classicWriter) putNames() error {
	layout, err := readClassicLayout(io.NewSectionReader(w.file, 0, math.MaxInt64), math.MaxInt64)
	if err != nil {
		return err
	}
	for i, offset := range layout.names {
		// The name's length comes before it. CDF-5 spends eight bytes on that, of which the first four stay zero.
		name := w.names[i]
		field := make([]byte, classicWordSize+padded(len(name)))
		binary.BigEndian.PutUint32(field, uint32(len(name)))
		copy(field[classicWordSize:], name)
		if _, err := w.file.WriteAt(field, offset-classicWordSize); err != nil {
			return err
		}
	}
	return nil
}

func (w *classicWriter) Write(v *Variable, box Box, values []byte) error {
	var s session
	s.ncWriteValues(w.root, w.variables[v], box, values)
	return s.err
}

func (w *classicWriter) Close() error {
	var s session
	s.ncSync(w.root) // nc_close alone drops some errors of its last writes.
	s.ncClose(w.root)
	if s.err == nil {
		s.err = w.putNames()
	}
	if err := errors.Join(s.err, w.file.Close()); err != nil {
		return err
	}
	return surround(w.file.Name(), w.dataset)
}
