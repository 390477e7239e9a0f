package grib2

import "slices"

// Centres put keys of their own in section 2 of edition 2, and from octet 41 on in section 1 of edition 1.

// Centres (common code table C-11).
const (
	centreNCEP  = 7
	centreECMWF = 98
)

// cosmoCentres write the local section of DWD's models: DWD, Italy's service, MeteoSwiss and the consortium.
var cosmoCentres = []int{78, 80, 215, 250}

// fromECMWF reports whether a field follows ECMWF's conventions, as other centres' fields in its archive do too.
func (f *Field) fromECMWF() bool { return f.Centre == centreECMWF || f.SubCentre == centreECMWF }

// localKey is an unsigned key of a local definition. A key without a name is left unread.
type localKey struct {
	name string
	size int
}

// memberKey is the name under which the lists of keys give [Product.Member].
const memberKey = "number"

var (
	ensembleKeys = []localKey{{memberKey, 1}, {"numberOfForecastsInEnsemble", 1}}
	systemKeys   = []localKey{{"systemNumber", 2}, {"methodNumber", 2}}
	seasonalKeys = slices.Concat([]localKey{{memberKey, 2}}, systemKeys)
	monthlyKeys  = append(slices.Clip(seasonalKeys), localKey{"verifyingMonth", 4}, localKey{"", 1},
		localKey{"forecastMonth", 2})
	clusterKeys   = []localKey{{"clusterNumber", 1}}
	iterationKeys = []localKey{{"iterationNumber", 1}}
	componentKeys = []localKey{{"componentIndex", 1}}
	vectorKeys    = []localKey{{"forecastOrSingularVectorNumber", 2}}
)

func ensembleAnd(keys ...localKey) []localKey { return slices.Concat(ensembleKeys, keys) }

// ecmwfKeys1 has what follows the archive's labels in ECMWF's local definitions of edition 1.
var ecmwfKeys1 = map[int][]localKey{
	1: ensembleKeys, 17: ensembleKeys, 19: ensembleKeys, 27: ensembleKeys, 28: ensembleKeys, 30: ensembleKeys,
	31: ensembleKeys, 36: ensembleKeys, 40: ensembleKeys, 49: ensembleKeys, 50: ensembleKeys,
	2: clusterKeys, 29: clusterKeys, 32: clusterKeys,
	7: iterationKeys, 20: iterationKeys, 38: iterationKeys,
	9: vectorKeys, 21: vectorKeys,
	12: monthlyKeys, 16: monthlyKeys, 23: monthlyKeys,
	25: componentKeys, 39: componentKeys,
	13: ensembleAnd(localKey{"directionNumber", 1}, localKey{"frequencyNumber", 1}),
	14: ensembleAnd(localKey{"channelNumber", 1}),
	15: seasonalKeys,
	18: ensembleAnd(localKey{"dataOrigin", 1}),
	24: {{"satelliteIdentifier", 2}, {"instrumentIdentifier", 2}, {"channelNumber", 2}},
	26: ensembleAnd(localKey{"referenceDate", 4}),
	37: ensembleAnd(localKey{"channelNumber", 1}),
}

// ecmwfKeys2 is the same for edition 2.
var ecmwfKeys2 = map[int][]localKey{
	7: iterationKeys, 20: iterationKeys, 38: iterationKeys,
	9: vectorKeys, 21: vectorKeys,
	12: systemKeys, 15: systemKeys, 16: systemKeys,
	14: {{"channelNumber", 4}}, 37: {{"channelNumber", 4}},
	25: componentKeys, 39: componentKeys,
	18: {{"dataOrigin", 1}},
	24: {{"channelNumber", 2}},
	26: {{"referenceDate", 4}},
}

// localKeys reads as many of some keys as the section has room for.
func (r *keyReader) localKeys(keys []localKey) {
	for _, key := range keys {
		switch {
		case r.octet-1+key.size > len(r.section):
			return
		case key.name == "":
			r.skip(key.size)
		case key.name == memberKey:
			r.product.Member = r.unsigned(key.size)
		default:
			r.key(key.name, key.size)
		}
	}
}

// archiveLabels reads what all of ECMWF's local definitions start with. Their sizes differ between the editions.
func (r *keyReader) archiveLabels(size int) (definition, stream int) {
	const experimentSize = 4
	definition = r.key("localDefinitionNumber", size)
	r.key("marsClass", size)
	r.key("marsType", size)
	stream = r.key("marsStream", 2)
	r.product.Experiment = printable(r.section[r.take(experimentSize)-1:][:experimentSize])
	return definition, stream
}

// parseLocalUse reads section 2 of edition 2.
func (p *parser) parseLocalUse(f *Field, s octets, _ span) error {
	const ecmwfLabelsEnd = 17
	r := p.keys.start(f, s, 6)
	switch {
	case f.Centre == centreECMWF && len(s) >= ecmwfLabelsEnd:
		definition, _ := r.archiveLabels(2)
		r.localKeys(ecmwfKeys2[definition])
	case slices.Contains(cosmoCentres, f.Centre):
		dropCreationTime(r)
	}
	r.finish(sectionLocalUse)
	return nil
}

// dropCreationTime passes over where and when a message of DWD's models was written, which says nothing of its field.
func dropCreationTime(r *keyReader) {
	const firstDefinition, lastDefinition, hostSize = 252, 254, 1
	if r.section.at(r.octet) == 0 { // some writers give the definition's number two octets
		r.skip(1)
	}
	definition := r.section.at(r.octet)
	if definition >= firstDefinition && definition <= lastDefinition {
		r.key("localDefinitionNumber", 1)
		r.take(hostSize + dateSize)
	}
}

// readLocalUse1 reads section 1 of edition 1 from octet 41 on.
func readLocalUse1(r *keyReader) {
	const ecmwfLeast, ncepLeast, ncepEnsemble = 52, 45, 1
	f, s := r.field, r.section
	switch {
	case f.fromECMWF() && len(s) >= ecmwfLeast:
		readECMWF1(r)
	case f.Centre == centreNCEP && len(s) >= ncepLeast && s.at(r.octet) == ncepEnsemble:
		r.keys("localDefinitionNumber", "typeOfEnsembleForecast")
		f.Product.Member = r.unsigned(1)
		r.keys("productIdentifier")
	}
}

func readECMWF1(r *keyReader) {
	const ocean, probabilities, seasonalStream = 4, 5, 1090
	definition, stream := r.archiveLabels(1)
	switch definition {
	case ocean:
		if stream == seasonalStream {
			r.product.Member = r.unsigned(2)
		} else {
			r.product.Member = r.unsigned(1)
			r.skip(1)
		}
		r.localKeys([]localKey{{"", 1}, {"systemNumber", 1}, {"methodNumber", 1}})
	case probabilities:
		r.keys("forecastProbabilityNumber", "totalNumberOfForecastProbabilities")
		r.signedKey("localDecimalScaleFactor", 1)
		r.keys("thresholdIndicator")
		r.signedKey("lowerThreshold", 2)
		r.signedKey("upperThreshold", 2)
	default:
		r.localKeys(ecmwfKeys1[definition])
	}
}
