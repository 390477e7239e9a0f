package grib2

import (
	"fmt"
	"slices"
)

// A label is something about a field that may change within a variable. It is kept as an attribute where a series
// agrees on it, and as a coordinate where it does not. Fields at one position that differ in a label are split by it.
type label struct {
	name  string
	value func(*Field) any // nil if the field has none
}

// labelKeys are the keys that are labels. For example, the type changes from an analysis to the forecast after it.
var labelKeys = []string{
	"marsType", "typeOfProcessedData", "marsStream", "marsClass", "typeOfEnsembleForecast", "typeOfGeneratingProcess",
	"generatingProcessIdentifier", "backgroundProcess", "numberOfForecastsInEnsemble",
	"productionStatusOfProcessedData", "significanceOfReferenceTime", "tablesVersion", "localTablesVersion",
	"timeRangeIndicator", "typeOfTimeIncrement", "numberIncludedInAverage", "modelVersionDate",
	"forecastProbabilityNumber", "totalNumberOfForecastProbabilities", "innerLengthOfTimeRange",
	"innerIndicatorOfUnitForTimeRange", "innerTypeOfTimeIncrement", "localDefinitionNumber", "verifyingMonth",
	"forecastMonth", "referenceDate",
}

var isLabelKey = setOf(labelKeys...)

// isDateKey has the labels that follow from the date, and so will differ in the next run.
var isDateKey = setOf("numberIncludedInAverage", "modelVersionDate", "verifyingMonth", "referenceDate")

// labels are those that depend on a field's kind alone, in the order in which they are tried to split a series.
var labels = func() []label {
	all := []label{
		{"expver", func(f *Field) any { return unlessEmpty(f.Product.Experiment) }},
		{"dataType", func(f *Field) any { return unlessEmpty(f.dataType()) }},
	}
	for _, name := range labelKeys {
		all = append(all, keyLabel(name))
	}
	return all
}()

// windowLabel is always a coordinate: where files are joined, an attribute would label them all with the first's.
var windowLabel = label{"window", func(f *Field) any { return f.Product.Window.Seconds() }}

func keyLabel(name string) label {
	return label{name, func(f *Field) any {
		if value, found := f.Product.keys.get(name); found {
			return value
		}
		return nil
	}}
}

func unlessEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (l label) text(f *Field) string {
	if value := l.value(f); value != nil {
		return fmt.Sprint(value)
	}
	return "none"
}

func (l label) varies(fields []*Field) bool {
	first := l.value(fields[0])
	return slices.ContainsFunc(fields[1:], func(f *Field) bool { return l.value(f) != first })
}

// oneOfEachKind returns the first field of each kind. A long series has few kinds, so this saves looking at the rest.
func oneOfEachKind(fields []*Field) (firsts []*Field) {
	seen := map[*Kind]bool{}
	for _, f := range fields {
		if !seen[f.Product.Kind] {
			seen[f.Product.Kind] = true
			firsts = append(firsts, f)
		}
	}
	return firsts
}

// findLabels works out which labels of a series become coordinates, and which of its unread octets never change.
func (s *series) findLabels() {
	first := s.fields[0]
	hasWindow := func(f *Field) bool { return f.Product.Window != 0 }
	if first.Product.err == nil && first.StepType() != instant || slices.ContainsFunc(s.fields, hasWindow) {
		s.varying = append(s.varying, windowLabel)
	}
	kinds := oneOfEachKind(s.fields)
	for _, label := range labels {
		if label.varies(kinds) || s.alongTime && isDateKey[label.name] && label.value(first) != nil {
			s.varying = append(s.varying, label)
		}
	}
	places := differingOctets(kinds)
	if len(places) > 0 {
		s.varying = append(s.varying, unreadLabel(places))
	}
	for _, one := range first.Product.unread {
		if !slices.Contains(places, one.octetPlace) {
			s.unread = append(s.unread, one)
		}
	}
}

// hasCoordinate reports whether a label of the series is a coordinate, and so no attribute.
func (s *series) hasCoordinate(l label) bool {
	return slices.ContainsFunc(s.varying, func(other label) bool { return other.name == l.name })
}
