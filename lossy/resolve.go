package lossy

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// Request is a requirement on the variables of that name. With an empty name it is on every measured field, and with a
// pattern such as "q*" on the measured fields whose path or own name matches, as in [path.Match].
type Request struct {
	Variable string      `json:"variable"`
	Require  Requirement `json:"require"`
}

const wildcards = "*?["

// IsPattern reports whether the request is on the variables that match, of which there may be none.
func (r Request) IsPattern() bool {
	_, err := path.Match(r.Variable, "")
	return r.Variable == "" || strings.ContainsAny(r.Variable, wildcards) && err == nil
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
// hold for it. Failing those, the patterns that spell most of its name hold. Unless forced, Resolve refuses a variable
// that has lost before.
func Resolve(variables []Description, requests []Request, force bool) (map[string]Resolved, error) {
	asStated := func(request int, _ Description) (Requirement, error) { return requests[request].Require, nil }
	return ResolveEach(variables, requests, force, asStated)
}

// Chooser returns what the request of that index asks of one variable.
type Chooser func(request int, d Description) (Requirement, error)

// ResolveEach is [Resolve] for requests whose requirement differs from variable to variable.
func ResolveEach(variables []Description, requests []Request, force bool, choose Chooser) (map[string]Resolved, error) {
	if err := checkNames(variables, requests); err != nil {
		return nil, err
	}
	dataset := cf.NewDataset(variables)
	roles := dataset.Roles()
	resolved := map[string]Resolved{}
	for _, d := range variables {
		closest, named := requestsOn(d.Name, requests)
		_, spared := roles[d.Name]
		if spared && !named {
			continue
		}
		r, err := join(closest, d, choose)
		if err != nil {
			return nil, err
		}
		if r.Lossless() {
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

// requestsOn returns the indices of the requests that come closest to naming a variable, and whether they do name it.
func requestsOn(variable string, requests []Request) (closest []int, named bool) {
	best := 0
	for i, request := range requests {
		closeness := request.closeness(variable)
		if closeness > best {
			best, closest = closeness, nil
		}
		if closeness == best {
			closest = append(closest, i)
		}
	}
	return closest, best == byName
}

// These are the closeness of a request that does not apply to a variable, and of one that names it.
const (
	unrelated = -1
	byName    = math.MaxInt
)

// closeness returns, for a pattern that matches a variable, how many of its characters are not "*".
func (r Request) closeness(variable string) int {
	switch {
	case r.Variable == "":
		return 0
	case r.Names(variable):
		return byName
	case !r.IsPattern():
		return unrelated
	}
	for _, spelling := range []string{variable, "/" + variable, path.Base(variable)} {
		matches, _ := path.Match(r.Variable, spelling) // IsPattern has checked the pattern.
		if matches {
			return len(r.Variable) - strings.Count(r.Variable, "*")
		}
	}
	return unrelated
}

// join returns all that the requests ask of a variable.
func join(requests []int, d Description, choose Chooser) (all Requirement, err error) {
	for _, request := range requests {
		r, err := choose(request, d)
		if err != nil {
			return all, err
		}
		all = all.And(r)
	}
	return all, nil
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
		if !request.IsPattern() && !slices.ContainsFunc(variables, named) {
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
