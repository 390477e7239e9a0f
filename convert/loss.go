package convert

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// CF's record of bit rounding: two attributes on a variable, the first of which names a variable that holds the rest.
const (
	quantizationAttribute = "quantization"
	keptBitsAttribute     = "quantization_nsb"
	keptDigitsAttribute   = "quantization_nsd" // of other algorithms
	quantizationVariable  = "gridpress_quantization"
)

// loss is a requirement on a variable, and what has been found so far.
type loss struct {
	lossy.Resolved
	given []lossy.Plan // an earlier run's, or nil
	plans []lossy.Plan
	tally lossy.Tally
}

// chunkIndex numbers a variable's tiles in C order.
func chunkIndex(v *ncfile.Variable, box ncfile.Box) (index int) {
	tile := scan.TileOf(v)
	for axis, count := range scan.Grid(v.Shape, tile) {
		index = index*count + box.Start[axis]/tile[axis]
	}
	return index
}

func (l *loss) planAt(v *ncfile.Variable, box ncfile.Box) lossy.Plan {
	if index := chunkIndex(v, box); index < len(l.given) {
		return l.given[index]
	}
	return ""
}

func (l *loss) record(v *ncfile.Variable, box ncfile.Box, outcome gridpress.Outcome) {
	if l.tally.Merge(outcome.Tally); outcome.Plan != "" {
		index := chunkIndex(v, box)
		l.plans = append(l.plans, make([]lossy.Plan, max(index+1-len(l.plans), 0))...)
		l.plans[index] = outcome.Plan
	}
}

// Describe returns what decides how a requirement applies to a variable.
func Describe(v *ncfile.Variable) lossy.Description {
	d := lossy.Description{
		Name: v.Name(), Type: v.Type.Element, Dims: v.Dimensions, Shape: v.Shape,
		Text: map[string]string{}, Numbers: map[string][]float64{},
	}
	for _, a := range v.Attributes {
		if text, ok := a.Text(); ok {
			d.Text[a.Name] = text
		} else if numbers := a.Numbers(); numbers != nil {
			d.Numbers[a.Name] = numbers
		}
	}
	// Readers also mask netCDF's default fill value, or HDF5's own, which no attribute gives.
	if fill := v.Type.Floats(nil, v.Fill); len(fill) == 1 && fill[0] != 0 && !slices.Contains(d.Numbers["_FillValue"], fill[0]) {
		d.Numbers["_FillValue"] = append(d.Numbers["_FillValue"], fill[0])
	}
	return d
}

// describeGroups returns the descriptions of each group's variables, by the group's path.
func describeGroups(d *ncfile.Dataset) map[string][]lossy.Description {
	groups := map[string][]lossy.Description{}
	for _, v := range d.Variables {
		if !v.IsBareDimension() {
			groups[path.Dir(v.Path)] = append(groups[path.Dir(v.Path)], Describe(v))
		}
	}
	return groups
}

// names reports whether a user's name is the variable's path, or its name in any group.
func names(name string, v *ncfile.Variable) bool {
	return !v.IsBareDimension() && (name == v.Name() || strings.TrimPrefix(name, "/") == source.Name(v))
}

// unknownNames returns a complaint for each variable or dimension that the settings name and the dataset lacks.
func unknownNames(d *ncfile.Dataset, settings Settings) (complaints []string) {
	requests, _ := settings.requests() // they were validated
	for _, r := range requests {
		if r.Variable != "" && !slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool { return names(r.Variable, v) }) {
			complaints = append(complaints, fmt.Sprintf("there is no variable %q", r.Variable))
		}
	}
	for name := range settings.Chunks {
		if !slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool { return slices.Contains(v.Dimensions, name) }) {
			complaints = append(complaints, fmt.Sprintf("there is no dimension %q", name))
		}
	}
	slices.Sort(complaints)
	return complaints
}

// resolveLosses returns the variables that may lose, by path.
func resolveLosses(d *ncfile.Dataset, coordinates map[*ncfile.Variable]bool, o Options) (map[string]*loss, error) {
	requests, err := o.requests()
	if len(requests) == 0 {
		return nil, err
	}
	local := map[string][]lossy.Request{} // by group
	for _, v := range d.Variables {
		group, named := path.Dir(v.Path), false
		for _, r := range requests {
			if names(r.Variable, v) {
				local[group], named = append(local[group], lossy.Request{Variable: v.Name(), Require: r.Require}), true
			}
		}
		if coordinates[v] && !named && v.Type.Element != element.Bytes && !v.IsBareDimension() { // another group may be its only user
			local[group] = append(local[group], lossy.Request{Variable: v.Name()})
		}
	}
	unnamed := slices.DeleteFunc(requests, func(r lossy.Request) bool { return r.Variable != "" })
	losses := map[string]*loss{}
	for group, descriptions := range describeGroups(d) {
		resolved, err := lossy.Resolve(descriptions, append(local[group], unnamed...), o.Force)
		if err != nil {
			return nil, err
		}
		for name, r := range resolved {
			losses[path.Join(group, name)] = &loss{Resolved: r}
		}
	}
	if o.Plan != nil {
		for _, v := range o.Plan.Variables {
			if l := losses["/"+v.Name]; l != nil {
				l.given = v.Plans
			}
		}
	}
	return losses, nil
}

// recordLoss gives a variable of d the attributes that say what it has lost.
func recordLoss(d *ncfile.Dataset, v *ncfile.Variable, r lossy.Resolved) {
	v.Set(ncfile.TextAttribute(lossy.RequirementAttribute, r.Recorded.String()))
	if r.KeptBits == 0 {
		return
	}
	v.Remove(keptDigitsAttribute)
	v.Set(ncfile.TextAttribute(quantizationAttribute, quantizationVariable))
	v.Set(ncfile.NumberAttribute(keptBitsAttribute, int32(r.KeptBits)))
	if slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool { return source.Name(v) == quantizationVariable }) {
		return
	}
	container := &ncfile.Variable{Type: ncfile.NumberType(element.Int32), Values: ncfile.InMemory(make([]byte, 4), nil)}
	container.Path = "/" + quantizationVariable
	container.Set(ncfile.TextAttribute("algorithm", "bitround"))
	container.Set(ncfile.TextAttribute("implementation", "gridpress version "+Version))
	if d.Variables = append(d.Variables, container); d.IsHDF5View() {
		d.Root().Links = append(slices.Clip(d.Root().Links), ncfile.Link{Name: quantizationVariable, Target: container.Path})
	}
}

// survey gives each requirement what it must know of its whole variable.
func (c comparison) survey() error {
	s := scan.Start(scan.Options{Threads: c.scanning.Threads, SpillDir: c.scanning.SpillDir})
	for v, required := range c.required {
		if !required.NeedsSurvey() {
			continue
		}
		tile, total := scan.TileOf(v), new(lossy.Survey)
		if grain := v.Values.Grain(); grain != nil {
			tile = grain
		}
		s.Variable(v, tile, func(box ncfile.Box, values []byte) (func() error, error) {
			found, err := required.SurveyChunk(chunkOf(v, box, values))
			return func() error { total.Merge(found); return nil }, err
		})
		s.Then(func() error { required.Survey = total; return nil })
	}
	return s.Wait()
}
