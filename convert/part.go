package convert

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Part is one of several disjoint shares of a folder, for the jobs of a job array. The zero value is the whole folder.
type Part struct {
	Index int // counted from 1
	Count int
}

// UnmarshalText reads "I/N".
func (p *Part) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	var indexErr, countErr error
	p.Index, indexErr = strconv.Atoi(strings.TrimSpace(index))
	p.Count, countErr = strconv.Atoi(strings.TrimSpace(count))
	if indexErr != nil || countErr != nil || !p.isShare() {
		return errBadPart(string(text))
	}
	return nil
}

func errBadPart(text string) error {
	return wrongArgument("a part is I/N with I from 1 to N, such as 3/8, not %q", text)
}

func (p Part) isShare() bool { return 1 <= p.Index && p.Index <= p.Count }

func (p Part) isWhole() bool { return p == Part{} }

func (p Part) validate() error {
	if p.isWhole() || p.isShare() {
		return nil
	}
	return errBadPart(fmt.Sprintf("%d/%d", p.Index, p.Count))
}

// holds reports whether an entry is this part's to work on. That depends on nothing but a name, so jobs agree even
// though they list the tree at different times, while others are changing its files' sizes or adding files.
// Folders belong to every part, hard links go with the first of them, and NAME.nc goes with NAME.
func (p Part) holds(e *entry) bool {
	if p.isWhole() || e.isFolder() && !e.isStore {
		return true
	}
	if e.first != nil {
		e = e.first
	}
	hash := sha256.Sum256([]byte(gribName(e.name)))
	return binary.BigEndian.Uint64(hash[:])%uint64(p.Count) == uint64(p.Index-1)
}

// of returns the entries that the part holds.
func (p Part) of(entries []*entry) (held []*entry) {
	for _, e := range entries {
		if p.holds(e) {
			held = append(held, e)
		}
	}
	return held
}

var errPartOfFile = wrongArgument("--part shares out a folder, and the input is one file")
