// Command notices writes the licences of all that some Go packages link into one file, for a distribution to carry.
//
//	go list -deps -json PACKAGES... | go run ./internal/notices OUTPUT
//
// The list is made with the build's tags and for its platform. The texts come from the module cache.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

const (
	preface = `gridpress is built from the parts below, each under the licence that follows its name.
Where a part offers a choice of licences, gridpress uses it under the permissive one.
`
	// goLicencePackage's module has the same licence files as Go itself, which some packagers leave out of GOROOT.
	goLicencePackage = "golang.org/x/sync/errgroup"
)

var (
	noticeFile   = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)(-\w+)?(\.txt|\.md)?$`)
	noticeFolder = regexp.MustCompile(`(?i)^(third_party_)?licen[cs]es$`)
)

// module and linkedPackage hold the fields of what the go command prints.
type module struct{ Path, Version, Dir string }

type linkedPackage struct {
	Dir    string
	Module *module // nil in the standard library
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go list -deps -json PACKAGES... | notices OUTPUT")
	}
	text, err := notices(os.Stdin)
	if err == nil {
		err = os.WriteFile(os.Args[1], text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// notices returns the file's text, given the list of packages.
func notices(list io.Reader) ([]byte, error) {
	goFolder, err := exec.Command("go", "list", "-f={{.Module.Dir}}", goLicencePackage).Output()
	if err != nil {
		return nil, fmt.Errorf("go list %s: %w", goLicencePackage, err)
	}
	goItself := module{Path: "Go's runtime and standard library", Dir: string(bytes.TrimSpace(goFolder))}
	paths := map[string]string{} // by their titles
	for decoder := json.NewDecoder(list); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module == nil {
			p = linkedPackage{Dir: goItself.Dir, Module: &goItself}
		}
		found := p.noticePaths()
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has no licence file", p.Module.Path)
		}
		for _, path := range found {
			paths[p.Module.title(path)] = path
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("no packages were listed")
	}
	text := []byte(preface)
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		notice, err := os.ReadFile(paths[title])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n\n==== %s ====\n\n%s", title, notice)
	}
	return text, nil
}

// noticePaths returns the notices in a package's folder, and in those above it within its module.
func (p linkedPackage) noticePaths() (paths []string) {
	for folder := p.Dir; len(folder) >= len(p.Module.Dir); folder = filepath.Dir(folder) {
		for _, path := range pathsIn(folder) {
			if noticeFile.MatchString(filepath.Base(path)) {
				paths = append(paths, path)
			} else if noticeFolder.MatchString(filepath.Base(path)) {
				paths = append(paths, pathsIn(path)...)
			}
		}
	}
	return paths
}

// pathsIn gives nothing for a folder that cannot be read. The build fails on such a folder anyway.
func pathsIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name()))
	}
	return paths
}

// title names one of the module's files, without the place of the module cache.
func (m module) title(path string) string {
	name := m.Path
	if m.Version != "" {
		name += " " + m.Version
	}
	return name + ": " + filepath.ToSlash(path[len(m.Dir)+1:])
}
