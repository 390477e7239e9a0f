package grib2

import "math"

// A block reads a run of octets that several product templates share.
type block func(r *keyReader)

// productTemplates lists what follows the parameter in each template (code table 4.0).
var productTemplates = map[int][]block{
	0:   {forecast, surfaces},
	1:   {forecast, surfaces, member},
	2:   {forecast, surfaces, derived},
	5:   {forecast, surfaces, probability},
	6:   {forecast, surfaces, percentile},
	7:   {forecast, surfaces},
	8:   {forecast, surfaces, statistic},
	9:   {forecast, surfaces, probability, statistic},
	10:  {forecast, surfaces, percentile, statistic},
	11:  {forecast, surfaces, member, statistic},
	12:  {forecast, surfaces, derived, statistic},
	15:  {forecast, surfaces, spatial},
	31:  {observation, bands},
	32:  {forecast, bands},
	33:  {forecast, bands, member},
	34:  {forecast, bands, member, statistic},
	40:  {chemical, forecast, surfaces},
	41:  {chemical, forecast, surfaces, member},
	42:  {chemical, forecast, surfaces, statistic},
	43:  {chemical, forecast, surfaces, member, statistic},
	45:  {aerosol, forecast, surfaces, member},
	46:  {aerosol, forecast, surfaces, statistic},
	48:  {aerosol, optical, forecast, surfaces},
	49:  {aerosol, optical, forecast, surfaces, member},
	60:  {forecast, surfaces, member, modelVersion},
	61:  {forecast, surfaces, member, modelVersion, statistic},
	70:  {postProcessing, forecast, surfaces},
	71:  {postProcessing, forecast, surfaces, member},
	72:  {postProcessing, forecast, surfaces, statistic},
	73:  {postProcessing, forecast, surfaces, member, statistic},
	103: {wavePeriods, forecast, surfaces},
	104: {wavePeriods, forecast, surfaces, member},
	105: {forecast, surfaces, statistic, referencePeriod},
	106: {forecast, surfaces, statistic, member, referencePeriod},
	107: {forecast, surfaces, statistic, derived, referencePeriod},
	112: {forecast, surfaces, statistic, probability, referencePeriod},
}

func forecast(r *keyReader) {
	r.keys("typeOfGeneratingProcess", "backgroundProcess", "generatingProcessIdentifier")
	r.skip(3) // how long after the reference time observations were still taken in
	unit := r.unsigned(1)
	at := r.take(4)
	r.product.noForecastTime = r.section.missing(at, 4)
	if r.product.noForecastTime {
		return
	}
	count := r.section.signed(at, 4)
	// Some producers write a negative time in two's complement, which as a sign and a magnitude is absurdly large.
	const absurd = -1 << 30
	if count < absurd {
		count = int(int32(r.section.unsigned(at, 4)))
	}
	r.product.Step = r.product.duration(r.field.ReferenceTime, unit, count)
}

// observation stands in place of a forecast time, so the field holds at its reference time.
func observation(r *keyReader) {
	r.keys("typeOfGeneratingProcess", "observationGeneratingProcessIdentifier")
}

// Types of surface (code table 4.5).
const (
	isobaricSurface = 100
	noSurface       = 255
)

func surfaces(r *keyReader) {
	first := r.key("typeOfFirstFixedSurface", 1)
	top := r.scaledKeys("scaleFactorOfFirstFixedSurface", "scaledValueOfFirstFixedSurface")
	second := r.key("typeOfSecondFixedSurface", 1)
	bottom := r.scaledKeys("scaleFactorOfSecondFixedSurface", "scaledValueOfSecondFixedSurface")
	r.product.Level = Level{Surface: first, Value: levelValue(first, top), Bottom: levelValue(second, bottom)}
}

func levelValue(surface int, stored float64) float64 {
	const pascalsInHectopascal = 100
	switch surface {
	case noSurface:
		return math.NaN()
	case isobaricSurface:
		return stored / pascalsInHectopascal
	}
	return stored
}

func member(r *keyReader) {
	r.keys("typeOfEnsembleForecast")
	r.product.Member = r.unsigned(1)
	r.keys("numberOfForecastsInEnsemble")
}

func derived(r *keyReader) { r.keys("derivedForecast", "numberOfForecastsInEnsemble") }

func probability(r *keyReader) {
	r.keys("forecastProbabilityNumber", "totalNumberOfForecastProbabilities", "probabilityType")
	r.scaledKeys("scaleFactorOfLowerLimit", "scaledValueOfLowerLimit")
	r.scaledKeys("scaleFactorOfUpperLimit", "scaledValueOfUpperLimit")
}

func percentile(r *keyReader) { r.keys("percentileValue") }

// statistic reads a list of time ranges, outermost first. The window is the outermost one's.
func statistic(r *keyReader) {
	const rangeSize, incrementSize = 12, 5
	end, endErr := r.date()
	ranges := r.unsigned(1)
	r.skip(4) // how many values were missing from the statistic
	if ranges == 0 {
		return
	}
	r.keys("typeOfStatisticalProcessing")
	increment := r.key("typeOfTimeIncrement", 1)
	unit := r.key("indicatorOfUnitForTimeRange", 1)
	hasLength := !r.section.missing(r.octet, 4) && unit != unitMissing
	length := r.key("lengthOfTimeRange", 4)
	r.skip(incrementSize)
	if ranges > 1 {
		r.keys("innerTypeOfStatisticalProcessing", "innerTypeOfTimeIncrement", "innerIndicatorOfUnitForTimeRange")
		r.key("innerLengthOfTimeRange", 4)
		r.skip(incrementSize + (ranges-2)*rangeSize)
	}

	p, reference := r.product, r.field.ReferenceTime
	start := reference.Add(p.Step)
	hasEnd := endErr == nil && end.Sub(start).Abs() < maxStep
	// Types 3 and 4 of code table 4.11 move the forecast's start, so their length does not lead to the valid time.
	lengthLeadsToEnd := ranges == 1 && increment != 3 && increment != 4
	switch {
	case p.noForecastTime && hasEnd && hasLength:
		p.Step = end.Sub(reference)
		p.Window = -p.duration(end, unit, -length)
		p.noForecastTime = false
	case p.noForecastTime:
	case hasLength && (lengthLeadsToEnd || !hasEnd):
		p.Window = p.duration(start, unit, length)
		p.Step += p.Window
	case hasEnd:
		p.Window = end.Sub(start)
		p.Step += p.Window
	}
}

func spatial(r *keyReader) { r.keys("statisticalProcess", "spatialProcessing", "numberOfPointsUsed") }

// bands reads the satellite bands of an image. Only the first has keys.
func bands(r *keyReader) {
	const bandSize = 11
	count := r.unsigned(1)
	if count == 0 {
		return
	}
	r.key("satelliteSeries", 2)
	r.key("satelliteNumber", 2)
	r.key("instrumentType", 2)
	r.scaledKeys("scaleFactorOfCentralWaveNumber", "scaledValueOfCentralWaveNumber")
	r.skip((count - 1) * bandSize)
}

func chemical(r *keyReader) { r.key("constituentType", 2) }

func aerosol(r *keyReader) {
	r.key("aerosolType", 2)
	r.keys("typeOfSizeInterval")
	r.scaledKeys("scaleFactorOfFirstSize", "scaledValueOfFirstSize")
	r.scaledKeys("scaleFactorOfSecondSize", "scaledValueOfSecondSize")
}

func optical(r *keyReader) {
	r.keys("typeOfWavelengthInterval")
	r.scaledKeys("scaleFactorOfFirstWavelength", "scaledValueOfFirstWavelength")
	r.scaledKeys("scaleFactorOfSecondWavelength", "scaledValueOfSecondWavelength")
}

func wavePeriods(r *keyReader) {
	r.keys("typeOfWavePeriodInterval")
	r.scaledKeys("scaleFactorOfLowerWavePeriodLimit", "scaledValueOfLowerWavePeriodLimit")
	r.scaledKeys("scaleFactorOfUpperWavePeriodLimit", "scaledValueOfUpperWavePeriodLimit")
}

// modelVersion reads the date of the model that made a reforecast, as YYYYMMDD.
func modelVersion(r *keyReader) {
	year := r.unsigned(2)
	month := r.unsigned(1)
	day := r.unsigned(1)
	r.product.keys.add("modelVersionDate", year*10000+month*100+day)
	r.skip(3) // the time of day
}

func postProcessing(r *keyReader) {
	r.key("inputProcessIdentifier", 2)
	r.key("inputOriginatingCentre", 2)
	r.keys("typeOfPostProcessing")
}

// referencePeriod reads how a field relates to a climate, as an anomaly or an extreme forecast index does.
func referencePeriod(r *keyReader) {
	const parameterSize, sampleSizeSize, rangeSize = 5, 4, 6
	r.keys("typeOfReferenceDataset", "typeOfRelationToReferenceDataset")
	r.skip(r.unsigned(1) * parameterSize)
	r.skip(dateSize + sampleSizeSize)
	r.skip(r.unsigned(1) * rangeSize)
}
