package lossy

import (
	"math"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/check"
)

const padding = -999

// cut returns the chunks of a whole variable of planes, those at the edges padded.
func cut(whole Chunk, shape []int) (chunks []Chunk) {
	values := element.View[float32](whole.Data)
	size := whole.Shape
	for p := 0; p < size[0]; p += shape[0] {
		for r := 0; r < size[1]; r += shape[1] {
			for c := 0; c < size[2]; c += shape[2] {
				chunk := floatChunk([]int{check.Len(shape)}, func(_, _, i int) float64 {
					plane := p + i/shape[2]/shape[1]
					row := r + i/shape[2]%shape[1]
					col := c + i%shape[2]
					if plane >= size[0] || row >= size[1] || col >= size[2] {
						return padding
					}
					return float64(values[(plane*size[1]+row)*size[2]+col])
				})
				chunk.Shape = shape
				chunk.Origin = []int{p, r, c}
				chunks = append(chunks, chunk)
			}
		}
	}
	return chunks
}

// encodeInChunks returns what a variable decodes to after it was written as a file's is, and the report on its chunks.
func encodeInChunks(t *testing.T, v *Variable, whole Chunk, shape []int) ([]byte, Report) {
	chunks := cut(whole, shape)
	v.Survey = surveyInChunks(t, v, chunks)
	var total Tally
	result := make([]float32, check.Len(whole.Shape))
	size := whole.Shape
	for _, c := range chunks {
		_, decoded, _ := encode(t, v, c, "", codecs.Default)
		tally, err := v.TallyChunk(c, decoded)
		if err != nil {
			t.Fatal(err)
		}
		total.Merge(tally)
		for i, value := range element.View[float32](decoded) {
			at := c.Part(i, shape, nil).Origin
			if at[0] < size[0] && at[1] < size[1] && at[2] < size[2] {
				result[(at[0]*size[1]+at[1])*size[2]+at[2]] = value
			} else if value != padding {
				t.Fatalf("padding at %v became %v", at, value)
			}
		}
	}
	return element.AsBytes(result), v.Report(total)
}

func TestTermsHoldOverTheWholeVariableAndNeverCountPadding(t *testing.T) {
	whole := floatChunk([]int{3, 50, 70}, func(plane, row, col int) float64 { return 5 + wave(plane, row, col) })
	for _, require := range []string{
		"mean-abs=0.003", "mean-rel=0.1%", "mean-range-rel=0.1%", "range-rel=0.1%", "abs=0.05,bias=1e-5", "rel=1%",
		"gradient=0.01@-1:2:periodic", "gradient=0.01@0",
	} {
		v := variable(t, require, whole.Shape)
		decoded, found := encodeInChunks(t, v, whole, []int{2, 32, 32})
		direct := report(t, variable(t, require, whole.Shape), whole, decoded)
		if !found.OK || !referenceHolds(v, whole, decoded) || found.Count != 3*50*70 || found.MaxError == 0 {
			t.Errorf("%s: %+v", require, found)
		}
		if math.Abs(found.MeanError/direct.MeanError-1) > 1e-9 ||
			math.Abs(found.ErrorOverStd/direct.ErrorOverStd-1) > 1e-9 {
			t.Errorf("%s: the chunks' report is %+v, but the whole's is %+v", require, found, direct)
		}
	}
}

func TestDryChunksLeaveTheirShareOfAMeanToOthers(t *testing.T) {
	whole := floatChunk([]int{4, 64, 64}, func(plane, row, col int) float64 {
		return float64(plane%2) * max(0, 1+wave(plane, row, col))
	})
	_, found := encodeInChunks(t, variable(t, "mean-abs=0.001,min=0", whole.Shape), whole, []int{1, 64, 64})
	if !found.OK || found.MeanError < 0.9*0.001 {
		t.Errorf("%+v", found)
	}
}

func TestAGradientThatCrossesChunksIsChecked(t *testing.T) {
	c := floatChunk([]int{4}, func(int, int, int) float64 { return 0 })
	for origin, want := range map[int]bool{0: true, 4: false} {
		c.Origin = []int{origin}
		got := report(t, variable(t, "gradient=1@0", []int{8}), c, element.AsBytes([]float32{1.5, 1.5, 1, 1}))
		if got.OK != want {
			t.Errorf("at %d: %+v", origin, got)
		}
	}
}

// humidity falls by a factor of ten with each level, and the top one has two values.
func humidity(level, row, col int) float64 {
	if level == 5 {
		return float64(row%2) * 1e-9
	}
	return (3 + wave(level, row, col)) * math.Pow(10, -float64(level))
}

func TestTheGuardKeepsEveryLevel(t *testing.T) {
	whole := floatChunk([]int{6, 40, 40}, humidity)
	for _, require := range []string{
		"range-rel=0.1%", "mean-abs=1e9", "mean-rel=1000%", "mean-range-rel=5", "bias=1e9",
	} {
		v := variable(t, require, whole.Shape)
		v.LevelAxis = new(0)
		decoded, found := encodeInChunks(t, v, whole, []int{4, 40, 25})
		if !found.OK || !found.GuardOK || found.MaxError == 0 {
			t.Errorf("%s: %+v", require, found)
		}
		x := numbers(whole.Type, whole.Data)
		y := numbers(whole.Type, decoded)
		for level := range 6 {
			var sum, squares, errors float64
			had := map[float64]bool{}
			has := map[float64]bool{}
			for i := level * 1600; i < (level+1)*1600; i++ {
				sum = sum + x[i]
				squares = squares + x[i]*x[i]
				errors = errors + (y[i]-x[i])*(y[i]-x[i])
				had[x[i]], has[y[i]] = true, true
			}
			if len(has) < min(16, len(had)) || 16*errors >= squares-sum*sum/1600 {
				t.Errorf("%s: level %d keeps %d values, with a squared error of %g", require, level, len(has), errors)
			}
		}
	}
}

func TestAReportSaysWhenAFieldWasErased(t *testing.T) {
	c := floatChunk([]int{40, 40}, wave)
	found := report(t, variable(t, "mean-abs=9", c.Shape), c, make([]byte, len(c.Data)))
	if !found.OK || found.GuardOK || found.DistinctDecoded != 1 || found.ZerosDecoded != 1 ||
		found.DistinctOriginal != check.DistinctLimit {
		t.Errorf("%+v", found)
	}
}

func TestAReportNamesEachFailure(t *testing.T) {
	x := []float32{1, 2, float32(math.NaN()), 0}
	y := []float32{1, 4, 0, -2}
	c := Chunk{Type: element.Float32, Shape: []int{2, 2}, Data: element.AsBytes(x)}
	found := report(t, variable(t, "abs=1,mean-abs=1,max=9", []int{2, 2}), c, element.AsBytes(y))
	want := "values that are missing, NaN or infinite stay as they are: " +
		"broken at 1 points, first at [1 0], where NaN became 0\n" +
		"abs=1: broken at 2 points, first at [0 1], where 2 became 4\n" +
		"mean-abs=1: the mean is 1.33333, where 1 is allowed"
	got := strings.Join(found.Failures, "\n")
	if found.OK || got != want || found.MaxError != 2 || found.Bias != 0 {
		t.Errorf("got %+v", found)
	}
}

func TestAPlanForOtherDataIsRefused(t *testing.T) {
	c := floatChunk([]int{40, 40}, wave)
	v := variable(t, "mean-abs=0.001", c.Shape)
	e := NewEncoder()
	defer e.Release()
	for _, plan := range []Plan{
		"grid:1", "transform:1", "grid:-1", "grid:NaN", "grid:1e-3:1,2", "wavelet:1", "grid", "log-grid:1",
	} {
		if out, _, _, err := e.AppendBlock(nil, v, c, plan, codecs.Options{}); err == nil || len(out) > 0 {
			t.Errorf("%s was followed", plan)
		}
	}
	family, setting := Summarize([]Plan{"grid:0.5 exact", "transform:2", "grid:0.25:0,1"})
	if family != "grid, exact, transform" || setting != "step 0.25 to 2" {
		t.Errorf("got %q and %q", family, setting)
	}
	_, _, plan := encode(t, variable(t, "rel=1%", c.Shape), c, "", codecs.Default)
	if _, setting := Summarize([]Plan{plan}); setting != "step in proportion to the value" {
		t.Errorf("%s has the setting %q", plan, setting)
	}
}

func TestAFillThatNoTermNamesDoesNotBlindTheGuard(t *testing.T) {
	c := floatChunk([]int{60, 60}, func(plane, row, col int) float64 {
		return []float64{1e20, wave(plane, row, col)}[min(1, row/9)]
	})
	_, decoded, _ := encode(t, variable(t, "range-rel=1%", c.Shape), c, "", codecs.Default)
	found := report(t, variable(t, "range-rel=1,missing=1e20", c.Shape), c, decoded)
	if !found.OK || !found.GuardOK || found.MaxError == 0 {
		t.Errorf("%+v", found)
	}
}

func TestAConstantLevelHasNoErrorOverItsDeviation(t *testing.T) {
	v := variable(t, "mean-abs=9", []int{2, 2})
	v.LevelAxis = new(0)
	c := Chunk{Type: element.Float32, Shape: v.Shape, Data: element.AsBytes([]float32{5, 5, 0, 16})}
	found := report(t, v, c, element.AsBytes([]float32{6, 6, 1, 17}))
	if found.ErrorOverStd != 0.125 || found.GuardOK {
		t.Errorf("%+v", found)
	}
}
