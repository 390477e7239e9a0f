package grib2

import "github.com/gridpress/gridpress/grib2/internal/unpack"

// runLength decodes template 5.200: levels, each followed by the digits of its repeat count, lowest first, as the
// numbers above the highest level. Level 0 is missing.
func (d *decoder) runLength(data []byte, count int, p *Packing) error {
	highest, levels := p.section.unsigned(13, 2), p.section.unsigned(15, 2)
	base := 1<<p.Bits - 1 - highest
	if p.Bits == 0 || base < 0 || highest > levels || len(p.section) < 17+2*levels {
		return damaged("run lengths of %d bits with %d of %d levels", p.Bits, highest, levels)
	}
	const hole = 1 << 16
	d.scaling.Hole = hole
	value, weight, filled := uint32(hole), 0, 0
	for bit := 0; bit+p.Bits <= 8*len(data); bit += p.Bits {
		code, run := int(unpack.Peek(data, bit)>>(64-p.Bits)), 1
		switch {
		case code > highest:
			run, weight = (code-highest-1)*weight, min(weight*base, MaxPoints)
		case code == 0:
			value, weight = hole, 1
		default:
			value, weight = uint32(p.section.unsigned(16+2*code, 2)), 1
		}
		if run > count {
			if count == 0 && 8*len(data)-bit < 8 {
				break // padding
			}
			return damaged("the run lengths add up to more than the field's values")
		}
		for count -= run; run > 0; run-- {
			d.integers[filled] = value
			if filled++; filled == batchSize {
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
