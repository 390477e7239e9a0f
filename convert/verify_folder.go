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
	errStore   = errors.New("it is a Zarr store, which only the Python package reads: verify it by its own path")
)

// verifyFolder verifies each file of a tree against its namesake in another or, with no original, on its own.
func verifyFolder(ctx context.Context, original, compressed string, o Options) (Verdict, error) {
	entries, err := listTree(cmp.Or(original, compressed), compressed)
	if err != nil {
		return Verdict{}, err
	}
	var all Verdict
	check := checkAgainstOriginal
	if original == "" {
		check = checkAlone
		entries = foldStores(entries)
	}
	for _, e := range entries {
		if e.kind == source.GRIB && !exists(e.output) && exists(convertedName(e.output)) {
			e.output = convertedName(e.output)
		}
	}
	counts := map[*entry]Verdict{} // of the first names of files that have several
	err = eachEntry(ctx, o.Part.of(entries), o, func(e *entry, o Options) func() {
		if e.first != nil && e.kind != source.Other && draft.AreLinked(e.first.output, e.output) {
			return func() { all.add(e, counts[e.first], nil) }
		}
		verdict, err := check(ctx, e, o)
		return func() {
			all.add(e, verdict, err)
			if e.links != nil {
				counts[e] = Verdict{Checked: 1, Rebuilt: verdict.Rebuilt, Differences: verdict.Differences}
			}
		}
	})
	if err == nil && original != "" {
		err = all.skipOthers(original, compressed, entries, o.Part)
	}
	if all.Checked == 0 && len(all.Differences) == 0 && o.Part.isWhole() {
		all.Differences = append(all.Differences, cmp.Or(original, compressed)+": it holds no file to check")
	}
	all.OK = len(all.Differences) == 0
	return all, err
}

// add takes the verdict on one entry into that on its tree. An error counts as a difference.
func (all *Verdict) add(e *entry, one Verdict, err error) {
	all.Checked += one.Checked
	all.Skipped += one.Skipped
	all.Rebuilt += one.Rebuilt
	if err != nil {
		all.Differences = append(all.Differences, fileerror.About(e.output, err).Error())
	}
	for _, difference := range one.Differences {
		all.Differences = append(all.Differences, e.output+": "+difference)
	}
	for _, note := range one.Notes {
		all.Notes = append(all.Notes, e.output+": "+note)
	}
	for _, v := range one.Variables {
		v.Name = e.name + ": " + v.Name
		all.Variables = append(all.Variables, v)
	}
}

// checkAlone reads all that is data, or that should be.
func checkAlone(ctx context.Context, e *entry, o Options) (Verdict, error) {
	shouldBeData := source.IsNamedAsData(e.name) || draft.IsMarkedAsData(e.input)
	switch {
	case e.isStore && o.VerifyStore == nil:
		return Verdict{Skipped: 1}, errStore
	case e.isStore:
		return o.VerifyStore(ctx, e.input)
	case e.err != nil || e.isFolder():
		return Verdict{}, e.err
	case e.isRegular() && (e.kind != source.Other || shouldBeData):
		return verifyInWorker(ctx, "", e.input, o)
	case e.isSymlink() && shouldBeData:
		// The file that a link leads to is checked under its own name, if it lies in the tree.
		_, err := os.Stat(e.input)
		return Verdict{Skipped: 1}, err
	}
	return Verdict{Skipped: 1}, nil
}

func checkAgainstOriginal(ctx context.Context, e *entry, o Options) (Verdict, error) {
	if e.err != nil {
		return Verdict{}, fileerror.About(e.input, e.err)
	}
	err := compareCopy(ctx, e)
	switch {
	case e.isFolder():
		return Verdict{}, err
	case errors.Is(err, errDiffers) && e.kind != source.Other:
		return verifyInWorker(ctx, e.input, e.output, o)
	}
	return Verdict{Checked: 1}, err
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
func (all *Verdict) skipOthers(original, compressed string, entries []*entry, part Part) error {
	present, err := listTree(compressed, original)
	outputs := map[string]bool{}
	for _, e := range entries {
		outputs[e.output] = true
	}
	for _, e := range part.of(present) {
		if !e.isFolder() && !outputs[e.input] {
			all.Skipped++
		}
	}
	return err
}
