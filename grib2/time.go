package grib2

import "time"

// date refuses a day that the Gregorian calendar lacks, which [time.Date] would move into the next month.
func date(year, month, day, hour, minute, second int) (time.Time, error) {
	lastDay := time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	validDay := month >= 1 && month <= 12 && day >= 1 && day <= lastDay
	validTime := hour <= 24 && minute <= 59 && second <= 60
	if !validDay || !validTime {
		return time.Time{}, unsupported("the date %d-%02d-%02d %02d:%02d", year, month, day, hour, minute)
	}
	return time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC), nil
}

// dateSize is the octets of a date in edition 2: two for the year, and one each from the month to the second.
const dateSize = 7

func (o octets) date(octet int) (time.Time, error) {
	return date(o.unsigned(octet, 2), o.at(octet+2), o.at(octet+3), o.at(octet+4), o.at(octet+5), o.at(octet+6))
}

// Units of time: code table 4.4, and two that only edition 1 has.
const (
	unitSecond      = 13
	unitMissing     = 255
	unitQuarterHour = 1013
	unitHalfHour    = 1014
)

var (
	fixedUnits = map[int]time.Duration{
		0: time.Minute, 1: time.Hour, 2: 24 * time.Hour, 10: 3 * time.Hour, 11: 6 * time.Hour, 12: 12 * time.Hour,
		unitSecond: time.Second, unitQuarterHour: 15 * time.Minute, unitHalfHour: 30 * time.Minute,
	}
	monthsInUnit = map[int]int{3: 1, 4: 12, 5: 120, 6: 360, 7: 1200}
)

// The longest step leaves room in a time.Duration to add a window to it.
const (
	maxStepYears = 140
	maxStep      = maxStepYears * 366 * 24 * time.Hour
)

// duration returns how long count units last from a time on, or records why that is not known.
func (p *Product) duration(from time.Time, unit, count int) time.Duration {
	if count == 0 {
		return 0
	}
	magnitude := max(count, -count)
	if length := fixedUnits[unit]; length != 0 && time.Duration(magnitude) < maxStep/length {
		return time.Duration(count) * length
	}
	if months := monthsInUnit[unit]; months != 0 && magnitude*months < maxStepYears*12 {
		return addMonths(from, count*months).Sub(from)
	}
	p.fail(unsupported("a time range of %d in unit %d", count, unit))
	return 0
}

// addMonths ends on the last day of a month that is too short, where AddDate would run on into the next.
func addMonths(t time.Time, months int) time.Time {
	later := t.AddDate(0, months, 0)
	if later.Day() != t.Day() {
		return later.AddDate(0, 0, -later.Day())
	}
	return later
}

// calendarFault reads the identification templates, with which the dates of section 1 may mean something else.
func calendarFault(s octets) error {
	const days360, days365 = 1, 2 // code table 1.6
	var calendar, offset int
	switch s.unsigned(22, 2) {
	case 0:
		calendar = s.at(24)
	case 1:
		offset = s.unsigned(24, 2)
	case 2:
		calendar, offset = s.at(24), s.unsigned(25, 2)
	}
	if calendar == days360 || calendar == days365 || offset != 0 {
		return unsupported("calendar %d with %d tens of thousands of years of offset", calendar, offset)
	}
	return nil
}
