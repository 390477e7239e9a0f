package convert

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

// differences lists how a second file differs from a first.
type differences []string

func (d *differences) add(where, format string, values ...any) {
	*d = append(*d, where+": "+fmt.Sprintf(format, values...))
}

// same notes a difference unless two things print alike.
func (d *differences) same(where, what string, a, b any) bool {
	first, second := fmt.Sprint(a), fmt.Sprint(b)
	if first != second {
		d.add(where, "%s is %s, not %s", what, second, first)
	}
	return first == second
}

// match pairs items by name, and notes those without a partner. What gridpress adds may come and go.
func match[T any](d *differences, where, what string, a, b []T, name func(T) string, ordered bool, compare func(a, b T)) {
	index := make(map[string]int, len(b))
	for i, item := range b {
		index[name(item)] = i
	}
	last := -1
	for _, item := range a {
		i, found := index[name(item)]
		delete(index, name(item))
		switch {
		case isBookkeeping(name(item)):
		case !found:
			d.add(where, "%s %s is missing", what, name(item))
		default:
			if ordered && i < last {
				d.add(where, "%s %s is out of order", what, name(item))
			}
			last = i
			compare(item, b[i])
		}
	}
	for _, item := range b {
		if _, extra := index[name(item)]; extra && !isBookkeeping(name(item)) {
			d.add(where, "%s %s is not in the original", what, name(item))
		}
	}
}

func label(o *ncfile.Object) string {
	if o.Path == "/" {
		return "the root group"
	}
	return o.Path[1:]
}

// compareStructure compares all but values, and returns the pairs of variables whose values can be compared.
func compareStructure(a, b *ncfile.Dataset) (d differences, pairs [][2]*ncfile.Variable) {
	const file = "the file"
	if !bytes.Equal(a.UserBlock, b.UserBlock) {
		d.add(file, "the user block differs")
	}
	if !bytes.Equal(a.Trailer, b.Trailer) {
		d.add(file, "the bytes after the end of its data differ")
	}
	match(&d, file, "group", a.Groups, b.Groups, func(g *ncfile.Group) string { return g.Path }, false, d.compareGroups)
	match(&d, file, "type", a.Types, b.Types, func(t *ncfile.NamedType) string { return t.Path }, false, func(a, b *ncfile.NamedType) {
		d.same(label(&a.Object), "the type", a.Type.Name, b.Type.Name)
		d.compareObjects(a.Object, b.Object)
	})
	match(&d, file, "variable", a.Variables, b.Variables, func(v *ncfile.Variable) string { return v.Path }, false, func(a, b *ncfile.Variable) {
		if d.compareVariables(a, b) {
			pairs = append(pairs, [2]*ncfile.Variable{a, b})
		}
	})
	return d, pairs
}

func (d *differences) compareGroups(a, b *ncfile.Group) {
	where := label(&a.Object)
	match(d, where, "dimension", a.Dimensions, b.Dimensions, func(d ncfile.Dimension) string { return d.Name }, true, func(a, b ncfile.Dimension) {
		d.same(where, "the length of dimension "+a.Name, a.Length, b.Length)
		d.same(where, "whether dimension "+a.Name+" is unlimited", a.Unlimited, b.Unlimited)
	})
	match(d, where, "link", a.Links, b.Links, func(l ncfile.Link) string { return l.Name }, true, func(a, b ncfile.Link) {
		d.same(where, "link "+a.Name, []any{a.Kind, a.File, a.Target}, []any{b.Kind, b.File, b.Target})
	})
	d.compareObjects(a.Object, b.Object)
}

func (d *differences) compareVariables(a, b *ncfile.Variable) (comparable bool) {
	where, first, second := source.Name(a), a.Object, b.Object
	if b.Attribute(cf.RequirementAttribute) != nil {
		first.Remove(cf.LossAttributes...)
		second.Remove(cf.LossAttributes...)
	}
	d.compareObjects(first, second)
	d.same(where, "the list of dimensions", a.Dimensions, b.Dimensions)
	d.same(where, "the named type", a.TypePath, b.TypePath)
	d.same(where, "the fill value", a.Fill, b.Fill)
	comparable = d.same(where, "the type", a.Type.Name, b.Type.Name) && d.same(where, "the shape", a.Shape, b.Shape) &&
		d.same(where, "the number of values", a.Len(), b.Len())
	if comparable {
		d.same(where, "the largest shape", a.MaxShape, b.MaxShape)
	}
	return comparable
}

func (d *differences) compareObjects(a, b ncfile.Object) {
	where := label(&a)
	d.same(where, "the comment", a.Comment, b.Comment)
	match(d, where, "attribute", a.Attributes, b.Attributes, func(a ncfile.Attribute) string { return a.Name }, !a.Unordered, func(a, b ncfile.Attribute) {
		if a.Type.Name != b.Type.Name || a.TypePath != b.TypePath || a.Null != b.Null || !slices.Equal(a.Shape, b.Shape) || !bytes.Equal(a.Data, b.Data) {
			d.add(where, "attribute %s is %s, not %s", a.Name, show(b), show(a))
		}
	})
}

func show(a ncfile.Attribute) string {
	if text, ok := a.Text(); ok {
		return fmt.Sprintf("%.60q (%s)", text, a.Type.Name)
	}
	if numbers := a.Numbers(); numbers != nil {
		return fmt.Sprintf("%v (%s)", numbers[:min(len(numbers), 8)], a.Type.Name)
	}
	return fmt.Sprintf("%.40q (%s)", bytes.ReplaceAll(a.Data, []byte{0}, nil), a.Type.Name)
}
