package convert

import (
	"path"
	"strings"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// coordinatesOf returns the variables that readers need to make sense of the others.
func coordinatesOf(d *ncfile.Dataset) map[*ncfile.Variable]bool {
	named, coordinates := map[string]bool{}, map[*ncfile.Variable]bool{}
	note := func(names string) {
		for name := range strings.FieldsSeq(names) {
			named[path.Base(name)] = true
		}
	}
	for _, g := range d.Groups {
		note(g.Text("coordinates"))
	}
	for _, v := range d.Variables {
		if note(v.Text("coordinates")); len(v.Shape) == 1 {
			note(v.Text("bounds") + " " + v.Text("climatology"))
		}
	}
	for _, v := range d.Variables {
		coordinates[v] = named[v.Name()] || v.IsScale() || len(v.Shape) == 1 && v.Dimensions[0] == v.Name()
	}
	return coordinates
}

// editable returns a copy of a dataset whose groups and variables can be changed.
func editable(d *ncfile.Dataset) *ncfile.Dataset {
	out := *d
	out.Groups, out.Variables, out.Release = nil, nil, nil
	for _, g := range d.Groups {
		out.Groups = append(out.Groups, new(*g))
	}
	for _, v := range d.Variables {
		out.Variables = append(out.Variables, new(*v))
	}
	return &out
}
