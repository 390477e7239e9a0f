package convert

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/restore"
	"github.com/gridpress/gridpress/internal/source"
)

// A record is what a compressed file keeps, besides values and metadata, to rebuild its source's bytes.
// Package restore makes and reads it. This file decides which conversions keep one.

// trivialRecordBytes is a block of most file systems.
const trivialRecordBytes = 4 << 10

var errNoSmaller = noGainError{"it would be no smaller"}

// noGainError ends a conversion whose output would be no smaller than its source, and says why.
type noGainError struct{ reason string }

func (e noGainError) Error() string { return e.reason }

// wantsRecord reports whether the settings ask for the source's bytes to be kept.
func (c *conversion) wantsRecord() bool {
	isLossy := func(t *transfer) bool { return t.loss != nil }
	return c.Task == compressing && !c.ValuesOnly && !slices.ContainsFunc(c.transfers, isLossy)
}

// startRecorder must come before any values are read, since the recorder proves its recipes on them as they pass.
// A file that was compressed before gets no record of its own: decompressing must give a file that needs no plugin.
func (c *conversion) startRecorder() (err error) {
	switch {
	case !c.wantsRecord() || c.earlier.standsForSource():
		return nil
	case !c.earlier.UsesFilter:
		options := restore.Options{Threads: c.Threads, TempDir: filepath.Dir(c.Draft)}
		if c.Level == gridpress.Max {
			options.Aim = grib2.Small
		}
		c.recorder, err = restore.NewRecorder(c.Path, c.source, options)
		return err
	}
	return c.giveUpRecord("it uses the filter already, so its bytes could not be restored")
}

// giveUpRecord goes on with values only, unless the output would take the place of the source.
func (c *conversion) giveUpRecord(reason string) error {
	if c.mustShrink() {
		return noGainError{reason + "; --values-only would compress it"}
	}
	c.note("it goes on as --values-only, since %s", reason)
	return nil
}

// attachRecord adds the record, if there is to be one, to a draft that holds all its values.
func (c *conversion) attachRecord(w *ncfile.HDF5Writer, sha256 string) (err error) {
	var record *restore.Record
	switch {
	case c.recorder != nil:
		record, err = c.finishRecord(sha256)
	case c.wantsRecord() && c.earlier.HasRecord:
		record, err = restore.Open(c.source)
	}
	if record == nil || err != nil {
		return err
	}
	defer record.Close()
	c.result.SameBytes = true
	c.result.SHA256 = record.SHA256
	return c.aboutOutput(record.Attach(w))
}

// finishRecord returns nil for a record that would keep the output from being smaller than the source.
func (c *conversion) finishRecord(sha256 string) (*restore.Record, error) {
	limit := c.result.InputBytes - fileSize(c.Draft)
	if limit <= 0 {
		if c.mustShrink() {
			return nil, errNoSmaller
		}
		// The file grows with or without its record, so only a record that is most of the source is worth dropping.
		limit = max(c.result.InputBytes/2, trivialRecordBytes)
	}
	record, err := c.recorder.Finish(sha256, limit)
	if !errors.Is(err, restore.ErrTooLarge) {
		return record, err
	}
	reason := "it would be no smaller with what rebuilds its bytes"
	if c.recorder.Reason() != "" {
		reason += " (" + c.recorder.Reason() + ")"
	}
	return nil, c.giveUpRecord(reason)
}

// checkRecord reads the draft's record back. Each part of it was proved as it was made, but if the source is about to
// be lost, the whole of it is rebuilt once more.
func (c *conversion) checkRecord(written *ncfile.Dataset) error {
	if c.Replace && c.earlier.earnsSeal() {
		return c.rebuildFromDraft()
	}
	record, err := restore.Open(written)
	if err != nil {
		return err
	}
	return record.Check(written)
}

// rebuildFromDraft opens the draft as decompressing will, which is in HDF5's view.
func (c *conversion) rebuildFromDraft() error {
	written, err := source.OpenValues(c.Draft)
	if err != nil {
		return err
	}
	defer written.Close()
	record, err := restore.Open(written)
	if err != nil {
		return err
	}
	return record.Rebuild(io.Discard, written, restore.Options{Threads: c.Threads, TempDir: filepath.Dir(c.Draft)})
}

// hasRecord counts a damaged record too, so that whatever goes on to use it reports the damage.
func hasRecord(d *ncfile.Dataset) bool {
	_, err := restore.Open(d)
	return !errors.Is(err, restore.ErrNoRecord)
}

// rebuildSource writes the bytes of a compressed file's source, and returns their SHA-256, which it has checked.
func rebuildSource(w io.Writer, path string, d *ncfile.Dataset, tempDir string, o Options) (string, error) {
	record, err := restore.Open(d)
	if err != nil {
		return "", fmt.Errorf("its source cannot be rebuilt: %w", err)
	}
	options := restore.Options{Threads: o.Threads, TempDir: tempDir}
	options.Progress = o.progressOf(record.Size, fileSize(path))
	if err := record.Rebuild(w, d, options); err != nil {
		return "", fmt.Errorf("its source cannot be rebuilt: %w", err)
	}
	return record.SHA256, nil
}
