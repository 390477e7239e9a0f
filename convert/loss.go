package convert

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/requests"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// loss is a requirement on a variable, and what has been found so far.
type loss struct {
	lossy.Resolved
	given []lossy.Plan // the plans of an earlier run, or nil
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
	l.tally.Merge(outcome.Tally)
	if outcome.Plan != "" {
		index := chunkIndex(v, box)
		l.plans = append(l.plans, make([]lossy.Plan, max(index+1-len(l.plans), 0))...)
		l.plans[index] = outcome.Plan
	}
}

// namesNothing reports whether a request is for a variable that a dataset lacks.
func namesNothing(d *ncfile.Dataset, r requests.Stated) bool {
	return !r.IsPattern() && !slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool {
		return !v.IsBareDimension() && r.Names(source.Name(v))
	})
}

// unknownNames returns a complaint for each variable or dimension that the settings name and the dataset lacks.
func unknownNames(d *ncfile.Dataset, settings Settings) (complaints []string) {
	stated, _ := settings.requests() // They have been validated.
	for _, r := range stated {
		if namesNothing(d, r) {
			complaints = append(complaints, fmt.Sprintf("there is no variable %q", r.Variable))
		}
	}
	for name := range settings.Chunks {
		hasDimension := func(v *ncfile.Variable) bool { return slices.Contains(v.Dimensions, name) }
		if !slices.ContainsFunc(d.Variables, hasDimension) {
			complaints = append(complaints, fmt.Sprintf("there is no dimension %q", name))
		}
	}
	slices.Sort(complaints)
	return complaints
}

// resolveLosses returns the variables that may lose, by path, and notes for the user.
func resolveLosses(d *ncfile.Dataset, o Options) (map[string]*loss, []string, error) {
	stated, err := o.requests()
	if len(stated) == 0 {
		return nil, nil, err
	}
	// A file of a folder need not have every variable that is named.
	stated = slices.DeleteFunc(stated, func(r requests.Stated) bool { return namesNothing(d, r) })
	options := requests.Options{Catalogue: o.Catalogue, Force: o.Force}
	resolved, notes, err := requests.Resolve(source.DescribeAll(d), stated, options)
	if err != nil {
		return nil, nil, err
	}
	losses := map[string]*loss{}
	for name, r := range resolved {
		losses["/"+name] = &loss{Resolved: r}
	}
	if o.Plan != nil {
		for _, v := range o.Plan.Variables {
			if l := losses["/"+v.Name]; l != nil {
				l.given = v.Plans
			}
		}
	}
	return losses, notes, nil
}

// recordLoss gives a variable of d the attributes that say what it has lost, and removes those that no longer hold.
func recordLoss(d *ncfile.Dataset, v *ncfile.Variable, r lossy.Resolved) {
	record := cf.NewRecord(r.Recorded.String(), r.KeptBits, gridpress.Version)
	v.Remove(record.Remove...)
	setAttributes(v, record.Set)
	for name, attributes := range record.Containers {
		if slices.ContainsFunc(d.Variables, func(v *ncfile.Variable) bool { return source.Name(v) == name }) {
			continue
		}
		container := &ncfile.Variable{
			Type:   ncfile.NumberType(element.Int32),
			Values: ncfile.InMemory(make([]byte, element.Int32.Size()), nil),
		}
		container.Path = "/" + name
		setAttributes(container, attributes)
		d.Variables = append(d.Variables, container)
		if d.IsHDF5View() {
			d.Root().Links = append(slices.Clip(d.Root().Links), ncfile.Link{Name: name, Target: container.Path})
		}
	}
}

func setAttributes(v *ncfile.Variable, attributes []cf.Attribute) {
	for _, a := range attributes {
		switch value := a.Value.(type) {
		case string:
			v.Set(ncfile.TextAttribute(a.Name, value))
		case int32:
			v.Set(ncfile.NumberAttribute(a.Name, value))
		}
	}
}

// planLosses returns the variables that are to lose, by path, each with its survey.
func (c *conversion) planLosses() (map[string]*loss, error) {
	losses, notes, err := resolveLosses(c.source, c.Options)
	if err != nil {
		return nil, err
	}
	c.result.Notes = append(c.result.Notes, notes...)
	required := map[*ncfile.Variable]*lossy.Variable{}
	for _, v := range c.source.Variables {
		switch {
		case losses[v.Path] == nil:
		case v.Len() == 0:
			delete(losses, v.Path)
		case barelyWritten(v):
			c.note("%s keeps every bit, since almost none of it was ever written", source.Name(v))
			delete(losses, v.Path)
		default:
			required[v] = losses[v.Path].Variable
		}
	}
	if c.PlanOnly {
		return losses, nil
	}
	options := scan.Options{Threads: c.Threads}
	if !c.DryRun {
		options.SpillDir = filepath.Dir(c.Draft)
	}
	if err := survey(required, options, c.DryRun); err != nil {
		return nil, err
	}
	for v, variable := range required {
		if variable.Survey.Spares() {
			delete(losses, v.Path)
		}
	}
	return losses, nil
}

// survey gives each requirement what it must know of its whole variable. An estimate makes do with samples.
func survey(required map[*ncfile.Variable]*lossy.Variable, options scan.Options, sampled bool) error {
	s := scan.Start(options)
	for v, variable := range required {
		total := new(lossy.Survey)
		visit := func(box ncfile.Box, values []byte) (func() error, error) {
			found, err := variable.SurveyChunk(chunkOf(v, box, values))
			return func() error {
				total.Merge(found)
				return nil
			}, err
		}
		// Reading along the source's own chunks decodes each of them once.
		tile := v.Values.Grain()
		if tile == nil {
			tile = scan.TileOf(v)
		}
		if sampled {
			boxes, _ := samples(v, tile, sampledTiles)
			s.Slabs(v, slices.Values(boxes), tile, visit)
		} else {
			s.Variable(v, tile, visit)
		}
		s.Then(func() error {
			variable.Survey = total
			return nil
		})
	}
	return s.Wait()
}
