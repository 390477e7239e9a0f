package ncfile

import (
	"io"
	"path"
	"slices"

	"github.com/gridpress/gridpress/internal/element"
)

// Format is the kind of file that a dataset came from, named as nccopy names it where it can.
type Format string

// The formats that this package reads and writes.
const (
	Classic  Format = "classic"
	Offset64 Format = "64-bit offset"
	CDF5     Format = "cdf5"
	NetCDF4  Format = "netCDF-4"
	HDF5     Format = "HDF5"
)

// IsClassic reports whether f is one of the netCDF-3 formats.
func (f Format) IsClassic() bool { return f == Classic || f == Offset64 || f == CDF5 }

// Dataset describes all that a file holds. It is in one of two views. In netCDF's, groups have Dimensions and
// variables name them. In HDF5's, groups have Links, and dimensions are the datasets and attributes that store them.
type Dataset struct {
	Format    Format
	Groups    []*Group // the root first, and parents before their children
	Variables []*Variable
	Types     []*NamedType      // HDF5's view only
	UserBlock []byte            // what precedes an HDF5 file's superblock
	Trailer   []byte            // what follows the end of the file's own data; see MaxTrailer
	Annex     *io.SectionReader // what [HDF5Writer.WriteAnnex] stored, or nil; a copy has other bytes there
	Release   func()            // frees what Values need; may be nil
}

// Close frees the file. Values cannot be read afterwards.
func (d *Dataset) Close() {
	if d.Release != nil {
		d.Release()
		d.Release = nil
	}
}

// Root returns the root group.
func (d *Dataset) Root() *Group { return d.Groups[0] }

// IsHDF5View tells the two views apart.
func (d *Dataset) IsHDF5View() bool { return d.Root().Links != nil }

// Object is what groups, variables and named types have in common.
type Object struct {
	Path       string // "/" for the root, "/t2m", "/group/t2m"
	Attributes []Attribute
	Comment    string // HDF5's object comment
	Unordered  bool   // the file does not record the order of attributes
}

// Name returns the last part of the path.
func (o *Object) Name() string { return path.Base(o.Path) }

// Attribute returns the attribute of that name, or nil.
func (o *Object) Attribute(name string) *Attribute {
	for i := range o.Attributes {
		if o.Attributes[i].Name == name {
			return &o.Attributes[i]
		}
	}
	return nil
}

// Text returns the text of an attribute, or "" if there is none.
func (o *Object) Text(name string) string {
	a := o.Attribute(name)
	if a == nil {
		return ""
	}
	text, _ := a.Text()
	return text
}

// Set puts an attribute last, in place of any of the same name. Copies of the object keep what they had.
func (o *Object) Set(a Attribute) {
	o.Remove(a.Name)
	o.Attributes = append(o.Attributes, a)
}

// Remove drops the attributes of those names. Copies of the object keep what they had.
func (o *Object) Remove(names ...string) {
	named := func(a Attribute) bool { return slices.Contains(names, a.Name) }
	o.Attributes = slices.DeleteFunc(slices.Clone(o.Attributes), named)
}

// Group is a folder of variables.
type Group struct {
	Object
	Dimensions     []Dimension // netCDF's view
	Links          []Link      // HDF5's view, where it is never nil
	unorderedLinks bool        // the file does not record the order of links
}

// Dimension is a named axis. Variables of its group, and of groups below, may use it.
type Dimension struct {
	Name      string
	Length    int
	Unlimited bool
}

// Link is a name in an HDF5 group.
type Link struct {
	Name   string
	Kind   LinkKind
	Target string // the path that it leads to
	File   string // for an external link
	utf8   bool
}

// LinkKind is numbered as H5L_type_t.
type LinkKind int

// The kinds of link.
const (
	HardLink     LinkKind = 0
	SoftLink     LinkKind = 1
	ExternalLink LinkKind = 64
)

// NamedType is a type that the file stores under a name of its own.
type NamedType struct {
	Object
	Type *Type
}

// Unlimited is the MaxShape of an axis that can grow without end.
const Unlimited = -1

// Variable is an array.
type Variable struct {
	Object
	Type       *Type
	TypePath   string   // the NamedType that it uses, if any
	Dimensions []string // a name for each axis; "" in an HDF5 file that gives none
	Shape      []int    // empty for a scalar
	MaxShape   []int    // nil if the same as Shape
	Null       bool     // it has no values at all, not even a scalar's one
	Storage    Storage
	Fill       []byte // what unwritten points hold, as Values would give it; nil for zeros
	Stored     int64  // bytes that the values take in the file
	Values     Values
	fillTime   *int32 // as H5D_fill_time_t; nil for HDF5's default
}

// Len returns the number of values.
func (v *Variable) Len() int {
	if v.Null {
		return 0
	}
	return Box{Count: v.Shape}.Len()
}

// Size returns the bytes that the values take in memory.
func (v *Variable) Size() int64 { return int64(v.Len()) * int64(v.Type.Size) }

// FillValues sets every value in dst to the variable's fill value.
func (v *Variable) FillValues(dst []byte) {
	if v.Fill == nil || !v.Type.IsFlat() {
		clear(dst)
		return
	}
	for filled := copy(dst, v.Fill); filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
}

// Values reads parts of a variable. It is safe for concurrent use.
type Values interface {
	// Read fills dst with the box, which lies inside the variable, in C order and the type's byte order.
	Read(box Box, dst []byte) error
	// Grain returns the shape of the pieces that are decoded whole, such as chunks, or nil if any box is cheap.
	// Callers read boxes that cover whole grains where they can, so no cache is needed.
	Grain() []int
}

// InMemory returns the Values of an array of that shape whose bytes are at hand.
func InMemory(data []byte, shape []int) Values { return memoryValues{data, WholeBox(shape)} }

type memoryValues struct {
	data  []byte
	whole Box
}

func (m memoryValues) Grain() []int { return nil }

func (m memoryValues) Read(box Box, dst []byte) error {
	if box.Len() > 0 {
		CopyOverlap(dst, box, m.data, m.whole, len(dst)/box.Len())
	}
	return nil
}

// Storage says how a variable lies in an HDF5 file.
type Storage struct {
	Chunks  []int    `json:"chunks,omitempty"` // nil if contiguous
	Filters []Filter `json:"filters,omitempty"`
	Compact bool     `json:"compact,omitempty"`
}

// Filter is one stage of a chunk's pipeline.
type Filter struct {
	ID       int      `json:"id"`
	Optional bool     `json:"optional,omitempty"`
	Params   []uint32 `json:"params,omitempty"`
}

// Has reports whether the pipeline holds that filter.
func (s Storage) Has(id int) bool {
	return slices.ContainsFunc(s.Filters, func(f Filter) bool { return f.ID == id })
}

// Type is the type of a variable or an attribute. Types are shared, and never change.
type Type struct {
	Name      string       // spells out the whole type: two types are the same if their names are
	Element   element.Type // Bytes unless it is a plain integer or IEEE float
	BigEndian bool
	Size      int // bytes in memory

	class    int
	half     bool      // a 16-bit float
	pointers []pointer // the places in a value that lead elsewhere
	id       hid       // HDF5's handle; 0 until needed for those that this package makes up
}

// IsFlat reports whether values are just their bytes, with no strings, sequences or references that lie elsewhere.
func (t *Type) IsFlat() bool { return len(t.pointers) == 0 }

// IsNumeric reports whether the filter can model values of the type.
func (t *Type) IsNumeric() bool { return t.Element != element.Bytes || t.half }
