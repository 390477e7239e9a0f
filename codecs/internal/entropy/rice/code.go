package rice

import (
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
)

const (
	// lanes is the number of queues that the low bits take turns in.
	lanes = 32
	// wordBits is the size of a queue's words. A residual with more bits than this escapes.
	wordBits = 16

	// escaped is the quotient of a residual that is stored whole, in a list of its own. All others are smaller.
	escaped = 128
	// skipped stands for the quotient of a point that has no residual.
	skipped = 255
	// maxTokens is the most tokens that a code may have, so that one vector holds a table of them.
	maxTokens = 16

	// bias is the magnitude at which the shift would be 0 if it were not rounded down.
	bias     = 7
	maxShift = wordBits - 1

	// minDistance lets a whole batch find its magnitudes before any of its points is known.
	minDistance = history.Batch + history.Reach
)

// shiftOf returns how many low bits a residual of that magnitude is expected to have.
func shiftOf(magnitude byte) byte { return min((max(magnitude, bias)-bias)/8, maxShift) }

// sizeByLength has the size that a residual leaves in the history, beyond eight times its shift, by the number of bits
// in its quotient. It does not depend on the code, so the encoder can choose the code last.
var sizeByLength = [...]byte{0, 9, 19, 31, 42, 52, 60, 66, 70}

// code divides the quotients among the tokens. Token t takes t + 1 bits in unary.
type code struct {
	// These tables are by token. They have zeros for the token that escapes and those after it, but for size.
	base    [maxTokens]byte // the quotient's bits above the extra ones
	extra   [maxTokens]byte // how many of the quotient's bits join the low bits
	regular [maxTokens]byte // all ones
	size    [maxTokens]byte

	// These tables are by quotient. A quotient from 16 on is looked up by its top four bits.
	smallExtra, largeExtra   [16]byte
	smallLength, largeLength [16]byte
	// length has the bits that each quotient's token takes, and 0 for a skipped point.
	length [256]byte
}

// codes has one code for each weight of the residuals' tails, lightest first.
var codes = [...]code{
	newCode(0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 4, 5, 6),
	newCode(0, 0, 0, 0, 1, 1, 2, 2, 4, 5, 6),
	newCode(0, 0, 1, 1, 1, 2, 2, 4, 5, 6),
	newCode(0, 0, 1, 2, 3, 4, 5, 6),
}

// newCode returns the code whose tokens have those extra bits. The token after them escapes.
func newCode(extras ...byte) (c code) {
	quotient := 0
	for token, extra := range extras {
		c.base[token] = byte(quotient >> extra)
		c.extra[token] = extra
		c.regular[token] = 0xff
		c.size[token] = sizeByLength[bits.Len(uint(quotient))]
		for range 1 << extra {
			c.length[quotient] = byte(token + 1)
			if quotient < len(c.smallExtra) {
				c.smallExtra[quotient] = extra
			} else {
				c.largeExtra[quotient>>4] = extra
			}
			quotient++
		}
	}
	c.length[escaped] = byte(len(extras) + 1)
	copy(c.smallLength[:], c.length[:])
	for top := 1; top <= escaped>>4; top++ {
		c.largeLength[top] = c.length[top<<4]
	}
	for token := len(extras); token < maxTokens; token++ {
		c.size[token] = sizeByLength[bits.Len(escaped)]
	}
	return c
}

// width returns how many low bits are stored of a residual with that shift and quotient.
func (c *code) width(shift, quotient byte) byte {
	if quotient >= escaped {
		return 0
	}
	return shift + c.extra[(c.length[quotient]-1)%maxTokens]
}
