package convert

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/source"
)

// entry is a file, a link or a folder in the input tree.
type entry struct {
	name          string // its path below the tree's top, or "." for the top
	input, output string
	info          fs.FileInfo
	kind          source.Kind
	err           error // why it cannot be read
	isStore       bool  // it is a folder that stands for a whole Zarr store

	first *entry   // the earliest entry that is a hard link to the same file, if that is not this one
	links []*entry // the later entries whose first this is
}

func (e *entry) isFolder() bool { return e.err == nil && e.info.IsDir() }

func (e *entry) isSymlink() bool { return e.err == nil && e.info.Mode()&fs.ModeSymlink != 0 }

func (e *entry) isRegular() bool { return e.err == nil && e.info.Mode().IsRegular() }

// size counts a file that has several names once.
func (e *entry) size() int64 {
	if e.err != nil || e.first != nil {
		return 0
	}
	return e.info.Size()
}

// resolve returns the real, absolute path of something that need not exist yet.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	clean := filepath.Clean(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(clean) != clean {
		parent, err := resolve(filepath.Dir(clean))
		return filepath.Join(parent, filepath.Base(clean)), err
	}
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return resolve(working + "/" + resolved)
}

func resolveBoth(input, output string) (from, to string, err error) {
	from, inputErr := resolve(input)
	to, outputErr := resolve(output)
	return from, to, errors.Join(fileerror.About(input, inputErr), fileerror.About(output, outputErr))
}

// listTree returns what lies in the input folder, in lexical order, but for drafts and an output folder inside it.
func listTree(input, output string) (entries []*entry, err error) {
	from, to, err := resolveBoth(input, output)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(from, func(path string, found fs.DirEntry, err error) error {
		if err == nil && found.IsDir() && (draft.IsFolder(found.Name()) || path == to && to != from) {
			return filepath.SkipDir
		}
		name, _ := filepath.Rel(from, path) // The path was made from that folder's.
		e := &entry{name: name, input: filepath.Join(input, name), output: filepath.Join(output, name), err: err}
		if e.err == nil {
			e.info, e.err = found.Info()
		}
		if e.isRegular() {
			e.kind, e.err = source.KindOf(e.input)
		}
		entries = append(entries, e)
		return nil
	})
	joinHardLinks(entries)
	return entries, err
}

func joinHardLinks(entries []*entry) {
	type identity struct{ device, inode uint64 }
	firsts := map[identity]*entry{}
	for _, e := range entries {
		if !e.isRegular() || linkCount(e.info) == 1 {
			continue
		}
		stat := e.info.Sys().(*syscall.Stat_t)
		file := identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Its type differs by platform.
		e.first = firsts[file]
		if e.first == nil {
			firsts[file] = e
		} else {
			e.first.links = append(e.first.links, e)
		}
	}
}

// foldStores returns the entries with each Zarr store as one, in place of the files that it holds.
func foldStores(entries []*entry) []*entry {
	var folded []*entry
	var store *entry
	for _, e := range entries {
		if store != nil && store.holds(e) {
			// Its other names cannot rely on a check under this one.
			for _, link := range e.links {
				link.first = nil
			}
			continue
		}
		if e.isFolder() && source.IsStore(e.input) {
			e.isStore = true
			store = e
		}
		folded = append(folded, e)
	}
	return folded
}

// holds reports whether another entry lies below a folder.
func (e *entry) holds(other *entry) bool {
	return e.name == "." || strings.HasPrefix(other.name, e.name+"/")
}
