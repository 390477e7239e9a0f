package synthetic

import (
	"bytes"
	"math/rand/v2"
)

// Damage returns a copy of coded that is cut off, or has a few bits or bytes changed. coded must not be empty.
func Damage(coded []byte, random *rand.Rand) []byte {
	coded = bytes.Clone(coded)
	if random.IntN(5) == 0 {
		return coded[:random.IntN(len(coded))]
	}
	for range 1 + random.IntN(3)*random.IntN(2) {
		// Half of the changes go near the start, where the tables and parameters are.
		at := random.IntN(min(len(coded), 150+len(coded)*random.IntN(2)))
		coded[at] ^= byte(1<<random.IntN(8) | random.IntN(256)*random.IntN(2))
	}
	return coded
}
