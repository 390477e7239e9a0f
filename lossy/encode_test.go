package lossy

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/synthetic"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/families"
	"github.com/gridpress/gridpress/lossy/internal/finite"
)

var seeds = flag.Uint64("seeds", 500, "how many random cases the property test tries")

func variable(t testing.TB, require string, shape []int) *Variable {
	t.Helper()
	v, err := NewVariable(require, shape)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// wave is smooth, lies between -2 and 2, and is on no lattice.
func wave(plane, row, col int) float64 {
	return math.Sin(float64(row)/7+float64(plane)/5)*math.Cos(float64(col)/11) + math.Sin(float64(row*col)/900+1)
}

func floatChunk(shape []int, value func(plane, row, col int) float64) Chunk {
	rows, cols := 1, 1
	for _, length := range shape {
		if length != 1 {
			rows, cols = cols, length
		}
	}
	values := make([]float32, check.Len(shape))
	for i := range values {
		values[i] = float32(value(i/cols/rows, i/cols%rows, i%cols))
	}
	return Chunk{Type: element.Float32, Shape: shape, Data: element.AsBytes(values)}
}

func report(t testing.TB, v *Variable, c Chunk, decoded []byte) Report {
	t.Helper()
	tally, err := v.TallyChunk(c, decoded)
	if err != nil {
		t.Fatal(err)
	}
	return v.Report(tally)
}

func encode(
	t testing.TB,
	v *Variable,
	c Chunk,
	plan Plan,
	level codecs.Level,
) (payload, decoded []byte, followed Plan) {
	t.Helper()
	e := NewEncoder()
	defer e.Release()
	payload, promised, followed, err := e.AppendBlock(nil, v, c, plan, codecs.Options{Level: level})
	if err != nil {
		t.Fatal(err)
	}
	a := codecs.Array{Type: c.Type, Shape: c.Shape, Data: make([]byte, len(c.Data))}
	decode := codecs.Decode
	if payload[0] >= codecs.FirstLossyMethod {
		decode = Decode
	}
	if err := decode(a, payload); err != nil || !bytes.Equal(a.Data, promised) {
		t.Fatalf("%v by %s does not decode to what was checked: %v", v.Require, followed, err)
	}
	return payload, a.Data, followed
}

// roundTrip encodes all of a variable, and checks what holds of every result.
func roundTrip(t testing.TB, v *Variable, c Chunk) (payload []byte, plan Plan, found Report) {
	t.Helper()
	payload, decoded, plan := encode(t, v, c, "", codecs.Default)
	found = report(t, v, c, decoded)
	if !found.OK || !found.GuardOK || !referenceHolds(v, c, decoded) {
		t.Fatalf("%v by %s is broken: %+v", v.Require, plan, found)
	}
	exact := exactSize(c)
	if len(payload) > exact {
		t.Fatalf("%v by %s takes %d bytes, and every bit %d", v.Require, plan, len(payload), exact)
	}
	return payload, plan, found
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomRequirement returns terms of any kind, with bounds from finer than the type to wider than the values.
func randomRequirement(random *rand.Rand, c Chunk) string {
	values := append(slices.DeleteFunc(numbers(c.Type, c.Data), func(x float64) bool { return !finite.Is(x) }), 1)
	slices.Sort(values)
	spread := min(1e300, values[len(values)*7/8]/2-values[len(values)/8]/2+1e-45)
	share := func() float64 {
		return math.Pow(10, []float64{-1, -2, -2, -3, -5, -9, -18, 1}[random.IntN(8)]+random.Float64()-0.5)
	}
	value := func() float64 { return values[random.IntN(len(values))] }
	bound := func() string {
		low, high := value(), value()
		return []string{
			fmt.Sprint("abs=", share()*spread), fmt.Sprint("abs=", math.Exp2(math.Round(math.Log2(share()*spread)))),
			fmt.Sprint("rel=", share()), fmt.Sprint("rel=", share()), fmt.Sprint("range-rel=", share()),
			fmt.Sprint("abs=", share()*spread, "|rel=", share()), fmt.Sprint("keep-bits=", random.IntN(25)),
			fmt.Sprint("quadratic=", share()*spread, "@", min(low, high), ":", max(low, high)),
			fmt.Sprint("mean-abs=", share()*spread), fmt.Sprint("mean-rel=", share()),
			fmt.Sprint("mean-range-rel=", share()),
			fmt.Sprint("bias=", share()*spread/10),
			fmt.Sprint("gradient=", share()*spread, "@", random.IntN(len(c.Shape)),
				pick(random, "", ":2", ":periodic")),
		}[random.IntN(13)]
	}
	terms := []string{bound()}
	for random.IntN(5) < 2 {
		name := []string{"min", "max", "valid-min", "valid-max", "isovalue", "missing"}[random.IntN(6)]
		terms = append(terms, pick(random, bound(), fmt.Sprint(name, "=", value()), fmt.Sprint(name, "=", values[0])))
	}
	return strings.Join(terms, ",")
}

func TestNoViolationEver(t *testing.T) {
	used := map[string]bool{}
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		recipe := synthetic.Random(random, 2500)
		c := Chunk{Type: recipe.Type, Shape: recipe.Shape, Data: recipe.Make(seed)}
		if c.Type == element.Bytes || len(c.Data) == 0 || len(c.Shape) == 0 {
			continue
		}
		if random.IntN(2) == 0 {
			recipe.Type = element.Float32 + element.Type(seed%2)
			recipe.Shape = []int{1 + random.IntN(3), 5 + random.IntN(30), 9 + random.IntN(30)}
			c = Chunk{Type: recipe.Type, Shape: recipe.Shape, Data: recipe.Make(seed)}
		}
		v := variable(t, randomRequirement(random, c), c.Shape)
		if random.IntN(3) == 0 {
			v.LevelAxis = new(random.IntN(len(c.Shape)))
		}
		t.Run(fmt.Sprint(seed, recipe.Kind.Name, c.Type, c.Shape), func(t *testing.T) {
			before := bytes.Clone(c.Data)
			payload, plan, _ := roundTrip(t, v, c)
			family, _ := Summarize([]Plan{plan})
			used[family] = true
			if again, _, _ := encode(t, v, c, plan, codecs.Default); !bytes.Equal(again, payload) {
				t.Errorf("%v: the plan %s rebuilds other bytes", v.Require, plan)
			}
			simd.Each(func() {
				if again, _, _ := encode(t, v, c, "", codecs.Default); !bytes.Equal(again, payload) {
					t.Errorf("%v by %s: instruction set %d gives other bytes", v.Require, plan, simd.Active)
				}
			})
			_, other, _ := encode(t, v, c, "", []codecs.Level{codecs.Fast, codecs.Fast, codecs.Max}[seed%3])
			quantized := make([]byte, len(c.Data))
			portable := make([]byte, len(c.Data))
			if err := errors.Join(v.Quantize(quantized, c), v.QuantizeForGzip(portable, c)); err != nil {
				t.Fatal(err)
			}
			for _, decoded := range [][]byte{other, quantized, portable} {
				found := report(t, v, c, decoded)
				if !found.OK || !found.GuardOK {
					t.Errorf("%v is broken: %+v", v.Require, found)
				}
			}
			if !bytes.Equal(before, c.Data) {
				t.Error("the input changed")
			}
		})
	}
	if len(used) < len(families.NewSet().All())-1 {
		t.Errorf("too few families were chosen: %v", used)
	}
}

// FuzzRequirement checks that whatever parses can be met.
func FuzzRequirement(f *testing.F) {
	for _, text := range []string{
		"abs=.5|rel=5%,min=-3", "range-rel=0.07%", "quadratic=0.1@0:1", "gradient=2@-1:3:periodic",
		"keep-bits=7,bias=0,mean-rel=0.1%", "missing=nan,mean-abs=1e-3",
	} {
		f.Add(text)
	}
	c := floatChunk([]int{20, 20}, wave)
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := NewVariable(text, c.Shape); err == nil {
			roundTrip(t, v, c)
		}
	})
}
