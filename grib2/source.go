package grib2

import (
	"errors"
	"io"
	"slices"
)

// Source is a GRIB file behind a reader.
type Source struct {
	Name   string // stands in errors, unless it is empty
	Reader io.ReaderAt
	Size   int64

	// Messages lists where the only messages to read start, as an index file tells. If it is nil, all are read.
	Messages []int64
}

// source is a file: in memory, where its bytes are borrowed, or behind a reader.
type source struct {
	Source
	data  []byte // the whole file, if Reader is nil
	index int    // among the files that were opened together
}

func memorySource(data []byte) *source {
	return &source{Source: Source{Size: int64(len(data))}, data: data}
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
	if part.offset < 0 || part.size < 0 || part.size > s.Size-part.offset {
		return nil, errCutShort
	}
	if s.Reader == nil {
		return s.data[part.offset:part.end()], nil
	}
	*scratch = slices.Grow((*scratch)[:0], int(part.size))[:part.size]
	count, err := s.Reader.ReadAt(*scratch, part.offset)
	switch {
	case count == len(*scratch):
		return *scratch, nil
	case errors.Is(err, io.EOF):
		return nil, errCutShort
	}
	return nil, err
}

// windowSize holds the end of one message and the headers of the next, so that most messages cost one read.
const windowSize = 1024

// window reads headers through a buffer.
type window struct {
	*source
	start   int64  // of held, in the file
	held    []byte // in scratch, or in the file's own memory
	scratch []byte
}

// peek returns size bytes, which are valid until the next call.
func (w *window) peek(offset, size int64) (octets, error) {
	if offset < w.start || offset-w.start > int64(len(w.held))-size {
		var err error
		w.start = offset
		w.held, err = w.read(span{offset, max(size, min(windowSize, w.Size-offset))}, &w.scratch)
		if err != nil {
			return nil, err
		}
	}
	return w.held[offset-w.start:][:size], nil
}
