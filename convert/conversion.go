package convert

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/restore"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/seal"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// conversion is one file on its way to another, in a worker.
type conversion struct {
	request
	Options
	source, target *ncfile.Dataset
	earlier        provenance // what the source says about how it was made
	transfers      []*transfer
	recorder       *restore.Recorder // nil unless a new record is being made
	result         Result
}

func runConversion(r request) (Result, error) {
	info, err := os.Stat(r.Path)
	if err != nil {
		return Result{}, err
	}
	c := &conversion{request: r, Options: r.Options}
	c.result = Result{Input: r.Path, Output: r.Output, InputBytes: info.Size(), OutputBytes: info.Size()}
	for _, path := range c.MoreInputs {
		c.result.InputBytes += fileSize(path)
	}
	c.source, err = c.openInputs(r.Path)
	if err != nil {
		return Result{}, err
	}
	// The source may be opened anew in another view, so it is looked up when the function returns.
	defer func() { c.source.Close() }()
	if len(c.source.Trailer) > ncfile.MaxTrailer {
		return Result{}, fmt.Errorf("over %d bytes follow the end of its data: it may be several files joined, "+
			"or its writer did not finish; nccopy or h5repack makes a copy without them", ncfile.MaxTrailer)
	}
	c.earlier = provenanceOf(r.Path, c.source)

	if r.Task == restoring {
		err = c.planRestoring()
	} else {
		err = c.planCompression()
	}
	switch {
	case err != nil, c.PlanOnly, !c.result.Status.isConverted():
	case c.DryRun:
		err = c.estimate()
	default:
		err = c.run()
	}
	noGain, ok := errors.AsType[noGainError](err)
	if ok {
		return Result{
			Input: r.Path, Output: r.Path, Status: Unchanged, Reason: noGain.reason,
			InputBytes: info.Size(), OutputBytes: info.Size(),
		}, nil
	}
	return c.result, err
}

func (c *conversion) note(format string, values ...any) {
	c.result.Notes = append(c.result.Notes, fmt.Sprintf(format, values...))
}

// run writes the draft and reads it back.
func (c *conversion) run() error {
	check := c.planReadBack()
	if err := c.write(check.scanning); err != nil {
		return err
	}
	if err := c.summarize(); err != nil {
		return err
	}
	info, err := os.Stat(c.Draft)
	if err != nil {
		return err
	}
	c.result.OutputBytes = info.Size()
	if c.mustShrink() && c.result.OutputBytes >= c.result.InputBytes {
		return errNoSmaller
	}
	return c.readBack(check)
}

// mustShrink reports whether the source is kept in place of an output that is no smaller. A portable copy of a file
// that needs the plugin is wanted for its readers, whatever its size.
func (c *conversion) mustShrink() bool {
	return c.Task == compressing && (c.Replace || c.InFolder) && (!c.Portable || !c.earlier.UsesFilter)
}

func (c *conversion) checkSeal() error {
	if !c.earlier.Sealed {
		return nil
	}
	return seal.Check(c.Path)
}

// planReadBack returns the comparison of the draft with the source. It leaves out values that are checked chunk by
// chunk as they are encoded, unless the source is about to be lost.
func (c *conversion) planReadBack() comparison {
	byPath := map[string]*transfer{}
	skip := func(v *ncfile.Variable) bool { return !c.Replace && byPath[v.Path].checksItself() }
	required := map[*ncfile.Variable]*lossy.Variable{}
	var work int64
	for _, t := range c.transfers {
		byPath[t.source.Path] = t
		work += t.source.Size()
		if !skip(t.source) {
			work += t.source.Size()
		}
		if t.loss != nil {
			required[t.source] = t.loss.Variable
		}
	}
	scanning := scan.Options{
		Threads:  c.Threads,
		SpillDir: filepath.Dir(c.Draft),
		Progress: c.progressOf(work, c.result.InputBytes),
	}
	return comparison{scanning: scanning, skip: skip, required: required}
}

func (c *conversion) readBack(check comparison) error {
	written, err := source.OpenLike(c.Draft, c.source)
	if err != nil {
		return fmt.Errorf("the output cannot be read back: %w", errors.Unwrap(err))
	}
	defer written.Close()
	verdict, err := check.run(c.source, written)
	switch {
	case err != nil:
		return err
	case !verdict.OK:
		return fmt.Errorf("cannot be carried over: %s", verdict.Differences[0])
	case !c.result.SameBytes:
		return nil
	}
	if err := c.checkRecord(written); err != nil {
		return fmt.Errorf("the output does not rebuild it: %s", err.Error())
	}
	return nil
}

// summarize lists the variables in the result, and fails if one breaks its requirement as a whole.
func (c *conversion) summarize() error {
	for _, t := range c.transfers {
		if t.source.IsBareDimension() {
			continue
		}
		v := t.result()
		if v.Report != nil && !v.OK && !c.DryRun {
			err := fmt.Errorf("the result breaks its requirement: %s", strings.Join(v.Failures, "; "))
			return source.InVariable(t.source, err)
		}
		c.result.Variables = append(c.result.Variables, v)
	}
	return nil
}
