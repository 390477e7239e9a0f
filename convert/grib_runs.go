package convert

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gridpress/gridpress/grib2"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/source"
)

// A run is several GRIB files that make one dataset. Neither a run nor a GRIB file in gzip or bzip2 can be given back
// byte for byte, so both are converted as values only, and never replaced.

// prepareGRIB adapts the options to an input that is a run or a wrapped GRIB file, and refuses what would lose one.
func (o *Options) prepareGRIB(input, output string, kind source.Kind) error {
	if o.DryRun && !o.Replace && grib2.SniffFile(output) { // A dry run needs no output, so that is the last input.
		o.MoreInputs = append(slices.Clip(o.MoreInputs), output)
		output = ""
	}
	isRun := len(o.MoreInputs) > 0
	if !isRun && (kind != source.Other || !grib2.SniffFile(input)) {
		return nil
	}
	// The shell expands run/*.grib2 before the command sees it, so a forgotten output makes the last file the output.
	if isRun && grib2.SniffFile(output) {
		return wrongArgument("%s is a GRIB file, and cannot be the output: name that after the inputs", output)
	}
	if o.Replace {
		return wrongArgument("several GRIB files, or one in gzip or bzip2, cannot be restored: name an output")
	}
	o.ValuesOnly = true
	return checkRun(input, o.MoreInputs)
}

// checkRun refuses several inputs unless they are all GRIB files. One that cannot be opened is reported later.
func checkRun(first string, more []string) error {
	for _, path := range append([]string{first}, more...) {
		kind, _ := source.KindOf(path)
		if len(more) > 0 && (kind == source.Classic || kind == source.HDF5 || isFolder(path)) {
			return wrongArgument("only GRIB files can be joined, and %s is none", path)
		}
	}
	return nil
}

// openInputs opens a file, together with the other files of its run.
func (o Options) openInputs(path string) (*ncfile.Dataset, error) {
	if len(o.MoreInputs) == 0 {
		return source.Open(path)
	}
	return source.OpenGRIB(append([]string{path}, o.MoreInputs...)...)
}

// openForComparing opens an original, which may be a run, and the file that was made from it.
func (o Options) openForComparing(original, compressed string) (a, b *ncfile.Dataset, err error) {
	if len(o.MoreInputs) == 0 {
		return source.OpenPair(original, compressed)
	}
	a, err = o.openInputs(original)
	if err != nil {
		return nil, nil, err
	}
	b, err = source.OpenLike(compressed, a)
	if err != nil {
		a.Close()
		return nil, nil, err
	}
	return a, b, nil
}

// sourceName returns what the output says that it was made from.
func (c *conversion) sourceName() string {
	if len(c.MoreInputs) == 0 {
		return filepath.Base(c.Path)
	}
	return fmt.Sprintf("%s and %d more", filepath.Base(c.Path), len(c.MoreInputs))
}
