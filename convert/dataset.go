package convert

import (
	"path"
	"strings"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// coordinatesOf returns the variables that readers need to make sense of the others.
func coordinatesOf(d *ncfile.Dataset) map[*ncfile.Variable]bool {
	named := map[string]bool{}
	note := func(names string) {
		for name := range strings.FieldsSeq(names) {
			named[path.Base(name)] = true
		}
	}
	for _, g := range d.Groups {
		note(g.Text("coordinates"))
	}
	for _, v := range d.Variables {
		note(v.Text("coordinates"))
		if len(v.Shape) == 1 {
			note(v.Text("bounds") + " " + v.Text("climatology"))
		}
	}
	coordinates := map[*ncfile.Variable]bool{}
	for _, v := range d.Variables {
		namedAsItsDimension := len(v.Shape) == 1 && v.Dimensions[0] == v.Name()
		coordinates[v] = named[v.Name()] || v.IsScale() || namedAsItsDimension
	}
	return coordinates
}

// editable returns a copy of a dataset whose groups and variables can be changed.
func editable(d *ncfile.Dataset) *ncfile.Dataset {
	out := *d
	out.Groups = nil
	out.Variables = nil
	out.Release = nil
	for _, g := range d.Groups {
		out.Groups = append(out.Groups, new(*g))
	}
	for _, v := range d.Variables {
		out.Variables = append(out.Variables, new(*v))
	}
	return &out
}
