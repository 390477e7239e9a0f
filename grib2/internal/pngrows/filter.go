package pngrows

import "encoding/binary"

// Filter types (section 9.2 of the PNG specification).
const (
	filterNone = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// unfilter undoes a row's filter in place, for pixels of stride bytes. It reports whether the filter exists.
//
// Radar images are mostly flat, so the filters first try to take eight bytes at once.
func unfilter(method byte, row, above []byte, stride int) bool {
	switch method {
	case filterNone:
	case filterSub:
		unfilterSub(row, stride)
	case filterUp:
		unfilterUp(row, above)
	case filterAverage:
		for i := range stride {
			row[i] += above[i] / 2
		}
		for i := stride; i < len(row); i++ {
			row[i] += byte((int(row[i-stride]) + int(above[i])) / 2)
		}
	case filterPaeth:
		unfilterPaeth(row, above, stride)
	default:
		return false
	}
	return true
}

// filter writes to dst what unfilter turns into row.
func filter(method byte, dst, row, above []byte, stride int) {
	switch method {
	case filterNone:
		copy(dst, row)
	case filterSub:
		copy(dst, row[:stride])
		subtract(dst[stride:], row[stride:], row)
	case filterUp:
		subtract(dst, row, above)
	case filterAverage:
		for i := range stride {
			dst[i] = row[i] - above[i]/2
		}
		for i := stride; i < len(row); i++ {
			dst[i] = row[i] - byte((int(row[i-stride])+int(above[i]))/2)
		}
	case filterPaeth:
		subtract(dst, row, above)
		for i := stride; i < len(row); {
			// Where the bytes to the left equal those above them, the prediction is the byte above.
			if i+8 <= len(row) && word(row, i-stride) == word(above, i-stride) {
				i += 8
				continue
			}
			for end := min(i+8, len(row)); i < end; i++ {
				dst[i] = row[i] - paeth(int(row[i-stride]), int(above[i]), int(above[i-stride]))
			}
		}
	}
}

// subtract fills dst with a - b.
func subtract(dst, a, b []byte) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		x, y := word(a, i), word(b, i)
		binary.LittleEndian.PutUint64(dst[i:], ((x|topBits)-y&^topBits)^(x^^y)&topBits)
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// topBits are taken apart where eight bytes are added or subtracted at once, so that no carry crosses into the next.
const topBits = 0x8080808080808080

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at:]) }

func unfilterSub(row []byte, stride int) {
	var repeat uint64 // a pixel multiplied by this fills eight bytes
	for i := 0; i < 8; i += stride {
		repeat |= 1 << (8 * i)
	}
	for i := stride; i < len(row); {
		if i+8 <= len(row) && word(row, i) == 0 {
			// Whole pixels only, so that the pattern stays in step; the bytes after them stay zero.
			step := 8 / stride * stride
			pattern := word(row, i-stride) * repeat & (1<<(8*step) - 1)
			for ; i+8 <= len(row) && word(row, i) == 0; i += step {
				binary.LittleEndian.PutUint64(row[i:], pattern)
			}
		}
		for end := min(i+8, len(row)); i < end; i++ {
			row[i] += row[i-stride]
		}
	}
}

func unfilterUp(row, above []byte) {
	i := 0
	for ; i+8 <= len(row); i += 8 {
		a, b := word(row, i), word(above, i)
		binary.LittleEndian.PutUint64(row[i:], (a&^topBits+b&^topBits)^(a^b)&topBits)
	}
	for ; i < len(row); i++ {
		row[i] += above[i]
	}
}

func unfilterPaeth(row, above []byte, stride int) {
	unfilterUp(row[:stride], above)
	for i := stride; i < len(row); {
		// Where the pixel to the left equals the one above it, the prediction is the pixel above.
		if string(row[i-stride:i]) == string(above[i-stride:i]) {
			for ; i+8 <= len(row) && word(row, i) == 0; i += 8 {
				binary.LittleEndian.PutUint64(row[i:], word(above, i))
			}
		}
		for end := min(i+8, len(row)); i < end; i++ {
			row[i] += paeth(int(row[i-stride]), int(above[i]), int(above[i-stride]))
		}
	}
}

// paeth returns the neighbour that is nearest to left + up - corner.
func paeth(left, up, corner int) byte {
	low, high := min(left, up), max(left, up)
	threshold := 3*corner - left - up
	nearest := corner
	if threshold >= high {
		nearest = low
	}
	if threshold <= low {
		nearest = high
	}
	return byte(nearest)
}
