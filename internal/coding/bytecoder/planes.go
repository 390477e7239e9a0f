package bytecoder

import (
	"unsafe"

	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/wire"
)

// Planes holds words as planes of their bytes, lowest first, and codes each plane apart. It keeps its buffer across
// Reset.
type Planes[W element.Word] struct {
	data         []byte
	count, done  int
	used         W // the bits that any word has set
	kept         int
	words        []W
	lower, upper []uint32 // the halves of some words
}

func sizeOf[W element.Word]() int { return int(unsafe.Sizeof(W(0))) }

// Reset starts a block of count words.
func (p *Planes[W]) Reset(count int) {
	p.data = element.Resize(p.data, count*sizeOf[W]())
	p.count = count
	p.done = 0
	p.used = 0
}

func (p *Planes[W]) plane(i int) []byte { return p.data[i*p.count:][:p.count] }

// Add takes the next words.
func (p *Planes[W]) Add(words []W) {
	used := p.used
	for _, word := range words {
		used |= word
	}
	p.lower = element.Resize(p.lower, len(words))
	for i := range sizeOf[W]() {
		plane := p.plane(i)[p.done:][:len(words)]
		switch {
		case used>>(8*i) == 0:
			clear(plane)
			continue
		case i == 0:
			ints.Widen(p.lower, words, 0)
		case i == 4:
			for k, word := range words {
				p.lower[k] = uint32(uint64(word) >> 32)
			}
		default:
			ints.ShiftDown(p.lower, p.lower, 8)
		}
		ints.Narrow(plane, p.lower, 0, 1)
	}
	p.done += len(words)
	p.used = used
}

// Append appends the planes up to the last that is not all zeros.
func (p *Planes[W]) Append(dst []byte, coder Coder, effort Effort) []byte {
	kept := 0
	for kept < sizeOf[W]() && p.used>>(8*kept) != 0 {
		kept++
	}
	dst = append(dst, byte(kept))
	for i := range kept {
		dst = appendPlane(dst, p.plane(i), coder, effort)
	}
	return dst
}

// appendPlane spares a plane that is nearly noise the search for matches, which is slowest where it finds none.
func appendPlane(dst, plane []byte, coder Coder, effort Effort) []byte {
	const noisePercent = 85
	if coder != Zstd || effort != Normal {
		return coder.Append(dst, plane, effort)
	}
	start := len(dst)
	dst = coder.Append(dst, plane, Quick)
	middle := len(dst)
	if (middle-start)*100 > len(plane)*noisePercent {
		return dst
	}
	return wire.Shorter(coder.Append(dst, plane, effort), start, middle)
}

// Read reads a block of count words.
func (p *Planes[W]) Read(r *wire.Reader, count int, coder Coder) error {
	p.Reset(count)
	p.kept = r.Count(sizeOf[W]())
	for i := range p.kept {
		if err := coder.Decode(p.plane(i), r); err != nil {
			return err
		}
	}
	return r.Err()
}

// Next returns the Unzigzag of the next n words, which are valid until the next call.
func (p *Planes[W]) Next(n int) []W {
	p.words = element.Resize(p.words, n)
	words := p.words
	p.lower = p.joinFour(p.lower, 0, n)
	if sizeOf[W]() < 8 {
		// The zig-zag of a narrow word is that of its sign extension.
		ints.UnzigzagAll(p.lower)
		ints.Narrow(words, p.lower, 0, 1)
	} else {
		p.upper = p.joinFour(p.upper, 4, n)
		upper := p.upper[:len(words)]
		for k, lower := range p.lower[:len(words)] {
			words[k] = W(ints.Unzigzag(uint64(upper[k])<<32 | uint64(lower)))
		}
	}
	p.done += n
	return words
}

// joinFour returns the next n numbers that four planes from first on make, in buffer.
func (p *Planes[W]) joinFour(buffer []uint32, first, n int) []uint32 {
	joined := element.Resize(buffer, n)
	clear(joined)
	for i := first; i < min(first+4, p.kept); i++ {
		ints.AddBytes(joined, p.plane(i)[p.done:], uint32(8*(i-first)))
	}
	return joined
}
