package convert

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"

	"github.com/gridpress/gridpress/internal/fileerror"
)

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

func readInto(ctx context.Context, w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fileerror.About(path, err)
	}
	defer file.Close()
	_, err = io.CopyBuffer(w, cancellable{ctx, file}, make([]byte, 256<<10))
	return err
}

func hashFile(ctx context.Context, path string) (string, error) {
	hash := sha256.New()
	err := readInto(ctx, hash, path)
	return hex.EncodeToString(hash.Sum(nil)), err
}
