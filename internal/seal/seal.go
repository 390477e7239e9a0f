// Package seal tells whether a compressed file is still as the command wrote it.
//
// A seal is the last 32 bytes of the file: a signature, the length of all that precedes it, and the XXH3-128 hash of
// those bytes. It lies past the end that HDF5's superblock gives, so readers ignore it, a copy made by another program
// lacks it, and libhdf5 cuts it off whenever it has opened the file for writing. A file without a seal may therefore
// have been edited, and one whose seal does not match its bytes is damaged.
package seal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/zeebo/xxh3"
)

const (
	// Size is the length of a seal in bytes.
	Size = 32

	signature = "\x89GPSEAL1"
	readSize  = 256 << 10
)

var (
	// ErrAbsent is for a file that has no seal.
	ErrAbsent = errors.New("it has no seal")
	// ErrCut is for a file that ends in the middle of its seal.
	ErrCut = errors.New("the file is truncated: it ends in the middle of its checksum")
	// ErrBroken is for a file whose bytes have changed under its seal.
	ErrBroken = errors.New("its bytes do not match the checksum at its end: the file is damaged")
)

// compute returns the seal of the first bytes of a file.
func compute(file *os.File, length int64) ([]byte, error) {
	hash := xxh3.New()
	if _, err := io.CopyBuffer(hash, io.NewSectionReader(file, 0, length), make([]byte, readSize)); err != nil {
		return nil, err
	}
	sum := hash.Sum128().Bytes()
	seal := binary.LittleEndian.AppendUint64([]byte(signature), uint64(length))
	return append(seal, sum[:]...), nil
}

// Add seals a finished file.
func Add(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	length, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	seal, err := compute(file, length)
	if err == nil {
		_, err = file.Write(seal)
	}
	return errors.Join(err, file.Close())
}

// find returns the seal at the end of a file, and the length of what precedes it.
func find(file *os.File) (seal []byte, length int64, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, 0, err
	}
	if size < Size {
		return nil, 0, ErrAbsent
	}
	seal = make([]byte, Size)
	if _, err := file.ReadAt(seal, size-Size); err != nil {
		return nil, 0, err
	}
	if !isSignature(seal) {
		return nil, 0, ErrAbsent
	}
	return seal, size - Size, nil
}

// isSignature allows one wrong byte, so that a seal which is itself damaged does not pass for an edit.
func isSignature(seal []byte) bool {
	wrong := 0
	for i := range len(signature) {
		if seal[i] != signature[i] {
			wrong++
		}
	}
	return wrong <= 1
}

// Present reports whether a file ends in a seal. It reads nothing else.
func Present(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _, err = find(file)
	return err == nil
}

// Check reads all of a file. It returns nil if the seal matches, and otherwise [ErrAbsent] or [ErrBroken].
func Check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	found, length, err := find(file)
	if err != nil {
		return err
	}
	want, err := compute(file, length)
	if err == nil && !bytes.Equal(found, want) {
		return ErrBroken
	}
	return err
}

// Strip returns the bytes after an HDF5 file's end without the seal among them, and without any zeros that a tape has
// padded the seal with.
func Strip(trailer []byte) ([]byte, error) {
	if len(trailer) >= Size && isSignature(trailer[len(trailer)-Size:]) {
		return trailer[:len(trailer)-Size], nil
	}
	if len(trailer) > 0 && strings.HasPrefix(signature, string(trailer)) {
		return nil, ErrCut
	}
	start := bytes.LastIndex(trailer, []byte(signature))
	switch {
	case start < 0:
		return trailer, nil
	case start+Size > len(trailer):
		return nil, ErrCut
	case len(bytes.TrimRight(trailer, "\x00")) > start+Size:
		return trailer, nil
	}
	return trailer[:start], nil
}
