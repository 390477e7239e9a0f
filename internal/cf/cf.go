// Package cf knows what the attributes of a netCDF variable mean: its fills and packing, its axes, whether it is a
// measured field or describes the grid, and which attributes a loss sets or removes. It follows the CF conventions,
// UGRID, and the habits of a few widely used models.
//
// This is the only place for such policy. The command calls it directly, and Python through the C ABI.
package cf

import (
	"path"
	"strings"

	"github.com/gridpress/gridpress/internal/element"
)

// Variable is what a file says of one variable.
type Variable struct {
	// Name is the variable's path without the leading slash, such as "t2m" or "surface/t2m".
	Name  string
	Type  element.Type
	Dims  []string
	Shape []int
	// Text holds the attributes that are text, and Numbers those that are numbers.
	Text    map[string]string
	Numbers map[string][]float64
}

// number returns the first value of a numeric attribute, or absent where there is none.
func (v Variable) number(attribute string, absent float64) float64 {
	if values := v.Numbers[attribute]; len(values) > 0 {
		return values[0]
	}
	return absent
}

func (v Variable) has(attribute string) bool {
	_, isText := v.Text[attribute]
	_, isNumber := v.Numbers[attribute]
	return isText || isNumber
}

// word returns a text attribute in lower case, without the blanks and NULs that Fortran programs pad it with.
func (v Variable) word(attribute string) string {
	return strings.ToLower(strings.Trim(v.Text[attribute], " \x00"))
}

// lowerName returns the variable's own name in lower case, without its group.
func (v Variable) lowerName() string { return strings.ToLower(path.Base(v.Name)) }

// isCoordinate reports whether v is a coordinate variable, which has the name of its only dimension.
func (v Variable) isCoordinate() bool {
	return len(v.Dims) == 1 && path.Base(v.Dims[0]) == path.Base(v.Name)
}

// Dataset is the variables of a file, in all its groups, with an index to find them by name.
type Dataset struct {
	variables []Variable
	byName    map[string][]Variable // by the name without the group
}

// NewDataset indexes the variables.
func NewDataset(variables []Variable) Dataset {
	d := Dataset{variables: variables, byName: map[string][]Variable{}}
	for _, v := range variables {
		name := path.Base(v.Name)
		d.byName[name] = append(d.byName[name], v)
	}
	return d
}

// find returns the variables that a name in one of from's attributes or dimensions may mean (CF, section 2.7).
// A path means one variable, and a bare name the nearest in from's group or above. Failing that, any namesake will do.
func (d Dataset) find(from Variable, name string) []Variable {
	namesakes := d.byName[path.Base(name)]
	for group := path.Dir("/" + from.Name); ; group = path.Dir(group) {
		wanted := path.Join(group, name)
		if path.IsAbs(name) {
			wanted = path.Clean(name)
		}
		for i, v := range namesakes {
			if path.Join("/", v.Name) == wanted {
				return namesakes[i : i+1]
			}
		}
		if group == "/" {
			return namesakes
		}
	}
}
