package lossy

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/lossy/internal/check"
	"github.com/gridpress/gridpress/lossy/internal/requirement"
)

// reference judges a requirement from its definition, in fractions, with none of the checker's code.
type reference struct {
	v         *Variable
	t         element.Type
	x, y      []float64
	counted   []bool
	low, high float64
}

func fraction(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }

func times(factors ...*big.Rat) *big.Rat {
	product := big.NewRat(1, 1)
	for _, factor := range factors {
		product.Mul(product, factor)
	}
	return product
}

func size(a *big.Rat) *big.Rat { return new(big.Rat).Abs(a) }

func numbers(t element.Type, data []byte) []float64 {
	return map[element.Type]func([]byte) []float64{
		element.Int8: floats[int8], element.Uint8: floats[uint8],
		element.Int16: floats[int16], element.Uint16: floats[uint16],
		element.Int32: floats[int32], element.Uint32: floats[uint32],
		element.Int64: floats[int64], element.Uint64: floats[uint64],
		element.Float32: floats[float32], element.Float64: floats[float64],
	}[t](data)
}

func floats[T element.Number](data []byte) (out []float64) {
	for _, value := range element.View[T](data) {
		out = append(out, float64(value))
	}
	return out
}

// referenceHolds reports whether decoded meets v's requirement on c, which is all of v.
func referenceHolds(v *Variable, c Chunk, decoded []byte) bool {
	r := reference{
		v:    v,
		t:    c.Type,
		x:    numbers(c.Type, c.Data),
		y:    numbers(c.Type, decoded),
		low:  math.Inf(1),
		high: math.Inf(-1),
	}
	for i, x := range r.x {
		counted := !math.IsNaN(x) && !math.IsInf(x, 0) && (c.Type.IsFloat() || math.Abs(x) < 1<<53)
		for _, terms := range v.Require.Clauses() {
			counted = counted &&
				(len(terms) > 1 || terms[0].Kind != requirement.Missing || x != r.stored(terms[0].Value))
		}
		same := slices.Equal(c.Data[i*c.Type.Size():][:c.Type.Size()], decoded[i*c.Type.Size():][:c.Type.Size()])
		r.counted = append(r.counted, counted)
		if counted {
			r.low = min(r.low, x)
			r.high = max(r.high, x)
		}
		if !counted && !same || counted && (math.IsNaN(r.y[i]) || math.IsInf(r.y[i], 0)) {
			return false
		}
	}
	for _, terms := range v.Require.Clauses() {
		if terms[0].Kind == requirement.BoundOnly {
			continue
		}
		if !terms[0].Kind.Pointwise() && !r.sumHolds(terms[0]) {
			return false
		}
		for i, counted := range r.counted {
			if counted && !slices.ContainsFunc(terms, func(t requirement.Term) bool { return r.pointHolds(t, i) }) {
				return false
			}
		}
	}
	return true
}

func (r *reference) stored(value float64) float64 {
	if r.t == element.Float32 {
		return float64(float32(value))
	}
	return value
}

func (r *reference) error(i int) *big.Rat { return minus(fraction(r.y[i]), fraction(r.x[i])) }

func (r *reference) pointHolds(t requirement.Term, i int) bool {
	x := r.x[i]
	y := r.y[i]
	bound := new(big.Rat)
	if x == y && math.Signbit(x) == math.Signbit(y) {
		return true
	}
	switch t.Kind {
	case requirement.Lossless:
		return false
	case requirement.Minimum:
		return x < t.Value || y >= t.Value
	case requirement.Maximum:
		return x > t.Value || y <= t.Value
	case requirement.ValidMinimum:
		return (x >= t.Value) == (y >= t.Value)
	case requirement.ValidMaximum:
		return (x <= t.Value) == (y <= t.Value)
	case requirement.Isovalue:
		return fraction(x).Cmp(fraction(t.Value)) == fraction(y).Cmp(fraction(t.Value))
	case requirement.Missing:
		return (x == r.stored(t.Value)) == (y == r.stored(t.Value))
	case requirement.MeanRelative:
		return x != 0 || y == 0
	case requirement.Absolute:
		bound = fraction(t.Value)
	case requirement.Relative:
		bound = times(fraction(t.Value), size(fraction(x)))
	case requirement.RangeRelative:
		bound = times(fraction(t.Value), minus(fraction(r.high), fraction(r.low)))
	case requirement.KeepBits:
		if x != 0 {
			bound = times(fraction(math.Ldexp(1, math.Ilogb(x))), big.NewRat(1, 2<<int(t.Value)))
		}
	case requirement.Quadratic:
		if t.Low < t.High {
			perWidth := new(big.Rat).Inv(minus(fraction(t.High), fraction(t.Low)))
			place := minus(times(big.NewRat(2, 1), minus(fraction(x), fraction(t.Low)), perWidth), big.NewRat(1, 1))
			bound = times(fraction(t.Value), minus(big.NewRat(1, 1), times(place, place)))
		}
	default:
		return true
	}
	return x == y || size(r.error(i)).Cmp(bound) <= 0
}

func (r *reference) sumHolds(t requirement.Term) bool {
	if t.Kind == requirement.Gradient {
		return r.gradientHolds(t)
	}
	found, scale := new(big.Rat), new(big.Rat)
	for i, counted := range r.counted {
		if !counted {
			continue
		}
		e, weight := r.error(i), big.NewRat(1, 1)
		if t.Kind != requirement.Bias {
			e = size(e)
		}
		if t.Kind == requirement.MeanRelative {
			weight = size(fraction(r.x[i]))
		}
		if t.Kind == requirement.MeanRangeRelative {
			weight = minus(fraction(r.high), fraction(r.low))
		}
		found.Add(found, e)
		scale.Add(scale, weight)
	}
	return size(found).Cmp(times(scale, fraction(t.Value))) <= 0
}

func (r *reference) gradientHolds(t requirement.Term) bool {
	axis := r.v.inner().GradientAxis(t)
	length := r.v.Shape[axis]
	inner := check.Len(r.v.Shape[axis+1:])
	for i := range r.x {
		k := i / inner % length
		before, after := k-t.Stride, k+t.Stride
		if t.Periodic {
			before = (before%length + length) % length
			after = after % length
		}
		a := i + (before-k)*inner
		b := i + (after-k)*inner
		if before >= 0 && after < length && r.counted[a] && r.counted[b] &&
			size(minus(r.error(b), r.error(a))).Cmp(times(fraction(t.Value), big.NewRat(int64(2*t.Stride), 1))) > 0 {
			return false
		}
	}
	return true
}

// TestCheckerAgreesWithTheReference moves a few points to just either side of where terms stop holding.
func TestCheckerAgreesWithTheReference(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 1))
		x := make([]float64, 9)
		for i := range x {
			x[i] = pick(random, 0, 1, -1, 0.1, 0.3, 1e-30, -1e-300, 5e-324, 1e300, 7, math.NaN(), math.Inf(1))
		}
		text := []string{
			"abs=0.1", "abs=1", "rel=10%", "rel=1", "range-rel=0.05", "quadratic=0.1@-1:7", "keep-bits=0",
			"keep-bits=3", "min=0", "max=0.3", "valid-min=0.1", "valid-max=1", "isovalue=1", "missing=7", "lossless",
			"abs=0.1|rel=50%", "gradient=0.05@0", "gradient=0.25@0:2:periodic",
			"mean-abs=0.013", "mean-rel=0.013", "mean-range-rel=0.0013", "bias=0.013",
		}[random.IntN(22)]
		y := slices.Clone(x)
		for range 1 + random.IntN(2) {
			i := random.IntN(len(y))
			y[i] += pick(random, 0, 0.1, 1, 0.1*x[i], x[i], 0.0625, 0.4, 0.5, 6) * float64(1-2*random.IntN(2))
			y[i] = []float64{y[i], math.Nextafter(y[i], -1e308), math.Nextafter(y[i], 1e308)}[random.IntN(3)]
			if math.IsNaN(x[i]) {
				y[i] = []float64{x[i], 0}[random.IntN(2)]
			}
		}
		v := variable(t, text, []int{len(x)})
		c := Chunk{Type: element.Float64, Shape: []int{len(x)}, Data: element.AsBytes(x)}
		want := referenceHolds(v, c, element.AsBytes(y))
		got := report(t, v, c, element.AsBytes(y))
		if got.OK != want {
			t.Fatalf("%s on %v as %v: got %v %v, want %v", text, x, y, got.OK, got.Failures, want)
		}
		verdicts[want]++
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("the verdicts are one-sided: %v", verdicts)
	}
}
