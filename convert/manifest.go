package convert

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// listing is a line of a manifest.
type listing struct{ sha256, name string }

// The two forms that sha256sum writes. In both, a backslash at the start says that the name has escapes.
var (
	plainLine  = regexp.MustCompile(`^(\\?)([[:xdigit:]]{64})[ \t][ *]?(.+)$`)
	taggedLine = regexp.MustCompile(`^(\\?)SHA2?-?256 ?\((.+)\) ?= ?([[:xdigit:]]{64})$`)
	escapes    = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r")
)

func parseListing(line string) (l listing, ok bool) {
	var escaped string
	plain, tagged := plainLine.FindStringSubmatch(line), taggedLine.FindStringSubmatch(line)
	switch {
	case plain != nil:
		escaped, l.sha256, l.name = plain[1], plain[2], plain[3]
	case tagged != nil:
		escaped, l.name, l.sha256 = tagged[1], tagged[2], tagged[3]
	default:
		return l, false
	}
	if escaped != "" {
		l.name = escapes.Replace(l.name)
	}
	return listing{sha256: strings.ToLower(l.sha256), name: filepath.Clean(l.name)}, true
}

func readManifest(path string) (listings []listing, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimLeft(lines.Text(), "\ufeff \t")
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		l, ok := parseListing(line)
		if !ok {
			return nil, fmt.Errorf("line %d is not a SHA-256 and a name, as sha256sum prints them", number)
		}
		listings = append(listings, l)
	}
	if lines.Err() == nil && len(listings) == 0 {
		return nil, errors.New("it lists no file")
	}
	return listings, lines.Err()
}

// verifyManifest checks that each file of a published list is in a folder, as it is or as the source of a compressed
// file. The folder's other files are counted as skipped.
func verifyManifest(ctx context.Context, folder string, o Options) (Verdict, error) {
	listings, err := readManifest(o.Manifest)
	if err != nil {
		return Verdict{}, fileerror.About(o.Manifest, err)
	}
	var entries []*entry
	hashes := map[*entry]string{}
	for _, l := range listings {
		e := listedEntry(folder, l.name)
		entries = append(entries, e)
		hashes[e] = l.sha256
	}
	var all Verdict
	err = eachEntry(ctx, o.Part.of(entries), o, func(e *entry, o Options) func() {
		verdict, err := checkListed(ctx, e, hashes[e], o)
		verdict.Checked = 1
		return func() { all.add(e, verdict, err) }
	})
	if err == nil {
		err = all.skipOthers(folder, folder, entries, o.Part)
	}
	all.OK = len(all.Differences) == 0
	return all, err
}

// listedEntry finds the file that stands for a name, which for GRIB may be NAME.nc.
func listedEntry(folder, name string) *entry {
	e := &entry{name: name, output: filepath.Join(folder, name)}
	if !filepath.IsLocal(name) {
		e.output = name
		e.err = errors.New("the manifest's names must be relative to the folder, and lie inside it")
		return e
	}
	if !exists(e.output) && exists(convertedName(e.output)) {
		e.output = convertedName(e.output)
	}
	e.kind, e.err = source.KindOf(e.output)
	if e.err == nil {
		e.info, e.err = os.Stat(e.output)
	}
	return e
}

func checkListed(ctx context.Context, e *entry, sha256 string, o Options) (Verdict, error) {
	if e.err != nil {
		return Verdict{}, e.err
	}
	var made provenance
	if e.kind == source.HDF5 {
		// A file that cannot be opened may still be the very file that is listed.
		made, _ = o.readProvenance(ctx, e.output)
	}
	if made.HasRecord && made.SHA256 == sha256 {
		verdict, err := verifyInWorker(ctx, "", e.output, o)
		if err == nil && verdict.OK && verdict.SHA256 != sha256 {
			err = errors.New("the source that it rebuilds is not the one that its attributes name")
		}
		return verdict, err
	}
	own, err := hashFile(ctx, e.output)
	switch {
	case err != nil || own == sha256:
		return Verdict{}, err
	case made.SHA256 == sha256:
		return Verdict{}, errors.New("it names the listed file as its source, but cannot rebuild that file's bytes")
	}
	return Verdict{}, errors.New("it does not have the listed SHA-256, and no source of it has")
}
