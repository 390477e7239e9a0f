package thinning

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/codecs/internal/field"
)

// packed returns planes of numbers, bunched in the middle of span, and their roundings on lines of those steps, in
// thousandths.
func packed(points, span int, steps ...int) (f *field.Field, numbers []int32) {
	r := rand.New(rand.NewPCG(1, 2))
	f = &field.Field{Planes: len(steps), Rows: 1, Cols: points}
	for _, step := range steps {
		offset, third := r.IntN(50000), span*1000/step/3
		for range points {
			j := r.IntN(third) + r.IntN(third) + r.IntN(third)
			numbers, f.Values = append(numbers, int32(j)), append(f.Values, int32((offset+j*step)/1000))
		}
	}
	return f, numbers
}

func restored(t *testing.T, f, thin *field.Field, description []byte) {
	t.Helper()
	g := *f
	g.Values = make([]int32, f.Len())
	err := Restore(&g, description, func(given *field.Field) error {
		if !slices.Equal(given.Steps, thin.Steps) {
			t.Errorf("steps %v, want %v", given.Steps, thin.Steps)
		}
		copy(given.Values, thin.Values)
		return nil
	})
	if err != nil || !slices.Equal(g.Values, f.Values) {
		t.Fatalf("not restored: %v", err)
	}
}

// Run this on arm64 too, for the hash.
func TestNumbersAreRecovered(t *testing.T) {
	const want = "573436cdad09a8ae6d7dcee52615e94d4a7a2bca2e11d6dc53601cf2a7c4a459"
	hash := sha256.New()
	for _, c := range []struct {
		points, span int
		steps        []int
	}{
		{200000, 65000, []int{1337}},
		{200000, 65000, []int{1061}},
		{50000, 60000, []int{9934, 4967, 16420}},
		{1700, 20000, []int{4300, 2150, 4300, 8600, 1000}},
		{3000, 15000, []int{1250, 1250, 2500}},
	} {
		f, numbers := packed(c.points, c.span, c.steps...)
		thin, description := Thin(f)
		if thin == nil {
			t.Fatalf("steps %v: not found", c.steps)
		}
		restored(t, f, thin, description)
		for i, j := range numbers {
			if first := i - i%c.points; thin.Values[i]-thin.Values[first] != j-numbers[first] {
				t.Fatalf("steps %v: value %d has the wrong number", c.steps, i)
			}
		}
		hash.Write(description)
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
		t.Errorf("hash %s, want %s", got, want)
	}
}

func TestOutliersAndHolesSurvive(t *testing.T) {
	f, _ := packed(20000, 30000, 5300)
	f.Holes = make([]byte, f.Len())
	f.Holes[3], f.Values[3] = 1, -7
	for i, value := range f.Values {
		if value%97 == 0 {
			f.Values[i]++
		}
	}
	thin, description := Thin(f)
	if thin == nil {
		t.Fatal("not found")
	}
	restored(t, f, thin, description)
}

func TestOtherFieldsAreLeft(t *testing.T) {
	for _, span := range []int{3, 100, 5000, 100000, 1 << 20} {
		f, _ := packed(5000, span, 1000, 1000)
		if thin, _ := Thin(f); thin != nil {
			t.Errorf("span %d: thinned with steps %v", span, thin.Steps)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(uint16(4300), []byte{0, 5, 1, 200, 3})
	f.Fuzz(func(t *testing.T, step uint16, outliers []byte) {
		g, _ := packed(2100, 9000, 1000+int(step), 1000+int(step)/2)
		for i, b := range outliers {
			g.Values[i%g.Len()] = int32(b) << (i % 11)
		}
		if thin, description := Thin(g); thin != nil {
			restored(t, g, thin, description)
		}
	})
}

func FuzzRestore(f *testing.F) {
	g, _ := packed(2100, 9000, 4300, 2150)
	_, description := Thin(g)
	f.Add(description)
	f.Fuzz(func(t *testing.T, description []byte) {
		h := *g
		h.Values = slices.Clone(g.Values)
		if Restore(&h, description, func(*field.Field) error { return nil }) == nil && slices.Min(h.Values) < 0 {
			t.Fatal("a value is negative")
		}
	})
}
