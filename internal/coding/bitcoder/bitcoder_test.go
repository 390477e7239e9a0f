package bitcoder

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/synthetic"
)

// codeAll codes the numbers in the coder's direction, and returns what was coded.
func codeAll(c *Coder, numbers []int64) (coded []int64) {
	var model Number
	for _, number := range numbers {
		coded = append(coded, c.Int(&model, number))
	}
	return coded
}

func TestRoundTripAndDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		numbers := make([]int64, 10+random.IntN(300))
		for i := range numbers {
			numbers[i] = int64(random.Uint64()) >> random.IntN(64)
		}
		encoder := NewEncoder(nil)
		codeAll(&encoder, numbers)
		coded := encoder.Finish()
		decoder := NewDecoder(coded)
		if !slices.Equal(codeAll(&decoder, make([]int64, len(numbers))), numbers) {
			t.Fatal("other numbers came back")
		}
		// The coder has no check of its own. Damage must only not stop it.
		decoder = NewDecoder(synthetic.Damage(coded, random))
		codeAll(&decoder, numbers)
	}
}
