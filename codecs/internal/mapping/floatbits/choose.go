package floatbits

import (
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/internal/ints"
)

// Square is a point of a sample, with its neighbours.
type Square struct {
	// Words has the point's word, then those to the left, above, and above to the left. In a single row the last two
	// are the word to the left and the one before that.
	Words [4]uint32
	// Unchanged says that its word is the same a plane before, so that it costs only its raw bits.
	Unchanged bool
}

// Limits are what the predictor that follows can take, in bits.
type Limits struct{ Value, Step int }

// fittedGain is about what the fitted predictor saves over the plain one, in 256ths of a bit, which a scheme forgoes by
// keeping more bits than its limits.
const fittedGain = 100

// cost returns about how many bits the squares take, times 256.
func (s *Scheme) cost(squares []Square) (total int) {
	for _, square := range squares {
		var k [4]int32
		var width uint32
		for i := 3; i >= 0; i-- {
			k[i], width = s.splitOne(square.Words[i])
		}
		total += int(width-s.Zeros) << 8
		if !square.Unchanged {
			total += ints.Log2(uint64(ints.Zigzag(uint32(k[0] - k[1] - k[2] + k[3]))))
		}
	}
	return total
}

// Choose returns a scheme for words like these. zeros is how many low bits are 0 in all words.
func Choose(squares []Square, mantissa, zeros uint32, limits Limits) Scheme {
	var room [MaxSquares]uint32
	exponents := room[:len(squares)]
	for i, square := range squares {
		exponents[i] = square.Words[0] << 1 >> (mantissa + 1)
	}
	slices.Sort(exponents)
	// With every bit kept, values that repeat exactly cost nothing.
	best := Scheme{Mantissa: mantissa, Linear: 1, Shift: zeros, Zeros: zeros}
	if len(squares) == 0 {
		return best
	}
	lowest := best.cost(squares) + fittedGain*len(squares)
	tried := uint32(0)
	for _, percent := range [...]int{0, 15, 50, 85, 100} {
		linear := exponents[(len(exponents)-1)*percent/100]
		s := Scheme{Mantissa: mantissa, Linear: linear, Shift: zeros, Zeros: zeros}
		if percent == 0 {
			s.Linear -= min(s.Linear, 1) // The sample may lack the least exponent.
		}
		if !s.valid() {
			s.Linear = 1
		}
		if s.Linear == tried {
			continue
		}
		tried = s.Linear
		s.Shift = min(mantissa, zeros+s.excess(squares, limits))
		cost := s.cost(squares)
		if cost < lowest {
			best, lowest = s, cost
		}
	}
	return best
}

// MaxSquares is the most that Choose takes.
const MaxSquares = 192

// excess returns by how many bits the squares' integers pass the limits, with a margin for what they do not show.
func (s *Scheme) excess(squares []Square, limits Limits) uint32 {
	var byLength [34]int
	first, _ := s.splitOne(squares[0].Words[0])
	low, high := first, first
	for _, square := range squares {
		k, _ := s.splitOne(square.Words[0])
		low, high = min(low, k), max(high, k)
		for _, neighbour := range square.Words[1:3] {
			other, _ := s.splitOne(neighbour)
			byLength[bits.Len64(ints.Zigzag(uint64(int64(k)-int64(other))))]++
		}
	}
	const rareShare = 32
	length := ints.HighestBin(byLength[:], len(squares)/rareShare)
	return uint32(max(0, length+1-limits.Step, bits.Len32(uint32(high-low))+1-limits.Value))
}
