package ncfile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

const (
	fletcherSize = 4
	// fletcherBlock is a number of bytes whose sums fit the 32-bit halves that [fletcherSums] keeps them in.
	fletcherBlock = 2 << 10
)

// AppendFletcher32 appends the checksum of all of data, as HDF5's filter of that name does.
func AppendFletcher32(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, fletcher32(data))
}

// fletcher32 sums big-endian 16-bit words, and sums those sums. An odd last byte is padded with zero.
func fletcher32(data []byte) uint32 {
	var sum, sumOfSums uint64
	whole := len(data) &^ (wordSize - 1)
	for block := range slices.Chunk(data[:whole], fletcherBlock) {
		blockSum, blockSumOfSums := fletcherSums(block)
		sumOfSums = foldCarries(sumOfSums + sum*uint64(len(block)/2) + blockSumOfSums)
		sum = foldCarries(sum + blockSum)
	}
	for pair := range slices.Chunk(data[whole:], 2) {
		sum += uint64(pair[0]) << 8
		if len(pair) == 2 {
			sum += uint64(pair[1])
		}
		sumOfSums += sum
	}
	return uint32(foldCarries(sumOfSums)<<16 | foldCarries(sum))
}

// fletcherSums returns both sums of a block by itself. It takes four words at a time, and keeps sums for each of the
// four places, two to a variable.
func fletcherSums(block []byte) (sum, sumOfSums uint64) {
	const everySecondWord = 0x0000ffff0000ffff
	var even, odd, evenOfSums, oddOfSums uint64
	for at := 0; at+wordSize <= len(block); at += wordSize {
		four := binary.BigEndian.Uint64(block[at : at+wordSize])
		even += four >> 16 & everySecondWord
		odd += four & everySecondWord
		evenOfSums += even
		oddOfSums += odd
	}
	byPlace := func(even, odd uint64) [4]uint64 {
		return [4]uint64{even >> 32, odd >> 32, even & math.MaxUint32, odd & math.MaxUint32}
	}
	sums, sumsOfSums := byPlace(even, odd), byPlace(evenOfSums, oddOfSums)
	for place := range uint64(len(sums)) {
		sum += sums[place]
		// A word counts in four running sums for each step, less those of the words before it in its own step.
		sumOfSums += 4*sumsOfSums[place] - place*sums[place]
	}
	return sum, sumOfSums
}

// foldCarries reduces a sum modulo 65535, where a multiple of that other than zero gives 65535.
func foldCarries(sum uint64) uint64 {
	for sum > math.MaxUint16 {
		sum = sum&math.MaxUint16 + sum>>16
	}
	return sum
}

func encodeFletcher32(dst, src []byte, _ []uint32, _ int) ([]byte, error) {
	return AppendFletcher32(append(dst[:0], src...)), nil
}

func decodeFletcher32(dst, src []byte, _ []uint32, _ int) ([]byte, error) {
	if len(src) >= fletcherSize {
		data := src[:len(src)-fletcherSize]
		stored := binary.LittleEndian.Uint32(src[len(data):])
		sum := fletcher32(data)
		// Before version 1.6.3, HDF5 swapped the bytes of each half on little-endian machines.
		swapped := sum&0x00ff00ff<<8 | sum&0xff00ff00>>8
		if stored == sum || stored == swapped {
			return append(dst[:0], data...), nil
		}
	}
	return nil, errors.New("fletcher32 checksum mismatch: the file is damaged")
}
