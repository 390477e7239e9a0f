package unpack

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
)

func TestGroupsReadBitForBitWithinTheirSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		groups := make([]Group, 1+random.IntN(6))
		start := random.IntN(20)
		bits := start
		for i := range groups {
			groups[i] = Group{random.Uint32(), random.Uint32N(33), random.Uint32N(3 << random.IntN(11))}
			bits += int(groups[i].Width * groups[i].Length)
		}
		src := make([]byte, (bits+7)/8)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		var want []uint32
		bit := start
		for _, group := range groups {
			for range group.Length {
				var value uint32
				for range group.Width {
					value = value<<1 | uint32(src[bit/8]>>(7-bit%8)&1)
					bit++
				}
				want = append(want, group.Base+value)
			}
		}
		simd.Each(func() {
			for _, guarded := range [][]byte{guardpage.AtEnd(t, src), guardpage.AtStart(t, src)} {
				got := guardpage.AtEnd(t, make([]uint32, len(want)+Slack))
				Groups(got, guarded, start, groups)
				if !slices.Equal(got[:len(want)], want) {
					t.Fatalf("instruction set %d misreads %v from bit %d", simd.Active, groups, start)
				}
			}
		})
	}
}

func TestSumsAndScalingStayWithinTheirSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 70; size++ {
		src := make([]uint32, size)
		sums := make([]uint32, size)
		want := make([]float64, size)
		s := Scaling{Reference: -3.25, Step: 0.125, Multiplier: 1, Divisor: float64(1 + size%2*999), Bias: 1 << 31}
		sum := uint32(7)
		for i := range src {
			src[i] = random.Uint32()
			sum += src[i]
			sums[i] = sum
			want[i] = (-3.25 + float64(src[i])/8) / s.Divisor
		}
		s.Hole = float64(src[0])
		want[0] = math.NaN()
		simd.Each(func() {
			values := guardpage.AtEnd(t, src)
			wide := guardpage.AtEnd(t, make([]float64, size))
			narrow := guardpage.AtEnd(t, make([]float32, size))
			Scale(wide, values, &s)
			Narrow(narrow, wide)
			for i := range want {
				if math.Float64bits(wide[i]) != math.Float64bits(want[i]) || i > 0 && narrow[i] != float32(want[i]) {
					t.Fatalf("instruction set %d: value %d of %d is %v and %v, want %v",
						simd.Active, i, size, wide[i], narrow[i], want[i])
				}
			}
			if Accumulate(values, 7) != sum || !slices.Equal(values, sums) {
				t.Fatalf("instruction set %d: wrong sums of %d values", simd.Active, size)
			}
		})
	}
}
