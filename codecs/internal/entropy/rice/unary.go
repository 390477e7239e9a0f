package rice

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

// A kernel joins tokens eight at a time. The word that it makes of them has their length in its top byte. Below that it
// has a bit set for each token, as far up as the token ends.
const (
	joinedTokens = 8
	lengthShift  = 56
)

// appendTokens appends a section with each quotient's token in unary: as many zeros as its number, and then a one.
// The quotients are whole batches.
func (e *Encoder) appendTokens(dst, quotients []byte, c *code) []byte {
	e.tokens = element.Resize(e.tokens, 1+len(quotients)*maxTokens/8+8)
	w := tokenWriter{pending: 1 << 7, last: 7}
	var joined [history.Tile / joinedTokens]uint64
	for part := range slices.Chunk(quotients, history.Tile) {
		if simd.Active == simd.Portable {
			w = w.addEach(e.tokens, part, c)
			continue
		}
		joinVector(joined[:], part, c)
		w = w.addJoined(e.tokens, joined[:len(part)/joinedTokens], part, c)
	}
	return wire.AppendSection(dst, e.tokens[1:w.written+1])
}

// tokenWriter is passed by value, which keeps it in registers.
type tokenWriter struct {
	pending uint64
	// last is the place of the last one in pending, which a skipped point sets again. So that there always is one,
	// the buffer starts with a byte that is not part of the stream.
	last    uint
	written uint
}

// flush moves past the whole bytes before the last one.
func (w tokenWriter) flush(buffer []byte) tokenWriter {
	binary.LittleEndian.PutUint64(buffer[w.written:w.written+8], w.pending)
	return tokenWriter{pending: w.pending >> (w.last & 56), last: w.last % 8, written: w.written + w.last/8}
}

// addEach takes a multiple of 4 quotients. Four tokens of at most 14 bits fit behind a byte.
func (w tokenWriter) addEach(buffer, quotients []byte, c *code) tokenWriter {
	length := &c.length
	for i := 0; i+4 <= len(quotients); i += 4 {
		four := (*[4]byte)(quotients[i : i+4])
		w.last += uint(length[four[0]])
		w.pending |= 1 << (w.last % 64)
		w.last += uint(length[four[1]])
		w.pending |= 1 << (w.last % 64)
		w.last += uint(length[four[2]])
		w.pending |= 1 << (w.last % 64)
		w.last += uint(length[four[3]])
		w.pending |= 1 << (w.last % 64)
		w = w.flush(buffer)
	}
	return w
}

// addJoined takes the kernel's words for the quotients. Tokens that are too long to share a word are added singly.
func (w tokenWriter) addJoined(buffer []byte, joined []uint64, quotients []byte, c *code) tokenWriter {
	for i, word := range joined {
		length := uint(word >> lengthShift)
		if length >= lengthShift {
			w = w.addEach(buffer, quotients[i*joinedTokens:][:joinedTokens], c)
			continue
		}
		w.pending |= word % (1 << lengthShift) << (w.last % 64)
		w.last += length
		w = w.flush(buffer)
	}
	return w
}

// setBits has the places of each byte's set bits, one in each byte, from the lowest on. A kernel reads 16 bytes at an
// entry, so the table has one to spare.
var setBits = func() (table [256 + 1]uint64) {
	for value := range 256 {
		found := 0
		for rest := value; rest != 0; rest &= rest - 1 {
			table[value] |= uint64(bits.TrailingZeros(uint(rest))) << (8 * found)
			found++
		}
	}
	return table
}()

// scanBytes is how much input the scanning kernel takes at once.
const scanBytes = 8

// tokenReader finds where the set bits of the tokens are. A token is the gap between two of them, less 1.
type tokenReader struct {
	input []byte
	place byte // of the input's next bit; places count modulo maxTokens, which leaves their differences right
	count int  // how many places are found, after the first
	// places starts with that of the last token that was used. Kernels read and write past the count.
	places [1 + history.Tile + 8*scanBytes + history.Batch]byte
}

func (r *tokenReader) reset(input []byte) {
	r.input = input
	r.place = 0
	r.count = 0
	r.places[0] = 0xff
}

// scan finds at least n tokens, or all that are left.
func (r *tokenReader) scan(n int) {
	// The kernel starts at a place of 0 and ends at one. The loop below then takes only the input's last few bytes.
	if simd.Active != simd.Portable {
		var read int
		scanVector(r, n, &read)
		r.input = r.input[read:]
	}
	read := 0
	count := r.count
	place := r.place
	for ; count < n && read < len(r.input); read++ {
		value := r.input[read]
		history.SetEight(r.places[:], 1+count, setBits[value]|uint64(place)*history.EveryByte)
		count += bits.OnesCount8(value)
		place += 8
	}
	r.input = r.input[read:]
	r.count = count
	r.place = place
}

// drop forgets n tokens that were used, and reports whether there were that many.
func (r *tokenReader) drop(n int) bool {
	if n > r.count {
		return false
	}
	copy(r.places[:], r.places[n:r.count+1])
	r.count -= n
	return true
}

// finish lets go of the input, and reports whether every token was used.
func (r *tokenReader) finish() bool {
	left := len(r.input)
	r.input = nil
	return left == 0 && r.count == 0
}
