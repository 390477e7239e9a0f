package source

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/gridpress/gridpress/grib2"
)

// Kind is what a file's first bytes say that it is.
type Kind int

// The kinds of file.
const (
	Other Kind = iota
	Classic
	HDF5
	GRIB
)

const (
	hdf5Signature = "\x89HDF\r\n\x1a\n"
	// smallestUserBlock is the first place after zero where HDF5's signature may lie. Each later one is twice as far.
	smallestUserBlock = 512
	tarMagicOffset    = 257
	// headBytes leaves room for the bulletin headers that may precede a GRIB message.
	headBytes = 16 << 10
)

var classicSignatures = []string{"CDF\x01", "CDF\x02", "CDF\x05"}

// KindOf reads the signature of a regular file.
func KindOf(path string) (Kind, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Other, err
	}
	if !info.Mode().IsRegular() {
		// Opening a pipe would hang.
		return Other, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return Other, err
	}
	defer file.Close()

	head := make([]byte, headBytes)
	length, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return Other, err
	}
	if slices.Contains(classicSignatures, string(head[:4])) {
		return Classic, nil
	}
	if bytes.HasPrefix(head, []byte(hdf5Signature)) {
		return HDF5, nil
	}
	// A tar archive's first header would pass for the user block of its first member.
	isTar := bytes.HasPrefix(head[tarMagicOffset:], []byte("ustar"))
	signature := make([]byte, len(hdf5Signature))
	for at := int64(smallestUserBlock); !isTar && at+int64(len(signature)) <= info.Size(); at *= 2 {
		if _, err := file.ReadAt(signature, at); err != nil {
			return Other, err
		}
		if string(signature) == hdf5Signature {
			return HDF5, nil
		}
	}
	if grib2.Sniff(head[:length]) {
		return GRIB, nil
	}
	return Other, nil
}
