// Package history tells an entropy coder how large to expect each residual to be.
//
// Every point leaves one byte of history, which is about eight times the logarithm of the residuals around it. A
// point's magnitude is a mean of the history in the row above. Nothing to its left counts, so a whole batch of points
// can be coded side by side (docs/format.md, "Magnitudes").
package history

import "encoding/binary"

const (
	// Batch is how many points are coded side by side: a byte for each fills the widest vector.
	Batch = 64
	// Reach is how far to either side a magnitude looks in the row above.
	Reach = 2
	// Skip is the bit of a point's flags which says that it has no residual. It costs nothing and decodes as 0.
	Skip = 4
	// EveryByte times a byte has that byte in all eight places of a word.
	EveryByte = 0x0101010101010101
)

// The functions below work on eight points at once, as the bytes of one word.

// Eight returns the bytes of points i to i + 7.
func Eight(bytes []byte, i int) uint64 { return binary.LittleEndian.Uint64(bytes[i : i+8]) }

// SetEight stores the bytes of points i to i + 7.
func SetEight(bytes []byte, i int, word uint64) { binary.LittleEndian.PutUint64(bytes[i:i+8], word) }

// mean returns the mean of each two bytes, rounded up.
func mean(a, b uint64) uint64 { return a | b - (a^b)&(0xfe*EveryByte)>>1 }

// IfSkipped returns all ones in the byte of each point whose flags say that it is skipped.
func IfSkipped(flags uint64) uint64 { return flags / Skip & EveryByte * 0xff }

// SetMagnitudes fills a batch's history with its magnitudes. above starts Reach to the left of the first point.
func SetMagnitudes(history *[Batch]byte, above *[Batch + 2*Reach]byte) {
	for i := 0; i <= Batch-8; i += 8 {
		near := mean(Eight(above[:], i+1), Eight(above[:], i+3))
		far := mean(Eight(above[:], i), Eight(above[:], i+4))
		centre := Eight(above[:], i+2)
		SetEight(history[:], i, mean(near, mean(far, centre)))
	}
}

// Blend moves each magnitude halfway to the history of the same point on the plane before.
func Blend(magnitudes, earlier *[Batch]byte) {
	for i := 0; i <= Batch-8; i += 8 {
		SetEight(magnitudes[:], i, mean(Eight(magnitudes[:], i), Eight(earlier[:], i)))
	}
}

// Remember moves the magnitude of each point that is not skipped halfway to the size that its residual had.
func Remember(history, sizes, flags *[Batch]byte) {
	for i := 0; i <= Batch-8; i += 8 {
		magnitudes := Eight(history[:], i)
		skipped := IfSkipped(Eight(flags[:], i))
		found := Eight(sizes[:], i)&^skipped | magnitudes&skipped
		SetEight(history[:], i, mean(magnitudes, found))
	}
}
