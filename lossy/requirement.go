package lossy

import (
	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// Requirement is what must hold of decoded values. Its String method gives the spelling that [Parse] reads back.
// The zero value asks for every bit.
type Requirement = requirement.Requirement

// ErrRequirement is wrapped by every error about a requirement's spelling, or about its fit to a variable.
var ErrRequirement = requirement.Err

// RequirementAttribute is where a lossy variable records its requirement, in physical units.
const RequirementAttribute = cf.RequirementAttribute

// Parse reads a requirement such as "mean-abs=1e-5,min=0" or "abs=0.01|rel=5%". Case and spaces do not matter.
func Parse(text string) (Requirement, error) { return requirement.Parse(text) }

// ParseScoped reads "[VAR:]REQUIREMENT". The name ends at the last colon before the first "=".
// It is empty where there is no such colon.
func ParseScoped(text string) (variable string, r Requirement, err error) {
	return requirement.ParseScoped(text)
}
