package deflate

import (
	"encoding/binary"
	"hash/adler32"
	"slices"

	"github.com/gridpress/gridpress/internal/simd"
)

// appendChecksum appends the Adler-32 of src. The standard library's takes a tenth of the time of level 1, and half of
// that of a radar image.
func appendChecksum(dst, src []byte) []byte {
	if !simd.OnX86() {
		return binary.BigEndian.AppendUint32(dst, adler32.Checksum(src))
	}
	// The sums of one piece fit 32 bits.
	const modulus, piece, vector = 65521, 4096, 32
	sum, total := uint64(1), uint64(0)
	whole := len(src) &^ (vector - 1)
	for part := range slices.Chunk(src[:whole], piece) {
		var sums [2]uint32
		adlerVector(part, &sums)
		total = (total + sum*uint64(len(part)) + uint64(sums[1])) % modulus
		sum = (sum + uint64(sums[0])) % modulus
	}
	for _, b := range src[whole:] {
		sum += uint64(b)
		total += sum
	}
	return binary.BigEndian.AppendUint32(dst, uint32(total%modulus<<16|sum%modulus))
}
