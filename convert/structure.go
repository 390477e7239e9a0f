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

// matcher pairs the items of two lists by name.
type matcher[T any] struct {
	what    string // the kind of item, for messages
	name    func(T) string
	ordered bool
}

var (
	groupMatcher     = matcher[*ncfile.Group]{"group", func(g *ncfile.Group) string { return g.Path }, false}
	typeMatcher      = matcher[*ncfile.NamedType]{"type", func(t *ncfile.NamedType) string { return t.Path }, false}
	variableMatcher  = matcher[*ncfile.Variable]{"variable", func(v *ncfile.Variable) string { return v.Path }, false}
	dimensionMatcher = matcher[ncfile.Dimension]{"dimension", func(d ncfile.Dimension) string { return d.Name }, true}
	linkMatcher      = matcher[ncfile.Link]{"link", func(l ncfile.Link) string { return l.Name }, true}
	attributeMatcher = matcher[ncfile.Attribute]{"attribute", func(a ncfile.Attribute) string { return a.Name }, true}
)

// match calls compare on each pair, and notes the items without a partner. What gridpress adds may come and go.
func (m matcher[T]) match(d *differences, where string, a, b []T, compare func(a, b T)) {
	unmatched := make(map[string]int, len(b))
	for i, item := range b {
		unmatched[m.name(item)] = i
	}
	last := -1
	for _, item := range a {
		name := m.name(item)
		i, found := unmatched[name]
		delete(unmatched, name)
		switch {
		case isBookkeeping(name):
		case !found:
			d.add(where, "%s %s is missing", m.what, name)
		default:
			if m.ordered && i < last {
				d.add(where, "%s %s is out of order", m.what, name)
			}
			last = i
			compare(item, b[i])
		}
	}
	for _, item := range b {
		name := m.name(item)
		_, extra := unmatched[name]
		if extra && !isBookkeeping(name) {
			d.add(where, "%s %s is not in the original", m.what, name)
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
func compareStructure(a, b *ncfile.Dataset) (d differences, pairs []pair) {
	const file = "the file"
	if !bytes.Equal(a.UserBlock, b.UserBlock) {
		d.add(file, "the user block differs")
	}
	if !bytes.Equal(a.Trailer, b.Trailer) {
		d.add(file, "the bytes after the end of its data differ")
	}
	groupMatcher.match(&d, file, a.Groups, b.Groups, d.compareGroups)
	typeMatcher.match(&d, file, a.Types, b.Types, func(a, b *ncfile.NamedType) {
		d.same(label(&a.Object), "the type", a.Type.Name, b.Type.Name)
		d.compareObjects(a.Object, b.Object)
	})
	variableMatcher.match(&d, file, a.Variables, b.Variables, func(a, b *ncfile.Variable) {
		if d.compareVariables(a, b) {
			pairs = append(pairs, pair{a, b})
		}
	})
	return d, pairs
}

func (d *differences) compareGroups(a, b *ncfile.Group) {
	where := label(&a.Object)
	dimensionMatcher.match(d, where, a.Dimensions, b.Dimensions, func(a, b ncfile.Dimension) {
		d.same(where, "the length of dimension "+a.Name, a.Length, b.Length)
		d.same(where, "whether dimension "+a.Name+" is unlimited", a.Unlimited, b.Unlimited)
	})
	linkMatcher.match(d, where, a.Links, b.Links, func(a, b ncfile.Link) {
		d.same(where, "link "+a.Name, []any{a.Kind, a.File, a.Target}, []any{b.Kind, b.File, b.Target})
	})
	d.compareObjects(a.Object, b.Object)
}

// compareVariables reports whether the variables are alike enough for their values to be compared.
func (d *differences) compareVariables(a, b *ncfile.Variable) bool {
	where, first, second := source.Name(a), a.Object, b.Object
	if b.Attribute(cf.RequirementAttribute) != nil {
		first.Remove(cf.LossAttributes...)
		second.Remove(cf.LossAttributes...)
	}
	d.compareObjects(first, second)
	d.same(where, "the list of dimensions", a.Dimensions, b.Dimensions)
	d.same(where, "the named type", a.TypePath, b.TypePath)
	d.same(where, "the fill value", a.Fill, b.Fill)
	alike := d.same(where, "the type", a.Type.Name, b.Type.Name) &&
		d.same(where, "the shape", a.Shape, b.Shape) &&
		d.same(where, "the number of values", a.Len(), b.Len())
	if alike {
		d.same(where, "the largest shape", a.MaxShape, b.MaxShape)
	}
	return alike
}

func (d *differences) compareObjects(a, b ncfile.Object) {
	where := label(&a)
	d.same(where, "the comment", a.Comment, b.Comment)
	attributes := attributeMatcher
	attributes.ordered = !a.Unordered
	attributes.match(d, where, a.Attributes, b.Attributes, func(a, b ncfile.Attribute) {
		if !sameAttribute(a, b) {
			d.add(where, "attribute %s is %s, not %s", a.Name, show(b), show(a))
		}
	})
}

func sameAttribute(a, b ncfile.Attribute) bool {
	sameType := a.Type.Name == b.Type.Name && a.TypePath == b.TypePath
	sameShape := a.Null == b.Null && slices.Equal(a.Shape, b.Shape)
	return sameType && sameShape && bytes.Equal(a.Data, b.Data)
}

// show returns the start of an attribute's value, and its type.
func show(a ncfile.Attribute) string {
	const mostNumbers = 8
	text, isText := a.Text()
	if isText {
		return fmt.Sprintf("%.60q (%s)", text, a.Type.Name)
	}
	numbers := a.Numbers()
	if numbers != nil {
		return fmt.Sprintf("%v (%s)", numbers[:min(len(numbers), mostNumbers)], a.Type.Name)
	}
	return fmt.Sprintf("%.40q (%s)", bytes.ReplaceAll(a.Data, []byte{0}, nil), a.Type.Name)
}
