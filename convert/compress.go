package convert

import (
	"context"
	"errors"
	"strings"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

// Version is the product's version.
const Version = gridpress.Version

// Compress writes a netCDF, HDF5 or GRIB file as one whose arrays use the filter. Unless there is loss or ValuesOnly,
// that also holds what rebuilds the input's bytes. With Replace, output may be empty, a GRIB file NAME becomes NAME.nc,
// and a file that would not get smaller is left as it is.
func Compress(ctx context.Context, input, output string, o Options) (Result, error) {
	if o.Plan != nil {
		if err := o.checkPlan(); err != nil {
			return Result{}, err
		}
		o.Settings = *o.Plan.Settings
	}
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	kind, _ := source.KindOf(input) // The job reports the error.
	if err := o.prepareGRIB(input, output, kind); err != nil {
		return Result{}, err
	}
	job := newJob(compressing, input, output, o)
	if kind == source.GRIB {
		job.rename = convertedName
	}
	return job.run(ctx)
}

func (o Options) checkPlan() error {
	if o.Plan.Settings == nil {
		return wrongArgument("the plan is not what compress --json prints for one file")
	}
	given := o.String()
	if given != (Settings{}).String() && given != o.Plan.Settings.String() {
		return wrongArgument("the plan has settings of its own, %s: give no others", o.Plan.Settings)
	}
	return nil
}

// planCompression describes the target, and how each variable gets there.
func (c *conversion) planCompression() error {
	complaints := unknownNames(c.source, c.Settings)
	if len(complaints) > 0 && !c.InFolder {
		return errors.New(strings.Join(complaints, ", and "))
	}
	coordinates := coordinatesOf(c.source)
	if c.Replace && !c.Force && c.isStoredAsAsked(coordinates) {
		c.result.Status = UpToDate
		return nil
	}
	// A new seal must not vouch for damage that the old one would have shown.
	if err := c.checkSeal(); err != nil {
		return err
	}
	losses, err := c.planLosses()
	if err != nil {
		return err
	}

	c.result.Status = Compressed
	c.result.Settings = &c.Settings
	c.target = editable(c.source)
	for i, v := range c.source.Variables {
		if err := c.planVariable(v, c.target.Variables[i], coordinates[v], losses[v.Path]); err != nil {
			return source.InVariable(v, err)
		}
	}
	for _, added := range c.target.Variables[len(c.source.Variables):] {
		c.transfers = append(c.transfers, &transfer{source: added, target: added})
	}
	c.describeSource()
	return nil
}

func (c *conversion) planVariable(from, to *ncfile.Variable, coordinate bool, allowed *loss) error {
	t := &transfer{source: from, target: to, codec: source.CodecFor(from, c.codec())}
	c.transfers = append(c.transfers, t)
	if !c.earlier.knowsFirstStorage() {
		to.Remove(storageAttribute)
	}
	if coordinate && c.earlier.isFromGRIB() && t.checksItself() && !c.Portable && allowed == nil {
		// The latitudes and longitudes of a grid's points were made to be small as they are.
		t.written = from
		return nil
	}
	asItWas := *to
	if err := storeCompressed(to, coordinate, c.Settings); err != nil {
		return err
	}
	changed := !sameStorage(from.Storage, to.Storage)
	if changed && c.source.IsHDF5View() {
		recordStorage(to, from.Storage)
	}

	if allowed != nil {
		t.loss = allowed
		recordLoss(c.target, to, allowed.Resolved)
		return nil
	}
	if changed && c.source.Format != source.FormatGRIB && mayStayAsItWas(from, c.Settings) {
		storeUnchanged(&asItWas)
		t.fallback = &asItWas
	}
	return nil
}

// isStoredAsAsked reports whether the source was made with these settings, and its variables are still stored so.
func (c *conversion) isStoredAsAsked(coordinates map[*ncfile.Variable]bool) bool {
	if c.earlier.Settings != c.String() || !c.source.IsHDF5View() {
		return false
	}
	if c.earlier.Sealed {
		return true
	}
	for _, v := range c.source.Variables {
		planned := *v
		if storeCompressed(&planned, coordinates[v], c.Settings) != nil || !sameFilters(planned.Storage, v.Storage) {
			return false
		}
	}
	return true
}
