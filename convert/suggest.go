package convert

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/internal/suggest"
	"github.com/gridpress/gridpress/lossy"
)

// leastGain is how many times smaller than lossless a variable must become for its loss to be suggested.
const leastGain = 1.1

// Suggestions are cautious requirements for the variables of a file. Their sizes are estimated from samples.
type Suggestions struct {
	Input      string `json:"input"`
	InputBytes int64  `json:"input_bytes"`
	// OutputBytes is the size of the file under all the suggestions, and LosslessBytes its size under none.
	OutputBytes   int64        `json:"output_bytes"`
	LosslessBytes int64        `json:"lossless_bytes"`
	Variables     []Suggestion `json:"variables"`
}

// Suggestion is the requirement for one numeric variable.
type Suggestion struct {
	// Name names this variable alone in a requirement.
	Name        string `json:"name"`
	LongName    string `json:"long_name,omitempty"`
	Units       string `json:"units,omitempty"`
	Requirement string `json:"requirement"`
	Reason      string `json:"reason"`
	// The ratios are to the size of the values in memory. They and the errors are there if the variable is to lose.
	Ratio         float64       `json:"ratio,omitempty"`
	LosslessRatio float64       `json:"lossless_ratio,omitempty"`
	Errors        *lossy.Report `json:"errors,omitempty"`
}

// Suggest reads all of a file's values, and proposes a requirement for each numeric variable. Of the options it uses
// Level, Threads, Progress and Launch.
func Suggest(ctx context.Context, input string, o Options) (Suggestions, error) {
	o = Options{Settings: Settings{Level: o.Level}, Threads: o.Threads, Progress: o.Progress, Launch: o.Launch}
	answer, err := o.ask(ctx, request{Task: suggesting, Path: input})
	if err != nil {
		return Suggestions{}, err
	}
	o.DryRun = true
	o.Progress = nil
	exact, err := Compress(ctx, input, "", o)
	if err != nil {
		return Suggestions{}, err
	}
	for _, s := range answer.Suggestions {
		if s.Requirement != suggest.Lossless {
			o.Require = append(o.Require, s.Name+":"+s.Requirement)
		}
	}
	lost, err := Compress(ctx, input, "", o)
	if err != nil {
		return Suggestions{}, err
	}

	all := Suggestions{Input: input, InputBytes: exact.InputBytes, Variables: listed(answer.Suggestions)}
	all.OutputBytes, all.LosslessBytes = lost.OutputBytes, exact.OutputBytes
	before, after := resultsByName(exact), resultsByName(lost)
	for i := range all.Variables {
		s := &all.Variables[i]
		name := strings.TrimPrefix(s.Name, "/")
		if s.Requirement != suggest.Lossless && !s.weigh(before[name], after[name]) {
			all.OutputBytes += before[name].StoredBytes - after[name].StoredBytes
		}
	}
	return all, nil
}

func resultsByName(r Result) map[string]VariableResult {
	results := map[string]VariableResult{}
	for _, v := range r.Variables {
		results[v.Name] = v
	}
	return results
}

// weigh adds what a suggestion is expected to give, or withdraws it where that is too little.
func (s *Suggestion) weigh(exact, lost VariableResult) (kept bool) {
	if lost.Report == nil || ratio(exact.StoredBytes, lost.StoredBytes) < leastGain {
		s.Reason = "A cautious bound, " + s.Requirement + ", would save almost nothing."
		s.Requirement = suggest.Lossless
		return false
	}
	s.Ratio = ratio(lost.Bytes, lost.StoredBytes)
	s.LosslessRatio = ratio(exact.Bytes, exact.StoredBytes)
	s.Errors = lost.Report
	listFailures(s.Errors)
	return true
}

// suggestAll runs in the worker.
func suggestAll(d *ncfile.Dataset, o Options) ([]Suggestion, error) {
	described := source.DescribeAll(d)
	dataset := cf.NewDataset(described)
	roles := dataset.Roles()
	namesakes := map[string]int{}
	for _, v := range described {
		namesakes[path.Base(v.Name)]++
	}
	variables := slices.DeleteFunc(slices.Clone(d.Variables), func(v *ncfile.Variable) bool {
		// A requirement cannot name a variable that has "=" in its name.
		return v.IsBareDimension() || !v.Type.IsNumeric() || strings.Contains(v.Path, "=")
	})
	suggestions := make([]Suggestion, len(variables))
	var fields []*ncfile.Variable
	places := map[*ncfile.Variable]*Suggestion{}
	for i, v := range variables {
		description, out := source.Describe(v), &suggestions[i]
		*out = Suggestion{Name: description.Name, Units: v.Text("units")}
		out.LongName = cmp.Or(v.Text("long_name"), v.Text("description")) // WRF writes the second.
		if namesakes[description.Name] > 1 {
			out.Name = "/" + description.Name
		}
		found, decided := suggest.FromAttributes(description, roles[description.Name])
		if !decided && barelyWritten(v) {
			found, decided = suggest.Exact("Almost none of it was ever written."), true
		}
		out.Requirement, out.Reason = found.Require, found.Reason
		if !decided {
			fields = append(fields, v)
			places[v] = out
		}
	}
	err := measureFields(fields, dataset, o, func(v *ncfile.Variable, found suggest.Suggestion) {
		places[v].Requirement, places[v].Reason = found.Require, found.Reason
	})
	return suggestions, err
}

// measureFields reads each field twice: for the fill values that nobody declared, and then for all its other values.
func measureFields(
	fields []*ncfile.Variable, dataset cf.Dataset, o Options, use func(*ncfile.Variable, suggest.Suggestion),
) error {
	var work int64
	surveyed := map[*ncfile.Variable]*lossy.Variable{}
	for _, v := range fields {
		work += 2 * v.Size()
		// Any bound will do, since only the survey is wanted.
		anyBound, _ := lossy.Parse("abs=1")
		var err error
		surveyed[v], err = lossy.Describe(source.Describe(v), nil, anyBound)
		if err != nil {
			return err
		}
	}
	options := scan.Options{Threads: o.Threads, Progress: o.progressOf(work, work/2)}
	if err := survey(surveyed, options, false); err != nil {
		return err
	}

	s := scan.Start(options)
	for _, v := range fields {
		description := source.Describe(v)
		missing := slices.Concat(description.Numbers["missing_value"], surveyed[v].Survey.Outliers())
		description.Numbers["missing_value"] = missing
		levelAxis := dataset.VerticalAxis(description)
		measures := suggest.New(description, levelAxis)
		s.Variable(v, measuringTile(v, levelAxis), func(box ncfile.Box, values []byte) (func() error, error) {
			part := measures.Measure(box.Start, box.Count, v.Type.Floats(nil, values))
			return func() error {
				measures.Merge(part)
				return nil
			}, nil
		})
		s.Then(func() error {
			use(v, measures.Suggest())
			return nil
		})
	}
	return s.Wait()
}

// measuringTile returns a box in which points have neighbours along every axis but the vertical. It is made of whole
// chunks of the source where those are small, so that each is decoded once.
func measuringTile(v *ncfile.Variable, levelAxis int) []int {
	const leastLength, mostPoints = 3, 1 << 22
	tile := slices.Clone(v.Shape)
	for axis, length := range v.Values.Grain() {
		if axis != levelAxis {
			length *= (leastLength + length - 1) / length
		}
		tile[axis] = min(tile[axis], length)
	}
	for scan.Points(tile) > mostPoints {
		longest := slices.Index(tile, slices.Max(tile))
		tile[longest] = (tile[longest] + 1) / 2
	}
	return tile
}
