package grib2

import "github.com/gridpress/gridpress/grib2/internal/unpack"

// runLength decodes template 5.200. The data is a list of codes. A code up to the highest level is a point of that
// level, whose value section 5 lists; level 0 is missing. The codes above it are the digits of how often the point
// repeats, the lowest digit first.
func (d *decoder) runLength(data []byte, count int, p *Packing) error {
	highest := p.section.unsigned(13, 2) // of the levels in this field
	levels := p.section.unsigned(15, 2)
	base := 1<<p.Bits - 1 - highest // of the repeat counts
	if p.Bits == 0 || base < 0 || highest > levels || len(p.section) < 17+2*levels {
		return damaged("run lengths of %d bits with %d of %d levels", p.Bits, highest, levels)
	}
	const hole = 1 << 16 // above the value of any level
	d.scaling.Hole = hole
	value := uint32(hole)
	weight := 0 // of the next digit
	filled := 0 // values in the current batch
	for bit := 0; bit+p.Bits <= 8*len(data); bit += p.Bits {
		code := int(unpack.Peek(data, bit) >> (64 - p.Bits))
		run := 1
		switch {
		case code > highest:
			run = (code - highest - 1) * weight
			weight = min(weight*base, MaxPoints)
		case code == 0:
			value, weight = hole, 1
		default:
			value, weight = uint32(p.section.unsigned(16+2*code, 2)), 1
		}
		if run > count {
			isPadding := count == 0 && 8*len(data)-bit < 8
			if isPadding {
				break
			}
			return damaged("the run lengths add up to more than the field's values")
		}
		count -= run
		for range run {
			d.integers[filled] = value
			filled++
			if filled == batchSize {
				d.emit(d.integers[:filled])
				filled = 0
			}
		}
	}
	if count > 0 {
		return damaged("the run lengths fall short by %d values", count)
	}
	d.emit(d.integers[:filled])
	return nil
}
