package deflate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/gridpress/gridpress/internal/simd"
)

// effort holds the limits that a level puts on the search.
type effort struct {
	good  int // a lazy search that must beat this length tries a quarter of the candidates
	lazy  int // lazy levels take a match this long at once; greedy levels leave the inside of a longer one unlinked
	nice  int // a match this long ends a search
	tries int // the most candidates in a search
}

const firstLazyLevel = 4

var efforts = [10]effort{
	1: {4, 4, 8, 4},
	2: {4, 5, 16, 8},
	3: {4, 6, 32, 32},
	4: {4, 4, 16, 16},
	5: {8, 16, 32, 32},
	6: {8, 16, 128, 128},
	7: {8, 32, 128, 256},
	8: {32, 128, 258, 1024},
	9: {32, 258, 258, 4096},
}

const (
	// noLink is a distance beyond every window. It ends a chain.
	noLink = 1<<15 - 1
	// ringSize covers a window behind the present position and the strings that are linked ahead of it.
	ringSize = 1 << 16
	// goldenRatio spreads trigrams over the bits of a filter.
	goldenRatio = 0x9E3779B1
)

// A bucket describes the strings that have one hash.
type bucket struct {
	latest uint32 // the position of the last one, plus chains.origin
	// filter is a Bloom filter of their first three bytes, emptied whenever the chain breaks. In noise nearly every
	// chain consists of collisions, and the filter spares the walk along it.
	filter uint32
}

// chains links each string of three bytes to the one before it that has the same hash. The hash must be zlib's, because
// collisions count against the number of tries.
type chains struct {
	links   [ringSize]uint16 // by position: the distance to the string before, or noLink
	ranks   [ringSize]uint16 // by position, at lazy levels: see rankStep
	buckets [1 << 16]bucket

	src    []byte
	window window
	effort effort
	shift  uint32 // how far the hash moves for each byte
	mask   uint32 // the bits of the hash
	// origin grows from input to input, so that old buckets are out of reach without being cleared.
	origin, nextOrigin uint32

	// A kernel leaves here the matches that it has found, and the position at which it stopped.
	found               [kernelBatch/minMatch + 1]match
	foundCount, reached int
}

// kernelBatch is how many positions a kernel takes at most.
const kernelBatch = 4096

type match struct {
	position         uint32
	length, distance uint16
}

// kernelStop returns how far a kernel may go from a position. It reads whole vectors, and ignores the input's end.
func (c *chains) kernelStop(position int) int {
	if !simd.OnX86() {
		return 0
	}
	return min(position+kernelBatch, len(c.src)-3*maxMatch)
}

// takeFound hands a kernel's matches on, and returns the position at which it stopped.
func (c *chains) takeFound(w *blockWriter) int {
	for _, m := range c.found[:c.foundCount] {
		w.match(int(m.position), int(m.length), int(m.distance))
	}
	c.foundCount = 0
	return c.reached
}

func (c *chains) start(src []byte, settings Settings, w window) {
	hashBits := uint32(settings.MemoryLevel) + 7
	c.src = src
	c.window = w
	c.effort = efforts[settings.Level]
	c.shift = (hashBits + minMatch - 1) / minMatch
	c.mask = 1<<hashBits - 1
	if uint64(c.nextOrigin)+ringSize+uint64(len(src)) > math.MaxUint32 {
		clear(c.buckets[:])
		c.nextOrigin = 0
	}
	c.origin = c.nextOrigin + ringSize
	c.nextOrigin = c.origin + uint32(len(src))
}

// bucketOf returns the bucket of a trigram.
func (c *chains) bucketOf(trigram uint32) *bucket {
	shift := c.shift & 31
	hash := ((trigram&0xFF)<<shift^trigram>>8&0xFF)<<shift ^ trigram>>16
	return &c.buckets[uint16(hash&c.mask)]
}

// add makes a trigram the bucket's latest string. It returns the link to the string before, and a value that is 0 only
// if no string of the chain starts with the trigram.
func (b *bucket) add(trigram, position uint32) (link, seen uint32) {
	bit := uint32(1) << (trigram * goldenRatio >> 27)
	link = position - b.latest
	broken := uint32((noLink - int64(link)) >> 63) // all ones or 0, since a branch here could not be predicted
	filter := b.filter &^ broken
	b.latest, b.filter = position, filter|bit
	return (link | broken) & noLink, filter & bit
}

// text is the input without its length. A bounds check on each load would take a third of the time of a search, whose
// positions all lie between the horizon and the end of the longest possible match.
type text struct{ first unsafe.Pointer }

func textOf(src []byte) text { return text{unsafe.Pointer(unsafe.SliceData(src))} }

func (t text) load32(position int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(t.first, position))[:])
}

func (t text) load64(position int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(t.first, position))[:])
}

// trigram returns the three bytes at a position. It reads the byte before them, not the one after, which may not
// exist. Position 0 is never asked for, since zlib takes it for the end of a chain.
func (t text) trigram(position int) uint32 { return t.load32(position-1) >> 8 }

// commonLength returns how many bytes are equal at two positions, up to limit.
func (t text) commonLength(a, b, limit int) int {
	length := 0
	for ; length+8 <= limit; length += 8 {
		difference := t.load64(a+length) ^ t.load64(b+length)
		if difference != 0 {
			return length + bits.TrailingZeros64(difference)>>3
		}
	}
	for length < limit && *(*byte)(unsafe.Add(t.first, a+length)) == *(*byte)(unsafe.Add(t.first, b+length)) {
		length++
	}
	return length
}
