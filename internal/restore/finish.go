package restore

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
)

// Finish proves what is left and returns the record, which the caller closes. Hash is the source's SHA-256 in
// hexadecimal. It gives up with ErrTooLarge as soon as the record passes limit bytes.
func (r *Recorder) Finish(hash string, limit int64) (*Record, error) {
	digest, err := hex.DecodeString(hash)
	if err != nil || len(digest) != sha256.Size {
		return nil, fmt.Errorf("%q is not a SHA-256", hash)
	}
	if len(r.table.paths) > maxVariables {
		r.Explain("it has over a million variables")
		return nil, ErrTooLarge
	}
	if err := r.proveRest(); err != nil {
		return nil, err
	}
	skeletonBytes := r.orderExtents()
	file, err := r.options.temporaryFile()
	if err != nil {
		return nil, err
	}
	w := &recordWriter{recorder: r, file: file, checksum: xxh3.New(), limit: limit}
	w.segment.skeleton = make([]byte, 0, min(skeletonBytes, fullSegmentBytes))
	if err := w.writeRecord(digest); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Record{Size: r.size, SHA256: hash, data: io.NewSectionReader(file, 0, w.length), temporary: file}, nil
}

// orderExtents sorts the proved extents, and drops each that overlaps an earlier one. It returns how many bytes
// of the source they leave.
func (r *Recorder) orderExtents() (skeletonBytes int64) {
	slices.SortFunc(r.proved, func(a, b spooled) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(b.size, a.size), cmp.Compare(a.length, b.length))
	})
	kept := r.proved[:0]
	var end, covered int64
	for _, s := range r.proved {
		if s.offset >= end {
			kept = append(kept, s)
			end = s.offset + s.size
			covered += s.size
		}
	}
	r.proved = kept
	// A tenth of the source is enough to cost the gain on its values.
	const notablePercent = 10
	skeletonBytes = r.size - covered
	percent := 100 * skeletonBytes / max(r.size, 1)
	if percent >= notablePercent {
		r.Explain(fmt.Sprintf("%d%% of it is metadata, strings or unused space", percent))
	}
	return skeletonBytes
}

// recordWriter writes a record, one segment at a time.
type recordWriter struct {
	recorder *Recorder
	file     *os.File
	checksum *xxh3.Hasher
	length   int64 // of what has been written
	limit    int64
	segment  segmentWriter
	offset   int64 // of the first byte of the source that is in no segment yet
}

func (w *recordWriter) writeRecord(digest []byte) error {
	r := w.recorder
	if err := w.write(appendHeader(nil, r.size, digest)); err != nil {
		return err
	}
	if err := w.writeCompressed(encodeVariableTable(r.table)); err != nil {
		return err
	}
	w.segment.coder = newLayoutCoder(r.table)
	for _, s := range r.proved {
		if err := w.addSkeleton(s.offset); err != nil {
			return err
		}
		if err := w.addExtent(s); err != nil {
			return err
		}
	}
	if err := w.addSkeleton(r.size); err != nil {
		return err
	}
	return w.write(appendFooter(nil, w.checksum.Sum64()))
}

// addSkeleton adds the source's bytes up to an offset.
func (w *recordWriter) addSkeleton(end int64) error {
	for w.offset < end {
		skeleton := w.segment.skeleton
		size := int(min(end-w.offset, int64(fullSegmentBytes-len(skeleton))))
		w.segment.skeleton = slices.Grow(skeleton, size)[:len(skeleton)+size]
		if _, err := w.recorder.source.ReadAt(w.segment.skeleton[len(skeleton):], w.offset); err != nil {
			return err
		}
		if err := w.advance(int64(size)); err != nil {
			return err
		}
	}
	return nil
}

func (w *recordWriter) addExtent(s spooled) error {
	e, err := w.recorder.readSpooled(s)
	if err != nil {
		return err
	}
	w.segment.addExtent(e)
	return w.advance(e.Size)
}

// advance notes that the segment has gained so many bytes of the source, and writes it if it is full or the last.
func (w *recordWriter) advance(size int64) error {
	w.offset += size
	if !w.segment.isFull() && w.offset < w.recorder.size {
		return nil
	}
	data := w.segment.encode()
	w.segment = segmentWriter{coder: newLayoutCoder(w.recorder.table), skeleton: w.segment.skeleton[:0]}
	return w.writeCompressed(data)
}

func (w *recordWriter) writeCompressed(data []byte) error {
	frame, err := compress(data)
	if err != nil {
		return err
	}
	return w.write(frame)
}

func (w *recordWriter) write(data []byte) error {
	w.length += int64(len(data))
	if w.length > w.limit {
		return ErrTooLarge
	}
	_, err := io.MultiWriter(w.file, w.checksum).Write(data)
	return err
}
