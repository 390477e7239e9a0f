package grib2

import "github.com/gridpress/gridpress/grib2/internal/pack"

// runLength writes template 5.200, with every run as long as it can be.
func (p *packer) runLength(packing *Packing, count int, read integerReader) error {
	highest := packing.section.unsigned(13, 2)
	base := 1<<packing.Bits - 1 - highest
	if packing.Bits == 0 || base < 0 {
		return damaged("run lengths of %d bits with %d levels", packing.Bits, highest)
	}
	levels := map[uint32]int{pack.Hole: 0}
	for level := highest; level > 0; level-- {
		levels[uint32(packing.section.unsigned(16+2*level, 2))] = level
	}
	putRun := func(value uint32, length int) {
		// A base under 2 has no digit but 0, so each point is a run of its own.
		for ; base < 2 && length > 1; length-- {
			p.out.Put(uint64(levels[value]), packing.Bits)
		}
		p.out.Put(uint64(levels[value]), packing.Bits)
		for repeats := length - 1; repeats > 0; repeats /= base {
			p.out.Put(uint64(highest+1+repeats%base), packing.Bits)
		}
	}
	var current uint32
	length := 0
	p.eachBatch(count, read, func(batch []uint32) {
		for _, value := range batch {
			if value != current && length > 0 {
				putRun(current, length)
				length = 0
			}
			current = value
			length++
		}
	})
	putRun(current, length)
	return nil
}
