package ncfile

import (
	"math"
	"path"
	"slices"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/element"
)

const fillAttribute = "_FillValue"

// defaultFills is what libnetcdf fills a variable with that has no _FillValue.
var defaultFills = map[element.Type][]byte{
	element.Int8: defaultFill[int8](), element.Uint8: defaultFill[uint8](),
	element.Int16: defaultFill[int16](), element.Uint16: defaultFill[uint16](),
	element.Int32: defaultFill[int32](), element.Uint32: defaultFill[uint32](),
	element.Float32: defaultFill[float32](), element.Float64: defaultFill[float64](),
	element.Int64:  element.AsBytes([]int64{math.MinInt64 + 2}),
	element.Uint64: element.AsBytes([]uint64{math.MaxUint64 - 1}),
	element.Bytes:  {0},
}

func defaultFill[T element.Number]() []byte {
	return element.AsBytes([]T{T(cf.DefaultFill(element.TypeOf[T]()))})
}

// Complete gives each variable in netCDF's view the Fill and MaxShape that its attributes and dimensions imply.
func (d *Dataset) Complete() {
	if d.IsHDF5View() {
		return
	}
	dimensions := d.dimensionsByPath()
	for _, v := range d.Variables {
		v.Fill = defaultFills[v.Type.Element]
		fill := v.Attribute(fillAttribute)
		if fill != nil && fill.Type.Element == v.Type.Element && len(fill.Data) == v.Type.Size {
			v.Fill = fill.Data
		}
		v.MaxShape = slices.Clone(v.Shape)
		for axis, name := range v.Dimensions {
			if dimensions[nearestDimension(dimensions, v, name)].Unlimited {
				v.MaxShape[axis] = Unlimited
			}
		}
	}
}

func (d *Dataset) dimensionsByPath() map[string]Dimension {
	dimensions := map[string]Dimension{}
	for _, g := range d.Groups {
		for _, dimension := range g.Dimensions {
			dimensions[join(g.Path, dimension.Name)] = dimension
		}
	}
	return dimensions
}

// nearestDimension returns the path of the first dimension of that name, from the variable's group upwards.
func nearestDimension[T any](byPath map[string]T, v *Variable, name string) string {
	for group := path.Dir(v.Path); ; group = path.Dir(group) {
		_, found := byPath[join(group, name)]
		if found || group == "/" {
			return join(group, name)
		}
	}
}
