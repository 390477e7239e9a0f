package grib2

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

const (
	gzipMagic  = "\x1f\x8b"
	bzip2Magic = "BZh"
)

// sniffSize is how far into a file its first message may start, for the file to count as GRIB.
const sniffSize = 16 << 10

// An unwrapper returns a reader of what gzip or bzip2 data holds.
type unwrapper func(io.Reader) (io.Reader, error)

// unwrapperOf returns nil for a file that is not wrapped, or that cannot be read.
func unwrapperOf(file io.ReaderAt) unwrapper {
	var head [len(bzip2Magic)]byte
	_, _ = file.ReadAt(head[:], 0) // the next read reports any failure
	switch {
	case bytes.HasPrefix(head[:], []byte(gzipMagic)):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case bytes.HasPrefix(head[:], []byte(bzip2Magic)):
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	}
	return nil
}

// content returns a reader of a file's bytes, unpacked if it is wrapped. It fails unless they start as GRIB does, so
// that nothing else is unpacked in vain.
func content(file io.ReaderAt, size int64) (io.Reader, error) {
	var reader io.Reader = io.NewSectionReader(file, 0, size)
	if unwrap := unwrapperOf(file); unwrap != nil {
		var err error
		reader, err = unwrap(reader)
		if err != nil {
			return nil, err
		}
	}
	buffered := bufio.NewReaderSize(reader, sniffSize)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !Sniff(head) {
		return nil, errors.New("it holds no GRIB message")
	}
	return buffered, nil
}

// SniffFile reports whether a file starts as GRIB does, inside gzip or bzip2 or not.
func SniffFile(path string) bool {
	file, info, err := openRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = content(file, info.Size())
	return err == nil
}

// unwrap unpacks wrapped sources on all cores, and points them at the result. Each core fills a spool of its own: a
// temporary file that has no name, and so vanishes however the process ends.
func (f *File) unwrap(sources []*Source) error {
	if len(sources) == 0 {
		return nil
	}
	queue := make(chan *Source, len(sources))
	for _, one := range sources {
		queue <- one
	}
	close(queue)
	var spools []*os.File
	for range min(len(sources), runtime.GOMAXPROCS(0)) {
		spool, err := os.CreateTemp("", "gridpress-grib-")
		if err != nil {
			return err
		}
		spools = append(spools, spool)
		f.open = append(f.open, spool)
		if err := os.Remove(spool.Name()); err != nil {
			return err
		}
	}
	workers, failed := errgroup.WithContext(context.Background())
	for _, spool := range spools {
		workers.Go(func() error { return fillSpool(failed, spool, queue) })
	}
	return workers.Wait()
}

func fillSpool(failed context.Context, spool *os.File, queue <-chan *Source) error {
	var end int64
	for one := range queue {
		if failed.Err() != nil {
			break
		}
		var size int64
		reader, err := content(one.Reader, one.Size)
		if err == nil {
			size, err = io.Copy(spool, reader)
		}
		if _, isFileError := errors.AsType[*fs.PathError](err); err != nil && !isFileError {
			err = damaged("%v", err)
		}
		if err != nil {
			return &fs.PathError{Op: "unpack", Path: one.Name, Err: err}
		}
		one.Reader, one.Size = io.NewSectionReader(spool, end, size), size
		end += size
	}
	return nil
}
