package gridpress

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/tasks"
	"github.com/gridpress/gridpress/internal/wire"
)

// Decode returns a stream's values and shape. T must be the type that was encoded.
func Decode[T Number](blob []byte) (values []T, shape []int, err error) {
	layout, err := ReadLayout(blob)
	if err == nil {
		err = holds[T](layout.Type)
	}
	if err != nil {
		return nil, nil, err
	}
	values = make([]T, layout.Len())
	if err := DecodeInto(values, blob, 1); err != nil {
		return nil, nil, err
	}
	return values, layout.Shape, nil
}

// DecodeInto is [Decode] into dst, which must have the stream's number of values. threads is as in [Options].
// Decoding exact streams on one thread allocates nothing. After an error, dst holds nothing of use.
func DecodeInto[T Number](dst []T, blob []byte, threads int) error {
	w := idleWorkers.Get()
	defer idleWorkers.Put(w)
	s, err := openStream(blob, w.shape[:])
	if err != nil {
		return err
	}
	if err := holds[T](s.Type); err != nil {
		return err
	}
	s.BigEndian = false
	return s.decode(element.AsBytes(dst), threads)
}

// DecodeBytes is [DecodeInto] for any type. It gives the bytes that were encoded, in their byte order.
func DecodeBytes(dst, blob []byte, threads int) error {
	w := idleWorkers.Get()
	defer idleWorkers.Put(w)
	s, err := openStream(blob, w.shape[:])
	if err != nil {
		return err
	}
	return s.decode(dst, threads)
}

// ReadLayout returns what a stream decodes to. It has checked the header and that no block is cut off, so damage cannot
// make the size large. A few megabytes of constant blocks can honestly hold MaxBytes, though: look at the size before
// [Decode] allocates it for a stream from a stranger.
func ReadLayout(blob []byte) (Layout, error) {
	const usualRank = 4
	s, err := openStream(blob, make([]int, 0, usualRank))
	if err != nil {
		return Layout{}, err
	}
	return s.Layout, nil
}

func holds[T Number](stored Type) error {
	asked := element.TypeOf[T]()
	if asked != stored && (asked != Uint8 || stored != Bytes) {
		return wrongArgument("the stream holds %v, not %v", stored, asked)
	}
	return nil
}

// stream is a checked header, and a reader at the next block.
type stream struct {
	header
	blocks wire.Reader
}

// frame is one block as it is stored.
type frame struct {
	payload, sum []byte
}

func openStream(blob []byte, shape []int) (stream, error) {
	h, r, err := readHeader(blob, shape)
	if err != nil {
		return stream{}, err
	}
	walk := stream{h, r}
	for left := h.partition().count; left > 0 && walk.blocks.Err() == nil; left-- {
		if len(walk.next().payload) == 0 {
			walk.blocks.Fail("an empty block")
		}
	}
	if walk.blocks.Len() > 0 {
		walk.blocks.Fail("bytes after the last block")
	}
	return stream{h, r}, walk.blocks.Err()
}

func (s *stream) next() frame {
	return frame{s.blocks.Section(), s.blocks.Bytes(s.checksum.size())}
}

func (s *stream) decode(dst []byte, threads int) error {
	if len(dst) != s.Size() {
		return wrongArgument("the stream decodes to %d bytes, but the buffer has %d", s.Size(), len(dst))
	}
	count := s.partition().count
	threads = workers(threads, count)
	if threads > 1 {
		return s.decodeInParallel(dst, threads)
	}
	for index := range count {
		if err := decodeBlock(dst, s.header, index, s.next()); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) decodeInParallel(dst []byte, threads int) error {
	shared := header{Layout{s.Type, s.BigEndian, slices.Clone(s.Shape)}, s.checksum, ""}
	var group tasks.Group
	group.SetLimit(threads)
	for index := range s.partition().count {
		f := s.next()
		group.Go(func() error { return decodeBlock(dst, shared, index, f) })
	}
	return group.Wait()
}

func decodeBlock(dst []byte, h header, index int, f frame) (err error) {
	w := idleWorkers.Get()
	defer idleWorkers.Put(w)
	start, end, shape := h.partition().locate(index, h.Shape, w.shape[:])
	a := codecs.Array{Type: h.Type, Shape: shape, Data: dst[start:end:end]}
	if f.payload[0] >= codecs.FirstLossyMethod {
		err = decodeLossyBlock(a, f.payload)
	} else {
		err = codecs.Decode(a, f.payload)
	}
	if err != nil {
		return fmt.Errorf("block %d: %w", index, err)
	}
	sum := h.checksum.sum(a.Data, index)
	if !bytes.Equal(sum[:len(f.sum)], f.sum) {
		return wire.Damaged("block %d: checksum mismatch", index)
	}
	if h.BigEndian {
		h.Type.Swap(a.Data, a.Data)
	}
	return nil
}
