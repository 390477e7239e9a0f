package draft

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAReplacementThatStopsHalfWayIsResumed(t *testing.T) {
	folder := t.TempDir()
	var names []Name
	for _, name := range []string{"a", "b", "c"} {
		path := filepath.Join(folder, name)
		names = append(names, Name{Old: path, New: path})
	}
	a, b, c := names[0].Old, names[1].Old, names[2].Old
	must(t, os.WriteFile(a, []byte("old"), 0o600), os.Link(a, b), os.Link(a, c))
	old, err := os.Stat(a)
	must(t, err)

	// A draft of the last name makes the first attempt stop after it has replaced the second.
	obstacle, err := New(c, true)
	must(t, err)
	first, err := New(a, true)
	must(t, err)
	must(t, os.WriteFile(first.Path, []byte("new"), 0o600))
	if first.Replace(names, old, "job") == nil || AreLinked(a, b) {
		t.Fatal("the first attempt did not stop half way")
	}
	first.Discard()
	obstacle.Discard()

	second, err := New(a, true)
	must(t, err)
	if second.Resume(old, "another job") || !second.Resume(old, "job") {
		t.Fatal("only the same job may resume")
	}
	must(t, second.Replace([]Name{names[0], names[2]}, old, "job"))
	second.Discard()
	data, err := os.ReadFile(a)
	left, _ := os.ReadDir(folder)
	if err != nil || string(data) != "new" || !AreLinked(a, b) || !AreLinked(a, c) || len(left) != len(names) {
		t.Errorf("a holds %q, and the folder %v: %v", data, left, err)
	}
}
