package lossy

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/wire"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
)

// example is a field, and a requirement under which one family is the smallest for it.
type example struct {
	require string
	value   func(plane, row, col int) float64
}

var exampleShape = []int{3, 37, 45}

// roughness is noise between 0 and 1.
func roughness(plane, row, col int) float64 {
	return rand.New(rand.NewPCG(uint64(plane), uint64(row<<16|col))).Float64()
}

func withHoles(value func(plane, row, col int) float64) func(plane, row, col int) float64 {
	return func(plane, row, col int) float64 {
		if row+col < 20 {
			return []float64{math.NaN(), math.Inf(1), 1e20}[plane]
		}
		return value(plane, row, col)
	}
}

var examples = map[string]example{
	"grid":           {"abs=0.001", roughness},
	"lattice":        {"abs=0.016", func(p, r, c int) float64 { return 1 + math.Floor(64*roughness(p, r, c))/64 }},
	"scaled-grid":    {"mean-abs=2.5e-5", withHoles(func(p, r, c int) float64 { return 300 + roughness(p, r, c)/100 })},
	"bits":           {"keep-bits=4", wave},
	"transform":      {"abs=0.02,isovalue=0", withHoles(wave)},
	"mean-transform": {"mean-abs=0.01", wave},
	"log-grid": {"rel=1%", withHoles(func(p, r, c int) float64 {
		return math.Exp(20*roughness(p, r, c)) * float64(c%3-1)
	})},
	"log-transform": {"rel=5%", withHoles(func(p, r, c int) float64 { return math.Exp(3 * wave(p, r, c)) })},
	"constant": {"abs=0.5", withHoles(func(p, r, c int) float64 {
		if r == 30 && c == 30 {
			return 9
		}
		return roughness(p, r, c)
	})},
}

func TestEachFamilyWinsWhereItShould(t *testing.T) {
	for _, f := range families.NewSet().All() {
		name := f.Traits().Name
		c := floatChunk(exampleShape, examples[name].value)
		payload, plan, _ := roundTrip(t, variable(t, examples[name].require, c.Shape), c)
		winner, _ := Summarize([]Plan{plan})
		if winner != name {
			t.Errorf("%s lost to %s", name, plan)
			continue
		}
		if f.Traits().Method == 0 {
			continue
		}
		d, err := DescribeBlock(c.Type, payload)
		if err != nil || d.Masked == (name == "mean-transform") {
			t.Errorf("%s is described as %+v, %v", name, d, err)
		}
	}
}

func TestALoneMeanBoundIsNearlyAllUsed(t *testing.T) {
	for name, value := range map[string]func(int, int, int) float64{
		"smooth": wave, "noise": roughness,
		"rain": func(p, r, c int) float64 {
			return math.Pow(max(0, wave(p, r, c)), 3) * roughness(p, r, c)
		},
		"near its last place": func(p, r, c int) float64 { return 300 + roughness(p, r, c) },
		"saturated":           func(p, r, c int) float64 { return min(1.3, wave(p, r, c)+roughness(p, r, c)) },
	} {
		c := floatChunk(exampleShape, value)
		// At a fifth of the last place and below, exact coding is the smaller, and loses nothing.
		for bound := 9e-6; bound < 0.005; bound *= 1.5 {
			_, plan, found := roundTrip(t, variable(t, fmt.Sprint("mean-abs=", bound), c.Shape), c)
			if found.MeanError < 0.9*bound {
				t.Errorf("%s: %s uses %g of %g", name, plan, found.MeanError, bound)
			}
		}
	}
}

func ownPayloads(t testing.TB) (payloads [][]byte) {
	for _, f := range families.NewSet().All() {
		if f.Traits().Method != 0 {
			e := examples[f.Traits().Name]
			c := floatChunk(exampleShape, e.value)
			payload, _, _ := encode(t, variable(t, e.require, c.Shape), c, "", codecs.Default)
			payloads = append(payloads, payload)
		}
	}
	return payloads
}

// decodeAnything fails where damage is neither refused by name nor left to the block's checksum.
func decodeAnything(t *testing.T, a codecs.Array, payload []byte) {
	_, described := DescribeBlock(a.Type, payload)
	for _, err := range []error{described, Decode(a, payload)} {
		if err != nil && !errors.Is(err, wire.ErrDamaged) && !errors.Is(err, wire.ErrUnsupported) {
			t.Fatal(err)
		}
	}
}

func TestDamagedPayloadsStayInTheirBuffers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a := codecs.Array{
		Type:  element.Float32,
		Shape: exampleShape,
		Data:  guardpage.AtEnd(t, make([]byte, 4*check.Len(exampleShape))),
	}
	for _, payload := range ownPayloads(t) {
		if Decode(a, payload[:len(payload)/2]) == nil {
			t.Errorf("half of a payload of method %d decodes", payload[0])
		}
		for range 400 {
			damaged := slices.Clone(payload)
			damaged[random.IntN(min(len(damaged), 1+random.IntN(200)))] ^= 1 << random.IntN(8)
			decodeAnything(t, a, damaged)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, payload := range ownPayloads(f) {
		f.Add(
			payload,
			uint8(element.Float32),
			uint8(exampleShape[0]-1),
			uint8(exampleShape[1]-1),
			uint16(exampleShape[2]-1),
		)
		f.Add(payload, uint8(element.Int16), uint8(0), uint8(0), uint16(900))
	}
	f.Fuzz(func(t *testing.T, payload []byte, kind, planes, rows uint8, cols uint16) {
		a := codecs.Array{Type: element.Type(kind), Shape: []int{int(planes) + 1, int(rows) + 1, int(cols) + 1}}
		n := check.Len(a.Shape)
		if a.Type.Valid() && n <= 1<<15 {
			a.Data = make([]byte, n*a.Type.Size())
			decodeAnything(t, a, payload)
		}
	})
}

func TestATightBiasCostsLittle(t *testing.T) {
	c := floatChunk(exampleShape, wave)
	free, _, _ := roundTrip(t, variable(t, "abs=0.01", c.Shape), c)
	bound, plan, _ := roundTrip(t, variable(t, "abs=0.01,bias=1e-6", c.Shape), c)
	if len(bound) > len(free)*6/5 {
		t.Errorf("%s takes %d bytes, and %d without the bias", plan, len(bound), len(free))
	}
}
