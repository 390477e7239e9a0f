package grib2

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write(data))
	_ = writer.Close() // a buffer takes anything
	return packed.Bytes()
}

// summary is everything about the datasets of some fields, with their values.
func summary(fields []*Field) string {
	var text strings.Builder
	for _, d := range Group(fields) {
		for _, c := range d.Coordinates {
			fmt.Fprintln(&text, d.Name, *c)
		}
		for _, v := range d.Variables {
			fmt.Fprintln(&text, d.Name, v.Name, v.Dimensions, v.Attributes)
			for _, f := range v.Fields {
				if f != nil {
					fmt.Fprintln(&text, checksum(must(f.Values(nil))))
				}
			}
		}
	}
	return text.String()
}

func TestManyFilesInAnyOrderAreOneFile(t *testing.T) {
	var paths []string
	for _, name := range []string{"products", "local", "scanning"} {
		data := testFile(name)
		for i := range must(Parse(data)) {
			message := messageOf(data, i)
			if i%3 == 0 {
				message = gzipped(message)
			}
			paths = append(paths, writeFile(t, "one", message))
		}
	}
	if len(paths) <= mostKeptOpen {
		t.Fatal("all the files would stay open")
	}
	var joined []byte
	first := must(OpenAll(paths))
	defer first.Close()
	for _, f := range first.Fields {
		joined = append(joined, must(f.file.read(span{0, f.file.Size}, new([]byte)))...)
	}
	want := summary(must(Parse(joined)))
	rand.New(rand.NewPCG(1, 5)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	file := must(OpenAll(paths))
	defer file.Close()
	if summary(file.Fields) != want || len(file.Fields) != len(paths) {
		t.Errorf("%d fields in %d files give other datasets", len(file.Fields), len(paths))
	}
}

func TestErrorsNameTheFileOfARun(t *testing.T) {
	data := testFile("products")
	good := writeFile(t, "good", data)
	for name, bad := range map[string][]byte{
		"cut":      data[:len(data)-1],
		"empty":    nil,
		"cut.gz":   gzipped(data)[:500],
		"other.gz": gzipped(make([]byte, 1<<20)),
	} {
		file, err := OpenAll([]string{good, writeFile(t, name, bad)})
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "/"+name+": ") {
			t.Errorf("%s: error %v", name, err)
		}
		if file != nil {
			_ = file.Close()
		}
	}
}

func TestAFileThatIsNotKeptOpenMustNotChange(t *testing.T) {
	message := messageOf(testFile("products"), 0)
	last := writeFile(t, "last", message)
	file := must(OpenAll(append(slices.Repeat([]string{writeFile(t, "first", message)}, mostKeptOpen), last)))
	defer file.Close()
	if err := os.Rename(writeFile(t, "other", message), last); err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(file.Fields, func(f *Field) bool { return f.SourceIndex() == mostKeptOpen })
	if _, err := file.Fields[at].Values(nil); !errors.Is(err, errChanged) {
		t.Errorf("error %v", err)
	}
}

func TestOnlyTheListedMessagesAreRead(t *testing.T) {
	data := testFile("products")
	offset := must(Parse(data))[5].Offset()
	one := Source{Reader: bytes.NewReader(data), Size: int64(len(data)), Messages: []int64{offset}}
	if fields := must(ScanAll([]Source{one})); len(fields) != 1 || fields[0].Offset() != offset {
		t.Errorf("%d fields", len(fields))
	}
	one.Messages[0]++
	if _, err := ScanAll([]Source{one}); !errors.Is(err, ErrDamaged) {
		t.Errorf("error %v", err)
	}
}
