package ncfile

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// MaxTrailer is the most bytes after a file's own end that are carried along. More are a sign of another file, or of
// data that a writer did not get to record.
const MaxTrailer = 4 << 10

// readTrailer returns nil if only zeros lie past the end, and no more than a byte beyond MaxTrailer.
func readTrailer(file *os.File, end, size int64) ([]byte, error) {
	const blockSize = 64 << 10
	block := make([]byte, min(max(size-end, 0), blockSize))
	for at := end; at < size; at += blockSize {
		part := block[:min(size-at, blockSize)]
		if _, err := file.ReadAt(part, at); err != nil {
			return nil, err
		}
		if bytes.Count(part, []byte{0}) < len(part) {
			block = block[:min(len(block), MaxTrailer+1)]
			_, err := file.ReadAt(block, end)
			return block, err
		}
	}
	return nil, nil
}

// surround puts a user block in its place at the start of a finished file, and a trailer at its end.
func surround(name string, d *Dataset) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(d.UserBlock)
	if err == nil {
		_, err = file.Seek(0, io.SeekEnd)
	}
	if err == nil {
		_, err = file.Write(d.Trailer)
	}
	return errors.Join(err, file.Close())
}
