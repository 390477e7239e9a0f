package gridpress

import (
	"encoding/binary"
	"slices"

	"github.com/gridpress/gridpress/codecs"
	"github.com/gridpress/gridpress/internal/element"
	"github.com/gridpress/gridpress/internal/tasks"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encode compresses values, which are an array of that shape in C order.
func Encode[T Number](values []T, shape []int, options Options) ([]byte, error) {
	return AppendEncode(nil, values, shape, options)
}

// AppendEncode is [Encode] onto the end of dst. Where dst has room, exact encoding on one thread allocates nothing.
func AppendEncode[T Number](dst []byte, values []T, shape []int, options Options) ([]byte, error) {
	return AppendEncodeBytes(dst, element.AsBytes(values), Layout{Type: element.TypeOf[T](), Shape: shape}, options)
}

// AppendEncodeBytes is [AppendEncode] for callers that learn the type at run time, or hold big-endian data.
// On an error it returns dst at its old length.
func AppendEncodeBytes(dst, data []byte, layout Layout, options Options) ([]byte, error) {
	if err := options.Validate(); err != nil {
		return dst, err
	}
	if err := layout.Validate(); err != nil {
		return dst, err
	}
	if len(data) != layout.Size() {
		return dst, wrongArgument("shape %v of %v needs %d bytes, but there are %d",
			slices.Clone(layout.Shape), layout.Type, layout.Size(), len(data))
	}
	if options.Require != "" {
		layout.Shape = slices.Clone(layout.Shape)
		return appendLossy(dst, data, layout, options)
	}
	return appendStream(dst, data, header{Layout: layout, checksum: options.Checksum}, options, appendExact)
}

// MaxEncodedSize returns a size that no stream of that valid layout exceeds.
func MaxEncodedSize(layout Layout, options Options) int {
	// The stored spelling of a requirement may be longer than the caller's.
	requirement := 8 * len(options.Require)
	framing := binary.MaxVarintLen32 + options.Checksum.size() + 1
	return header{Layout: layout}.maxSize() + requirement + layout.partition().count*framing + layout.Size()
}

// blockEncoder appends the payload of block index, at most one byte longer than a.Data, and returns what it decodes to.
// It must not keep a.
type blockEncoder func(dst []byte, a codecs.Array, index int, o codecs.Options) (out, decoded []byte, err error)

func appendExact(dst []byte, a codecs.Array, _ int, options codecs.Options) (out, decoded []byte, err error) {
	return codecs.Append(dst, a, options), a.Data, nil
}

// appendStream appends a header and each block of data as encode codes it.
func appendStream(dst, data []byte, h header, options Options, encode blockEncoder) ([]byte, error) {
	out, blocks := h.append(dst), h.partition()
	threads := workers(options.Threads, blocks.count)
	if threads == 1 {
		w := idleWorkers.Get()
		defer idleWorkers.Put(w)
		for index := range blocks.count {
			if err := w.encode(data, h, index, options.block(), encode); err != nil {
				return dst, err
			}
			out = w.appendBlock(out, h.checksum)
		}
		return out, nil
	}
	shared := header{Layout{h.Type, h.BigEndian, slices.Clone(h.Shape)}, h.checksum, ""}
	out, err := appendInParallel(out, data, shared, options.block(), threads, encode)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// appendInParallel has each block wait for the one before it to be written, so that memory follows the thread count.
func appendInParallel(
	dst, data []byte, h header, options codecs.Options, threads int, encode blockEncoder,
) ([]byte, error) {
	var group tasks.Group
	group.SetLimit(threads)
	previous := make(chan struct{})
	close(previous)
	for index := range h.partition().count {
		turn := previous
		written := make(chan struct{})
		previous = written
		group.Go(func() error {
			// The next block gets its turn after this one, also after a panic.
			defer func() {
				<-turn
				close(written)
			}()
			w := idleWorkers.Get()
			defer idleWorkers.Put(w)
			err := w.encode(data, h, index, options, encode)
			<-turn
			dst = w.appendBlock(dst, h.checksum)
			return err
		})
	}
	err := group.Wait()
	return dst, err
}

// encode leaves block index's payload and checksum in w.
func (w *worker) encode(data []byte, h header, index int, options codecs.Options, encode blockEncoder) error {
	start, end, shape := h.partition().locate(index, h.Shape, w.shape[:])
	a := codecs.Array{Type: h.Type, Shape: shape, Data: data[start:end]}
	if h.BigEndian {
		w.swapped = element.Resize(w.swapped, len(a.Data))
		h.Type.Swap(w.swapped, a.Data)
		a.Data = w.swapped
	}
	payload, decoded, err := encode(w.payload[:0], a, index, options)
	w.payload = payload
	w.sum = h.checksum.sum(decoded, index)
	return err
}

func (w *worker) appendBlock(dst []byte, checksum Checksum) []byte {
	return append(wire.AppendSection(dst, w.payload), w.sum[:checksum.size()]...)
}
