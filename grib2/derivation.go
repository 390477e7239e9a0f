package grib2

import "strings"

// A derivation makes a field's values something other than its parameter: a probability of a temperature is no
// temperature. GRIB gives both the same parameter numbers, and only other keys tell them apart.
type derivation struct {
	name  string
	units string // of the result, or sameUnits or squaredUnits
}

const (
	sameUnits    = "same"
	squaredUnits = "squared"
	noUnits      = "Numeric" // ecCodes' word
)

var (
	asProbability = derivation{"probability", "%"}
	asIndex       = derivation{"index", noUnits}
	asSpread      = derivation{"ensemble spread", sameUnits}
	asAnomaly     = derivation{"anomaly", sameUnits}
	asError       = derivation{"error", sameUnits}
	asDifference  = derivation{"difference", sameUnits}
)

// derivationKeys lists the values of keys that mark a derivation. The first key that does so decides.
var derivationKeys = []struct {
	name   string
	values map[int]derivation
}{
	{"typeOfRelationToReferenceDataset", map[int]derivation{ // code table 4.101
		0: asAnomaly, 1: {"standardized anomaly", noUnits}, 2: {"significance", "%"},
		20: asIndex, 21: asIndex, 23: asIndex, 24: asIndex,
	}},
	{"typeOfStatisticalProcessing", map[int]derivation{ // code table 4.10
		4: asDifference, 7: {"variance", squaredUnits}, 8: asDifference, 9: {"ratio", noUnits},
		10: {"standardized anomaly", noUnits}, 102: asIndex,
	}},
	{"derivedForecast", map[int]derivation{ // code table 4.7; those from 192 on are NCEP's
		2: asSpread, 3: {"normalized ensemble spread", noUnits}, 4: asSpread, 5: asIndex,
		7: {"ensemble interquartile range", sameUnits}, 10: {"ensemble variance", squaredUnits},
		197: {"climate percentile", "%"}, 198: asAnomaly, 199: asIndex,
	}},
	{"marsType", map[int]derivation{ // ECMWF's types
		12: asError, 13: asError, 15: asSpread, 16: asProbability, 18: asSpread, 27: asIndex, 28: asIndex,
		30: asProbability, 33: asDifference, 38: asIndex, 44: asSpread, 46: asSpread, 48: asSpread,
	}},
	{"typeOfGeneratingProcess", map[int]derivation{ // code table 4.3
		6: asError, 7: asError, 18: asDifference, 20: asDifference, 21: asDifference, 23: asAnomaly,
	}},
	{"timeRangeIndicator", map[int]derivation{rangeDifference: asDifference}},
	{"productIdentifier", map[int]derivation{11: asSpread, 12: {"normalized ensemble spread", noUnits}}}, // NCEP's
}

func (f *Field) derivation() (derivation, bool) {
	keys := f.Product.keys
	if keys.has("probabilityType") || keys.has("thresholdIndicator") {
		return asProbability, true
	}
	for _, key := range derivationKeys {
		code, present := keys.get(key.name)
		if how, found := key.values[code]; present && found {
			return how, true
		}
	}
	return derivation{}, false
}

// derive gives a parameter the units of what is derived from it, and takes away the plain quantity's standard name.
func (p *Parameter) derive(how derivation) {
	p.StandardName = ""
	// ecCodes has parameters of their own for some derived quantities, and those have the right units already.
	if strings.Contains(strings.ToLower(p.Name), how.name) && (how != asIndex || p.Units == noUnits) {
		return
	}
	p.derivation = how.name
	switch {
	case how.units == sameUnits || how.units == p.Units:
	case how.units != squaredUnits:
		p.baseUnits, p.Units = p.Units, how.units
	case p.Units != "":
		p.baseUnits, p.Units = p.Units, "("+p.Units+")**2"
	}
}
