package deflate

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/gridpress/gridpress/internal/coding/bitcoder"
	"github.com/gridpress/gridpress/internal/pool"
)

// A foreign stream is one that zlib-ng, libdeflate or any other deflater than zlib has made. It is made again from
// its contents and from corrections: its blocks' headers as they are, and which of the matches that are there to be
// found it takes. Those take a small part of the stream's size, since every deflater looks for much the same matches.

// ErrCorrections is for a stream that does not hold the given contents, or corrections that do not fit them.
var ErrCorrections = errors.New("the deflate stream does not fit its contents")

// Corrections returns what [AppendCorrected] needs to make a zlib stream of src. Bytes after the stream are ignored.
func Corrections(stream, src []byte) ([]byte, error) {
	f := foreigners.Get()
	defer foreigners.Put(f)
	f.coder = bitcoder.NewEncoder(nil)
	made, err := f.run(f.spare[:0], src, stream, len(stream))
	f.spare = made
	if err != nil || !bytes.HasPrefix(stream, made) {
		return nil, ErrCorrections
	}
	return f.coder.Finish(), nil
}

// AppendCorrected appends the zlib stream that corrections make of src. It gives up once that passes limit bytes.
func AppendCorrected(dst, src, corrections []byte, limit int) ([]byte, error) {
	f := foreigners.Get()
	defer foreigners.Put(f)
	f.coder = bitcoder.NewDecoder(corrections)
	return f.run(dst, src, nil, len(dst)+limit)
}

// A foreigner writes a foreign stream. With an encoder it follows the stream itself, and records the corrections.
type foreigner struct {
	coder  bitcoder.Coder
	stream []byte // nil when corrections are decoded
	out    output
	limit  int
	spare  []byte // the output while recording

	literals, distances code // of the present block
	finder              finder
	models              models
}

var foreigners pool.Of[foreigner]

func (f *foreigner) run(dst, src, stream []byte, limit int) ([]byte, error) {
	if len(src) > MaxInput {
		return dst, ErrCorrections
	}
	f.stream, f.out, f.limit = stream, output{bytes: dst}, limit
	f.models = models{}
	f.finder.start(src)
	defer func() { f.stream, f.finder.src = nil, nil }()

	f.copyBits(16)
	position := 0
	for last := false; !last; {
		last = f.copyBits(1) == 1
		var valid bool
		position, valid = f.block(position)
		if !valid || len(f.out.bytes) > limit {
			return f.out.take(), ErrCorrections
		}
	}
	f.copyBits(int(-f.out.count & 7))
	if position < len(src) {
		return f.out.take(), ErrCorrections
	}
	return appendChecksum(f.out.take(), src), nil
}

// peek returns at least 56 bits of the stream, from where the output has got to. It returns 0 if there is no stream.
func (f *foreigner) peek() uint64 {
	at := len(f.out.bytes)
	if at+8 <= len(f.stream) {
		return binary.LittleEndian.Uint64(f.stream[at:]) >> f.out.count
	}
	var word [8]byte
	copy(word[:], f.stream[min(at, len(f.stream)):])
	return binary.LittleEndian.Uint64(word[:]) >> f.out.count
}

func (f *foreigner) put(value, width uint64) { f.out.close(f.out.open(8).put(value, width).flush()) }

// copyBits passes bits of the stream through the corrections as they are, and returns them.
func (f *foreigner) copyBits(width int) int {
	value := f.coder.Raw(f.peek(), width)
	f.put(value, uint64(width))
	return int(value)
}

// block writes a block from its type on, and returns the position after it.
func (f *foreigner) block(position int) (end int, valid bool) {
	switch f.copyBits(2) {
	case storedBlock:
		f.copyBits(int(-f.out.count & 7))
		size := f.copyBits(16)
		f.put(uint64(^uint16(size)), 16)
		rest := f.finder.src[position:]
		f.out.bytes = append(f.out.bytes, rest[:min(size, len(rest))]...)
		return position + size, size <= len(rest)
	case fixedBlock:
		f.literals, f.distances = fixedLiterals, fixedDistances
		return f.tokens(position)
	case dynamicBlock:
		if f.copyCodes() {
			return f.tokens(position)
		}
	}
	return position, false
}

// copyCodes copies the header of a dynamic block, and takes the codes from it. It reports whether that is valid.
func (f *foreigner) copyCodes() bool {
	literals := f.copyBits(5) + firstLength
	distances := f.copyBits(5) + 1
	header := code{size: headerSymbols}
	for _, symbol := range headerOrder[:f.copyBits(4)+4] {
		header.lengths[symbol] = uint8(f.copyBits(3))
	}
	header.assignWords()

	lengths := make([]uint8, 0, 2*maxSymbols)
	for len(lengths) < literals+distances {
		symbol := f.copySymbol(&header)
		if symbol < 0 || symbol == repeatLast && len(lengths) == 0 {
			return false
		}
		length, repeats := uint8(symbol), 1
		switch symbol {
		case repeatLast:
			length, repeats = lengths[len(lengths)-1], 3
		case repeatZero:
			length, repeats = 0, 3
		case repeatZeroLong:
			length, repeats = 0, 11
		}
		for range repeats + f.copyBits(int(headerExtraBits[symbol])) {
			lengths = append(lengths, length)
		}
	}
	f.literals, f.distances = code{size: literals}, code{size: distances}
	copy(f.literals.lengths[:], lengths[:literals])
	copy(f.distances.lengths[:], lengths[literals:][:distances])
	f.literals.assignWords()
	f.distances.assignWords()
	return true
}

// copySymbol copies a word of the header's code bit by bit, and returns its symbol, or -1.
func (f *foreigner) copySymbol(header *code) int {
	word := 0
	for length := range maxHeaderLength {
		word |= f.copyBits(1) << length
		for symbol := range headerSymbols {
			if int(header.lengths[symbol]) == length+1 && int(header.words[symbol]) == word {
				return symbol
			}
		}
	}
	return -1
}

// starts reports whether some bits start with the word of a symbol.
func (c *code) starts(bits uint64, symbol int) bool {
	length := c.lengths[symbol] & 15
	return length != 0 && uint16(bits&(1<<length-1)) == c.words[symbol]
}

// A token is a literal, a match or the end of a block.
type token struct {
	length   int // 1 for a literal, and 0 for the end
	distance int
}

// nextToken returns the stream's token at a position. Only one literal can come next, so no table is needed.
func (f *foreigner) nextToken(position int) token {
	bits := f.peek()
	if src := f.finder.src; position < len(src) && f.literals.starts(bits, int(src[position])) {
		return token{length: 1}
	}
	for symbol := firstLength; symbol < literalSymbols; symbol++ {
		if !f.literals.starts(bits, symbol) {
			continue
		}
		bits >>= f.literals.lengths[symbol]
		extra := lengthExtraBits[symbol-firstLength]
		length := minMatch + int(lengthBases[symbol-firstLength]) + int(bits&(1<<extra-1))
		bits >>= extra
		for symbol := range uint8(distanceSymbols) {
			if f.distances.starts(bits, int(symbol)) {
				extra := distanceExtraBits(symbol)
				high := int(min(symbol, 2+symbol&1))
				return token{length, 1 + high<<extra + int(bits>>f.distances.lengths[symbol]&(1<<extra-1))}
			}
		}
	}
	return token{}
}

// tokens writes the tokens of a block, and returns the position after them.
func (f *foreigner) tokens(position int) (end int, valid bool) {
	src := f.finder.src
	for len(f.out.bytes) <= f.limit {
		var t token
		if f.stream != nil {
			t = f.nextToken(position)
		}
		t = f.codeToken(position, t)
		if t.length > len(src)-position || t.distance > position {
			break
		}
		b := f.out.open(8)
		switch t.length {
		case 0:
			f.out.close(b.putSymbol(&f.literals, endOfBlock).flush())
			return position, true
		case 1:
			b = b.putSymbol(&f.literals, int(src[position]))
		default:
			b = b.putMatch(newSequence(0, t.length, t.distance), &f.literals, &f.distances)
		}
		f.out.close(b.flush())
		position += t.length
	}
	return position, false
}
