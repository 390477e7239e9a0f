package extrapolate

import (
	"math"

	"github.com/gridpress/gridpress/codecs/internal/field"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
)

// Estimate is what a sample says of extrapolation. Its sizes are in 256ths of a bit a value.
type Estimate struct {
	Orders     // the best
	Bits   int // what those take
	// PlainBits is what first differences take, in both directions where there are rows.
	PlainBits int
}

const (
	// MinValues is the size of the smallest block that is worth a sample.
	MinValues = 256
	// maxLeftWithUp is the highest order along the row that is tried together with one above.
	maxLeftWithUp = 3

	// orderPenalty makes a further order, which costs time, prove its worth against the sample's noise.
	orderPenalty = 24
)

// costs sums the residuals' logarithms over a sample, by the order above and along the row.
type costs [MaxOrder + 1][MaxOrder + 1]int

// Choose tries all orders on that many patches of a block, which has at least MinValues values.
func (e *Encoder[F, W]) Choose(words []W, t element.Type, shape *field.Field, patches int) Estimate {
	maxUp := 0
	if t.IsFloat() && shape.Cols > 2*MaxOrder {
		maxUp = min(MaxOrder, shape.Rows/4)
	}
	var sums costs
	var firstSteps [maxPatches]W
	first := maxUp*shape.Cols + MaxOrder
	patches = min(patches, maxPatches, len(words)-first)
	for k := range patches {
		at := first + ints.Spread(k, patches, 1, len(words)-first)
		firstSteps[k] = addAlongRow(&sums, words[at-MaxOrder:at+1], t)
		addAbove[F](&sums, words, at, shape.Cols, maxUp)
	}
	plain := sums[min(maxUp, 1)][1]
	sums[0][1] = min(sums[0][1], steadyCost(firstSteps[:patches]))
	best, lowest := Orders{}, math.MaxInt
	for up := range maxUp + 1 {
		for left := range MaxOrder + 1 {
			if up > 0 && left > maxLeftWithUp || up+left == 0 {
				continue
			}
			cost := sums[up][left]/patches + orderPenalty*(up+left)
			if cost < lowest {
				best = Orders{up, left}
				lowest = cost
			}
		}
	}
	return Estimate{
		Orders:    best,
		Bits:      sums[best.Up][best.Left]/patches + ints.CodingOverhead,
		PlainBits: plain/patches + ints.CodingOverhead,
	}
}

// maxPatches is the most patches that Choose looks at.
const maxPatches = 64

// size returns 256 times the logarithm of a residual's zig-zag.
func size[W element.Word](residual W) int { return ints.Log2Wide(uint64(ints.Zigzag(residual))) }

// addDifferences adds the size of the last value and of its differences of each order. It overwrites the values, and
// returns the first difference.
func addDifferences[W element.Word](sums *[MaxOrder + 1]int, values []W) (firstStep W) {
	last := len(values) - 1
	firstStep = values[last] - values[last-1]
	for order := range values {
		sums[order] += size(values[last])
		for i := last; i > order; i-- {
			values[i] -= values[i-1]
		}
	}
	return firstStep
}

// addAlongRow adds the costs without extrapolation from above, for the last of some words.
func addAlongRow[W element.Word](sums *costs, words []W, t element.Type) (firstStep W) {
	var keys [MaxOrder + 1]W
	for i, word := range words {
		keys[i] = element.Order(word, t)
	}
	return addDifferences(&sums[0], keys[:])
}

// addAbove adds the costs of each order above for the point at. A guess of one more order is the last guess plus one
// more difference, which is quicker than guess and nearly the same.
func addAbove[F Float, W element.Word](sums *costs, words []W, at, cols, maxUp int) {
	if maxUp == 0 {
		return
	}
	values := element.View[F](element.AsBytes(words))
	key := element.KeysOf[W](element.TypeOf[F]())
	var misses [MaxOrder + 1][maxLeftWithUp + 1]W
	var guesses [MaxOrder + 1]F
	guessedWords := element.View[W](element.AsBytes(guesses[:]))
	for col := range maxLeftWithUp + 1 {
		i := at - maxLeftWithUp + col
		var differences [MaxOrder]float64
		for back := range maxUp {
			differences[back] = float64(values[i-(back+1)*cols])
		}
		nearest, change := differences[0], 0.0
		for up := 1; up <= maxUp; up++ {
			guesses[up] = F(nearest + change)
			if math.IsNaN(nearest + change) {
				guessedWords[up] = words[i-cols]
			}
			misses[up][col] = key.Of(words[i]) - key.Of(guessedWords[up])
			for back := range maxUp - up {
				differences[back] -= differences[back+1]
			}
			change += differences[0]
		}
	}
	for up := 1; up <= maxUp; up++ {
		addDifferences(&sums[up], misses[up][:])
	}
}

// steadyCost returns the cost of steps that are stored against a usual one, as those of regular times are.
func steadyCost[W element.Word](steps []W) (cost int) {
	if len(steps) < 3 {
		return math.MaxInt
	}
	// The median of three is nearly always a usual step.
	a, b, c := steps[0], steps[len(steps)/2], steps[len(steps)-1]
	usual := max(min(a, b), min(max(a, b), c))
	for _, step := range steps {
		cost += size(step - usual)
	}
	return cost
}
