package convert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gridpress/gridpress/filter"
	"github.com/gridpress/gridpress/lossy"
	"github.com/gridpress/gridpress/ncfile"
)

// Version is the product's version.
const Version = "0.1.0"

// conversion is one file on its way to another.
type conversion struct {
	Options
	source, target *ncfile.Dataset
	transfers      []*transfer
	result         Result
	// hashSource says that the target records its source's SHA-256.
	hashSource bool
}

// Compress writes a netCDF, HDF5 or GRIB file as one whose arrays use the filter. With Replace, output may be empty.
func Compress(ctx context.Context, input, output string, o Options) (Result, error) {
	if o.Plan != nil && o.Plan.Settings == nil {
		return Result{}, wrongArgument("the plan is not what compress --json prints for one file")
	} else if o.Plan != nil {
		o.Settings = *o.Plan.Settings
	}
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	return convertFile(ctx, input, output, o, (*conversion).planCompression)
}

func convertFile(ctx context.Context, input, output string, o Options, plan func(*conversion) error) (Result, error) {
	began := time.Now()
	info, err := os.Stat(input)
	if err != nil {
		return Result{}, about(input, err)
	}
	output, inPlace, err := chooseOutput(input, output, info, o)
	if err != nil {
		return Result{}, err
	}
	c := &conversion{Options: o, result: Result{Input: input, Output: output, InputBytes: info.Size()}}
	if c.source, err = Open(input); err != nil {
		return Result{}, err
	}
	defer func() { c.source.Close() }()
	if err := plan(c); err != nil {
		return Result{}, about(input, err)
	}
	switch {
	case c.result.Status == UpToDate:
		c.result.OutputBytes = info.Size()
	case o.DryRun:
		err = c.estimate(ctx)
	default:
		err = c.run(ctx, info, inPlace)
	}
	c.result.Ratio, c.result.Seconds = ratio(c.result.InputBytes, c.result.OutputBytes), time.Since(began).Seconds()
	return c.result, about(input, err)
}

func (c *conversion) planCompression() error {
	root := c.source.Root()
	if c.Replace && c.source.Format == FormatGRIB {
		return errors.New("a GRIB file cannot be restored, so --replace is refused: name an output")
	}
	if complaints := unknownNames(c.source, c.Settings); len(complaints) > 0 && !c.inFolder {
		return errors.New(strings.Join(complaints, ", and "))
	}
	coordinates := coordinatesOf(c.source)
	if c.Replace && !c.Force && root.Text(settingsAttribute) == c.String() && storedAsAsked(c.source, coordinates, c.Settings) {
		c.result.Status = UpToDate
		return nil
	}
	losses, err := resolveLosses(c.source, coordinates, c.Options)
	if err != nil {
		return err
	}
	c.target, c.hashSource, c.result.Status, c.result.Settings = editable(c.source), true, Compressed, &c.Settings
	// The attributes alone prove nothing: other programs carry them over to files of their own.
	compressedBefore := root.Attribute(formatAttribute) != nil &&
		slices.ContainsFunc(c.source.Variables, func(v *ncfile.Variable) bool { return v.Storage.Has(filter.ID) })
	for i, source := range c.source.Variables {
		t := &transfer{source: source, target: c.target.Variables[i], codec: c.codec()}
		if !compressedBefore {
			t.target.Remove(storageAttribute)
		}
		recordSource := c.source.IsHDF5View() && t.target.Attribute(storageAttribute) == nil
		if err := storeCompressed(t.target, coordinates[source], c.Settings, recordSource); err != nil {
			return inVariable(source, err)
		}
		if l := losses[source.Path]; l != nil && barelyWritten(source) {
			c.result.Notes = append(c.result.Notes, Name(source)+" keeps every bit, since almost none of it was ever written")
		} else if l != nil && source.Len() > 0 {
			t.loss = l
			recordLoss(c.target, t.target, l.Recorded)
		}
		c.transfers = append(c.transfers, t)
	}
	for _, added := range c.target.Variables[len(c.source.Variables):] {
		c.transfers = append(c.transfers, &transfer{source: added, target: added})
	}
	c.recordSource(compressedBefore)
	return nil
}

func (c *conversion) recordSource(compressedBefore bool) {
	root, howToRead := c.target.Root(), readme
	if c.Portable {
		howToRead = portableReadme
	}
	root.Remove(hashAttribute)
	root.Set(ncfile.TextAttribute(readmeAttribute, howToRead))
	root.Set(ncfile.TextAttribute(settingsAttribute, c.String()))
	if !compressedBefore { // so that the first original's format comes back
		root.Set(ncfile.TextAttribute(formatAttribute, string(c.source.Format)))
	}
	root.Set(ncfile.TextAttribute(nameAttribute, recordedName(c.result.Input)))
	root.Set(ncfile.TextAttribute(sizeAttribute, strconv.FormatInt(c.result.InputBytes, 10)))
}

func recordedName(path string) string { return strings.ToValidUTF8(filepath.Base(path), "?") }

// run writes the target, reads it back and puts it in place.
func (c *conversion) run(ctx context.Context, source os.FileInfo, inPlace bool) error {
	d, err := newDraft(c.result.Output, inPlace || c.Force || c.refresh)
	if err != nil {
		return err
	}
	defer d.discard()
	// What was not checked chunk by chunk is read back, and so is everything if the source is to be lost.
	readBack, required, work := map[string]bool{}, map[*ncfile.Variable]*lossy.Variable{}, int64(0)
	for _, t := range c.transfers {
		if readBack[t.source.Path], work = inPlace || !t.checksItself(), work+t.source.Size(); readBack[t.source.Path] {
			work += t.source.Size()
		}
		if t.loss != nil {
			required[t.source] = t.loss.Variable
		}
	}
	check := comparison{
		threads: c.Threads, spillDir: d.folder.Name(), progress: c.progressOf(work, source.Size()),
		skip: func(v *ncfile.Variable) bool { return !readBack[v.Path] }, required: required,
	}
	if err := survey(ctx, required, c.Threads, check.spillDir); err != nil {
		return err
	}
	if err := c.write(ctx, d, check.progress); err != nil {
		return err
	}
	if err := c.summarize(); err != nil {
		return err
	}
	if err := c.readBack(ctx, d, check); err != nil {
		return err
	}
	info, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	c.result.OutputBytes = info.Size()
	return d.publish(ctx, c.result.Input, source)
}

func (c *conversion) write(ctx context.Context, d *draft, progress func(int64)) (err error) {
	var w ncfile.Writer
	if c.target.Format.IsClassic() && !c.hashSource {
		w, err = ncfile.CreateClassic(d.path, c.target)
	} else {
		w, err = ncfile.CreateHDF5(d.path, c.target)
	}
	if err != nil {
		return about(d.output, err)
	}
	var hash string
	group, ctx := errgroup.WithContext(ctx)
	if c.hashSource {
		group.Go(func() (err error) {
			hash, err = hashFile(ctx, c.result.Input)
			return err
		})
	}
	written := make(chan struct{})
	group.Go(func() error { return d.syncUntil(written) })
	group.Go(func() error {
		defer close(written)
		s := newScanner(ctx, c.Threads, d.folder.Name(), progress)
		s.perValue = c.workPerValue()
		for _, t := range c.transfers {
			t.start(s, w, d.output)
		}
		return s.wait()
	})
	if err = group.Wait(); err == nil && c.hashSource {
		err = about(d.output, w.(*ncfile.HDF5Writer).AddGlobal(ncfile.TextAttribute(hashAttribute, hash)))
	}
	if err != nil {
		w.Abandon()
		return err
	}
	return about(d.output, w.Close())
}

// summarize lists the variables in the result, and fails if one breaks its requirement as a whole.
func (c *conversion) summarize() error {
	for _, t := range c.transfers {
		if t.source.IsBareDimension() {
			continue
		}
		v := VariableResult{Name: Name(t.target), Chunks: t.target.Storage.Chunks, Bytes: t.source.Size(), StoredBytes: t.stored}
		if l := t.loss; l != nil {
			v.Requirement, v.Report, v.Plans = l.Recorded.String(), new(l.Variable.Report(l.tally)), l.plans
			if v.Family, v.Setting = lossy.Summarize(l.plans); !t.checksItself() {
				v.Family, v.Setting = "quantize", ""
			}
			if !v.OK && !c.DryRun {
				return inVariable(t.source, fmt.Errorf("the result breaks its requirement: %s", strings.Join(v.Failures, "; ")))
			}
		}
		c.result.Variables = append(c.result.Variables, v)
	}
	return nil
}

func (c *conversion) readBack(ctx context.Context, d *draft, check comparison) error {
	written, err := openLike(d.path, c.source)
	if err != nil {
		return fmt.Errorf("the output cannot be read back: %w", errors.Unwrap(err))
	}
	defer written.Close()
	verdict, err := check.run(ctx, c.source, written)
	if err == nil && !verdict.OK {
		return fmt.Errorf("cannot be carried over: %s", verdict.Differences[0])
	}
	return err
}
