package convert

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/restore"
	"github.com/gridpress/gridpress/internal/seal"
	"github.com/gridpress/gridpress/internal/source"
)

// rebuildFile runs in the worker, and writes the source's own bytes as the draft. If the compressed file has been
// edited, those bytes would lose the edits, so the result is Unchanged with the reason, and the values are restored.
func rebuildFile(r request) (Result, error) {
	result := Result{Input: r.Path, Output: r.Output, InputBytes: fileSize(r.Path), Status: Restored}
	if r.PlanOnly {
		return result, nil
	}
	var sealCheck errgroup.Group
	sealCheck.Go(func() error { return seal.Check(r.Path) })
	sha256, err := writeSource(r)
	sealErr := sealCheck.Wait()
	mayBeEdited := errors.Is(sealErr, seal.ErrAbsent) && !r.Options.DiscardEdits
	switch {
	case mayBeEdited && (errors.Is(err, restore.ErrChanged) || errors.Is(err, restore.ErrDamaged)):
		return Result{Status: Unchanged, Reason: err.Error()}, nil
	case err != nil:
		return result, err
	case sealErr != nil && !r.Options.DiscardEdits:
		// The hash vouches only for the source. It knows nothing of attributes that were set or steps that were added.
		verdict, err := verifyPair(r.Draft, r.Path, Options{Threads: r.Options.Threads})
		if err != nil {
			return result, err
		}
		const advice = "--discard-edits gives the source's own bytes"
		switch {
		case verdict.OK:
		case !mayBeEdited:
			return result, fmt.Errorf("%w; %s", sealErr, advice)
		case r.Options.Replace:
			// Either the edits or the source would be lost, so the user must choose.
			return result, fmt.Errorf("it has been edited (%s): --values-only keeps the edits, and %s",
				verdict.Differences[0], advice)
		default:
			reason := fmt.Sprintf("it has been edited (%s); %s", verdict.Differences[0], advice)
			return Result{Status: Unchanged, Reason: reason}, nil
		}
	}
	result.OutputBytes = fileSize(r.Draft)
	result.SameBytes = true
	result.SHA256 = sha256
	return result, nil
}

func writeSource(r request) (sha256 string, err error) {
	d, err := source.OpenValues(r.Path)
	if err != nil {
		return "", err
	}
	defer d.Close()
	file, err := os.Create(r.Draft)
	if err != nil {
		return "", fileerror.About(r.Output, err)
	}
	err = draft.SyncDuring(r.Draft, func() (err error) {
		sha256, err = rebuildSource(outputWriter{file, r.Output}, r.Path, d, filepath.Dir(r.Draft), r.Options)
		return err
	})
	return sha256, cmp.Or(err, fileerror.About(r.Output, file.Close()))
}

// outputWriter blames the output, and not the compressed file, for a full disk.
type outputWriter struct {
	file   *os.File
	output string
}

func (w outputWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, fileerror.About(w.output, errors.Unwrap(err))
}
