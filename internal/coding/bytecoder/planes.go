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
	data        []byte
	count, done int
	used        W // the bits that any word has set
	kept        int
	words       []W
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
	for i := range sizeOf[W]() {
		plane := p.plane(i)[p.done:][:len(words)]
		if used>>(8*i) == 0 {
			clear(plane)
			continue
		}
		for k, word := range words {
			plane[k] = byte(word >> (8 * i & 63))
		}
	}
	p.done, p.used = p.done+len(words), used
}

// Append appends the planes up to the last that is not all zeros.
func (p *Planes[W]) Append(dst []byte, coder Coder, effort Effort) []byte {
	kept := 0
	for kept < sizeOf[W]() && p.used>>(8*kept) != 0 {
		kept++
	}
	dst = append(dst, byte(kept))
	for i := range kept {
		dst = coder.Append(dst, p.plane(i), effort)
	}
	return dst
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
	clear(words)
	for i := range p.kept {
		for k, b := range p.plane(i)[p.done:][:len(words)] {
			words[k] |= W(b) << (8 * i & 63)
		}
	}
	for k, z := range words {
		words[k] = ints.Unzigzag(z)
	}
	p.done += n
	return words
}
