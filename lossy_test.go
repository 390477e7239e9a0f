package gridpress_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy"
)

func temperatures(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(280 + 20*math.Sin(float64(i%1000)/50)*math.Cos(float64(i/1000)/70))
	}
	return values
}

func ExampleCheck() {
	values := temperatures(100 * 1000)
	shape := []int{100, 1000}
	blob, err := gridpress.Encode(values, shape, gridpress.Options{Require: "abs=0.05"})
	if err != nil {
		log.Fatal(err)
	}
	decoded, _, err := gridpress.Decode[float32](blob)
	if err != nil {
		log.Fatal(err)
	}
	report, err := gridpress.Check(values, decoded, shape, "abs=0.05")
	fmt.Println(report.OK, len(blob) < len(values)/20, err)
	// Output: true true <nil>
}

func ExampleQuantize() {
	fmt.Println(gridpress.Quantize([]float32{271.37, 280.02, 299.9}, []int{3}, "abs=0.25"))
	// Output: [271.5 280 300] <nil>
}

func TestALossyArrayOfManyBlocksIsTheSameOnAnyThreadsAndFromItsPlan(t *testing.T) {
	const require = "mean-range-rel=0.01%"
	shape := []int{2, 2100, 1000}
	values := temperatures(2 * 2100 * 1000)
	for i := range values[:len(values)/2] {
		values[i] = (values[i] - 280) / 4
	}
	swapped := make([]byte, 4*len(values))
	element.Float32.Swap(swapped, element.AsBytes(values))
	v, err := lossy.NewVariable(require, shape)
	if err != nil {
		t.Fatal(err)
	}
	c := lossy.Chunk{Type: gridpress.Float32, BigEndian: true, Shape: shape, Data: swapped}
	blob, outcome, err := gridpress.AppendEncodeChunk(nil, v, c, "", gridpress.Options{Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	if again, _, err := gridpress.AppendEncodeChunk(
		nil,
		v,
		c,
		outcome.Plan,
		gridpress.Options{},
	); err != nil ||
		!bytes.Equal(again, blob) {
		t.Errorf("the plan %s gives other bytes, or %v", outcome.Plan, err)
	}
	decoded, _, err := gridpress.Decode[float32](blob)
	if err != nil {
		t.Fatal(err)
	}
	report, err := gridpress.Check(values, decoded, shape, require)
	if err != nil || !report.OK || report.MeanError < 0.9*1e-4*305 ||
		report.MeanError != v.Report(outcome.Tally).MeanError {
		t.Errorf("%+v, %v", report, err)
	}
	if info, err := gridpress.Inspect(
		blob,
	); err != nil || info.Requirement != "mean-range-rel=0.0001" ||
		len(info.Blocks) != 2 {
		t.Errorf("%+v, %v", info, err)
	}
}

// The exact coder has ways with these that a part of the array does not show.
func TestALossyStreamIsNeverLargerThanTheLosslessOne(t *testing.T) {
	const planes, rows, cols = 8, 128, 128
	noise := func(i int) float64 { return rand.New(rand.NewPCG(uint64(i), 0)).Float64() }
	for name, value := range map[string]func(i int) float64{
		"repeated planes":     func(i int) float64 { return noise(i % (rows * cols)) },
		"a period":            func(i int) float64 { return noise(i / 3 % 1009) },
		"a long period":       func(i int) float64 { return noise(i / 8 % 2503) },
		"noise, then none":    func(i int) float64 { return noise(min(i, 9000)) },
		"categories":          func(i int) float64 { return noise(int(noise(i/7) * 40)) },
		"a ramp":              func(i int) float64 { return float64(i%cols+i/cols) / 512 },
		"nearly constant":     func(i int) float64 { return float64(min(i, 1)) },
		"one lattice at last": func(i int) float64 { return noise(min(i, 3000))/100 + float64(i%cols)/64 },
	} {
		values := make([]float32, planes*rows*cols)
		shape := []int{planes, rows, cols}
		for i := range values {
			values[i] = float32(value(i))
		}
		for _, level := range []gridpress.Level{gridpress.Default, gridpress.Fast} {
			exact, err := gridpress.Encode(values, shape, gridpress.Options{Level: level})
			for _, require := range []string{
				"abs=1e-6", "abs=0.01", "abs=0.3", "rel=1%", "mean-abs=0.01",
				"abs=9" + strings.Repeat(",min=-1", 40),
			} {
				blob, failure := gridpress.Encode(values, shape, gridpress.Options{Level: level, Require: require})
				if err != nil || failure != nil || len(blob) > len(exact) {
					t.Errorf(
						"%s at %v: %.20s takes %d bytes, and every bit %d: %v, %v",
						name,
						level,
						require,
						len(blob),
						len(exact),
						err,
						failure,
					)
				}
			}
		}
	}
}

func TestLossyCallsTakeEmptyAndSingleArrays(t *testing.T) {
	for _, shape := range [][]int{{}, {0}, {3, 0}, {1}} {
		values := []float64{1.3}[:gridpress.Layout{Shape: shape}.Len()]
		blob, err := gridpress.Encode(values, shape, gridpress.Options{Require: "mean-abs=1"})
		if err != nil {
			t.Fatal(err)
		}
		if decoded, _, err := gridpress.Decode[float64](blob); err != nil || !slices.Equal(decoded, values) {
			t.Errorf("shape %v: %v, %v", shape, decoded, err)
		}
		quantized, err := gridpress.Quantize(values, shape, "abs=1")
		if err != nil {
			t.Fatal(err)
		}
		if report, err := gridpress.Check(values, quantized, shape, "abs=1"); err != nil || !report.OK {
			t.Errorf("shape %v: %+v, %v", shape, report, err)
		}
	}
}

func TestWrongLossyArgumentsAreRefused(t *testing.T) {
	values := temperatures(6)
	_, badText := gridpress.Encode(values, []int{6}, gridpress.Options{Require: "abs=0,01"})
	_, badAxis := gridpress.Quantize(values, []int{6}, "gradient=1@1")
	_, badShape := gridpress.Quantize(values, []int{7}, "abs=1")
	_, badLength := gridpress.Check(values, values[1:], []int{6}, "abs=1")
	_, badType := gridpress.AppendEncodeBytes(
		nil,
		[]byte{1},
		gridpress.Layout{Shape: []int{1}},
		gridpress.Options{Require: "abs=1"},
	)
	for i, err := range []error{badText, badAxis, badShape, badLength, badType} {
		if !errors.Is(err, gridpress.ErrArgument) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}
