package grib2

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func checkIsList(t *testing.T, name string, got, like *Field) {
	t.Helper()
	values, err := got.Values(nil)
	if err != nil || checksum(values) != checksum(must(like.Values(nil))) || len(got.Grid.Shape()) != 1 {
		t.Errorf("%s: shape %v, error %v", name, got.Grid.Shape(), err)
	}
	if _, _, err := got.Grid.LatLon(0); err == nil {
		t.Errorf("%s has coordinates", name)
	}
	checkNothingLost(t, []*Field{got})
}

func TestAGridThatCannotBeFollowedIsAListOfPoints(t *testing.T) {
	plain := func() *sections { return sectionsOf("scanning", 0) }
	for name, s := range map[string]*sections{
		"an unknown template":    plain().put(3, 13, 2, 999),
		"rows that do not match": plain().put(3, 31, 4, 6),
		"columns that vary":      plain().put(3, 35, 4, missingWord),
		"staggered rows":         plain().put(3, 72, 1, scanShortRows|8),
	} {
		checkIsList(t, name, s.field(), plain().field())
	}
	const withBitmap = 10
	for _, index := range []int{0, withBitmap} {
		message := messageOf(testFile("edition1"), index)
		like := must(Parse(message))[0]
		start, end := like.Address.Sections[2], like.Address.Sections[2]+32

		unknown := slices.Clone(message)
		copy(unknown[start+5:], []byte{99, 0, 0, 0, 0})
		checkIsList(t, "an unknown type", must(Parse(unknown))[0], like)

		catalogued := slices.Concat(message[:start], message[end:])
		catalogued[5], catalogued[6] = byte(len(catalogued)>>8), byte(len(catalogued))
		catalogued[8+7] &^= 0x80
		checkIsList(t, "no grid section", must(Parse(catalogued))[0], like)
	}
}

func TestTheNumberOfValuesDecidesWhichPointsOfReducedRowsAreStored(t *testing.T) {
	// From 20 to 99.9995 degrees, on circles of 18, 20 and 25 points.
	for stored, want := range map[int][]int{
		14: {5, 4, 5},    // the point at 100 degrees counts, as the angle was rounded
		13: {4, 4, 5},    // it does not
		15: {4, 5, 6},    // the width of the range decides
		63: {18, 20, 25}, // the list counts the stored points
	} {
		l := &layout{ny: 3, gaussian: 4, lat1: 52.813, lon1: 20, lat2: 10.57, lon2: 99.9995}
		l.rowLengths = []int{18, 20, 25}
		g := new(Grid)
		l.apply(g, exactly(stored))
		if _, _, err := g.LatLon(stored - 1); !slices.Equal(g.RowLengths(), want) || err != nil {
			t.Errorf("%d values: rows of %v, error %v", stored, g.RowLengths(), err)
		}
	}
}

func TestEveryPlaceIsNearAPixelOfHEALPix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	fields := must(Parse(testFile("projections")))
	g := fields[len(fields)-1].Grid
	const pixelSize = 7.4 // degrees, on this grid
	for i := range 2000 {
		lat, lon := math.Asin(2*random.Float64()-1)/radian, 720*random.Float64()-360
		if i < 2 {
			lat = float64(180*i - 90)
		}
		foundLat, foundLon, err := g.LatLon(must(g.Nearest(lat, lon)))
		if err != nil || math.Hypot(foundLat-lat, math.Remainder(foundLon-lon, 360)*math.Cos(lat*radian)) > pixelSize {
			t.Fatalf("%v, %v is found at %v, %v; error %v", lat, lon, foundLat, foundLon, err)
		}
	}
}

func TestASpaceViewStartsAtTheCornerWhereScanningDoes(t *testing.T) {
	const spaceView = 9 // in projections.grib; it lies north-east of the point below the satellite, at 9.5 degrees east
	lat, lon, _ := sectionsOf("projections", spaceView).field().Grid.LatLon(8)
	turned := sectionsOf("projections", spaceView).put(3, 64, 1, scanWestward|scanNorthward).field().Grid
	gotLat, gotLon, _ := turned.LatLon(8)
	if !(math.Hypot(gotLat+lat, math.Remainder(gotLon+lon-2*9.5, 360)) < 1e-9) {
		t.Errorf("%v, %v is at %v, %v when scanning starts in the south-east", lat, lon, gotLat, gotLon)
	}
	beside := sectionsOf("projections", spaceView).put(3, 73, 4, 0).put(3, 77, 4, 0).field().Grid
	if lat, lon, err := beside.LatLon(0); !math.IsNaN(lat) || !math.IsNaN(lon) || err != nil {
		t.Errorf("a pixel beside the Earth is at %v, %v; error %v", lat, lon, err)
	}
}

func TestSpectralFieldsHaveNoPlaces(t *testing.T) {
	for _, f := range must(Parse(testFile("spectral"))) {
		if _, _, err := f.Grid.LatLon(0); !errors.Is(err, ErrUnsupported) || f.Grid.Points != 22*23 {
			t.Errorf("%d coefficients, error %v", f.Grid.Points, err)
		}
	}
}
