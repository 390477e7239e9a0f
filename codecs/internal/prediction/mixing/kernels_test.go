//go:build unix

package mixing

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
)

// Run this on arm64 too, whose compiler fuses any product that is not rounded.
func TestBytesArePinned(t *testing.T) {
	const want = "4984b26cfe9927fb1915145a0252e1355965ab63c6c9e5fa247b580f21350eea"
	simd.Each(func() {
		hash := sha256.New()
		for i, name := range slices.Sorted(maps.Keys(patterns)) {
			hash.Write(roundTrip(t, newField(patterns[name], [4]int{1, 36, 150}, i%2 == 0)))
			hash.Write(roundTrip(t, newField(patterns[name], [4]int{9, 10, 33, 3}, i%2 == 1)))
		}
		hash.Write(roundTrip(t, newField(patterns["smooth"], [4]int{5, 130, 150}, false))) // to the end of the schedule
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
			t.Errorf("instruction set %d: hash %s, want %s", simd.Active, got, want)
		}
	})
}

func TestKernelsStayInBounds(t *testing.T) {
	for _, guard := range []func(testing.TB, []int32) []int32{guardpage.AtStart[int32], guardpage.AtEnd[int32]} {
		for _, shape := range [][4]int{{1, 40, 150}, {12, 10, 33, 4}, {1, 1, 9}} {
			f := newField(patterns["precise"], shape, true)
			least, most := Range(f)
			order := newSweep(f)
			var memory [2]ring
			plain := NewEncoder(least, most, 0)
			plain.model.run(plain.coder, f, &order, 0, &memory)
			want := plain.Finish(nil)
			for i := range memory {
				memory[i].numbers = guard(t, memory[i].numbers)
			}
			run := func(s *Series) {
				m := (*model)(unsafe.Pointer(&guard(t, make([]int32, unsafe.Sizeof(model{})/4))[0]))
				*m = *s.model
				m.run(s.coder, f, &order, 0, &memory)
			}
			simd.Each(func() {
				e := NewEncoder(least, most, 0)
				run(e)
				if !bytes.Equal(e.Finish(nil), want) {
					t.Errorf("instruction set %d, shape %v: other bytes", simd.Active, shape)
				}
				d, err := NewDecoder(want)
				if err != nil {
					t.Fatal(err)
				}
				run(d)
				if d.Close() != nil {
					t.Errorf("instruction set %d, shape %v: not decoded", simd.Active, shape)
				}
			})
		}
	}
}

// The bits of a NaN differ between platforms, so none may arise, even from the wildest values.
func TestEveryNumberStaysFinite(t *testing.T) {
	for name, values := range patterns {
		f := newField(values, [4]int{16, 30, 70, 2}, true)
		least, most := Range(f)
		e := NewEncoder(least, most, 0)
		e.Code(f, 0, f.Cols)
		m := e.model
		learnt := slices.Concat(m.network.weights[:], m.network.power[:], m.regression.covariance[tiles-1][:])
		for _, row := range append(learnt, m.blended[:]...) {
			for _, x := range row {
				if !(math.Abs(float64(x)) < 1e32) {
					t.Fatalf("%s: the model holds %v", name, x)
				}
			}
		}
	}
}

// Every symbol has a slot only if exp2 never falls. Its argument is rounded to a multiple of 2^-18 at the finest.
func TestExp2Rises(t *testing.T) {
	for i := -30 << 18; i < 30<<18; i++ {
		if x := float32(i) / (1 << 18); exp2(x+1.0/(1<<18)) < exp2(x) {
			t.Fatalf("exp2 falls after %v", x)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	f := newField(patterns["smooth"], [4]int{2, 300, 600}, false)
	stream := Append(nil, f)
	simd.Each(func() {
		b.Run([]string{"portable", "AVX2", "AVX-512"}[simd.Active], func(b *testing.B) {
			b.SetBytes(int64(4 * f.Len()))
			for b.Loop() {
				if err := Decode(f, stream); err != nil {
					b.Fatal(err)
				}
			}
		})
	})
}
