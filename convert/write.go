package convert

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/seal"
	"github.com/gridpress/gridpress/internal/source"
)

// write writes the whole draft. It leaves things open after an error, since an error ends the worker.
func (c *conversion) write(scanning scan.Options) error {
	scanning.WorkPerValue = c.workPerValue()
	if c.Task == compressing {
		return c.writeCompressed(scanning)
	}
	var w ncfile.Writer
	var err error
	if c.target.Format.IsClassic() {
		w, err = ncfile.CreateClassic(c.Draft, c.target)
	} else {
		w, err = ncfile.CreateHDF5(c.Draft, c.target)
	}
	if err != nil {
		return c.aboutOutput(err)
	}
	if err := c.writeValues(w, scanning); err != nil {
		return err
	}
	return c.aboutOutput(w.Close())
}

func (c *conversion) aboutOutput(err error) error { return fileerror.About(c.Output, err) }

func (c *conversion) writeCompressed(scanning scan.Options) error {
	if err := c.startRecorder(); err != nil {
		return err
	}
	if c.recorder != nil {
		defer c.recorder.Close()
	}
	var sha256 string
	var hashing errgroup.Group
	hashing.Go(func() (err error) {
		sha256, err = hashFile(context.Background(), c.Path)
		return err
	})
	w, err := c.startHDF5(scanning)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(c.transfers, (*transfer).hasGrown) {
		w, err = c.startAgain(w, scanning)
		if err != nil {
			return err
		}
	}
	if err := hashing.Wait(); err != nil {
		return err
	}
	if len(c.MoreInputs) == 0 { // No one hash stands for several files.
		if err := w.AddGlobal(c.inputHash(sha256)); err != nil {
			return c.aboutOutput(err)
		}
	}
	// The draft is closed even if it is given up, since the worker then goes on to other files.
	if err := cmp.Or(c.attachRecord(w, sha256), c.aboutOutput(w.Close())); err != nil {
		return err
	}
	if !c.earlier.earnsSeal() || len(c.target.Trailer)+seal.Size > ncfile.MaxTrailer {
		return nil
	}
	return c.aboutOutput(seal.Add(c.Draft))
}

// startHDF5 creates the draft and writes all values, but does not close it.
func (c *conversion) startHDF5(scanning scan.Options) (*ncfile.HDF5Writer, error) {
	w, err := ncfile.CreateHDF5(c.Draft, c.target)
	if err != nil {
		return nil, c.aboutOutput(err)
	}
	return w, c.writeValues(w, scanning)
}

// startAgain replaces a draft in which some variables have grown by one in which they are stored as they were.
// HDF5 cannot change a variable's filters, so the others' chunks are copied over, without being encoded again.
func (c *conversion) startAgain(w *ncfile.HDF5Writer, scanning scan.Options) (*ncfile.HDF5Writer, error) {
	if err := w.Close(); err != nil {
		return nil, c.aboutOutput(err)
	}
	firstPath := c.Draft + ".first"
	if err := os.Rename(c.Draft, firstPath); err != nil {
		return nil, c.aboutOutput(err)
	}
	defer os.Remove(firstPath)
	first, err := source.OpenLike(firstPath, c.source)
	if err != nil {
		return nil, err
	}
	defer first.Close()

	written := map[string]*ncfile.Variable{}
	for _, v := range first.Variables {
		written[v.Path] = v
	}
	for _, t := range c.transfers {
		if t.hasGrown() {
			*t.target = *t.fallback
		} else {
			t.written = written[t.target.Path]
		}
		t.stored = 0
	}
	scanning.Progress = nil
	return c.startHDF5(scanning)
}

func (c *conversion) writeValues(w ncfile.Writer, scanning scan.Options) error {
	return draft.SyncDuring(c.Draft, func() error {
		s := scan.Start(scanning)
		for _, t := range c.transfers {
			t.start(s, w, c.Output)
		}
		return s.Wait()
	})
}
