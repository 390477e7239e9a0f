// Package stripes stores many values of 0 to 31 bits, whose widths the reader knows (docs/format.md, "Stripes").
//
// The values take turns among 16 lanes. A lane reads its word from the top down, and takes the next word of the stream
// when that one is used up. So no lane needs to know where another's bits end, and a vector of values costs a few
// instructions.
package stripes

//go:generate go run -C ../../../../internal/asmgen ./codecs codecs/internal/entropy/stripes

import (
	"iter"
	"math"
	"math/bits"

	"github.com/gridpress/gridpress/codecs/internal/entropy/varbits"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/simd"
	"github.com/gridpress/gridpress/internal/wire"
)

const (
	// MaxLanes is the usual number of lanes.
	MaxLanes = 16
	// FewValues is the number of values up to which there is one lane, since each lane costs six bits.
	FewValues = 640
	// Tile is the most values that one call takes.
	Tile = 2048
)

func lanesFor(count int) int {
	if count <= FewValues {
		return 1
	}
	return MaxLanes
}

// Lanes is where each lane stands. The kernels know the layout.
type Lanes struct {
	Words [MaxLanes]uint32
	Used  [MaxLanes]uint32 // how many bits of each word are taken, fewer than 32
}

// empty has one bit left in each lane, a 0 that belongs to no value.
var empty = func() (l Lanes) {
	for lane := range l.Used {
		l.Used[lane] = 31
	}
	return l
}()

var noHoles [Tile]byte

func orNone(holes []byte) []byte {
	if holes == nil {
		return noHoles[:]
	}
	return holes
}

// Backward gives the start and end of each tile of n values, in the order in which a Writer takes them.
func Backward(n int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := (n - 1) / Tile * Tile; start >= 0; start -= Tile {
			if !yield(start, min(start+Tile, n)) {
				return
			}
		}
	}
}

// Writer collects values from the last to the first. It keeps its buffers across Reset.
type Writer struct {
	at     Lanes
	lanes  int
	buffer []uint32
	free   int // words before those that are written
	head   varbits.Writer
}

// Reset starts a stream of that many values, holes included.
func (w *Writer) Reset(count int) {
	w.buffer = element.Resize(w.buffer, count+MaxLanes)
	w.at = empty
	w.lanes = lanesFor(count)
	w.free = len(w.buffer)
}

// vectorPart returns how many of n values a kernel takes, which is none where there is only one lane.
func vectorPart(n, lanes int) int {
	if lanes < MaxLanes {
		return 0
	}
	return simd.Whole(n)
}

// Prepend puts widths[i] bits of each value, from bit shift up, in front of those that it was given before. The first
// value is in lane 0. holes is nil, or nonzero for values to leave out.
func (w *Writer) Prepend(values []uint32, widths, holes []byte, shift uint32) {
	holes = orNone(holes)
	n := vectorPart(len(values), w.lanes)
	for i := len(values) - 1; i >= n; i-- {
		if holes[i] != 0 {
			continue
		}
		lane := i & (w.lanes - 1) % MaxLanes
		width := uint32(widths[i] % 32)
		value := values[i] >> shift & (1<<width - 1)
		joined := uint64(value)<<(32-w.at.Used[lane]) | uint64(w.at.Words[lane])
		// This wraps below zero where the word is full. The word is written in any case, and kept only then.
		left := w.at.Used[lane] - width
		w.buffer[w.free-1] = uint32(joined)
		w.free -= int(left >> 31)
		w.at.Words[lane] = uint32(joined >> (left & 32))
		w.at.Used[lane] = left % 32
	}
	if n > 0 {
		prependVector(&w.at, &w.free, w.buffer, values[:n], widths[:n], holes[:n], shift)
	}
}

// Append appends the stream as a section.
func (w *Writer) Append(dst []byte) []byte {
	words := element.AsBytes(w.buffer[w.free:])
	w.head.Reset()
	if w.at != empty || len(words) > 0 {
		for lane, used := range w.at.Used[:w.lanes] {
			w.head.Put(used, 5)
			w.head.Put(w.at.Words[lane]&1, 1)
			w.head.Put(w.at.Words[lane]>>1, 31-used)
		}
	}
	head := w.head.Bytes()
	dst = wire.AppendCount(dst, len(head)+len(words))
	dst = append(dst, head...)
	return append(dst, words...)
}

// Reader gives the values back from the first on. A kernel that reads them along with other work uses the fields.
type Reader struct {
	Lanes
	Input    wire.Window
	LastLane int
	head     varbits.Reader
}

// Reset reads the start of a stream of that many values.
func (r *Reader) Reset(in *wire.Reader, count int) {
	const longestHead = MaxLanes * (5 + 32) / 8
	section := in.Section()
	r.Lanes = empty
	r.LastLane = lanesFor(count) - 1
	if len(section) > 0 {
		r.head.Reset(section[:min(len(section), longestHead)])
		for lane := range r.LastLane + 1 {
			r.Used[lane] = r.head.Get(5)
			r.Words[lane] = r.head.Get(1) | r.head.Get(31-r.Used[lane])<<1
		}
		section = section[min(r.head.BytesRead(), len(section)):]
	}
	r.Input.Reset(section)
}

// Join returns the rest of a lane's word behind as many of the next word's bits as it needs.
func Join(word, next, needed uint32) uint32 { return next ^ (word^next)&(math.MaxUint32>>(needed%32)) }

// Add undoes Prepend for values that have zeros in the place of those bits. All calls but the last take whole rounds of
// lanes.
func (r *Reader) Add(values []uint32, widths, holes []byte, shift uint32) {
	words := element.View[uint32](r.Input.Next(4 * (len(values) + MaxLanes)))
	holes = orNone(holes)[:len(values)]
	widths = widths[:len(values)]
	n := vectorPart(len(values), r.LastLane+1)
	read := 0
	if n > 0 {
		addVector(&r.Lanes, &read, words, values[:n], widths, holes, shift)
	}
	values = values[n:]
	widths = widths[n:]
	holes = holes[n:]
	lastLane := r.LastLane
	for i := range values {
		if holes[i] != 0 {
			continue
		}
		lane := i & lastLane & (MaxLanes - 1)
		width := uint32(widths[i] % 32)
		word := r.Words[lane]
		end := r.Used[lane] + width
		if end >= 32 {
			word = Join(word, words[read], end)
			r.Words[lane] = words[read]
			read = read + 1
		}
		r.Used[lane] = end % 32
		values[i] += bits.RotateLeft32(word, int(end)) & (1<<width - 1) << (shift % 32)
	}
	r.Input.Skip(4 * read)
}

// Finish returns an error unless the stream ended where its writer began.
func (r *Reader) Finish() error {
	for lane := range r.Words {
		r.Words[lane] &= 1
	}
	if !r.Input.Finish() || r.Lanes != empty {
		return wire.Damaged("the raw bits do not end where they should")
	}
	return nil
}
