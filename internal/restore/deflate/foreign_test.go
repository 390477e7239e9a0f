package deflate

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"os"
	"strings"
	"testing"
)

// goStream deflates with the standard library, and flushes in the middle, which leaves an empty stored block.
func goStream(src []byte, level int) []byte {
	var stream bytes.Buffer
	w, _ := zlib.NewWriterLevel(&stream, level) // Neither the level nor a buffer can fail.
	_, _ = w.Write(src[:len(src)/2])
	_ = w.Flush()
	_, _ = w.Write(src[len(src)/2:])
	_ = w.Close()
	return stream.Bytes()
}

func TestForeignStreamsAreMadeAgain(t *testing.T) {
	var streamBytes, correctionBytes int
	for i, s := range newSamples(0, 48) {
		stream := goStream(s.src, i%12+zlib.HuffmanOnly)
		corrections, err := Corrections(append(stream, "a checksum"...), s.src)
		if err != nil {
			t.Fatalf("sample %d: %v", i, err)
		}
		made, err := AppendCorrected([]byte("before"), s.src, corrections, len(stream))
		if err != nil || !bytes.Equal(made[len("before"):], stream) {
			t.Fatalf("sample %d is not made again: %v", i, err)
		}
		if _, err := Corrections(stream, append(s.src, 0)); err == nil {
			t.Fatalf("sample %d passes for the stream of other contents", i)
		}
		streamBytes += len(stream)
		correctionBytes += len(corrections)
	}
	if correctionBytes > streamBytes/10 {
		t.Errorf("%d bytes of corrections for %d of streams", correctionBytes, streamBytes)
	}
}

// Corrections are stored data, so the search and the models that they rest on must never change.
func TestFrozenCorrections(t *testing.T) {
	const path = "testdata/corrections.txt"
	samples := newSamples(0, 60)
	if *freeze {
		var text []byte
		for _, s := range samples {
			corrections, _ := Corrections(Append(nil, s.src, s.settings), s.src)
			text = append(base64.StdEncoding.AppendEncode(text, corrections), '\n')
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	for i, s := range samples {
		corrections, _ := base64.StdEncoding.DecodeString(lines[i])
		want := Append(nil, s.src, s.settings)
		if made, err := AppendCorrected(nil, s.src, corrections, len(want)); !bytes.Equal(made, want) {
			t.Errorf("sample %d is not made again: %v", i, err)
		}
	}
}

// FuzzCorrections takes any bytes for a stream, and then for corrections.
func FuzzCorrections(f *testing.F) {
	src := bytes.Repeat([]byte("abcabcd, abcdabcde; aaaaaaaa"), 30)
	for _, level := range []int{zlib.NoCompression, zlib.BestSpeed, zlib.BestCompression} {
		stream := goStream(src, level)
		corrections, _ := Corrections(stream, src)
		f.Add(stream, src)
		f.Add(corrections, src)
	}
	f.Fuzz(func(t *testing.T, data, src []byte) {
		if corrections, err := Corrections(data, src); err == nil {
			made, err := AppendCorrected(nil, src, corrections, len(data))
			if err != nil || !bytes.HasPrefix(data, made) {
				t.Fatalf("a stream was recorded that is not made again: %v", err)
			}
		}
		const limit, mostPastLimit = 2000, maxStored + 1000
		if made, _ := AppendCorrected(nil, src, data, limit); len(made) > limit+mostPastLimit {
			t.Fatalf("%d bytes were made", len(made))
		}
	})
}
