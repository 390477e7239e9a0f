package mixing

import (
	"encoding/binary"
	"math/bits"
)

// plainBits writes or reads bits as they are, lowest first.
type plainBits struct {
	data     []byte
	word     uint64 // a writer's bits that are not yet in data
	position int    // in bits: a writer's in word, a reader's in data
}

// write takes a value of at most 32 bits.
func (p *plainBits) write(value uint64, n int) {
	p.word |= value << (p.position & 63)
	p.position += n
	if p.position >= 32 {
		p.data = binary.LittleEndian.AppendUint32(p.data, uint32(p.word))
		p.word >>= 32
		p.position -= 32
	}
}

// read returns zeros past the end.
func (p *plainBits) read(n int) uint64 {
	var word uint64
	at := p.position >> 3
	if at+8 <= len(p.data) {
		word = binary.LittleEndian.Uint64(p.data[at:])
	} else {
		var last [8]byte
		copy(last[:], p.data[min(at, len(p.data)):])
		word = binary.LittleEndian.Uint64(last[:])
	}
	word >>= p.position & 7
	p.position += n
	return word & (1<<(n&63) - 1)
}

// writeFar writes a distance below 2^31 in the exponential Golomb code of that order.
func (p *plainBits) writeFar(distance uint64, order int) {
	shifted := distance + 1<<order
	length := bits.Len64(shifted) - 1
	p.write(1<<(length-order)-1, length-order+1)
	p.write(shifted-1<<length, length)
}

func (p *plainBits) readFar(order int) uint64 {
	length := order
	for p.read(1) == 1 && length < 32 {
		length++
	}
	return 1<<length + p.read(length) - 1<<order
}

// bytes returns all that has been written.
func (p *plainBits) bytes() []byte {
	return binary.LittleEndian.AppendUint32(p.data, uint32(p.word))[:len(p.data)+(p.position+7)/8]
}

// finished reports whether a reader is in its last byte.
func (p *plainBits) finished() bool { return (p.position+7)/8 == len(p.data) }
