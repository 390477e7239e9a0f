package lossy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// Request is a requirement on the variables of that name. With an empty name it is on every measured field.
type Request struct {
	Variable string      `json:"variable"`
	Require  Requirement `json:"require"`
}

// Names reports whether the request names a variable, by its path or by its own name in any group.
func (r Request) Names(variable string) bool {
	return r.Variable == variable || r.Variable == "/"+variable || r.Variable == path.Base(variable)
}

// Resolved is a variable that may lose, with the requirement to record for it.
type Resolved struct {
	Variable *Variable   `json:"variable"`
	Recorded Requirement `json:"recorded"`
	// KeptBits is what CF's quantization attributes should say, or 0 where they do not apply.
	KeptBits int `json:"keep_bits"`
}

// Resolve returns, by name, the variables of a dataset that the requests let lose. All requests that name a variable
// hold for it, in place of those that name none. Unless forced, it refuses a variable that has lost before.
func Resolve(variables []Description, requests []Request, force bool) (map[string]Resolved, error) {
	if err := checkNames(variables, requests); err != nil {
		return nil, err
	}
	dataset := cf.NewDataset(variables)
	roles := dataset.Roles()
	resolved := map[string]Resolved{}
	for _, d := range variables {
		r, named := requirementOn(d.Name, requests)
		_, spared := roles[d.Name]
		if r.Lossless() || spared && !named {
			continue
		}
		if !d.HasPacking() {
			r = r.Without(requirement.StoredUnits)
		}
		v, err := describe(d, dataset, r)
		if err != nil {
			return nil, err
		}
		if v.Require.Lossless() {
			continue
		}
		if earlier := d.EarlierLoss(); earlier != "" && !force {
			return nil, fmt.Errorf("%w on %s: it is already lossy (%s), and errors would add up: "+
				"start from the original, or force it", ErrRequirement, d.Name, earlier)
		}
		v.Unnamed = !named
		resolved[d.Name] = Resolved{Variable: v, Recorded: r, KeptBits: roundedBits(d, r)}
	}
	return resolved, nil
}

// requirementOn joins the requests that name a variable, or failing that those that name none.
func requirementOn(variable string, requests []Request) (r Requirement, named bool) {
	var unnamed Requirement
	for _, request := range requests {
		if request.Variable == "" {
			unnamed = unnamed.And(request.Require)
		} else if request.Names(variable) {
			r = r.And(request.Require)
			named = true
		}
	}
	if !named {
		return unnamed, false
	}
	return r, true
}

// roundedBits returns how many mantissa bits d keeps, where r asks for plain bit rounding. Otherwise it returns 0.
// Any other term may give some points more bits, and the record of the rounding would then be false.
func roundedBits(d Description, r Requirement) int {
	for t := range r.Terms() {
		if t.Kind != requirement.KeepBits && t.Kind != requirement.Missing && t.Kind != requirement.BoundOnly {
			return 0
		}
	}
	bits, _ := r.KeepBits()
	if bits >= families.Precision(d.Type) {
		return 0
	}
	return bits
}

// checkNames returns an error for the first request that names none of the variables.
func checkNames(variables []Description, requests []Request) error {
	for _, request := range requests {
		named := func(d Description) bool { return request.Names(d.Name) }
		if request.Variable != "" && !slices.ContainsFunc(variables, named) {
			return fmt.Errorf("%w on %q: there is no numeric variable of that name, but there are: %s",
				ErrRequirement, request.Variable, someNames(variables))
		}
	}
	return nil
}

func someNames(variables []Description) string {
	const most = 20
	var names []string
	for _, d := range variables[:min(most, len(variables))] {
		names = append(names, d.Name)
	}
	if len(variables) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
