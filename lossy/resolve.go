package lossy

import (
	"fmt"
	"slices"
	"strings"
)

// Request is a requirement on the variable of that name, or on all that are not spared where the name is empty.
type Request struct {
	Variable string      `json:"variable"`
	Require  Requirement `json:"require"`
}

// Resolved is a variable that may lose, with the requirement to record for it.
type Resolved struct {
	Variable *Variable   `json:"variable"`
	Recorded Requirement `json:"recorded"`
	// KeptBits is what CF's quantization attributes should say, or 0 where they do not apply.
	KeptBits int `json:"keep_bits"`
}

// Resolve returns, by name, the variables of group that requests let lose. All requests that name a variable hold for
// it, in place of those that name none. Unless forced, it refuses a variable that has lost before.
func Resolve(group []Description, requests []Request, force bool) (map[string]Resolved, error) {
	asked := map[string]Requirement{}
	for _, request := range requests {
		if name := request.Variable; name != "" && !slices.ContainsFunc(group, func(d Description) bool { return d.Name == name }) {
			return nil, fmt.Errorf("%w on %q: there is no numeric variable of that name, but there are: %s", ErrRequirement, name, someNames(group))
		}
		asked[request.Variable] = asked[request.Variable].And(request.Require)
	}
	spared, coordinates := Spared(group), slices.DeleteFunc(slices.Clone(group), func(d Description) bool { return !d.isVertical() })
	resolved := map[string]Resolved{}
	for _, d := range group {
		r, named := asked[d.Name]
		if !named && spared[d.Name] == "" {
			r = asked[""]
		}
		if r.Lossless() {
			continue
		}
		v, err := Describe(d, coordinates, r)
		if err != nil {
			return nil, err
		}
		if v.Require.Lossless() {
			continue
		}
		if earlier, lost := d.Text[RequirementAttribute]; lost && !force {
			return nil, fmt.Errorf("%w on %s: it is already lossy (%s), and errors would add up: start from the original, or force it",
				ErrRequirement, d.Name, earlier)
		}
		bits, _ := v.Require.KeepBits()
		if bits >= precision(d.Type) {
			bits = 0
		}
		resolved[d.Name] = Resolved{v, r, bits}
	}
	return resolved, nil
}

func someNames(group []Description) string {
	const most = 20
	var names []string
	for _, d := range group[:min(most, len(group))] {
		names = append(names, d.Name)
	}
	if len(group) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
