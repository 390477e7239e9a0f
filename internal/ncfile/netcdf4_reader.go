package ncfile

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// OpenNetCDF4 opens a netCDF-4 file that has only netCDF-3's types in netCDF's view. The description is libnetcdf's,
// and the values come from HDF5's view.
func OpenNetCDF4(name string) (*Dataset, error) {
	r := &hdf5Reader{valuesOnly: true}
	stored, err := r.open(name)
	if err != nil {
		return nil, err
	}
	d, err := r.describeAsNetCDF()
	if err == nil {
		err = d.takeStorage(stored)
	}
	if err != nil {
		stored.Close()
		return nil, err
	}
	return d, nil
}

// describeAsNetCDF closes the file while libnetcdf has it open. Up to version 4.7, libnetcdf opens files with a
// setting that HDF5 will not combine with ours.
func (r *hdf5Reader) describeAsNetCDF() (*Dataset, error) {
	objects := time.Duration(len(r.found.Groups) + len(r.found.Variables))
	s := session{patience: objects * objects * perObjectPair}
	s.fail(r.close())
	d, _ := new(netCDFReader).describe(&s, r.file) // The session has its error.
	r.id = s.keep(s.openFile(descriptorPath(r.file)))
	return d, s.end()
}

// takeStorage completes a dataset in netCDF's view with what only HDF5's view of the same file has.
func (d *Dataset) takeStorage(hdf5 *Dataset) error {
	d.Trailer = hdf5.Trailer
	d.Annex = hdf5.Annex
	d.Release = hdf5.Close
	byPath := hdf5.ByNetCDFPath()
	for _, v := range d.Variables {
		stored := byPath[v.Path]
		if stored == nil || stored.Null || len(stored.Shape) != len(v.Shape) || !sameButForOrder(stored.Type, v.Type) {
			return fmt.Errorf("%s %w", v.Path, ErrEnhanced)
		}
		v.Storage = stored.Storage
		v.Stored = stored.Stored
		v.Values = stored.Values
		if !slices.Equal(stored.Shape, v.Shape) || stored.Type.BigEndian {
			v.Values = paddedValues{stored: stored, shown: v}
		}
	}
	return nil
}

func sameButForOrder(a, b *Type) bool {
	return a.class == b.class && a.Element == b.Element && a.Size == b.Size
}

// ByNetCDFPath returns the variables of a dataset in HDF5's view, by the paths that they have in netCDF's.
func (d *Dataset) ByNetCDFPath() map[string]*Variable {
	byPath := map[string]*Variable{}
	for _, v := range d.Variables {
		if !v.IsBareDimension() {
			byPath[v.NetCDFPath()] = v
		}
	}
	return byPath
}

// NetCDFPath returns the variable's path without the prefix that netCDF-4 adds where a dimension has its name.
func (v *Variable) NetCDFPath() string {
	return join(path.Dir(v.Path), strings.TrimPrefix(v.Name(), nonCoordinatePrefix))
}

// paddedValues shows a variable as netCDF does: little-endian, and filled up to the length of its unlimited dimensions.
type paddedValues struct{ stored, shown *Variable }

func (p paddedValues) Grain() []int { return p.stored.Values.Grain() }

func (p paddedValues) Read(box Box, dst []byte) error {
	p.shown.FillValues(dst)
	part := box.Overlap(WholeBox(p.stored.Shape))
	if part.Len() == 0 {
		return nil
	}
	t := p.stored.Type
	values := Borrow(part.Len() * t.Size)
	defer values.Return()
	if err := p.stored.Values.Read(part, values.Data); err != nil {
		return err
	}
	if t.BigEndian {
		t.Element.Swap(values.Data, values.Data)
	}
	CopyOverlap(dst, box, values.Data, part, t.Size)
	return nil
}
