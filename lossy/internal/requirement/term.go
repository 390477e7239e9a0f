package requirement

import (
	"strconv"
	"strings"
)

// Kind says what a term bounds. The table in docs/lossy.md defines each kind.
type Kind uint8

// The kinds come in groups, whose order the methods of Kind rely on.
const (
	// These bound the error at each point.
	Absolute Kind = iota
	Relative
	RangeRelative
	Quadratic
	KeepBits
	Lossless

	// These compare each value with a value of the field.
	Minimum
	Maximum
	ValidMinimum
	ValidMaximum
	Isovalue
	Missing

	// These tie points together.
	MeanAbsolute
	MeanRelative
	MeanRangeRelative
	Bias
	Gradient

	// BoundOnly gives up everything that is not written in the requirement.
	BoundOnly
	// StoredUnits says that the terms are about stored values, whatever the attributes say that those stand for.
	StoredUnits
)

var kindNames = []string{
	Absolute:          "abs",
	Relative:          "rel",
	RangeRelative:     "range-rel",
	Quadratic:         "quadratic",
	KeepBits:          "keep-bits",
	Lossless:          "lossless",
	Minimum:           "min",
	Maximum:           "max",
	ValidMinimum:      "valid-min",
	ValidMaximum:      "valid-max",
	Isovalue:          "isovalue",
	Missing:           "missing",
	MeanAbsolute:      "mean-abs",
	MeanRelative:      "mean-rel",
	MeanRangeRelative: "mean-range-rel",
	Bias:              "bias",
	Gradient:          "gradient",
	BoundOnly:         "bound-only",
	StoredUnits:       "stored-units",
}

func (k Kind) String() string { return kindNames[k] }

// Pointwise reports whether a term of this kind can be decided at each point by itself.
func (k Kind) Pointwise() bool { return k <= Missing }

// NamesValue reports whether a term's number is a value of the field, and not the size of an error.
func (k Kind) NamesValue() bool { return Minimum <= k && k <= Missing }

// BoundsError reports whether a term of this kind limits how far values may move.
func (k Kind) BoundsError() bool { return !k.NamesValue() && k < BoundOnly }

func (k Kind) hasValue() bool { return k != Lossless && k < BoundOnly }

// IsMean reports whether a term of this kind bounds a sum of errors over the variable.
func (k Kind) IsMean() bool { return MeanAbsolute <= k && k <= Bias }

// Term is one bound or condition, such as "abs=0.01".
type Term struct {
	Kind  Kind
	Value float64

	// Low and High are the values at which a quadratic bound falls to zero.
	Low, High float64

	// Axis is the name or the index of a gradient's dimension.
	Axis string
	// Stride is half the distance between the two points of a gradient's difference.
	Stride int
	// Periodic says that a gradient's axis wraps around.
	Periodic bool
}

// String returns the canonical spelling.
func (t Term) String() string {
	if !t.Kind.hasValue() {
		return t.Kind.String()
	}
	text := t.Kind.String() + "=" + spell(t.Value)
	if t.Kind == Quadratic {
		text += "@" + spell(t.Low) + ":" + spell(t.High)
	}
	if t.Kind == Gradient {
		text += "@" + t.Axis
		if t.Stride != 1 {
			text += ":" + strconv.Itoa(t.Stride)
		}
		if t.Periodic {
			text += ":periodic"
		}
	}
	return text
}

// Clause is one term, or several pointwise terms of which one must hold at each point.
type Clause []Term

// String returns the canonical spelling.
func (c Clause) String() string { return join(c, "|") }

func spell(number float64) string { return strconv.FormatFloat(number, 'g', -1, 64) }

func join[T interface{ String() string }](parts []T, separator string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.String()
	}
	return strings.Join(texts, separator)
}
