package lossy

import "github.com/gridpress/gridpress/codecs/block"

// exactPart is the exact payload of a block's first values, which may be all of them.
type exactPart struct {
	n       int
	shape   []int
	payload []byte
}

func (e *Encoder) codeExactly(shape ...int) {
	p := &e.exact
	p.n, p.shape = product(shape), append(p.shape[:0], shape...)
	p.payload = block.Append(p.payload[:0], block.Array{Type: e.storedType, Shape: p.shape, Data: e.bytes(e.chunk.Data, span{n: p.n})}, e.options)
}

func (e *Encoder) exactPayload() []byte {
	if e.exact.n < e.n {
		e.codeExactly(e.chunk.Shape...)
	}
	return e.exact.payload
}

const (
	// leastPrefix is the fewest values from which the exact coder surely picks the method that it would for all.
	leastPrefix = 1 << 14
	// prefixBits is fewer than most exact values take, so that a first guess at a long enough prefix is one.
	prefixBits = 4
	// A prefix must be this much longer than a limit, for its tables and the encoder's other choices.
	prefixShare, prefixBytes = 8, 1024
)

// exactWithin reports whether the exact payload takes at most limit bytes. The exact coder predicts each value from
// those before it, so a whole block is never cheaper than its start, and at wide bounds a short start settles it.
// Level max also solves for whole planes, so there only the whole will do.
func (e *Encoder) exactWithin(limit int) bool {
	enough, s := limit+limit/prefixShare+prefixBytes, e.shape()
	if n := max(leastPrefix, 8*enough/prefixBits); e.exact.n == 0 && 2*n < e.n && e.options.Level != block.Max {
		switch plane := s.Rows * s.Cols; {
		case n > plane:
			e.codeExactly((n+plane-1)/plane, s.Rows, s.Cols)
		case s.Rows > 1:
			e.codeExactly((n+s.Cols-1)/s.Cols, s.Cols)
		default:
			e.codeExactly(n)
		}
	}
	return (e.exact.n == 0 || len(e.exact.payload) <= enough) && len(e.exactPayload()) <= limit
}

// planesRepeat reports whether the exact coder has met many planes that are the same as an earlier one.
func (e *Encoder) planesRepeat() bool {
	description, err := block.Describe(e.storedType, e.exact.shape, e.exact.payload)
	return err != nil || description.RepeatedPlanes > shapeOf(e.exact.shape).Planes/8
}
