package jpeg2000

import (
	"encoding/binary"
	"errors"
	"fmt"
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
	guardBits      int
	exponents      []byte // per subband, in the top five bits

	packets []byte
}

func readCodestream(src []byte) (*codestream, error) {
	if len(src) < 2 || binary.BigEndian.Uint16(src) != markerSOC {
		return nil, errors.New("no JPEG 2000 codestream starts here")
	}
	c, partEnd := new(codestream), 0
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
		if body := src[at+4 : end]; marker == markerSOT && len(body) == 8 {
			if partEnd = at + int(binary.BigEndian.Uint32(body[2:])); partEnd == at {
				partEnd = len(src)
			}
		} else if err := c.readSegment(marker, body); err != nil {
			return nil, err
		}
		at = end
	}
	if c.precision == 0 || c.layers == 0 || len(c.exponents) < 1+3*c.levels || c.packets == nil {
		return nil, errors.New("the JPEG 2000 codestream lacks a marker that it needs")
	}
	return c, nil
}

func (c *codestream) readSegment(marker uint16, body []byte) error {
	switch {
	case marker == markerSIZ && len(body) >= 39:
		return c.readSize(body)
	case marker == markerCOD && len(body) >= 10:
		order := body[1]
		c.layers, c.layerMajor = int(binary.BigEndian.Uint16(body[2:])), order == 0
		if order > 2 || order == 2 && c.layers > 1 {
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
	number := func(i int) int { return int(binary.BigEndian.Uint32(body[2+4*i:])) }
	c.width, c.height, c.precision = number(0), number(1), int(body[36])+1
	switch {
	case number(2)|number(3)|number(6)|number(7) != 0:
		return unsupported("an offset")
	case number(4) < c.width || number(5) < c.height:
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
	c.levels, c.blockX, c.blockY, c.precincts = int(body[0]), int(body[1])+2, int(body[2])+2, nil
	switch {
	case c.levels > 32:
		return fmt.Errorf("JPEG 2000 with %d levels", c.levels)
	case 1<<min(max(c.blockX, c.blockY), 16) > maxBlockSide:
		return unsupported("code blocks of more than %d a side", maxBlockSide)
	case body[3]&^predictableTermination != 0:
		return unsupported("code-block style %#x", body[3])
	case body[4] != 1:
		return unsupported("the irreversible wavelet")
	}
	if flags&1 != 0 {
		if c.precincts = body[5:]; len(c.precincts) <= c.levels {
			return errShort
		}
	}
	return nil
}

func (c *codestream) readQuantization(body []byte) error {
	if body[0]&0x1f != 0 {
		return unsupported("quantization")
	}
	c.guardBits, c.exponents = int(body[0]>>5), body[1:]
	return nil
}
