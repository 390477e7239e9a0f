package lossy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
)

var promiseShape = []int{4, 48, 60}

// rain is zero at about a third of the points.
func rain(plane, row, col int) float64 { return math.Pow(max(0, wave(plane, row, col)-0.5), 2) }

// accumulation adds up rain that moves from plane to plane.
func accumulation(plane, row, col int) (sum float64) {
	for step := range plane + 1 {
		sum += rain(5*step, row+9*step, col)
	}
	return sum
}

// checkRangeAndPlateaus fails where a decoded value leaves the range, or where a point of a plateau has moved.
func checkRangeAndPlateaus(t *testing.T, what string, x, y []float64) {
	t.Helper()
	low, high := slices.Min(x), slices.Max(x)
	if slices.Min(y) < low || slices.Max(y) > high {
		t.Errorf("%s: the range %g to %g became %g to %g", what, low, high, slices.Min(y), slices.Max(y))
	}
	for _, value := range []float64{0, low, high} {
		on, moved := 0, 0
		for i := range x {
			if x[i] == value {
				on++
			}
			if x[i] == value && y[i] != value {
				moved++
			}
		}
		if 100*on >= len(x) && moved > 0 {
			t.Errorf("%s: %d of the %d points on %g have moved", what, moved, on, value)
		}
	}
}

func TestRangesAndPlateausAreKept(t *testing.T) {
	for name, value := range map[string]func(int, int, int) float64{
		"smooth": wave,
		"rain":   rain,
		"ice":    func(p, r, c int) float64 { return max(-0.3, min(1.1, wave(p, r, c))) },
		"flux":   func(p, r, c int) float64 { return rain(p, r, c) - rain(p, r+20, c) },
		"noisy":  func(p, r, c int) float64 { return min(1.1, wave(p, r, c)+roughness(p, r, c)) },
	} {
		c := floatChunk(promiseShape, value)
		x := numbers(c.Type, c.Data)
		for _, require := range []string{
			"abs=0.0007", "abs=0.07", "abs=9", "rel=7%", "abs=0.03|rel=9%", "mean-abs=0.01",
		} {
			payload, decoded, plan := encode(t, variable(t, require, c.Shape), c, "", codecs.Default)
			checkRangeAndPlateaus(t, fmt.Sprint(name, " ", plan), x, numbers(c.Type, decoded))
			if len(payload) > exactSize(c)*2/3 {
				t.Errorf(
					"%s under %s takes %d bytes by %s, and every bit %d",
					name,
					require,
					len(payload),
					plan,
					exactSize(c),
				)
			}
			decoded, _ = encodeInChunks(t, variable(t, require, c.Shape), c, []int{3, 32, 32})
			checkRangeAndPlateaus(t, name+" in chunks under "+require, x, numbers(c.Type, decoded))
		}
	}
}

func TestPlateausOfPackedIntegersAreKept(t *testing.T) {
	c := floatChunk(promiseShape, rain)
	var stored []int16
	for _, value := range numbers(c.Type, c.Data) {
		stored = append(stored, int16(-32766+20000*value))
	}
	c = Chunk{Type: element.Int16, Shape: c.Shape, Data: element.AsBytes(stored)}
	for _, level := range []codecs.Level{codecs.Fast, codecs.Default} {
		_, decoded, plan := encode(t, variable(t, "abs=300", c.Shape), c, "", level)
		checkRangeAndPlateaus(t, string(plan), numbers(c.Type, c.Data), numbers(c.Type, decoded))
		if plan == Exact {
			t.Errorf("level %v lost nothing", level)
		}
	}
}

func TestTheTransformKeepsAPlateauForLessThanAGridDoes(t *testing.T) {
	const deadZoneTransform = 132
	flux := func(p, r, c int) float64 { return rain(p, r, c) - rain(p, r+20, c) }
	for method, value := range map[byte]func(int, int, int) float64{129: rain, deadZoneTransform: flux} {
		c := floatChunk([]int{200, 200}, value)
		v := variable(t, "abs=0.03", c.Shape)
		payload, _, _ := encode(t, v, c, "", codecs.Default)
		onGrid, _, _ := encode(t, v, c, "grid:0.0595703125", codecs.Default)
		if payload[0] != method || len(payload) >= len(onGrid) {
			t.Errorf(
				"method %d takes %d bytes and the grid %d; want method %d",
				payload[0],
				len(payload),
				len(onGrid),
				method,
			)
		}
	}
}

func TestBoundOnlyGivesUpThePromises(t *testing.T) {
	c := floatChunk(promiseShape, rain)
	_, _, kept := roundTrip(t, variable(t, "abs=0.07", c.Shape), c)
	_, _, given := roundTrip(t, variable(t, "abs=0.07,bound-only", c.Shape), c)
	if kept.ZerosDecoded < kept.ZerosOriginal || given.ZerosDecoded >= given.ZerosOriginal {
		t.Errorf("the share of zeros went from %g to %g, and to %g under bound-only",
			kept.ZerosOriginal, kept.ZerosDecoded, given.ZerosDecoded)
	}
	if _, _, erased := roundTrip(t, variable(t, "mean-abs=9,bound-only", c.Shape), c); erased.DistinctDecoded > 2 {
		t.Errorf("the guard kept %d values", erased.DistinctDecoded)
	}
}

// falls counts the points that are below the one a plane before, leaving out the code -9999.
func falls(values []float64, plane int) (count int) {
	for i := plane; i < len(values); i++ {
		if values[i] < values[i-plane] && values[i] != -9999 {
			count++
		}
	}
	return count
}

func TestWhatNeverFallsStillNeverFalls(t *testing.T) {
	withCodes := func(p, r, c int) float64 {
		if p == 2 && r < 9 {
			return -9999
		}
		return accumulation(p, r, c)
	}
	steady := func(p, r, c int) float64 { return 0.05*float64(p) + accumulation(p, r, c) }
	for _, value := range []func(int, int, int) float64{accumulation, withCodes, steady} {
		whole := floatChunk(promiseShape, value)
		for _, require := range []string{
			"abs=0.03", "abs=0.03,isovalue=0.1", "rel=3%", "abs=0.01|rel=3%", "keep-bits=4", "mean-abs=0.01",
			"mean-rel=1%", "range-rel=0.5%", "mean-abs=1e9", "quadratic=0.1@0.1:5",
		} {
			for _, shape := range [][]int{promiseShape, {1, 48, 60}, {3, 32, 32}, {4, 20, 60}} {
				decoded, found := encodeInChunks(t, variable(t, require, whole.Shape), whole, shape)
				count := falls(numbers(whole.Type, decoded), 48*60)
				if count > 0 || !found.OK || !found.GuardOK || found.MaxError == 0 {
					t.Errorf("%s in chunks of %v falls at %d points: %+v", require, shape, count, found)
				}
			}
		}
	}
}

func TestASharedGridUsesMostOfAMeanBound(t *testing.T) {
	whole := floatChunk(promiseShape, accumulation)
	for bound := 1e-5; bound < 0.01; bound *= 1.7 {
		v := variable(t, fmt.Sprint("mean-abs=", bound), whole.Shape)
		if _, found := encodeInChunks(t, v, whole, []int{1, 48, 60}); !found.OK || found.MeanError < 0.75*bound {
			t.Errorf("under %g: %+v", bound, found)
		}
	}
}

func TestChunksThatAreQuantizedAndEncodedShareAGrid(t *testing.T) {
	whole := floatChunk(promiseShape, accumulation)
	v := variable(t, "mean-abs=0.01", whole.Shape)
	encodeInChunks(t, v, whole, []int{1, 48, 60})
	for _, c := range cut(whole, []int{1, 24, 60}) {
		_, decoded, _ := encode(t, v, c, "", codecs.Default)
		rounded := make([]byte, len(c.Data))
		if err := v.Quantize(rounded, c); err != nil || !bytes.Equal(rounded, decoded) {
			t.Errorf("the chunk at %v is on another grid, or %v", c.Origin, err)
		}
	}
}

func TestOnlyAnOrderAtRiskCostsTheTransform(t *testing.T) {
	for name, c := range map[string]struct {
		value func(int, int, int) float64
		want  string
	}{
		"an accumulation":   {accumulation, "grid"},
		"a field that goes": {wave, "transform"},
		"wide steps":        {func(p, r, c int) float64 { return float64(9*p) + wave(p, r, c) }, "transform"},
	} {
		whole := floatChunk(promiseShape, c.value)
		v := variable(t, "abs=0.03", whole.Shape)
		v.Survey = surveyInChunks(t, v, cut(whole, []int{4, 24, 60}))
		_, _, plan := encode(t, v, cut(whole, []int{1, 48, 60})[1], "", codecs.Default)
		if !strings.HasPrefix(string(plan), c.want) {
			t.Errorf("%s has the plan %s", name, plan)
		}
	}
}

func TestAFallBetweenChunksIsSeenInAnyOrderOfMerging(t *testing.T) {
	whole := floatChunk(promiseShape, wave)
	chunks := cut(whole, []int{1, 48, 60})
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(chunks), func(i, j int) { chunks[i], chunks[j] = chunks[j], chunks[i] })
	v := variable(t, "abs=0.03", whole.Shape)
	v.Survey = surveyInChunks(t, v, chunks)
	if _, _, plan := encode(t, v, chunks[0], "", codecs.Default); !strings.HasPrefix(string(plan), "transform") {
		t.Errorf("the plan is %s", plan)
	}
}

// surveyInChunks sends each survey through JSON, as callers of the C ABI do.
func surveyInChunks(t *testing.T, v *Variable, chunks []Chunk) *Survey {
	total := new(Survey)
	for _, c := range chunks {
		survey, err := v.SurveyChunk(c)
		if err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(survey)
		if err != nil {
			t.Fatal(err)
		}
		var back Survey
		if err := json.Unmarshal(text, &back); err != nil {
			t.Fatal(err)
		}
		total.Merge(back)
	}
	return total
}

func TestOutliersThatRepeatStayAndCountInNothing(t *testing.T) {
	for _, c := range []struct {
		codes        []float64
		scale, shift float64
	}{
		{[]float64{-9999}, 10, 280},
		{[]float64{-99.9}, 20, 0},
		{[]float64{-999}, 20000, 70000},
		{[]float64{1e20}, 1, 0},
		{[]float64{0}, 5, 290},
		{[]float64{-9999, -8888, 1e20, 4321}, 10, 280},
	} {
		whole := floatChunk(promiseShape, func(p, row, col int) float64 {
			if row == 7*p && col < len(c.codes) { // Each chunk has a code at most once.
				return c.codes[col]
			}
			return c.shift + c.scale*wave(p, row, col)
		})
		x := numbers(whole.Type, whole.Data)
		isCode := func(value float64) bool {
			return slices.ContainsFunc(c.codes, func(code float64) bool { return float32(code) == float32(value) })
		}
		ordinary := slices.DeleteFunc(slices.Clone(x), isCode)
		bound := 0.001 * (slices.Max(ordinary) - slices.Min(ordinary))
		for _, shape := range [][]int{promiseShape, {1, 48, 60}} {
			decoded, found := encodeInChunks(t, variable(t, "range-rel=0.1%", whole.Shape), whole, shape)
			if found.Count != len(ordinary) || found.MaxError > bound || found.MaxError < bound/2 {
				t.Errorf("beside %v, where %g is allowed: %+v", c.codes, bound, found)
			}
			for i, y := range numbers(whole.Type, decoded) {
				if isCode(x[i]) && y != x[i] {
					t.Fatalf("%v became %v", x[i], y)
				}
			}
		}
	}
}

func TestACodeThatOccursOnceDoesNotWidenARange(t *testing.T) {
	c := floatChunk([]int{40, 40}, func(p, row, col int) float64 { return 280 + 10*wave(p, row, col) })
	element.View[float32](c.Data)[7] = -9999
	if _, _, found := roundTrip(t, variable(t, "range-rel=1%", c.Shape), c); found.MaxError > 0.4 {
		t.Errorf("%+v", found)
	}
}

func TestTheCheckerJudgesAnOutlierThatMoved(t *testing.T) {
	c := floatChunk([]int{40, 40}, wave)
	x := element.View[float32](c.Data)
	x[0], x[1] = -9999, -9999
	for moved, want := range map[float32]bool{-9999.001: true, 0: false} {
		y := slices.Clone(x)
		y[0] = moved
		for _, require := range []string{"abs=0.1", "mean-abs=0.1", "range-rel=1%"} {
			if found := report(t, variable(t, require, c.Shape), c, element.AsBytes(y)); found.OK != want {
				t.Errorf("%s with -9999 as %v: %+v", require, moved, found)
			}
		}
	}
}

func TestTheDefaultFillOfIntegersIsNeitherLostNorGained(t *testing.T) {
	const fill = -32767
	c := floatChunk([]int{60, 60}, rain)
	var stored []int16
	for _, value := range numbers(c.Type, c.Data) {
		stored = append(stored, int16(math.MinInt16+100*value))
	}
	c = Chunk{Type: element.Int16, Shape: c.Shape, Data: element.AsBytes(stored)}
	_, encoded, _ := encode(t, variable(t, "abs=4", c.Shape), c, "", codecs.Default)
	for _, decoded := range [][]byte{encoded, quantized(t, "abs=4", c).Data} {
		for i, y := range element.View[int16](decoded) {
			if (y == fill) != (stored[i] == fill) {
				t.Fatalf("%d became %d", stored[i], y)
			}
		}
	}
}

func TestARequirementWithNoNameErasesNoField(t *testing.T) {
	classes := func(p, r, c int) float64 {
		if r == 0 {
			return -99.9
		}
		return math.Floor(8 * wave(p, r, c))
	}
	for name, c := range map[string]struct {
		value  func(int, int, int) float64
		spared bool
	}{
		"cloud water": {func(p, r, c int) float64 { return 1e-4 * rain(p, r, c) }, false},
		"Coriolis":    {func(_, r, c int) float64 { return 1e-4 + 1e-7*float64(r) + 1e-9*float64(c) }, false},
		"classes":     {classes, true},
	} {
		whole := floatChunk(promiseShape, c.value)
		d := Description{Name: "f", Type: whole.Type, Dims: []string{"Time", "y", "x"}, Shape: whole.Shape}
		for _, require := range []string{"abs=0.01", "rel=50%", "abs=3"} {
			resolved, err := Resolve([]Description{d}, []Request{{"", parsed(t, require)}}, false)
			if err != nil {
				t.Fatal(err)
			}
			v := resolved["f"].Variable
			_, found := encodeInChunks(t, v, whole, []int{1, 48, 60})
			if !found.OK || !found.GuardOK || found.ErrorOverStd >= 0.25 || found.DistinctDecoded < 16 {
				t.Errorf("%s under %s: %+v", name, require, found)
			}
			if v.Survey.Spares() != c.spared || (found.MaxError == 0) != c.spared {
				t.Errorf(
					"%s under %s has errors up to %g, and is spared: %v",
					name,
					require,
					found.MaxError,
					v.Survey.Spares(),
				)
			}
		}
	}
}

func TestRandomAccumulationsKeepEveryPromise(t *testing.T) {
	for seed := range *seeds / 5 {
		random := rand.New(rand.NewPCG(seed, 2))
		scale, shift := pick(random, 1e-6, 1, 1e4), pick(random, 0, 0, -0.5, 300)
		top, noise := pick(random, 0.5, 99), pick(random, 0, 0.3)
		shape := []int{2 + random.IntN(3), 8 + random.IntN(20), 8 + random.IntN(20)}
		whole := floatChunk(shape, func(p, r, c int) float64 {
			return scale * (shift + min(top, accumulation(p, 2*r, 2*c)*(1+noise*roughness(0, r, c))))
		})
		require := randomRequirement(random, whole)
		if strings.Contains(require, "missing") {
			continue // The order would not hold at the points that are missing.
		}
		v := variable(t, require, shape)
		v.Unnamed = random.IntN(2) == 0
		decoded, found := encodeInChunks(
			t,
			v,
			whole,
			[]int{1 + random.IntN(shape[0]), pick(random, 7, shape[1]), shape[2]},
		)
		x, y := numbers(whole.Type, whole.Data), numbers(whole.Type, decoded)
		what := fmt.Sprint("seed ", seed, ", ", require)
		if count := falls(y, shape[1]*shape[2]); count > 0 || !found.OK || !found.GuardOK {
			t.Errorf("%s falls at %d points: %+v", what, count, found)
		}
		if _, rounded := v.Require.KeepBits(); !rounded {
			checkRangeAndPlateaus(t, what, x, y)
		}
	}
}

func TestWideStepsKeepTheirOrderWithoutASharedGrid(t *testing.T) {
	whole := floatChunk(
		promiseShape,
		func(p, r, c int) float64 { return 0.2*float64(p) + rain(0, r, c) + roughness(p, r, c)/99 },
	)
	v := variable(t, "mean-abs=0.005", whole.Shape)
	v.Survey = surveyInChunks(t, v, []Chunk{whole})
	var decoded []byte
	for _, c := range cut(whole, []int{1, 48, 60}) {
		_, part, _ := encode(t, v, c, "", codecs.Default)
		decoded = append(decoded, part...)
	}
	found := report(t, v, whole, decoded)
	if count := falls(numbers(whole.Type, decoded), 48*60); count > 0 || found.MeanError < 0.9*0.005 {
		t.Errorf("it falls at %d points: %+v", count, found)
	}
}
