package deflate

import (
	"math/bits"
	"slices"
)

// The alphabets of RFC 1951, section 3.2.5.
const (
	endOfBlock      = 256
	firstLength     = 257
	literalSymbols  = 286 // literals, the end of the block, and lengths
	distanceSymbols = 30
	maxCodeLength   = 15
)

// lengthSymbols holds, for each length less minMatch, its symbol less firstLength.
var lengthSymbols = func() (symbols [256]uint8) {
	for length := range symbols {
		extra := max(bits.Len(uint(length))-3, 0)
		symbols[length] = uint8(4*extra + length>>extra)
	}
	symbols[maxMatch-minMatch] = literalSymbols - 1 - firstLength
	return symbols
}()

// lengthBases holds the first length of each symbol, less minMatch.
var lengthBases = func() (bases [32]uint8) {
	for length, symbol := range slices.Backward(lengthSymbols[:]) {
		bases[symbol] = uint8(length)
	}
	return bases
}()

// lengthExtraBits holds the number of bits that follow each symbol of a length.
var lengthExtraBits = [32]uint8{8: 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5}

// distanceSymbol returns the symbol of a distance less 1.
func distanceSymbol(distance uint16) uint8 {
	extra := bits.Len32(uint32(distance)|2) - 2
	return uint8(2*extra) + uint8(distance>>(extra&15))
}

// distanceExtraBits returns the number of bits that follow the symbol of a distance.
func distanceExtraBits(symbol uint8) uint8 { return max(symbol>>1, 1) - 1 }

// The codes of RFC 1951, section 3.2.6.
var fixedLiterals, fixedDistances = func() (literals, distances code) {
	for symbol := range literals.lengths {
		switch {
		case symbol >= 144 && symbol < 256:
			literals.lengths[symbol] = 9
		case symbol >= 256 && symbol < 280:
			literals.lengths[symbol] = 7
		default:
			literals.lengths[symbol] = 8
		}
	}
	for symbol := range distanceSymbols {
		distances.lengths[symbol] = 5
	}
	literals.size, distances.size = len(literals.lengths), distanceSymbols
	literals.assignWords()
	distances.assignWords()
	return literals, distances
}()
