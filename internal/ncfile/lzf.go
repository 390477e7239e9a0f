package ncfile

import "errors"

// LZF is the filter that h5py carries within it, so no plugin of it is usually installed. A control byte under 32
// starts that many literals plus one. Otherwise its top three bits are a match's length less two (7: add the next
// byte), and its low five and one more byte are the distance less one.
const (
	lzfMaxLiterals = 32
	lzfMaxDistance = 1 << 13
	lzfMaxMatch    = 2 + 7 + 255
	lzfHashBits    = 14
)

var errLZF = errors.New("bad LZF data: the file is damaged")

func encodeLZF(dst, src []byte, _ []uint32, _ int) ([]byte, error) {
	dst = dst[:0]
	var lastSeen [1 << lzfHashBits]int
	done := 0
	flush := func(end int) {
		for done < end {
			n := min(end-done, lzfMaxLiterals)
			dst = append(append(dst, byte(n-1)), src[done:done+n]...)
			done += n
		}
	}
	for at := 0; at+4 <= len(src); at = max(at+1, done) {
		slot := &lastSeen[native.Uint32(src[at:])<<8*2654435761>>(32-lzfHashBits)]
		distance, length := at-*slot, 0
		*slot = at
		for distance > 0 && distance <= lzfMaxDistance && length < min(lzfMaxMatch, len(src)-at) && src[at+length] == src[at+length-distance] {
			length++
		}
		if length < 3 {
			continue
		}
		flush(at)
		if dst = append(dst, byte(min(length-2, 7)<<5|(distance-1)>>8)); length-2 >= 7 {
			dst = append(dst, byte(length-2-7))
		}
		dst, done = append(dst, byte(distance-1)), at+length
	}
	flush(len(src))
	return dst, nil
}

func decodeLZF(dst, src []byte, _ []uint32, size int) ([]byte, error) {
	for dst = dst[:0]; len(src) > 0; {
		control := int(src[0])
		if control < lzfMaxLiterals {
			if len(src) < control+2 {
				return nil, errLZF
			}
			dst, src = append(dst, src[1:control+2]...), src[control+2:]
			continue
		}
		length := control >> 5
		if length == 7 && len(src) > 1 {
			length, src = length+int(src[1]), src[1:]
		}
		if len(src) < 2 {
			return nil, errLZF
		}
		distance := (control&31)<<8 + int(src[1]) + 1
		if src = src[2:]; distance > len(dst) || len(dst) > 2*size {
			return nil, errLZF
		}
		for range length + 2 {
			dst = append(dst, dst[len(dst)-distance])
		}
	}
	return dst, nil
}
