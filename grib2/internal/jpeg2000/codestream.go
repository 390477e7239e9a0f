package jpeg2000

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Markers (table A.2).
const (
	markerSOC = 0xff4f
	markerSIZ = 0xff51
	markerCOD = 0xff52
	markerCOC = 0xff53
	markerTLM = 0xff55
	markerPLM = 0xff57
	markerPLT = 0xff58
	markerQCD = 0xff5c
	markerQCC = 0xff5d
	markerCRG = 0xff63
	markerCOM = 0xff64
	markerSOT = 0xff90
	markerSOP = 0xff91
	markerEPH = 0xff92
	markerSOD = 0xff93
	markerEOC = 0xffd9
)

var errShort = errors.New("the JPEG 2000 codestream is cut short")

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: JPEG 2000 with %s", errors.ErrUnsupported, fmt.Sprintf(format, args...))
}

// codestream is what the marker segments say (annex A), and the packets of the only tile.
type codestream struct {
	width, height int
	precision     int // bits of a sample

	layerMajor     bool // all resolutions of a layer come before the next layer
	layers, levels int
	blockX, blockY int    // log2 of a code block's size
	precincts      []byte // per resolution, log2 of a precinct's height and width as nibbles; nil for the largest
	reversible     bool   // the wavelet is the 5/3, and not the 9/7
	guardBits      int
	quantization   int    // its style
	steps          []byte // of the subbands, as the style has them

	packets []byte
}

func readCodestream(src []byte) (*codestream, error) {
	if len(src) < 2 || binary.BigEndian.Uint16(src) != markerSOC {
		return nil, errors.New("no JPEG 2000 codestream starts here")
	}
	c := new(codestream)
	partEnd := 0 // of the current tile-part
	for at := 2; at+2 <= len(src); {
		marker := binary.BigEndian.Uint16(src[at:])
		if marker == markerEOC {
			break
		}
		if marker == markerSOD {
			if partEnd < at+2 || partEnd > len(src) {
				return nil, errShort
			}
			if c.packets == nil {
				c.packets = src[at+2 : partEnd : partEnd]
			} else {
				c.packets = append(c.packets, src[at+2:partEnd]...)
			}
			at = partEnd
			continue
		}
		if at+4 > len(src) {
			return nil, errShort
		}
		end := at + 2 + int(binary.BigEndian.Uint16(src[at+2:]))
		if end < at+4 || end > len(src) {
			return nil, errShort
		}
		body := src[at+4 : end]
		if marker == markerSOT && len(body) == 8 {
			partEnd = at + int(binary.BigEndian.Uint32(body[2:]))
			if partEnd == at { // the last one may leave out its length
				partEnd = len(src)
			}
		} else if err := c.readSegment(marker, body); err != nil {
			return nil, err
		}
		at = end
	}
	if c.precision == 0 || c.layers == 0 || !c.hasAllSteps() || c.packets == nil {
		return nil, errors.New("the JPEG 2000 codestream lacks a marker that it needs")
	}
	if c.reversible && c.quantization != noQuantization {
		return nil, unsupported("quantization under the reversible wavelet")
	}
	return c, nil
}

func (c *codestream) readSegment(marker uint16, body []byte) error {
	switch {
	case marker == markerSIZ && len(body) >= 39:
		return c.readSize(body)
	case marker == markerCOD && len(body) >= 10:
		const layerFirst, resolutionAndPosition = 0, 2 // table A.16; with one layer the latter is no different
		order := body[1]
		c.layers = int(binary.BigEndian.Uint16(body[2:]))
		c.layerMajor = order == layerFirst
		if order > resolutionAndPosition || order == resolutionAndPosition && c.layers > 1 {
			return unsupported("progression order %d", order)
		}
		return c.readCodingStyle(body[0], body[5:])
	case marker == markerCOC && len(body) >= 7:
		return c.readCodingStyle(body[1], body[2:])
	case marker == markerQCD && len(body) >= 2:
		return c.readQuantization(body)
	case marker == markerQCC && len(body) >= 3:
		return c.readQuantization(body[1:])
	case marker == markerCOM, marker == markerTLM, marker == markerPLM, marker == markerPLT, marker == markerCRG:
		return nil
	}
	return unsupported("a marker %04X of %d bytes", marker, len(body))
}

func (c *codestream) readSize(body []byte) error {
	const width, height, left, top, tileWidth, tileHeight, tileLeft, tileTop = 0, 1, 2, 3, 4, 5, 6, 7 // table A.9
	number := func(i int) int { return int(binary.BigEndian.Uint32(body[2+4*i:])) }
	c.width, c.height = number(width), number(height)
	c.precision = int(body[36]) + 1
	switch {
	case number(left)|number(top)|number(tileLeft)|number(tileTop) != 0:
		return unsupported("an offset")
	case number(tileWidth) < c.width || number(tileHeight) < c.height:
		return unsupported("several tiles")
	case binary.BigEndian.Uint16(body[34:]) != 1 || body[37] != 1 || body[38] != 1:
		return unsupported("several or subsampled components")
	case c.precision > 31:
		return unsupported("signed samples or more than 31 bits")
	}
	return nil
}

func (c *codestream) readCodingStyle(flags byte, body []byte) error {
	const predictableTermination = 0x10 // changes nothing for a decoder
	c.levels = int(body[0])
	c.blockX, c.blockY = int(body[1])+2, int(body[2])+2
	c.reversible = body[4] == 1
	c.precincts = nil
	switch {
	case c.levels > 32:
		return fmt.Errorf("JPEG 2000 with %d levels", c.levels)
	case 1<<min(max(c.blockX, c.blockY), 16) > maxBlockSide:
		return unsupported("code blocks of more than %d a side", maxBlockSide)
	case body[3]&^predictableTermination != 0:
		return unsupported("code-block style %#x", body[3])
	case body[4] > 1:
		return unsupported("wavelet %d", body[4])
	}
	if flags&1 != 0 {
		c.precincts = body[5:]
		if len(c.precincts) <= c.levels {
			return errShort
		}
	}
	return nil
}

// Styles of quantization (table A.28).
const (
	noQuantization = 0 // a byte for each subband, with only an exponent
	derivedSteps   = 1 // two bytes for the lowest subband, from which the others follow
	listedSteps    = 2 // two bytes for each subband
)

func (c *codestream) readQuantization(body []byte) error {
	c.guardBits = int(body[0] >> 5)
	c.quantization = int(body[0] & 0x1f)
	c.steps = body[1:]
	if c.quantization > listedSteps {
		return unsupported("quantization style %d", c.quantization)
	}
	return nil
}

func (c *codestream) hasAllSteps() bool {
	subbands := 1 + 3*c.levels
	needed := [...]int{noQuantization: subbands, derivedSteps: 2, listedSteps: 2 * subbands}
	return len(c.steps) >= needed[c.quantization]
}

// subband returns how many bit planes a subband's coefficients have, and their quantization step (annex E.1).
func (c *codestream) subband(resolution, orientation int) (planes int, step float32) {
	const mantissaBits = 11
	levelsAbove := max(resolution-1, 0)
	index := 3*levelsAbove + orientation
	var entry int // an exponent of five bits, and the mantissa
	switch c.quantization {
	case noQuantization:
		entry = int(c.steps[index]>>3) << mantissaBits
	case derivedSteps:
		entry = int(binary.BigEndian.Uint16(c.steps))
		entry -= min(levelsAbove, entry>>mantissaBits) << mantissaBits
	case listedSteps:
		entry = int(binary.BigEndian.Uint16(c.steps[2*index:]))
	}
	exponent := entry >> mantissaBits
	mantissa := 1 + float64(entry%(1<<mantissaBits))/(1<<mantissaBits)
	return c.guardBits + exponent - 1, float32(math.Ldexp(mantissa, c.precision-exponent))
}
