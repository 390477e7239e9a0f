package seal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const contents = "what comes before the seal"

func sealed(t *testing.T) (path string, data []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	if err := errors.Join(os.WriteFile(path, []byte(contents), 0o600), Add(path), Check(path)); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, data
}

func TestEveryChangedByteBreaksTheSeal(t *testing.T) {
	path, data := sealed(t)
	for at := range data {
		changed := slices.Clone(data)
		changed[at] ^= 4
		if err := errors.Join(os.WriteFile(path, changed, 0o600), Check(path)); !errors.Is(err, ErrBroken) {
			t.Errorf("byte %d: %v", at, err)
		}
	}
}

func TestStripFindsAPaddedOrCutSeal(t *testing.T) {
	_, data := sealed(t)
	for _, padding := range []int{0, 1, 100} {
		rest, err := Strip(append(slices.Clone(data), make([]byte, padding)...))
		if err != nil || string(rest) != contents {
			t.Errorf("with %d zeros, %q is left: %v", padding, rest, err)
		}
	}
	for length := 1; length < Size; length++ {
		if _, err := Strip(data[len(contents):][:length]); !errors.Is(err, ErrCut) {
			t.Errorf("%d bytes of a seal: %v", length, err)
		}
	}
}

func TestTheSealOfAFrozenFileHolds(t *testing.T) {
	if err := Check("../../testdata/restore/classic.nc"); err != nil {
		t.Error(err)
	}
}
