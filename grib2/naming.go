package grib2

import (
	"fmt"
	"slices"
	"strings"
)

// claim returns a name that nothing else in the dataset has: the one given, or that with a number.
func (b *builder) claim(name string) string {
	b.taken[name]++
	if b.taken[name] > 1 {
		return b.claim(fmt.Sprint(name, "_", b.taken[name]))
	}
	return name
}

// nameSeries adds to a name that several series share what tells them apart, such as prate and prate_avg.
func (b *builder) nameSeries(all []*series) {
	nameOf := func(s *series) string { return s.name }
	for _, s := range all {
		s.name = s.parameter.VariableName
	}
	for _, alike := range partition(all, nameOf) {
		for _, suffixOf := range suffixes(alike) {
			for _, same := range partition(alike, nameOf) {
				addSuffixes(same, suffixOf)
			}
		}
		for _, s := range alike {
			s.name = b.claim(s.name)
		}
	}
}

// addSuffixes adds to the names of some series a suffix, if that is not the same for all.
func addSuffixes(all []*series, suffixOf func(*series) string) {
	if len(all) == 1 || len(partition(all, suffixOf)) == 1 {
		return
	}
	for _, s := range all {
		if suffix := suffixOf(s); suffix != "" {
			s.name = identifier(s.name + "_" + strings.ReplaceAll(suffix, "-", "m"))
		}
	}
}

// tellingKeys say most about how variables of one parameter differ, so names take them before any other key.
var tellingKeys = []string{
	"derivedForecast", "probabilityType", "scaledValueOfLowerLimit", "scaledValueOfUpperLimit", "constituentType",
	"aerosolType", "scaledValueOfFirstSize", "scaledValueOfFirstWavelength", "statisticalProcess",
	"scaledValueOfCentralWaveNumber", "lowerThreshold", "upperThreshold",
}

// suffixes returns the ways to tell series of one name apart, the best first. They cover everything in an identity that
// has a short text, so that a name does not depend on the order of the fields.
func suffixes(alike []*series) []func(*series) string {
	if len(alike) == 1 {
		return nil
	}
	ways := []func(*series) string{
		func(s *series) string { return strings.TrimPrefix(s.fields[0].StepType(), instant) },
		func(s *series) string { return s.split },
	}
	for _, name := range tellingKeys {
		ways = append(ways, keySuffix(name))
	}
	ways = append(ways, derivedTypeSuffix(alike))
	var others []string
	for _, s := range alike {
		for _, key := range s.fields[0].Product.keys {
			if isIdentityKey(key.name) && !slices.Contains(others, key.name) {
				others = append(others, key.name)
			}
		}
	}
	slices.Sort(others)
	for _, name := range others {
		ways = append(ways, keySuffix(name))
	}
	return append(ways,
		func(s *series) string { return fmt.Sprint("centre", s.fields[0].Centre) },
		func(s *series) string { return fmt.Sprint("subCentre", s.fields[0].SubCentre) },
		func(s *series) string { return fmt.Sprint("template", s.fields[0].Product.Template) },
	)
}

func keySuffix(name string) func(*series) string {
	return func(s *series) string {
		if value, found := s.fields[0].Product.keys.get(name); found && value != missingKey {
			return fmt.Sprint(strings.TrimPrefix(name, "scaledValueOf"), value)
		}
		return ""
	}
}

// derivedTypeSuffix tells apart series of which some are derived, as an ensemble's spread is beside its mean: by their
// type of data if they have one, or else by the derivation.
func derivedTypeSuffix(alike []*series) func(*series) string {
	derivation := func(s *series) string { return s.parameter.derivation }
	dataType := func(s *series) string { return "dataType" + s.fields[0].dataType() }
	derivations := len(partition(alike, derivation))
	if derivations > 1 && len(partition(alike, dataType)) >= derivations {
		return dataType
	}
	return derivation
}
