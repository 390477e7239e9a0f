package lossy

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Requirement is what must hold of decoded values. The zero value asks for every bit.
type Requirement struct {
	clauses []clause // all must hold
}

// clause is one term, or pointwise terms of which one must hold at each point.
type clause []term

type term struct {
	kind      kind
	value     float64
	low, high float64 // quadratic: where the bound falls to zero
	axis      string  // gradient: a dimension's name or index
	stride    int     // gradient: half the distance between the two points
	periodic  bool    // gradient: the axis wraps around
}

type kind uint8

const (
	// Pointwise bounds on the error.
	absolute kind = iota
	relative
	rangeRelative
	quadratic
	keepBits
	lossless
	// Pointwise conditions on the value.
	minimum
	maximum
	validMinimum
	validMaximum
	isovalue
	missing
	// Bounds that tie points together.
	meanAbsolute
	meanRelative
	meanRangeRelative
	bias
	gradient
)

var kindNames = []string{
	absolute: "abs", relative: "rel", rangeRelative: "range-rel", quadratic: "quadratic", keepBits: "keep-bits",
	lossless: "lossless", minimum: "min", maximum: "max", validMinimum: "valid-min", validMaximum: "valid-max",
	isovalue: "isovalue", missing: "missing", meanAbsolute: "mean-abs", meanRelative: "mean-rel",
	meanRangeRelative: "mean-range-rel", bias: "bias", gradient: "gradient",
}

func (k kind) pointwise() bool { return k <= missing }

// namesValue reports whether a term's number is a value of the field, and not the size of an error.
func (k kind) namesValue() bool { return minimum <= k && k <= missing }

// String returns the canonical spelling, which [Parse] reads back.
func (r Requirement) String() string {
	if len(r.clauses) == 0 {
		return kindNames[lossless]
	}
	return join(r.clauses, ",")
}

func (c clause) String() string { return join(c, "|") }

func (t term) String() string {
	if t.kind == lossless {
		return kindNames[lossless]
	}
	text := kindNames[t.kind] + "=" + spell(t.value)
	if t.kind == quadratic {
		text += "@" + spell(t.low) + ":" + spell(t.high)
	}
	if t.kind == gradient {
		text += "@" + t.axis
		if t.stride != 1 {
			text += ":" + strconv.Itoa(t.stride)
		}
		if t.periodic {
			text += ":periodic"
		}
	}
	return text
}

func spell(number float64) string { return strconv.FormatFloat(number, 'g', -1, 64) }

func join[T interface{ String() string }](parts []T, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
	}
	return strings.Join(texts, separator)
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

// Lossless reports whether r leaves values as they are: it says so, or none of its terms bounds an error.
func (r Requirement) Lossless() bool {
	bounded := false
	for t := range r.terms() {
		bounded = bounded || !t.kind.namesValue()
	}
	_, asked := r.alone(lossless)
	return asked || !bounded
}

// KeepBits returns how many mantissa bits r keeps, where it asks for bit rounding.
func (r Requirement) KeepBits() (int, bool) {
	t, found := r.alone(keepBits)
	return int(t.value), found
}

func (r Requirement) terms() iter.Seq[term] {
	return func(yield func(term) bool) {
		for _, c := range r.clauses {
			for _, t := range c {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// has reports whether any term is of one of those kinds.
func (r Requirement) has(kinds ...kind) bool {
	for t := range r.terms() {
		if slices.Contains(kinds, t.kind) {
			return true
		}
	}
	return false
}

// alone returns the term of that kind with the highest value among those that have no alternative.
func (r Requirement) alone(k kind) (highest term, found bool) {
	for _, c := range r.clauses {
		if len(c) == 1 && c[0].kind == k && (!found || c[0].value > highest.value) {
			highest, found = c[0], true
		}
	}
	return highest, found
}

// guarded reports whether r could be met by erasing a field, or a level of it.
func (r Requirement) guarded() bool {
	return r.has(rangeRelative, meanAbsolute, meanRelative, meanRangeRelative, bias)
}

// mapped returns a copy of r with every term changed.
func (r Requirement) mapped(change func(*term)) Requirement {
	clauses := make([]clause, len(r.clauses))
	for i, c := range r.clauses {
		clauses[i] = slices.Clone(c)
		for j := range c {
			change(&clauses[i][j])
		}
	}
	return Requirement{clauses}
}
