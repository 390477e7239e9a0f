package convert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// convertFile has a worker write a draft, and puts that in place.
func convertFile(ctx context.Context, direction task, input, output string, o Options) (Result, error) {
	began := time.Now()
	before, err := os.Stat(input)
	if err != nil {
		return Result{}, fileerror.About(input, err)
	}
	r := request{Task: direction, Path: input}
	if r.Output, r.InPlace, err = chooseOutput(input, output, before, o); err != nil {
		return Result{}, err
	}
	var d *draft.Draft
	if !o.DryRun {
		if d, err = draft.New(r.Output, r.InPlace || o.Force || o.refresh); err != nil {
			return Result{}, err
		}
		defer d.Discard()
		r.Draft = d.Path
	}
	answer, err := o.ask(ctx, r)
	result := answer.Result
	for _, v := range result.Variables {
		listFailures(v.Report)
	}
	if err == nil && d != nil && result.Status != UpToDate && result.Status != Unchanged {
		err = publish(ctx, d, input, before)
	}
	result.Ratio, result.Seconds = ratio(result.InputBytes, result.OutputBytes), time.Since(began).Seconds()
	return result, err
}

// conversion is one file on its way to another, in a worker.
type conversion struct {
	request
	Options
	source, target *ncfile.Dataset
	transfers      []*transfer
	result         Result
	// hashSource says that the target records its source's SHA-256.
	hashSource bool
}

func runConversion(r request) (Result, error) {
	info, err := os.Stat(r.Path)
	if err != nil {
		return Result{}, err
	}
	c := &conversion{request: r, Options: r.Options, result: Result{Input: r.Path, Output: r.Output, InputBytes: info.Size()}}
	if c.source, err = source.Open(r.Path); err != nil {
		return Result{}, err
	}
	defer func() { c.source.Close() }()
	if len(c.source.Trailer) > ncfile.MaxTrailer {
		return Result{}, fmt.Errorf("over %d bytes follow the end of its data: it may be several files joined, "+
			"or its writer did not finish; nccopy or h5repack makes a copy without them", ncfile.MaxTrailer)
	}
	plan := c.planCompression
	if r.Task == restoring {
		plan = c.planRestoring
	}
	switch err = plan(); {
	case err != nil:
	case c.result.Status == UpToDate, c.result.Status == Unchanged:
		c.result.OutputBytes = info.Size()
	case c.DryRun:
		err = c.estimate()
	default:
		err = c.run()
	}
	return c.result, err
}

// run writes the draft and reads it back.
func (c *conversion) run() error {
	// What was not checked chunk by chunk is read back, and so is everything if the source is to be lost.
	readBack, required, work := map[string]bool{}, map[*ncfile.Variable]*lossy.Variable{}, int64(0)
	for _, t := range c.transfers {
		if readBack[t.source.Path], work = c.InPlace || !t.checksItself(), work+t.source.Size(); readBack[t.source.Path] {
			work += t.source.Size()
		}
		if t.loss != nil {
			required[t.source] = t.loss.Variable
		}
	}
	check := comparison{
		scanning: scan.Options{Threads: c.Threads, SpillDir: filepath.Dir(c.Draft), Progress: c.progressOf(work, c.result.InputBytes)},
		skip:     func(v *ncfile.Variable) bool { return !readBack[v.Path] }, required: required,
	}
	if err := check.survey(); err != nil {
		return err
	}
	if err := c.write(check.scanning); err != nil {
		return err
	}
	if err := c.summarize(); err != nil {
		return err
	}
	if err := c.readBack(check); err != nil {
		return err
	}
	info, err := os.Stat(c.Draft)
	if err == nil {
		c.result.OutputBytes = info.Size()
	}
	return err
}

// write leaves things open after an error, which ends the worker.
func (c *conversion) write(how scan.Options) (err error) {
	var w ncfile.Writer
	if c.target.Format.IsClassic() && !c.hashSource {
		w, err = ncfile.CreateClassic(c.Draft, c.target)
	} else {
		w, err = ncfile.CreateHDF5(c.Draft, c.target)
	}
	if err != nil {
		return fileerror.About(c.Output, err)
	}
	var hash string
	var alongside errgroup.Group
	if c.hashSource {
		alongside.Go(func() (err error) {
			hash, err = hashFile(context.Background(), c.Path)
			return err
		})
	}
	written := make(chan struct{})
	alongside.Go(func() error { return fileerror.About(c.Output, draft.SyncUntil(c.Draft, written)) })
	how.WorkPerValue = c.workPerValue()
	s := scan.Start(how)
	for _, t := range c.transfers {
		t.start(s, w, c.Output)
	}
	if err := s.Wait(); err != nil {
		return err
	}
	close(written)
	if err = alongside.Wait(); err == nil && c.hashSource {
		err = w.(*ncfile.HDF5Writer).AddGlobal(ncfile.TextAttribute(hashAttribute, hash))
	}
	if err == nil {
		err = w.Close()
	}
	return fileerror.About(c.Output, err)
}

// summarize lists the variables in the result, and fails if one breaks its requirement as a whole.
func (c *conversion) summarize() error {
	for _, t := range c.transfers {
		if t.source.IsBareDimension() {
			continue
		}
		v := VariableResult{Name: source.Name(t.target), Chunks: t.target.Storage.Chunks, Bytes: t.source.Size(), StoredBytes: t.stored}
		if l := t.loss; l != nil {
			v.Requirement, v.Report, v.Plans = l.Recorded.String(), new(l.Variable.Report(l.tally)), l.plans
			if v.Family, v.Setting = lossy.Summarize(l.plans); !t.checksItself() {
				v.Family, v.Setting = "quantize", ""
			}
			if !v.OK && !c.DryRun {
				return source.InVariable(t.source, fmt.Errorf("the result breaks its requirement: %s", strings.Join(v.Failures, "; ")))
			}
		}
		c.result.Variables = append(c.result.Variables, v)
	}
	return nil
}

func (c *conversion) readBack(check comparison) error {
	written, err := source.OpenLike(c.Draft, c.source)
	if err != nil {
		return fmt.Errorf("the output cannot be read back: %w", errors.Unwrap(err))
	}
	defer written.Close()
	verdict, err := check.run(c.source, written)
	if err == nil && !verdict.OK {
		return fmt.Errorf("cannot be carried over: %s", verdict.Differences[0])
	}
	return err
}
