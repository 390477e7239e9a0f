package ncfile

import "errors"

// LZF is the filter that h5py carries within it, so no plugin of it is usually installed. A control byte under 32
// starts that many literals plus one. Otherwise its top three bits are a match's length less two (7: add the next
// byte), and its low five and one more byte are the distance less one.
const (
	lzfMaxLiterals = 32
	lzfMaxDistance = 1 << 13
	lzfLengthShift = 5
	lzfLengthBias  = 2
	lzfLongLength  = 7
	lzfMinMatch    = 3
	lzfMaxMatch    = lzfLengthBias + lzfLongLength + 255
	lzfHashBits    = 14
)

var errLZF = errors.New("bad LZF data: the file is damaged")

func encodeLZF(dst, src []byte, _ []uint32, _ int) ([]byte, error) {
	dst = dst[:0]
	var lastSeen [1 << lzfHashBits]int
	done := 0 // the bytes before this are in dst
	for at := 0; at+4 <= len(src); at = max(at+1, done) {
		hash := lzfHash(src[at:])
		distance := at - lastSeen[hash]
		lastSeen[hash] = at
		if distance == 0 || distance > lzfMaxDistance {
			continue
		}
		length := 0
		for length < min(lzfMaxMatch, len(src)-at) && src[at+length] == src[at+length-distance] {
			length++
		}
		if length >= lzfMinMatch {
			dst = appendLZFLiterals(dst, src[done:at])
			dst = appendLZFMatch(dst, length, distance)
			done = at + length
		}
	}
	return appendLZFLiterals(dst, src[done:]), nil
}

// lzfHash is Knuth's multiplicative hash of the first three of four bytes.
func lzfHash(src []byte) uint32 {
	const goldenRatio = 2654435761
	return native.Uint32(src) << 8 * goldenRatio >> (32 - lzfHashBits)
}

func appendLZFLiterals(dst, literals []byte) []byte {
	for len(literals) > 0 {
		n := min(len(literals), lzfMaxLiterals)
		dst = append(dst, byte(n-1))
		dst = append(dst, literals[:n]...)
		literals = literals[n:]
	}
	return dst
}

func appendLZFMatch(dst []byte, length, distance int) []byte {
	length -= lzfLengthBias
	distance--
	dst = append(dst, byte(min(length, lzfLongLength)<<lzfLengthShift|distance>>8))
	if length >= lzfLongLength {
		dst = append(dst, byte(length-lzfLongLength))
	}
	return append(dst, byte(distance))
}

func decodeLZF(dst, src []byte, _ []uint32, size int) ([]byte, error) {
	dst = dst[:0]
	for len(src) > 0 {
		control := int(src[0])
		src = src[1:]
		if control < lzfMaxLiterals {
			if len(src) <= control {
				return nil, errLZF
			}
			dst = append(dst, src[:control+1]...)
			src = src[control+1:]
			continue
		}
		length := control >> lzfLengthShift
		if length == lzfLongLength && len(src) > 0 {
			length += int(src[0])
			src = src[1:]
		}
		if len(src) == 0 {
			return nil, errLZF
		}
		distance := control%(1<<lzfLengthShift)<<8 + int(src[0]) + 1
		src = src[1:]
		if distance > len(dst) || len(dst) > size {
			return nil, errLZF
		}
		for range length + lzfLengthBias {
			dst = append(dst, dst[len(dst)-distance])
		}
	}
	return dst, nil
}
