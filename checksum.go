package gridpress

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
)

// Checksum is the hash that guards each block's decoded bytes.
type Checksum uint8

// The checksums.
const (
	XXH3 Checksum = iota
	SHA256
)

var checksumNames = []string{XXH3: "xxh3", SHA256: "sha256"}

func (c Checksum) String() string {
	if int(c) >= len(checksumNames) {
		return strconv.Itoa(int(c))
	}
	return checksumNames[c]
}

// MarshalText returns the checksum's name.
func (c Checksum) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a checksum's name.
func (c *Checksum) UnmarshalText(name []byte) error {
	i := slices.Index(checksumNames, string(name))
	if i < 0 {
		return unknownChecksum(string(name))
	}
	*c = Checksum(i)
	return nil
}

func unknownChecksum(name string) error {
	return wrongArgument("unknown checksum %q: use xxh3 or sha256", name)
}

func (c Checksum) size() int {
	if c == SHA256 {
		return sha256.Size
	}
	return 8
}

// sum fills its result's first size bytes. The block's index goes in, so that blocks cannot trade places unnoticed.
func (c Checksum) sum(decoded []byte, index int) (sum [sha256.Size]byte) {
	if c == SHA256 {
		sum = sha256.Sum256(decoded)
	} else {
		binary.LittleEndian.PutUint64(sum[:], xxh3.Hash(decoded))
	}
	binary.LittleEndian.PutUint64(sum[:], binary.LittleEndian.Uint64(sum[:])^uint64(index))
	return sum
}
