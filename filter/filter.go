package filter

import (
	"fmt"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/pool"
)

// unshuffled holds buffers for chunks in their natural order.
var unshuffled pool.Of[[]byte]

func borrow(size int) *[]byte {
	buffer := unshuffled.Get()
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	return buffer
}

// plan sees a chunk of that size as the array that the parameters describe, or else as bytes.
func plan(params []uint32, size int) (hint, gridpress.Options, error) {
	level, err := levelOf(params)
	h, ok := hintOf(params)
	if !ok || (size != h.size && size-fletcherSize != h.size) {
		h = hint{layout: gridpress.Layout{Type: gridpress.Bytes, Shape: []int{size}}, size: size}
	}
	return h, gridpress.Options{Level: level}, err
}

// AppendEncode appends the stored form of a chunk to dst. It is always exact.
func AppendEncode(dst, chunk []byte, params []uint32) ([]byte, error) {
	h, options, err := plan(params, len(chunk))
	if err != nil {
		return dst, err
	}
	if h.shuffling != notShuffled {
		natural := borrow(len(chunk))
		defer unshuffled.Put(natural)
		h.shuffling.undo(*natural, chunk, h.size, h.layout.Type.Size())
		chunk = *natural
	}
	dst = envelope{h.shuffling, chunk[h.size:]}.appendTo(dst)
	return gridpress.AppendEncodeBytes(dst, chunk[:h.size], h.layout, options)
}

// storedChunk is a chunk as the file holds it, with its headers read.
type storedChunk struct {
	envelope
	stream []byte
	width  int  // bytes in an element
	size   int  // bytes in the array
	typed  bool // false if the encoder saw only bytes
}

func open(stored []byte) (c storedChunk, err error) {
	c.envelope, c.stream, err = openEnvelope(stored)
	if err != nil {
		return c, err
	}
	layout, err := gridpress.ReadLayout(c.stream)
	if err != nil {
		return c, err
	}
	c.width = layout.Type.Size()
	c.size = layout.Size()
	c.typed = layout.Type != gridpress.Bytes
	return c, nil
}

// DecodedSize is the length of the chunk that Decode gives. The parameters may be nil. With
// them, it refuses an array of another size than the dataset's chunks, which HDF5 before
// version 2 would read past the end of.
func DecodedSize(stored []byte, params []uint32) (int, error) {
	c, err := open(stored)
	if err != nil {
		return 0, err
	}
	h, ok := hintOf(params)
	if ok && c.typed && c.size != h.size {
		return 0, fmt.Errorf("%w: the chunk holds %d bytes, but the dataset's chunks hold %d",
			gridpress.ErrDamaged, c.size, h.size)
	}
	return c.size + len(c.tail), nil
}

// Decode restores a chunk into dst, whose length must be its DecodedSize.
func Decode(dst, stored []byte) error {
	c, err := open(stored)
	if err != nil {
		return err
	}
	size := c.size + len(c.tail)
	if len(dst) != size {
		return fmt.Errorf("%w: a chunk of %d bytes does not fit a buffer of %d", gridpress.ErrArgument, size, len(dst))
	}
	if c.shuffling == notShuffled {
		return c.decode(dst)
	}
	natural := borrow(len(dst))
	defer unshuffled.Put(natural)
	if err := c.decode(*natural); err != nil {
		return err
	}
	c.shuffling.apply(dst, *natural, c.size, c.width)
	return nil
}

func (c storedChunk) decode(dst []byte) error {
	copy(dst[c.size:], c.tail)
	return gridpress.DecodeBytes(dst[:c.size], c.stream, 1)
}
