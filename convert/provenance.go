package convert

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/seal"
	"github.com/gridpress/gridpress/internal/source"
)

// The attributes that a compressed file gains. All are text, which every netCDF format holds.
const (
	bookkeepingPrefix  = "gridpress_"
	readmeAttribute    = "gridpress_readme"
	versionAttribute   = "gridpress_version"
	settingsAttribute  = "gridpress_settings"
	formatAttribute    = "gridpress_source_format"
	nameAttribute      = "gridpress_source_name"
	sizeAttribute      = "gridpress_source_size"
	hashAttribute      = "gridpress_source_sha256"
	inputHashAttribute = "gridpress_input_sha256"   // where the input was itself made from the source
	storageAttribute   = "gridpress_source_storage" // on each variable whose storage changed

	readme = "Arrays in this file use the gridpress HDF5 filter, id 40721. To read them, install gridpress and " +
		"add the folder that `gridpress plugin-dir` prints to HDF5_PLUGIN_PATH, or `import gridpress` in Python. " +
		"`gridpress decompress` gives a plain file."
	portableReadme = "Written by gridpress with standard gzip: no plugin is needed to read this file."
)

var fileAttributes = []string{
	readmeAttribute, versionAttribute, settingsAttribute,
	formatAttribute, nameAttribute, sizeAttribute, hashAttribute, inputHashAttribute,
}

// provenance is what a file says about how it was made. Its attributes alone prove nothing, because other programs
// carry them over to files of their own.
type provenance struct {
	Version, Settings          string
	Name, Format, Size, SHA256 string // of the source
	InputSHA256                string // of the file that was read: the source, or an earlier output of it

	Sealed     bool // nothing has opened it for writing since it was made
	HasRecord  bool // it holds what rebuilds the source's bytes
	UsesFilter bool
}

func provenanceOf(path string, d *ncfile.Dataset) provenance {
	root := d.Root()
	return provenance{
		Version:     root.Text(versionAttribute),
		Settings:    root.Text(settingsAttribute),
		Name:        root.Text(nameAttribute),
		Format:      root.Text(formatAttribute),
		Size:        root.Text(sizeAttribute),
		SHA256:      root.Text(hashAttribute),
		InputSHA256: cmp.Or(root.Text(inputHashAttribute), root.Text(hashAttribute)),
		Sealed:      root.Attribute(versionAttribute) != nil && seal.Present(path),
		HasRecord:   hasRecord(d),
		UsesFilter:  usesFilter(d),
	}
}

func provenanceOfFile(path string) (provenance, error) {
	d, err := source.OpenValues(path)
	if err != nil {
		return provenance{}, err
	}
	defer d.Close()
	return provenanceOf(path, d), nil
}

func (o Options) readProvenance(ctx context.Context, path string) (provenance, error) {
	answer, err := o.ask(ctx, request{Task: readingProvenance, Path: path})
	return answer.Provenance, err
}

// predatesSeals reports whether the attributes are those of release 0.1.0, whose files have no seal to lose.
func (p provenance) predatesSeals() bool { return p.Format != "" && p.Version == "" }

// standsForSource reports whether the file is another form of the source that it names, and not a new piece of work.
func (p provenance) standsForSource() bool {
	return p.Sealed || p.HasRecord || p.predatesSeals() && p.UsesFilter
}

func (p provenance) isFromGRIB() bool { return p.Format == string(source.FormatGRIB) }

// earnsSeal reports whether an output made from the file is certain to hold what its attributes say.
func (p provenance) earnsSeal() bool { return p.Sealed || !p.standsForSource() }

// knowsFirstStorage reports whether the recorded format and storage are what the file is to be restored to.
func (p provenance) knowsFirstStorage() bool {
	return p.standsForSource() || p.Format != "" && p.UsesFilter
}

// isCompressed reports whether decompressing the file has anything to undo.
func (p provenance) isCompressed() bool {
	return p.standsForSource() || p.UsesFilter || p.predatesSeals()
}

// describeSource gives the target the attributes that say how it was made, all but the hash of its input.
func (c *conversion) describeSource() {
	root := c.target.Root()
	if c.Portable {
		root.Set(ncfile.TextAttribute(readmeAttribute, portableReadme))
	} else {
		root.Set(ncfile.TextAttribute(readmeAttribute, readme))
	}
	if c.earlier.earnsSeal() {
		root.Set(ncfile.TextAttribute(versionAttribute, Version))
	}
	root.Set(ncfile.TextAttribute(settingsAttribute, c.String()))
	if !c.earlier.knowsFirstStorage() {
		root.Set(ncfile.TextAttribute(formatAttribute, string(c.source.Format)))
	}
	root.Remove(inputHashAttribute)
	if c.earlier.standsForSource() {
		return
	}
	root.Remove(hashAttribute)
	root.Set(ncfile.TextAttribute(nameAttribute, strings.ToValidUTF8(c.sourceName(), "?")))
	root.Set(ncfile.TextAttribute(sizeAttribute, strconv.FormatInt(c.result.InputBytes, 10)))
}

// inputHash returns the attribute that [conversion.describeSource] left out.
func (c *conversion) inputHash(sha256 string) ncfile.Attribute {
	if c.earlier.standsForSource() {
		return ncfile.TextAttribute(inputHashAttribute, sha256)
	}
	return ncfile.TextAttribute(hashAttribute, sha256)
}

// isBookkeeping reports whether the name of an attribute, a link or a variable is one that a conversion adds.
func isBookkeeping(name string) bool {
	return strings.HasPrefix(name, bookkeepingPrefix) || name == "/"+cf.QuantizationVariable
}
