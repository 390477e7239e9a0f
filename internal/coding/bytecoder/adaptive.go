package bytecoder

import "github.com/gridpress/gridpress/internal/coding/bitcoder"

// order is an adaptive range coder that sees none (0) or one (1) of the bytes before.
type order int

func (o order) append(dst, src []byte) []byte {
	c := bitcoder.NewEncoder(dst)
	o.code(&c, src)
	return c.Finish()
}

func (o order) decode(dst, src []byte) error {
	c := bitcoder.NewDecoder(src)
	o.code(&c, dst)
	return nil
}

func (o order) code(c *bitcoder.Coder, data []byte) {
	trees := make([][256]bitcoder.Bit, 1+255*o)
	tree := &trees[0]
	for i, value := range data {
		node := uint32(1)
		for shift := 7; shift >= 0; shift-- {
			node = node<<1 | c.Bit(&tree[byte(node)], uint32(value>>shift)&1)
		}
		if c.Decoding() {
			data[i] = byte(node)
		}
		tree = &trees[int(byte(node))*int(o)]
	}
}

// These are functions, because a method value would make the table of encoders be filled in when any program starts.
func appendOrder0(dst, src []byte, _ Effort) []byte { return order(0).append(dst, src) }
func appendOrder1(dst, src []byte, _ Effort) []byte { return order(1).append(dst, src) }
