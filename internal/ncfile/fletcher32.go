package ncfile

import (
	"encoding/binary"
	"errors"
	"math"
)

const (
	fletcherSize = 4
	// fletcherBlock is a number of bytes after which the sums are reduced, long before 64 bits overflow.
	fletcherBlock = 1 << 20
)

// AppendFletcher32 appends the checksum of all of data, as HDF5's filter of that name does.
func AppendFletcher32(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, fletcher32(data))
}

// fletcher32 sums big-endian 16-bit words, and sums those sums. An odd last byte is padded with zero.
func fletcher32(data []byte) uint32 {
	var sum, sumOfSums uint64
	for len(data) > 0 {
		block := data[:min(len(data), fletcherBlock)]
		data = data[len(block):]
		for ; len(block) >= 2; block = block[2:] {
			sum += uint64(binary.BigEndian.Uint16(block))
			sumOfSums += sum
		}
		if len(block) == 1 {
			sum += uint64(block[0]) << 8
			sumOfSums += sum
		}
		sum = foldCarries(sum)
		sumOfSums = foldCarries(sumOfSums)
	}
	return uint32(sumOfSums<<16 | sum)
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
