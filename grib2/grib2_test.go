package grib2

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
)

var generated = []string{
	"packings", "jpeg2000", "scanning", "products", "grids", "edition1", "irreversible", "secondorder", "rare",
	"spectral", "projections", "local",
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testFile(name string) []byte { return must(os.ReadFile("../testdata/grib/" + name + ".grib")) }

// messageOf returns a copy of the message that holds a field of a file.
func messageOf(data []byte, index int) []byte {
	fields := must(Parse(data))
	for _, later := range fields[index:] {
		if later.Offset() > fields[index].Offset() {
			data = data[:later.Offset()]
			break
		}
	}
	return slices.Clone(data[fields[index].Offset():])
}

// reading is what ecCodes read from a field.
type reading struct {
	CRC    uint32
	Keys   map[string]string
	Points [][3]float64 // index, latitude and longitude
	Values []float64    // where their last bits may differ, so that the checksum does not hold
}

func eachGenerated(t *testing.T, check func(*testing.T, *Field, reading)) {
	t.Helper()
	for _, name := range generated {
		fields := must(Parse(testFile(name)))
		lines := slices.Collect(bytes.Lines(must(os.ReadFile("../testdata/grib/" + name + ".jsonl"))))
		if len(lines) != len(fields) {
			t.Fatalf("%s: %d fields, want %d", name, len(fields), len(lines))
		}
		for i, field := range fields {
			var want reading
			if err := json.Unmarshal(lines[i], &want); err != nil {
				t.Fatal(err)
			}
			t.Run(fmt.Sprint(name, i), func(t *testing.T) { check(t, field, want) })
		}
	}
}

func checksum(values []float64) uint32 {
	var raw []byte
	for _, value := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(orZero(value)))
	}
	return crc32.ChecksumIEEE(raw)
}

func TestValuesMatchEcCodes(t *testing.T) {
	eachGenerated(t, func(t *testing.T, field *Field, want reading) {
		simd.Each(func() {
			for threads := 1; threads <= 2; threads++ {
				values, err := Decode[float64](field, nil, threads)
				same := checksum(values) == want.CRC
				if want.Values != nil {
					same = cmp.Equal(values, want.Values, cmpopts.EquateApprox(1e-15, 0))
				}
				if err != nil || !same {
					t.Errorf("instruction set %d, %d threads: other values, error %v", simd.Active, threads, err)
				}
			}
		})
	})
}

func TestEveryWayToReadAgrees(t *testing.T) {
	eachGenerated(t, func(t *testing.T, field *Field, _ reading) {
		all := must(field.Values(nil))
		narrow := must(field.Values32(nil))
		var points []int
		var want []float64
		for point := len(all) - 1; point >= 0; point -= 1 + point/5 {
			points = append(points, point, point)
			want = append(want, all[point], all[point])
		}
		diff := cmp.Diff(want, must(field.ValuesAt(nil, points)), cmpopts.EquateNaNs())
		if diff != "" {
			t.Error(diff)
		}
		fits := true
		p := &field.Packing
		needsExact := p.Template == packingIEEE || p.Template == packingLogarithm || p.spectral != nil
		for i, value := range all {
			bothMissing := math.IsNaN(value) && math.IsNaN(float64(narrow[i]))
			if narrow[i] != float32(value) && !bothMissing {
				t.Fatalf("point %d is %v and %v", i, value, narrow[i])
			}
			miss := math.Abs(float64(narrow[i]) - value)
			if miss >= p.Step()/2 || miss > 0 && needsExact {
				fits = false
			}
		}
		got := must(field.FitsFloat32())
		if got != fits {
			t.Errorf("FitsFloat32 is %v", got)
		}
	})
}

func TestNamesMatchEcCodes(t *testing.T) {
	eachGenerated(t, func(t *testing.T, field *Field, want reading) {
		keys := field.Keys()
		base, derived := keys["parameterUnits"]
		if derived { // ecCodes gives the plain quantity's
			keys["units"] = base
		}
		for name, value := range want.Keys {
			if strings.HasPrefix(value, "grid_second_order") && keys[name] == "grid_second_order" {
				continue // ecCodes has more names for the extended form
			}
			if keys[name] == "index" {
				continue // of two nested statistics, ecCodes names the inner one
			}
			if value == "grid_simple_matrix" { // it holds no matrix
				value = "grid_simple"
			}
			got := keys[name]
			if got != value {
				t.Errorf("%s is %v, want %s", name, got, value)
			}
		}
	})
}

func TestCoordinatesMatchEcCodes(t *testing.T) {
	eachGenerated(t, func(t *testing.T, field *Field, want reading) {
		for _, p := range want.Points {
			lat, lon, err := field.Grid.LatLon(int(p[0]))
			if math.IsNaN(lat) && p[1] == 0 && p[2] == 0 { // ecCodes' mark of a point beside the Earth
				continue
			}
			if err != nil || !(math.Hypot(lat-p[1], math.Remainder(lon-p[2], 360)) < 1e-4) {
				t.Errorf("point %v is at %v, %v; error %v", p, lat, lon, err)
			}
		}
	})
}

func TestEveryPointIsNearestToItself(t *testing.T) {
	eachGenerated(t, func(t *testing.T, field *Field, _ reading) {
		g := field.Grid
		if g.Rows == 0 {
			return
		}
		for point := 0; point < g.Points; point += 1 + g.Points/200 {
			lat, lon, _ := g.LatLon(point)
			row, column, inside, _ := g.Index(lat, lon-360)
			wantRow := g.rowOf(point)
			start, _ := g.rowExtent(wantRow)
			wantColumn := point - start
			if g.nested != 0 {
				wantRow, wantColumn = g.nested.fromNested(point)
			}
			miss := math.Hypot(row-float64(wantRow), column-float64(wantColumn))
			got := must(g.Nearest(lat, lon+360))
			if got != point || !inside || miss > 1e-6 {
				t.Fatalf("point %d is found at %d: row %v, column %v", point, got, row, column)
			}
		}
		lat, lon, _ := g.LatLon(0)
		if g.Points < 50 && g.Type != healpixType && must(g.Nearest(-lat, lon+180)) != -1 {
			t.Error("the antipode is on a small grid")
		}
	})
}

// A wind along the y axis blows towards the point in the next row.
func TestWindsTurnWithTheGrid(t *testing.T) {
	turned := 0
	for _, field := range must(Parse(slices.Concat(testFile("grids"), testFile("projections")))) {
		g := field.Grid
		if !g.RelativeWinds || g.Type == "space_view" { // whose rows lie too far apart for this
			continue
		}
		turned++
		lat0, lon0, _ := g.LatLon(0)
		lat2, lon2, _ := g.LatLon(2 * g.Columns)
		if must(g.locate()).y.step < 0 {
			lat0, lon0, lat2, lon2 = lat2, lon2, lat0, lon0
		}
		want := math.Atan2(math.Remainder(lon2-lon0, 360)*math.Cos((lat0+lat2)/2*radian), lat2-lat0)
		u, v := []float64{0}, []float64{1}
		if err := g.TurnWinds(g.Columns, u, v); err != nil {
			t.Fatal(err)
		}
		got := math.Atan2(u[0], v[0])
		if math.Abs(got-want) > 0.005 || math.Abs(got-must(g.WindAngle(g.Columns))) > 1e-12 {
			t.Errorf("%s: the wind heads %v, want %v", g.Type, got, want)
		}
	}
	if turned < 16 {
		t.Errorf("only %d grids have relative winds", turned)
	}
}

func TestProjectedGridsStartAtTheirFirstPointInAnyScanningMode(t *testing.T) {
	message := messageOf(testFile("grids"), 2)
	forward := must(Parse(message))[0].Grid
	last := forward.Points - 1
	lat, lon, _ := forward.LatLon(last)
	section := message[must(Parse(message))[0].Address.Sections[3]:]
	binary.BigEndian.PutUint32(section[38:], uint32(lat*1e6))
	binary.BigEndian.PutUint32(section[42:], uint32(lon*1e6))
	section[64] = scanWestward
	backward := must(Parse(message))[0].Grid
	for point := range forward.Points {
		if lat, lon, _ := backward.LatLon(point); must(forward.Nearest(lat, lon)) != last-point {
			t.Fatalf("point %d is at %v, %v", point, lat, lon)
		}
	}
}

func TestLatitudeInvertsIsometric(t *testing.T) {
	e := must(newEllipsoid(earthIAU1965))
	for lat := -90.0; lat <= 90; lat++ {
		got := e.latitude(e.isometric(lat))
		if math.Abs(got-lat) > 1e-9 {
			t.Errorf("%v comes back as %v", lat, got)
		}
	}
}

func TestLargeGaussianGridsContinueTheSmallOnes(t *testing.T) {
	// The first latitudes of ECMWF's N320 and O1280 grids.
	for n, want := range map[int]float64{320: 89.784876907, 1280: 89.946187715} {
		got := gaussianLatitude(n, 0)
		if math.Abs(got-want) > 1e-8 {
			t.Errorf("N%d starts at %v", n, got)
		}
	}
}

func realFiles(tb testing.TB) []string {
	tb.Helper()
	paths, _ := filepath.Glob("../../shared/grib/*.grib[12]")
	if len(paths) == 0 {
		tb.Skip("no real files in ../shared/grib")
	}
	return paths
}

func TestKernelsAgreeOnRealFiles(t *testing.T) {
	for _, path := range realFiles(t) {
		field := must(Parse(must(os.ReadFile(path))))[0]
		if field.Grid.Points > 2e6 {
			continue
		}
		want := must(field.Values(nil))
		simd.Each(func() {
			if !bytes.Equal(element.AsBytes(want), element.AsBytes(must(field.Values(nil)))) {
				t.Errorf("%s: instruction set %d gives other values", path, simd.Active)
			}
		})
	}
}

func BenchmarkOneFieldByAddress(b *testing.B) {
	const path = "../testdata/grib/products.grib"
	address := must(Parse(testFile("products")))[3].Address
	var values []float64
	for b.Loop() {
		file := must(OpenField(path, address))
		values = must(file.Fields[0].Values(values))
		_ = file.Close()
	}
}

func BenchmarkValues(b *testing.B) {
	for _, path := range realFiles(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			fields := must(Parse(must(os.ReadFile(path))))
			points := 0
			var values []float64
			for b.Loop() {
				for _, field := range fields {
					values = must(field.Values(values))
					points += len(values)
				}
			}
			b.ReportMetric(float64(points)/1e6/b.Elapsed().Seconds(), "Mvalues/s")
		})
	}
}
