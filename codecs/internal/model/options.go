package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridpress/gridpress/codecs/internal/sphere"
)

// Options steer the encoder. The zero value is the default level, with every choice automatic.
type Options struct {
	Level Level
	Model Model
	Coder Coder
	Rows  *sphere.Rows // that the last axis holds, if they are known
}

// Level trades time for size. The numbers are those of the HDF5 filter's first parameter.
type Level uint8

// The levels.
const (
	Default Level = iota
	Fast
	Max
)

var levelNames = []string{Default: "default", Fast: "fast", Max: "max"}

func (l Level) String() string {
	if int(l) >= len(levelNames) {
		return strconv.Itoa(int(l))
	}
	return levelNames[l]
}

// MarshalText returns the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a level's name.
func (l *Level) UnmarshalText(name []byte) error {
	i := slices.Index(levelNames, string(name))
	if i < 0 {
		return unknownLevel(string(name))
	}
	*l = Level(i)
	return nil
}

func unknownLevel(name string) error {
	return fmt.Errorf("unknown level %q: use fast, default or max", name)
}

// Model forces a predictor: "none", "spatial", "dt", "lagN" for a whole number N, or "fitted". Empty is automatic.
type Model string

// Coder forces an entropy coder: "rice", "rans", "packed", "zstd", "zlib", "huff", "lzma2", "rc0" or "rc1". Empty is
// automatic.
type Coder string

// lag returns how many planes back a Lorenzo model over time looks, or 0 for any other model.
func (m Model) lag() int {
	if m == "dt" {
		return 1
	}
	digits, found := strings.CutPrefix(string(m), "lag")
	if !found {
		return 0
	}
	lag, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int(lag)
}

// Validate returns an error that names the option that is wrong.
func (o Options) Validate() error {
	if o.Level > Max {
		return unknownLevel(o.Level.String())
	}
	if !slices.Contains([]Model{"", "none", "spatial", "fitted"}, o.Model) && o.Model.lag() == 0 {
		const choices = "none, spatial, dt, fitted, or lag with a number, such as lag24"
		return fmt.Errorf("unknown model %q: use %s", o.Model, choices)
	}
	_, isKnown := named(o.Coder)
	if !isKnown && o.Coder != "" {
		return fmt.Errorf("unknown coder %q: use rice, rans, packed, zstd, zlib, huff, lzma2, rc0 or rc1", o.Coder)
	}
	return nil
}
