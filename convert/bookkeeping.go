package convert

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// The attributes that a compressed file gains. All are text, which every netCDF format holds.
const (
	bookkeepingPrefix = "gridpress"
	readmeAttribute   = "gridpress_readme"
	settingsAttribute = "gridpress_settings"
	formatAttribute   = "gridpress_source_format"
	nameAttribute     = "gridpress_source_name"
	sizeAttribute     = "gridpress_source_size"
	hashAttribute     = "gridpress_source_sha256"
	storageAttribute  = "gridpress_source_storage" // on each variable whose storage changed

	readme = "Arrays in this file use the gridpress HDF5 filter, id 40721. To read them, install gridpress and add the " +
		"folder that `gridpress plugin-dir` prints to HDF5_PLUGIN_PATH, or `import gridpress` in Python. " +
		"`gridpress decompress` gives a plain file."
	portableReadme = "Written by gridpress with standard gzip: no plugin is needed to read this file."
)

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
	root.Set(ncfile.TextAttribute(nameAttribute, recordedName(c.Path)))
	root.Set(ncfile.TextAttribute(sizeAttribute, strconv.FormatInt(c.result.InputBytes, 10)))
}

func recordedName(path string) string { return strings.ToValidUTF8(filepath.Base(path), "?") }

func recordOf(d *ncfile.Dataset) map[string]string {
	record := map[string]string{}
	for _, name := range []string{nameAttribute, sizeAttribute, hashAttribute, settingsAttribute} {
		record[name] = d.Root().Text(name)
	}
	return record
}

func isBookkeeping(name string) bool {
	return strings.HasPrefix(name, bookkeepingPrefix+"_") || name == "/"+quantizationVariable
}
