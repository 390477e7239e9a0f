// Package names gives the names that ecCodes gives to parameters, kinds of level and statistics.
//
// table.tsv is generated from the definitions of ecCodes, (C) ECMWF, under the Apache License 2.0. Each line is a rule:
// concept, edition, scope and main keys; further conditions; the result. It is sorted, and searched as it lies, so
// there is nothing to load.
package names

import (
	_ "embed"
	"sort"
	"strconv"
	"strings"
)

//go:embed table.tsv
var table string

// Concept is something that has a name.
type Concept string

// The concepts, with the main keys that select their rules.
const (
	Parameter       Concept = "p" // by the parameter's numbers: id, short name, units and name, between tabs
	LegacyParameter Concept = "o" // the same, for encodings that ECMWF has given up
	VariableName    Concept = "v" // by the parameter's numbers
	StandardName    Concept = "c" // by the parameter's numbers
	LevelType       Concept = "l" // by the first surface
	StepType        Concept = "s" // by edition 1's time range indicator
	Era             Concept = "e" // by the version of the tables: 0 where parameters keep their older names
)

// Query describes a field.
type Query struct {
	Edition int
	Missing int // what Key returns for a key whose bits are all set
	Key     func(name string) (int, bool)
}

// Find returns the result of the rule that meets the most conditions, among the WMO's and those of a local scope:
// a centre's number, or a data set's name. Of equals the later wins, and the WMO's come last.
func (q Query) Find(concept Concept, scope string, selector ...int) (result string) {
	numbers := make([]byte, 0, 32)
	for _, number := range selector {
		numbers = strconv.AppendInt(numbers, int64(number), 10)
		numbers = append(numbers, '.')
	}
	numbers = numbers[:len(numbers)-1]
	best := 0
	for _, scope := range [...]string{scope, "wmo"} {
		prefix := string(concept) + strconv.Itoa(q.Edition) + "/" + scope + "/" + string(numbers) + "\t"
		for line := range strings.Lines(table[firstLine(prefix):]) {
			rule, found := strings.CutPrefix(line[:len(line)-1], prefix)
			if !found {
				break
			}
			conditions, value, _ := strings.Cut(rule, "\t")
			if met := q.count(conditions); met >= best {
				best, result = met, value
			}
		}
	}
	return result
}

// firstLine returns where the first rule starts that does not sort before prefix. The table opens with a comment.
func firstLine(prefix string) int {
	next := func(i int) int { return i + strings.IndexByte(table[i:], '\n') + 1 }
	notBefore := func(i int) bool { return next(i) == len(table) || table[next(i):] >= prefix }
	return next(sort.Search(len(table)-1, notBefore))
}

// count returns the number of conditions, or -1 if one is not met.
func (q Query) count(conditions string) (met int) {
	for condition := range strings.FieldsSeq(conditions) {
		name, text, _ := strings.Cut(condition, "=")
		want, err := strconv.Atoi(text)
		if err != nil { // the rule says "missing"
			want = q.Missing
		}
		if got, found := q.Key(name); !found || got != want {
			return -1
		}
		if name != "era" { // this key is ours, so it must not make a rule count for more than in ecCodes
			met++
		}
	}
	return met
}
