package gridpress

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/internal/simd"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The C and Python tests run the same suite. codecs/internal/mkstreams writes it.
func TestSuiteEncodesToTheSameBytes(t *testing.T) {
	for _, line := range strings.Split(strings.TrimSpace(string(readFile(t, "testdata/suite/cases.tsv"))), "\n")[1:] {
		column := strings.Split(strings.ReplaceAll(line, "\t-", "\t"), "\t")
		layout := Layout{BigEndian: column[2] == "big"}
		options := Options{Model: Model(column[6]), Coder: Coder(column[7]), Require: column[8]}
		for layout.Type.Valid() && layout.Type.String() != column[1] {
			layout.Type++
		}
		err := errors.Join(
			options.Level.UnmarshalText([]byte(column[4])),
			options.Checksum.UnmarshalText([]byte(column[5])),
		)
		for _, text := range strings.Fields(column[3]) {
			length, lengthErr := strconv.Atoi(text)
			layout.Shape = append(layout.Shape, length)
			err = errors.Join(err, lengthErr)
		}
		if err != nil {
			t.Fatal(err)
		}
		data := readFile(t, "testdata/suite/"+column[0]+".raw")
		want := readFile(t, "testdata/suite/"+column[0]+".gp")
		simd.Each(func() {
			if got, err := AppendEncodeBytes(nil, data, layout, options); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s, set %d: %d other bytes than the %d expected (error: %v)",
					column[0], simd.Active, len(got), len(want), err)
			}
			if got, err := decodeAll(want); err != nil || options.Require == "" && !bytes.Equal(got, data) {
				t.Errorf("%s, set %d: other values (error: %v)", column[0], simd.Active, err)
			}
		})
	}
}

func TestFormat1Decodes(t *testing.T) {
	for _, folder := range []string{"testdata/format1/", "testdata/release-0.2.0/"} {
		for line := range strings.Lines(string(readFile(t, folder+"decoded.sha256"))) {
			want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
			blob := readFile(t, folder+name+".gp")
			simd.Each(func() {
				if data, err := decodeAll(blob); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != want {
					t.Errorf("%s%s, set %d: other values (error: %v)", folder, name, simd.Active, err)
				}
			})
		}
	}
}
