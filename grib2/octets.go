package grib2

import "math"

// octets is a section, or the start of one. Octets past its end read as zero; parsers check the length that they need.
// Its methods take the number of an octet, counted from 1, and numbers are big-endian.
type octets []byte

func (o octets) unsigned(octet, size int) (value int) {
	if octet-1+size > len(o) {
		return 0
	}
	for _, b := range o[octet-1:][:size] {
		value = value<<8 | int(b)
	}
	return value
}

func (o octets) at(octet int) int { return o.unsigned(octet, 1) }

// signed reads a sign and a magnitude.
func (o octets) signed(octet, size int) int {
	value := o.unsigned(octet, size)
	sign := 1 << (8*size - 1)
	if value&sign != 0 {
		return -(value &^ sign)
	}
	return value
}

// missing reports whether all the bits are set.
func (o octets) missing(octet, size int) bool { return o.unsigned(octet, size) == 1<<(8*size)-1 }

// scaled reads a scale factor and the four octets that it scales, or NaN if those are missing.
func (o octets) scaled(octet int) float64 {
	switch {
	case o.missing(octet+1, 4):
		return math.NaN()
	case o.missing(octet, 1):
		return float64(o.signed(octet+1, 4))
	}
	return divideByPowerOfTen(float64(o.signed(octet+1, 4)), o.signed(octet, 1))
}

func (o octets) ieee(octet int) float64 {
	return float64(math.Float32frombits(uint32(o.unsigned(octet, 4))))
}

func (o octets) ieee64(octet int) float64 { return math.Float64frombits(uint64(o.unsigned(octet, 8))) }

// ibm reads edition 1's floats, whose exponent counts hexadecimal digits.
func (o octets) ibm(octet int) float64 {
	const signBit, exponentBias, fractionBits = 0x80, 64, 24
	exponent := o.at(octet)&^signBit - exponentBias
	value := math.Ldexp(float64(o.unsigned(octet+1, 3)), 4*exponent-fractionBits)
	if o.at(octet)&signBit != 0 {
		return -value
	}
	return value
}

func divideByPowerOfTen(value float64, exponent int) float64 {
	if exponent < 0 {
		return value * math.Pow10(-exponent)
	}
	return value / math.Pow10(exponent)
}
