// Package requirement is the language in which users say what must hold of decoded values. It reads and spells
// requirements, and answers questions about their terms. It never sees data. docs/lossy.md defines the language.
package requirement

import (
	"iter"
	"slices"
)

// Requirement is what must hold of decoded values: all of its clauses. The zero value asks for every bit.
type Requirement struct {
	clauses []Clause
}

// Of returns the requirement that all the terms hold.
func Of(terms ...Term) Requirement {
	var r Requirement
	for _, t := range terms {
		r.clauses = append(r.clauses, Clause{t})
	}
	return r
}

// String returns the canonical spelling, which [Parse] reads back.
func (r Requirement) String() string {
	if len(r.clauses) == 0 {
		return Lossless.String()
	}
	return join(r.clauses, ",")
}

// MarshalText returns the canonical spelling.
func (r Requirement) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText is [Parse].
func (r *Requirement) UnmarshalText(text []byte) (err error) {
	*r, err = Parse(string(text))
	return err
}

// And returns the requirement that both r and other hold.
func (r Requirement) And(other Requirement) Requirement {
	return Requirement{slices.Concat(r.clauses, other.clauses)}
}

// Lossless reports whether r leaves values as they are, because it says so or because no term bounds an error.
func (r Requirement) Lossless() bool {
	if _, asked := r.Alone(Lossless); asked {
		return true
	}
	for t := range r.Terms() {
		if t.Kind.BoundsError() {
			return false
		}
	}
	return true
}

// KeepBits returns how many mantissa bits r keeps, and whether it asks for bit rounding.
func (r Requirement) KeepBits() (int, bool) {
	t, found := r.Alone(KeepBits)
	return int(t.Value), found
}

// HasMeanOrRange reports whether a term is a mean over the whole variable, or a share of its range.
func (r Requirement) HasMeanOrRange() bool {
	return r.Has(RangeRelative, MeanAbsolute, MeanRelative, MeanRangeRelative, Bias)
}

// Clauses returns the clauses, which the caller must not change.
func (r Requirement) Clauses() []Clause { return r.clauses }

// Terms yields the terms of all clauses.
func (r Requirement) Terms() iter.Seq[Term] {
	return func(yield func(Term) bool) {
		for _, c := range r.clauses {
			for _, t := range c {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// Has reports whether any term is of one of the kinds.
func (r Requirement) Has(kinds ...Kind) bool {
	for t := range r.Terms() {
		if slices.Contains(kinds, t.Kind) {
			return true
		}
	}
	return false
}

// Alone looks for the terms of a kind that have no alternative, and returns the one with the highest value.
func (r Requirement) Alone(kind Kind) (highest Term, found bool) {
	for _, c := range r.clauses {
		if len(c) > 1 || c[0].Kind != kind {
			continue
		}
		if !found || c[0].Value > highest.Value {
			highest = c[0]
			found = true
		}
	}
	return highest, found
}

// Without returns r without the clauses of a kind that cannot be an alternative.
func (r Requirement) Without(kind Kind) Requirement {
	return Requirement{slices.DeleteFunc(slices.Clone(r.clauses), func(c Clause) bool { return c[0].Kind == kind })}
}

// Map returns a copy of r in which change has replaced every term.
func (r Requirement) Map(change func(Term) Term) Requirement {
	clauses := make([]Clause, len(r.clauses))
	for i, c := range r.clauses {
		for _, t := range c {
			clauses[i] = append(clauses[i], change(t))
		}
	}
	return Requirement{clauses}
}
