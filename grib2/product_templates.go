package grib2

import "math"

// A block reads a run of octets that several product templates share, and returns their number.
type block func(f *Field, s octets, octet int) int

// productTemplates lists what follows the parameter in each template.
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
	32:  {forecast, bands},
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
	103: {wavePeriods, forecast, surfaces},
	104: {wavePeriods, forecast, surfaces, member},
}

func forecast(f *Field, s octets, octet int) int {
	p := &f.Product
	p.keys.read(s, octet, "typeOfGeneratingProcess", "backgroundProcess", "generatingProcessIdentifier")
	if p.noForecastTime = s.missing(octet+7, 4); !p.noForecastTime {
		count := s.signed(octet+7, 4)
		if count < -1<<30 { // some producers write a negative time in two's complement
			count = int(int32(s.unsigned(octet+7, 4)))
		}
		p.Step = p.duration(f.ReferenceTime, s.at(octet+6), count)
	}
	return 11
}

const (
	isobaricSurface = 100
	noSurface       = 255
)

func surfaces(f *Field, s octets, octet int) int {
	p := &f.Product
	p.keys.add("typeOfFirstFixedSurface", s.at(octet))
	p.keys.readScaled(s, octet+1, "scaleFactorOfFirstFixedSurface", "scaledValueOfFirstFixedSurface")
	p.keys.add("typeOfSecondFixedSurface", s.at(octet+6))
	p.keys.readScaled(s, octet+7, "scaleFactorOfSecondFixedSurface", "scaledValueOfSecondFixedSurface")
	value := func(octet int) float64 {
		switch s.at(octet) {
		case noSurface:
			return math.NaN()
		case isobaricSurface:
			return s.scaled(octet+1) / 100
		}
		return s.scaled(octet + 1)
	}
	p.Level = Level{Surface: s.at(octet), Value: value(octet), Bottom: value(octet + 6)}
	return 12
}

func member(f *Field, s octets, octet int) int {
	f.Product.keys.add("typeOfEnsembleForecast", s.at(octet))
	f.Product.keys.add("numberOfForecastsInEnsemble", s.at(octet+2))
	f.Product.Member = s.at(octet + 1)
	return 3
}

func derived(f *Field, s octets, octet int) int {
	f.Product.keys.read(s, octet, "derivedForecast", "numberOfForecastsInEnsemble")
	return 2
}

func probability(f *Field, s octets, octet int) int {
	keys := &f.Product.keys
	keys.add("probabilityType", s.at(octet+2))
	keys.readScaled(s, octet+3, "scaleFactorOfLowerLimit", "scaledValueOfLowerLimit")
	keys.readScaled(s, octet+8, "scaleFactorOfUpperLimit", "scaledValueOfUpperLimit")
	return 13
}

func percentile(f *Field, s octets, octet int) int {
	f.Product.keys.read(s, octet, "percentileValue")
	return 1
}

// statistic reads a list of time ranges, outermost first. The window is the outermost one's.
func statistic(f *Field, s octets, octet int) int {
	const head, rangeSize = 12, 12
	p, ranges, first := &f.Product, s.at(octet+7), octet+head
	if ranges == 0 {
		return head
	}
	p.keys.read(s, first, "typeOfStatisticalProcessing", "typeOfTimeIncrement", "indicatorOfUnitForTimeRange")
	p.keys.add("lengthOfTimeRange", s.unsigned(first+3, 4))
	if ranges > 1 {
		p.keys.add("innerTypeOfStatisticalProcessing", s.at(first+rangeSize))
	}
	// Types 3 and 4 of code table 4.11 move the forecast's start, so their length does not lead to the valid time.
	increment, unit, length := s.at(first+1), s.at(first+2), s.unsigned(first+3, 4)
	hasLength := !s.missing(first+3, 4) && unit != 255
	start := f.ReferenceTime.Add(p.Step)
	end, err := s.date(octet)
	switch hasEnd := err == nil && end.Sub(start).Abs() < maxStep; {
	case p.noForecastTime && hasEnd && hasLength:
		p.Step, p.Window, p.noForecastTime = end.Sub(f.ReferenceTime), -p.duration(end, unit, -length), false
		return head + ranges*rangeSize
	case p.noForecastTime:
	case hasLength && (!hasEnd || ranges == 1 && increment != 3 && increment != 4):
		p.Window = p.duration(start, unit, length)
	case hasEnd:
		p.Window = end.Sub(start)
	}
	p.Step += p.Window
	return head + ranges*rangeSize
}

func spatial(f *Field, s octets, octet int) int {
	f.Product.keys.read(s, octet, "statisticalProcess", "spatialProcessing", "numberOfPointsUsed")
	return 3
}

// bands reads the satellite bands of a simulated image; the first tells fields apart.
func bands(f *Field, s octets, octet int) int {
	if keys := &f.Product.keys; s.at(octet) > 0 {
		keys.add("satelliteSeries", s.unsigned(octet+1, 2))
		keys.add("satelliteNumber", s.unsigned(octet+3, 2))
		keys.add("instrumentType", s.unsigned(octet+5, 2))
		keys.readScaled(s, octet+7, "scaleFactorOfCentralWaveNumber", "scaledValueOfCentralWaveNumber")
	}
	return 1 + 11*s.at(octet)
}

func chemical(f *Field, s octets, octet int) int {
	f.Product.keys.add("constituentType", s.unsigned(octet, 2))
	return 2
}

func aerosol(f *Field, s octets, octet int) int {
	f.Product.keys.add("aerosolType", s.unsigned(octet, 2))
	return 2 + interval(f, s, octet+2, "Size", "FirstSize", "SecondSize")
}

func optical(f *Field, s octets, octet int) int {
	return interval(f, s, octet, "Wavelength", "FirstWavelength", "SecondWavelength")
}

func wavePeriods(f *Field, s octets, octet int) int {
	return interval(f, s, octet, "WavePeriod", "LowerWavePeriodLimit", "UpperWavePeriodLimit")
}

func interval(f *Field, s octets, octet int, kind string, limits ...string) int {
	f.Product.keys.add("typeOf"+kind+"Interval", s.at(octet))
	for i, limit := range limits {
		f.Product.keys.readScaled(s, octet+1+5*i, "scaleFactorOf"+limit, "scaledValueOf"+limit)
	}
	return 11
}

func modelVersion(f *Field, s octets, octet int) int {
	f.Product.keys.add("modelVersionDate", s.unsigned(octet, 2)*10000+s.at(octet+2)*100+s.at(octet+3))
	return 7
}
