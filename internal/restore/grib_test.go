package restore

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func gribSample(name string) []byte {
	return must(os.ReadFile("../../testdata/grib/" + name + ".grib"))
}

func writeGRIB(t *testing.T, data []byte) string {
	needLibraries(t)
	path := filepath.Join(t.TempDir(), "source.grib")
	check(os.WriteFile(path, data, 0o644))
	return path
}

func TestGRIBFilesComeBack(t *testing.T) {
	header := []byte("****0000077777****\nYGUZ98 KWBN 141200\r\r\n")
	data := slices.Concat(header, gribSample("ncep"), make([]byte, 333), gribSample("edition1"), gribSample("packings"),
		header, gribSample("scanning"), []byte("\r\r\n\x03"))
	assertComesBack(t, writeGRIB(t, data), int64(len(data)/10))
}

func TestGRIBThatCannotBeRemadeIsKeptAndExplained(t *testing.T) {
	var wrapped bytes.Buffer
	w := gzip.NewWriter(&wrapped)
	must(w.Write(gribSample("ncep")))
	check(w.Close())
	for reason, data := range map[string][]byte{
		"grid_second_order":    gribSample("secondorder"),
		"irreversible wavelet": gribSample("irreversible"),
		"wrapped in gzip":      wrapped.Bytes(),
	} {
		c := compressSample(t, writeGRIB(t, data))
		var rebuilt bytes.Buffer
		check(c.record.Rebuild(&rebuilt, c.Dataset, Options{}))
		if !bytes.Equal(rebuilt.Bytes(), data) || !strings.Contains(c.reason, reason) {
			t.Errorf("%s: %d of %d bytes, with the reason %q", reason, rebuilt.Len(), len(data), c.reason)
		}
	}
}
