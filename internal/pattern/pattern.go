// Package pattern has regular expressions that are compiled on first use.
//
// A package-level regexp.MustCompile runs in every program that imports the package. It would slow each start of the
// library, and link the regexp compiler and its Unicode tables into the WebAssembly decoder, which matches nothing.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy is a regular expression. Declare it as a literal with its Source, which needs no code to run at the start.
type Lazy struct {
	Source string

	once     sync.Once
	compiled *regexp.Regexp
}

// Regexp returns the compiled expression.
func (l *Lazy) Regexp() *regexp.Regexp {
	l.once.Do(func() { l.compiled = regexp.MustCompile(l.Source) })
	return l.compiled
}

// MatchString reports whether text holds a match.
func (l *Lazy) MatchString(text string) bool {
	return l.Regexp().MatchString(text)
}
