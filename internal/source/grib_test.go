package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesThatAreMistakenForDataAreNamed(t *testing.T) {
	for head, want := range map[string]string{
		"PK\x03\x04": "unzip it", "\x0e\x03\x13\x01": "HDF4", "\x1f\x8b\x08": "gunzip", "BZh9": "bunzip2",
	} {
		path := filepath.Join(t.TempDir(), "era5.nc")
		if err := os.WriteFile(path, []byte(head+strings.Repeat(" ", 100)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); !errors.Is(err, ErrOtherKind) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v", head, err)
		}
	}
}
