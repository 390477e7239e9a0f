package sphere

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/wire"
)

func TestEveryPointHasOneCell(t *testing.T) {
	seen := map[Kind]bool{}
	var table Table
	for _, count := range []int{12 * 32 * 32, 12 * 33 * 33, 5 << 12, 4 * 64 * 73, 88838} {
		points := make([]uint32, 2*count)
		for i := range points {
			points[i] = uint32(i + 1)
		}
		for _, g := range Candidates(nil, count, nil) {
			seen[g.Kind] = true
			cells, back := make([]uint32, 2*g.Cells()), make([]uint32, len(points))
			Unfold(cells, points, &g, &table, 0)
			r := wire.NewReader(g.Append(nil))
			read := Read(&r, count, g.Cells())
			Fold(back, cells, &read, new(Table))
			if !slices.Equal(back, points) || r.Err() != nil {
				t.Errorf("kind %d of %d points does not come back: error %v", g.Kind, count, r.Err())
			}
		}
	}
	if len(seen) != 4 {
		t.Errorf("only the kinds %v were tested", seen)
	}
}

// The test file's last grid is nested, and its third from the end is in ring order. ecCodes' places vouch for both.
func TestNeighboursInAFaceAreNeighboursOnTheEarth(t *testing.T) {
	data, err := os.ReadFile("../../../testdata/grib/projections.grib")
	if err != nil {
		t.Fatal(err)
	}
	fields, _ := grib2.Parse(data)
	for kind, fromEnd := range map[Kind]int{Nested: 1, Rings: 3} {
		places := fields[len(fields)-fromEnd].Grid
		g, _ := newGrid(kind, places.Points, nil)
		side := g.Rows
		for cell := range g.Cells() {
			face, row, col := cell/(side*side), cell/side%side, cell%side
			lat, lon, _ := places.LatLon(g.Point(face, row, col))
			for _, other := range []int{g.Point(face, max(row-1, 0), col), g.Point(face, row, max(col-1, 0))} {
				otherLat, otherLon, _ := places.LatLon(other)
				east := math.Remainder(otherLon-lon, 360) * math.Cos(lat*math.Pi/180)
				if math.Hypot(otherLat-lat, east) > 95/float64(side) {
					t.Fatalf("kind %d: %v, %v lies beside %v, %v", kind, lat, lon, otherLat, otherLon)
				}
			}
		}
	}
}

func TestAnyDescriptionIsRefusedOrSafe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	accepted := 0
	for range 20000 {
		description := make([]byte, 8)
		for i := range description {
			description[i] = byte(random.IntN(5))
		}
		count := 1 + random.IntN(60)
		r := wire.NewReader(description)
		g := Read(&r, count, 100)
		if r.Err() != nil {
			continue
		}
		accepted++
		points := make([]uint8, count)
		Fold(points, slices.Repeat([]uint8{1}, g.Cells()), &g, new(Table))
		if slices.Contains(points, 0) {
			t.Fatalf("%+v leaves a point without a value", g)
		}
	}
	if accepted == 0 {
		t.Error("no description was accepted")
	}
}
