//go:build !noasm

package ccsds

import "github.com/gridpress/gridpress/internal/simd"

//go:generate go run -C ../../../internal/asmgen ./gribccsds -out ../../grib2/internal/ccsds/kernels_amd64.s -stubs ../../grib2/internal/ccsds/kernels_amd64.go -pkg ccsds

// splitBlocksVector decodes up to limit blocks, none with a reference sample, and returns how many. It stops at
// a block that is not of the usual kind, split samples with short codes, and near the end of the stream.
func (d *Decoder) splitBlocksVector(dst []uint32, limit int) (blocks int) {
	const blockSize, widestSample = 32, 30
	if simd.Active == simd.Portable || limit == 0 || len(d.src) == 0 || d.BlockSize != blockSize || d.Bits > widestSample || d.Flags&flagPreprocess == 0 {
		return 0
	}
	_ = dst[limit*blockSize-1]
	blocks, d.bit = splitAVX2(&dst[0], limit, &d.src[0], len(d.src), d.bit, d.idBits, d.top, d.last)
	if blocks > 0 {
		d.last = dst[blocks*blockSize-1]
	}
	return blocks
}
