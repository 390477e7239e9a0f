package grib2

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// These tests edit messages by hand, for what the WMO's templates allow and ecCodes does not write or read.

// sections is a message of one field, by section number.
type sections [8][]byte

func sectionsOf(name string, index int) *sections {
	message := messageOf(testFile(name), index)
	s := new(sections)
	for number, at := range must(Parse(message))[0].Address.Sections {
		if at != 0 {
			s[number] = slices.Clone(message[at:][:binary.BigEndian.Uint32(message[at:])])
		}
	}
	return s
}

// put writes a sign and a magnitude, and lengthens the section if need be.
func (s *sections) put(section, octet, size, value int) *sections {
	if value < 0 {
		value = -value | 1<<(8*size-1)
	}
	s[section] = append(s[section], make([]byte, max(octet-1+size-len(s[section]), 0))...)
	copy(s[section][octet-1:], binary.BigEndian.AppendUint64(nil, uint64(value))[8-size:])
	return s
}

func (s *sections) date(section, octet, year, month, day, hour int) *sections {
	return s.put(section, octet, 2, year).put(section, octet+2, 5, month<<32|day<<24|hour<<16)
}

func (s *sections) message() (message []byte) {
	for _, section := range s {
		if section != nil {
			message = append(binary.BigEndian.AppendUint32(message, uint32(len(section))), section[4:]...)
		}
	}
	indicator := binary.BigEndian.AppendUint64([]byte("GRIB\x00\x00\x00\x02"), uint64(len(message)+20))
	return slices.Concat(indicator, message, []byte("7777"))
}

func (s *sections) field() *Field { return must(Parse(s.message()))[0] }

// rowByRow is 5 x 4 points in a group for each row, with bases of 8 bits and values of 4.
func rowByRow(count int, data ...byte) *sections {
	s := sectionsOf("scanning", 0)
	s[5], s[7] = s[5][:5], append(s[7][:5], data...)
	s.put(5, 6, 4, count).put(5, 10, 2, packingComplex).put(5, 20, 1, 8)
	return s.put(5, 32, 4, 4).put(5, 36, 1, 4).put(5, 47, 1, 0)
}

func TestGroupsThatAreRowsTakeTheirLengthsFromTheGridAndBitmap(t *testing.T) {
	whole := rowByRow(20, 0, 100, 200, 50, 0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef, 0x01, 0x23)
	masked := rowByRow(2, 10, 0, 0, 30, 0x12).put(6, 6, 4, 0b01000_00000_00000_00010_0000)
	want := slices.Repeat([]float64{math.NaN()}, 20)
	want[1], want[18] = 11, 32
	for s, want := range map[*sections][]float64{
		whole: {0, 1, 2, 3, 4, 105, 106, 107, 108, 109, 210, 211, 212, 213, 214, 65, 50, 51, 52, 53}, masked: want,
	} {
		diff := cmp.Diff(want, must(s.field().Values(nil)), cmpopts.EquateNaNs())
		if diff != "" {
			t.Error(diff)
		}
	}
	if _, err := whole.put(5, 32, 4, 3).field().Values(nil); !errors.Is(err, ErrDamaged) {
		t.Errorf("three groups for four rows: %v", err)
	}
}

const (
	missingWord = 1<<32 - 1
	// The indexes in products.grib of a field of template 4.0, and of an accumulation over 6 hours.
	instantField, accumulationField = 8, 10
)

// overADay is an accumulation over 6 hours that ends a day after its reference time.
func overADay() *sections {
	return sectionsOf("products", accumulationField).date(1, 13, 2024, 1, 1, 0).date(4, 35, 2024, 1, 2, 0)
}

func TestAMissingForecastTimeIsNoStep(t *testing.T) {
	f := sectionsOf("products", instantField).put(4, 19, 4, missingWord).field()
	keys := f.Keys()
	if f.Product.Err() == nil || keys["step"] != nil || keys["level"] != 2.0 {
		t.Errorf("error %v, keys %v", f.Product.Err(), keys)
	}
	d := Group([]*Field{f})[0]
	if coordinate(d, "step") != nil || coordinate(d, "valid_time") != nil {
		t.Error("it has a coordinate of time that the file does not give")
	}
	// A statistic also gives its end.
	p := overADay().put(4, 19, 4, missingWord).field().Product
	if p.Err() != nil || p.Step != 24*time.Hour || p.Window != 6*time.Hour {
		t.Errorf("step %v, window %v, error %v", p.Step, p.Window, p.Err())
	}
}

func TestAStatisticOfForecastsForOneTimeEndsWhenItSays(t *testing.T) {
	f := overADay().put(4, 19, 4, 24).put(4, 48, 1, 3).field()
	if f.Product.Step != 24*time.Hour {
		t.Errorf("the step is %v", f.Product.Step)
	}
}

func TestStepsInMonthsStayInTheirMonth(t *testing.T) {
	const month = 3
	ends := map[int]string{1: "2024-02-29 06", 2: "2024-03-31 06", 13: "2025-02-28 06", -2: "2023-11-30 06"}
	for count, want := range ends {
		s := sectionsOf("products", instantField).date(1, 13, 2024, 1, 31, 6)
		f := s.put(4, 18, 1, month).put(4, 19, 4, count).field()
		got := f.ValidTime().Format("2006-01-02 15")
		if got != want {
			t.Errorf("%d months: %s", count, got)
		}
	}
}

func TestDatesOfOtherCalendarsAreNotMovedAndTheirStepsAreKept(t *testing.T) {
	for want, s := range map[string]*sections{
		"2023-02-30": sectionsOf("products", instantField).date(1, 13, 2023, 2, 30, 0),
		"calendar 1": sectionsOf("products", instantField).put(1, 22, 3, 1),
		"with 2 ten": sectionsOf("products", instantField).put(1, 22, 2, 1).put(1, 24, 2, 2),
	} {
		f := s.put(4, 19, 4, 2).field()
		err := f.Product.Err()
		if err == nil || !strings.Contains(err.Error(), want) || f.Keys()["stepInSeconds"] != 7200 {
			t.Errorf("%s: error %v, keys %v", want, err, f.Keys())
		}
	}
}

func TestProjectionCentreFlags(t *testing.T) {
	const lambert, north, south = 2, 6, 7 // in grids.grib
	for name, test := range map[string]struct {
		edited  *sections
		like    int
		refusal string
	}{
		"bipolar does not apply": {sectionsOf("grids", north).put(3, 64, 1, bipolar), north, ""},
		"south, with no sign":    {sectionsOf("grids", south).put(3, 48, 4, 60e6), south, ""},
		"south, with no flag":    {sectionsOf("grids", south).put(3, 64, 1, 0), south, ""},
		"north, true in south":   {sectionsOf("grids", north).put(3, 48, 4, -60e6), north, "scale at latitude -60"},
		"bipolar Lambert":        {sectionsOf("grids", lambert).put(3, 64, 1, bipolar), lambert, "bipolar"},
	} {
		f := test.edited.field()
		lat, lon, err := f.Grid.LatLon(34)
		wantLat, wantLon, _ := sectionsOf("grids", test.like).field().Grid.LatLon(34)
		must(f.Values(nil))
		if test.refusal == "" && (lat != wantLat || lon != wantLon) ||
			test.refusal != "" && (err == nil || !strings.Contains(err.Error(), test.refusal)) {
			t.Errorf("%s: at %v, %v; error %v", name, lat, lon, err)
		}
	}
}

func listedLatitudes() *sections {
	s := sectionsOf("scanning", 0).put(3, 11, 1, 4).put(3, 12, 1, listOfLatitudes)
	return s.put(3, 73, 4, 60e6).put(3, 77, 4, 59.9e6).put(3, 81, 4, 59.7e6).put(3, 85, 4, 59.25e6)
}

func TestListedLatitudes(t *testing.T) {
	g := listedLatitudes().field().Grid
	if lat, _, err := g.LatLon(10); lat != 59.7 || must(g.Nearest(59.85, 350)) != 5 {
		t.Errorf("the third row is at %v; error %v", lat, err)
	}
}

func TestRowsOfAReducedGridMayCountWholeCircles(t *testing.T) {
	// From 350 to 351 degrees, circles of 720 and 2160 points have 3 and 7.
	s := sectionsOf("scanning", 0).put(3, 11, 2, 2<<8|1).put(3, 31, 4, missingWord)
	g := s.put(3, 73, 8, 720<<48|720<<32|2160<<16|2160).field().Grid
	_, lon, _ := g.LatLon(4)
	if !slices.Equal(g.RowLengths(), []int{3, 3, 7, 7}) || lon != 350.5 {
		t.Errorf("rows of %v, with a point at %v", g.RowLengths(), lon)
	}
}

func TestTheFirstDayOfYearOneIsADate(t *testing.T) {
	f := sectionsOf("products", instantField).date(1, 13, 1, 1, 1, 0).field()
	checkNothingLost(t, []*Field{f})
	if f.Keys()["dataDate"] != 10101 {
		t.Error(f.Keys())
	}
}

func TestSignsOfEveryWidth(t *testing.T) {
	for size := 1; size <= 8; size++ {
		for _, want := range []int{-5, 0, 5} {
			got := octets(new(sections).put(1, 1, size, want)[1]).signed(1, size)
			if got != want {
				t.Errorf("%d in %d octets reads as %d", want, size, got)
			}
		}
	}
}
