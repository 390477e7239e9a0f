package deflate

import "bytes"

// The types of block (RFC 1951, section 3.2.3).
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

// maxStored is the size of the longest stored block.
const maxStored = 1<<16 - 1

// A sequence is some literals and the match that follows them.
type sequence struct {
	literals       uint16
	distance       uint16 // less 1
	length         uint8  // less minMatch
	distanceSymbol uint8
}

func newSequence(literals, length, distance int) sequence {
	stored := uint16(distance - 1)
	return sequence{uint16(literals), stored, uint8(length - minMatch), distanceSymbol(stored)}
}

// A blockWriter takes the matches in order, cuts them into blocks where zlib does, and writes each block.
type blockWriter struct {
	src      []byte
	out      output
	window   window
	capacity int  // the number of literals and matches that fill a block
	delay    int  // how far past a symbol's position zlib is when it records the symbol
	fixed    bool // whether dynamic codes are ruled out

	blockStart int // the position of the present block
	position   int // the end of what the block holds so far
	room       int // how many more symbols it takes
	sequences  []sequence
	codes      dynamicCodes

	expected []byte // if not nil, the stream that the caller hopes for
	compared int    // how much of the output has been compared with it
	differs  bool   // whether they differ, so that the matcher can stop
}

func (w *blockWriter) start(dst, src []byte, settings Settings, expected []byte) {
	capacity := 1<<(settings.MemoryLevel+6) - 1
	*w = blockWriter{
		src:       src,
		out:       output{bytes: dst},
		window:    window{size: 1 << settings.WindowBits, inputSize: len(src), lookahead: margin},
		capacity:  capacity,
		fixed:     settings.Strategy == Fixed,
		room:      capacity,
		sequences: w.sequences[:0],
		codes:     w.codes,
		expected:  expected,
	}
}

// match records a match, and the bytes since the last one as literals.
func (w *blockWriter) match(position, length, distance int) {
	if position-w.position >= w.room {
		w.fillWithLiterals(position)
	}
	literals := position - w.position
	w.sequences = append(w.sequences, newSequence(literals, length, distance))
	w.position = position + length
	w.room -= literals + 1
	if w.room == 0 {
		w.writeBlock(position+w.delay, false)
	}
}

// fillWithLiterals writes the blocks that the literals before end fill.
func (w *blockWriter) fillWithLiterals(end int) {
	for end-w.position >= w.room && !w.differs {
		w.position += w.room
		w.writeBlock(w.position-1+w.delay, false)
	}
}

// finish takes the rest of the input as literals, and writes the last block, which may be empty.
func (w *blockWriter) finish() {
	// A lazy level records its last literal without asking whether the block is full.
	w.fillWithLiterals(len(w.src) - w.delay)
	w.position = len(w.src)
	w.writeBlock(len(w.src), true)
}

// storeAll is level 0, as zlib 1.2.11 and later write it when the output has room for everything.
func (w *blockWriter) storeAll() {
	rest := w.src
	for len(rest) > maxStored {
		w.writeStored(rest[:maxStored], false)
		rest = rest[maxStored:]
	}
	w.writeStored(rest, true)
}

// writeBlock writes the present block in the type that zlib chooses while it works on a position.
func (w *blockWriter) writeBlock(position int, last bool) {
	if w.differs {
		return
	}
	block := w.src[w.blockStart:w.position]
	var counts symbolCounts
	counts.add(block, w.sequences)
	dynamicBits := w.codes.build(counts.literals[:], counts.distances[:distanceSymbols])
	dynamicBits += counts.cost(&w.codes.literals, &w.codes.distances)
	// zlib compares whole bytes, with the three bits that start a block.
	dynamicSize := (3 + dynamicBits + 7) / 8
	fixedSize := (3 + counts.cost(&fixedLiterals, &fixedDistances) + 7) / 8
	size := min(dynamicSize, fixedSize)
	if w.fixed {
		size = fixedSize
	}

	switch {
	case len(block)+4 <= size && w.blockStart >= w.window.bufferStart(position):
		w.writeStored(block, last)
	case size == fixedSize:
		b := startBlock(w.out.open(size), fixedBlock, last)
		w.out.close(writeSymbols(b, block, w.sequences, &fixedLiterals, &fixedDistances))
	default:
		b := w.codes.write(startBlock(w.out.open(size), dynamicBlock, last))
		w.out.close(writeSymbols(b, block, w.sequences, &w.codes.literals, &w.codes.distances))
	}
	w.blockStart = w.position
	w.room = w.capacity
	w.sequences = w.sequences[:0]
	if w.expected != nil {
		w.differs = !bytes.HasPrefix(w.expected[w.compared:], w.out.bytes[w.compared:])
		w.compared = len(w.out.bytes)
	}
}

func (w *blockWriter) writeStored(block []byte, last bool) {
	b := startBlock(w.out.open(len(block)), storedBlock, last).align()
	w.out.close(b.put(uint64(len(block)), 16).put(uint64(^uint16(len(block))), 16).flush())
	w.out.bytes = append(w.out.bytes, block...)
}

func startBlock(b bitWriter, blockType uint64, last bool) bitWriter {
	header := blockType << 1
	if last {
		header |= 1
	}
	return b.put(header, 3).flush()
}
