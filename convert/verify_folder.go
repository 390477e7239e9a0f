package convert

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

var (
	errDiffers = errors.New("it differs from its original")
	errStore   = errors.New("it is a Zarr store, which a folder's check cannot read: verify it by its own path")
)

// treeVerdict gathers the verdicts on the files of a tree.
type treeVerdict struct {
	Verdict
	passed map[*entry]bool // the files with several names that were found sound, by their first name
}

// verifyFolder verifies each file of a tree against its namesake in another or, with no original, on its own.
func verifyFolder(ctx context.Context, original, compressed string, o Options) (Verdict, error) {
	entries, err := listTree(cmp.Or(original, compressed), compressed)
	if err != nil {
		return Verdict{}, err
	}
	o.worker = o.Launch.newWorker()
	defer o.worker.Stop()
	all := treeVerdict{passed: map[*entry]bool{}}
	check := all.checkAgainstOriginal
	if original == "" {
		check = all.checkAlone
		for _, store := range storesAmong(entries) {
			all.fail(store.input, errStore)
		}
	}
	err = eachEntry(ctx, o.Part.of(entries), o, func(e *entry, o Options) {
		switch {
		case e.err != nil:
			all.fail(e.input, e.err)
		case all.passed[e.first] && draft.AreLinked(e.first.output, e.output):
			all.Checked++
		default:
			before := len(all.Differences)
			check(ctx, e, o)
			if e.links != nil && e.kind != source.Other {
				all.passed[e] = len(all.Differences) == before
			}
		}
	})
	if err == nil && original != "" {
		err = all.skipOthers(original, compressed, entries, o.Part)
	}
	if all.Checked == 0 && len(all.Differences) == 0 && o.Part.isWhole() {
		all.fail(cmp.Or(original, compressed), errors.New("it holds no file to check"))
	}
	all.OK = len(all.Differences) == 0
	return all.Verdict, err
}

// fail notes an error as a difference, unless it is nil.
func (t *treeVerdict) fail(path string, err error) {
	if err != nil {
		t.Differences = append(t.Differences, fileerror.About(path, err).Error())
	}
}

// add takes in the verdict on one file.
func (t *treeVerdict) add(name, path string, verdict Verdict, err error) {
	t.Checked++
	t.fail(path, err)
	for _, difference := range verdict.Differences {
		t.Differences = append(t.Differences, path+": "+difference)
	}
	for _, note := range verdict.Notes {
		t.Notes = append(t.Notes, path+": "+note)
	}
	for _, v := range verdict.Variables {
		v.Name = name + ": " + v.Name
		t.Variables = append(t.Variables, v)
	}
}

// checkAlone reads all that is data, or that should be.
func (t *treeVerdict) checkAlone(ctx context.Context, e *entry, o Options) {
	shouldBeData := source.IsNamedAsData(e.name) || draft.IsMarkedAsData(e.input)
	switch {
	case e.isFolder():
	case e.isRegular() && (e.kind != source.Other || shouldBeData):
		verdict, err := verifyInWorker(ctx, "", e.input, o)
		t.add(e.name, e.input, verdict, err)
	case e.isSymlink() && shouldBeData:
		// The file that a link leads to is checked under its own name, if it lies in the tree.
		t.Skipped++
		_, err := os.Stat(e.input)
		t.fail(e.input, err)
	default:
		t.Skipped++
	}
}

func (t *treeVerdict) checkAgainstOriginal(ctx context.Context, e *entry, o Options) {
	err := compareCopy(ctx, e)
	if errors.Is(err, errDiffers) && e.kind != source.Other {
		verdict, err := verifyInWorker(ctx, e.input, e.output, o)
		t.add(e.name, e.output, verdict, err)
		return
	}
	if !e.isFolder() {
		t.Checked++
	}
	t.fail(e.output, err)
}

// compareCopy fails unless an entry's output is a copy of it.
func compareCopy(ctx context.Context, e *entry) error {
	copied, err := os.Lstat(e.output)
	if err != nil {
		return err
	}
	same := copied.Mode().Type() == e.info.Mode().Type()
	switch {
	case same && e.isRegular():
		same, err = sameContents(ctx, e.input, e.output)
	case same && e.isSymlink():
		first, firstErr := os.Readlink(e.input)
		second, secondErr := os.Readlink(e.output)
		same = first == second
		err = errors.Join(firstErr, secondErr)
	}
	if err == nil && !same {
		return errDiffers
	}
	return err
}

// skipOthers counts the files of the compressed tree that are the output of none of the entries.
func (t *treeVerdict) skipOthers(original, compressed string, entries []*entry, part Part) error {
	present, err := listTree(compressed, original)
	outputs := map[string]bool{}
	for _, e := range entries {
		outputs[e.output] = true
	}
	for _, e := range part.of(present) {
		if !e.isFolder() && !outputs[e.input] {
			t.Skipped++
		}
	}
	return err
}
