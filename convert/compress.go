package convert

import (
	"context"
	"errors"
	"strings"

	"github.com/gridpress/gridpress/internal/source"
)

// Version is the product's version.
const Version = "0.1.0"

// Compress writes a netCDF, HDF5 or GRIB file as one whose arrays use the filter. With Replace, output may be empty.
func Compress(ctx context.Context, input, output string, o Options) (Result, error) {
	switch {
	case o.Plan == nil:
	case o.Plan.Settings == nil:
		return Result{}, wrongArgument("the plan is not what compress --json prints for one file")
	case o.String() != (Settings{}).String() && o.String() != o.Plan.Settings.String():
		return Result{}, wrongArgument("the plan has settings of its own, %s: give no others", o.Plan.Settings)
	default:
		o.Settings = *o.Plan.Settings
	}
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	return convertFile(ctx, compressing, input, output, o)
}

func (c *conversion) planCompression() error {
	root := c.source.Root()
	if c.Replace && c.source.Format == source.FormatGRIB {
		return errors.New("a GRIB file cannot be restored, so --replace is refused: name an output")
	}
	if complaints := unknownNames(c.source, c.Settings); len(complaints) > 0 && !c.InFolder {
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
	compressedBefore := root.Attribute(formatAttribute) != nil && usesFilter(c.source)
	for i, v := range c.source.Variables {
		t := &transfer{source: v, target: c.target.Variables[i], codec: c.codec()}
		if !compressedBefore {
			t.target.Remove(storageAttribute)
		}
		recordSource := c.source.IsHDF5View() && t.target.Attribute(storageAttribute) == nil
		if err := storeCompressed(t.target, coordinates[v], c.Settings, recordSource); err != nil {
			return source.InVariable(v, err)
		}
		if l := losses[v.Path]; l != nil && barelyWritten(v) {
			c.result.Notes = append(c.result.Notes, source.Name(v)+" keeps every bit, since almost none of it was ever written")
		} else if l != nil && v.Len() > 0 {
			t.loss = l
			recordLoss(c.target, t.target, l.Resolved)
		}
		c.transfers = append(c.transfers, t)
	}
	for _, added := range c.target.Variables[len(c.source.Variables):] {
		c.transfers = append(c.transfers, &transfer{source: added, target: added})
	}
	c.recordSource(compressedBefore)
	return nil
}
