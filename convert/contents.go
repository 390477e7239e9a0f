package convert

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"math"
	"os"

	"github.com/gridpress/gridpress/internal/fileerror"
)

// readBytes makes the cost of each system call small.
const readBytes = 256 << 10

// cancellable is a reader that stops when its context does.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.Reader.Read(p)
}

// readInto copies a file to a writer.
func readInto(ctx context.Context, w io.Writer, path string) error {
	return readStartInto(ctx, w, path, math.MaxInt64)
}

func readStartInto(ctx context.Context, w io.Writer, path string, length int64) error {
	file, err := os.Open(path)
	if err != nil {
		return fileerror.About(path, err)
	}
	defer file.Close()
	_, err = io.CopyBuffer(w, cancellable{ctx, io.LimitReader(file, length)}, make([]byte, readBytes))
	return err
}

// hashFile returns a file's SHA-256 in hexadecimal.
func hashFile(ctx context.Context, path string) (string, error) {
	return hashStart(ctx, path, math.MaxInt64)
}

func hashStart(ctx context.Context, path string, length int64) (string, error) {
	hash := sha256.New()
	err := readStartInto(ctx, hash, path, length)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// regularSize returns the size of a regular file, or -1 for anything else.
func regularSize(path string) int64 {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return -1
	}
	return info.Size()
}

// sameContents reports whether two paths are regular files with the same bytes.
func sameContents(ctx context.Context, a, b string) (bool, error) {
	size := regularSize(a)
	if size < 0 || size != regularSize(b) {
		return false, nil
	}
	return sameStart(ctx, a, b, size)
}

// isCutFrom reports whether a file is the start of a longer one.
func isCutFrom(ctx context.Context, short, long string) (bool, error) {
	size := regularSize(short)
	if size < 0 || size >= regularSize(long) {
		return false, nil
	}
	return sameStart(ctx, short, long, size)
}

func sameStart(ctx context.Context, a, b string, length int64) (bool, error) {
	first, err := hashStart(ctx, a, length)
	if err != nil {
		return false, err
	}
	second, err := hashStart(ctx, b, length)
	return first == second, err
}

// fileSize follows symbolic links, and is 0 for a file that is not there.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
