package convert

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gridpress/gridpress/internal/fileerror"
)

// verifyFolder verifies each file of a tree against its namesake in another or, with no original, on its own.
func verifyFolder(ctx context.Context, original, compressed string, o Options) (Verdict, error) {
	entries, err := listTree(cmp.Or(original, compressed), compressed)
	if err != nil {
		return Verdict{}, err
	}
	o.worker = o.Launch.newWorker()
	defer o.worker.Stop()
	var all Verdict
	err = eachEntry(ctx, entries, o, func(e entry, o Options) {
		if e.err != nil {
			all.Differences = append(all.Differences, fileerror.About(e.input, e.err).Error())
			return
		}
		if original == "" {
			e.input = ""
		}
		if e.isCopied() {
			if err := compareCopy(ctx, e); err != nil {
				all.Differences = append(all.Differences, err.Error())
			}
			return
		}
		verdict, err := Verify(ctx, e.input, e.output, o)
		if err != nil {
			all.Differences = append(all.Differences, err.Error())
		}
		for _, difference := range verdict.Differences {
			all.Differences = append(all.Differences, e.output+": "+difference)
		}
		for _, v := range verdict.Variables {
			below, _ := filepath.Rel(compressed, e.output) // it was joined from that
			v.Name = below + ": " + v.Name
			all.Variables = append(all.Variables, v)
		}
	})
	all.OK = len(all.Differences) == 0
	return all, err
}

// compareCopy compares what a folder run copies as it is.
func compareCopy(ctx context.Context, e entry) error {
	if e.input == "" {
		return nil
	}
	copied, err := os.Lstat(e.output)
	same := err == nil && copied.Mode().Type() == e.info.Mode().Type()
	switch {
	case same && e.info.Mode().IsRegular():
		same, err = sameContents(ctx, e)
	case same && e.info.Mode()&fs.ModeSymlink != 0:
		first, firstErr := os.Readlink(e.input)
		second, secondErr := os.Readlink(e.output)
		same, err = first == second, errors.Join(firstErr, secondErr)
	}
	if err == nil && !same {
		err = errors.New("it differs from its original")
	}
	return fileerror.About(e.output, err)
}
