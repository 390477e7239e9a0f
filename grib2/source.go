package grib2

import (
	"errors"
	"io"
	"slices"
)

// source is a file: in memory, where its bytes are borrowed, or behind a reader.
type source struct {
	data   []byte
	reader io.ReaderAt
	size   int64
}

// span is a part of a file.
type span struct {
	offset, size int64
}

func (s span) end() int64 { return s.offset + s.size }

// from returns the part that starts at an octet.
func (s span) from(octet int64) span { return span{s.offset + octet - 1, s.size - octet + 1} }

var errCutShort = damaged("the file ends before the message does")

// read returns a part of the file, in scratch if it has to be copied.
func (s *source) read(part span, scratch *[]byte) ([]byte, error) {
	if part.offset < 0 || part.size < 0 || part.size > s.size-part.offset {
		return nil, errCutShort
	}
	if s.reader == nil {
		return s.data[part.offset:part.end()], nil
	}
	*scratch = slices.Grow((*scratch)[:0], int(part.size))[:part.size]
	if n, err := s.reader.ReadAt(*scratch, part.offset); n < len(*scratch) {
		if errors.Is(err, io.EOF) {
			return nil, errCutShort
		}
		return nil, err
	}
	return *scratch, nil
}

// windowSize holds the end of one message and the headers of the next, so most messages cost one read.
const windowSize = 2048

// window reads headers through a buffer.
type window struct {
	*source
	start   int64
	held    []byte
	scratch []byte
}

// peek returns size bytes, which are valid until the next call.
func (w *window) peek(offset, size int64) (octets, error) {
	if offset < w.start || offset-w.start > int64(len(w.held))-size {
		var err error
		w.start = offset
		if w.held, err = w.read(span{offset, max(size, min(windowSize, w.size-offset))}, &w.scratch); err != nil {
			return nil, err
		}
	}
	return w.held[offset-w.start:][:size], nil
}
