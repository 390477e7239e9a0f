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

	// A name that cannot be made stops the first attempt after it has replaced b.
	blocked := []Name{names[0], {Old: c, New: filepath.Join(folder, "missing", "c")}, names[1]}
	first, err := New(a, true)
	must(t, err)
	must(t, os.WriteFile(first.Path, []byte("new"), 0o600))
	if first.Replace(blocked, old, "job") == nil || AreLinked(a, b) {
		t.Fatal("the first attempt did not stop half way")
	}
	first.Discard()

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

func TestSweepRemovesOnlyAbandonedDrafts(t *testing.T) {
	folder := t.TempDir()
	live, err := New(filepath.Join(folder, "live"), false)
	must(t, err)
	defer live.Discard()
	abandoned, err := New(filepath.Join(folder, "abandoned"), false)
	must(t, err, abandoned.folder.Close())
	Sweep(folder)
	left, err := os.ReadDir(folder)
	if err != nil || len(left) != 1 || left[0].Name() != filepath.Base(live.folder.Name()) {
		t.Errorf("the folder holds %v: %v", left, err)
	}
}
