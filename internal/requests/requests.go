// Package requests turns what a user asks of a dataset into the requests that package lossy resolves. A user may state
// a requirement, keep many in a TOML file, or ask for the published ones.
package requests

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/lossy"
)

// recommended is the word that stands for a variable's published requirement.
const recommended = "recommended"

// Stated is a request as a user gave it.
type Stated struct {
	lossy.Request
	Recommended bool // the published requirement takes the place of Require
}

// Parse reads a requirement, or the word "recommended", for the variables of a name or a pattern. Where the name is
// empty, the text may start with "VAR:".
func Parse(variable, text string) (Stated, error) {
	colon := strings.LastIndexByte(text, ':')
	if variable != "" {
		colon = -1
	}
	scope := strings.TrimSpace(text[:max(colon, 0)])
	if strings.EqualFold(strings.TrimSpace(text[colon+1:]), recommended) && (colon < 0 || scope != "") {
		return Stated{Request: lossy.Request{Variable: variable + scope}, Recommended: true}, nil
	}
	if variable == "" {
		variable, r, err := lossy.ParseScoped(text)
		return Stated{Request: lossy.Request{Variable: variable, Require: r}}, err
	}
	r, err := lossy.Parse(text)
	if err != nil {
		return Stated{}, fmt.Errorf("%s: %w", variable, err)
	}
	return Stated{Request: lossy.Request{Variable: variable, Require: r}}, nil
}

// Options say how to resolve.
type Options struct {
	// Catalogue is the file recommendations.yaml of the Python package compression-recommendations, or "".
	Catalogue string
	// Force lets a variable lose again.
	Force bool
}

// Resolve is [lossy.Resolve] for stated requests. Its notes say which variables could not get a published requirement.
func Resolve(variables []cf.Variable, stated []Stated, o Options) (map[string]lossy.Resolved, []string, error) {
	finder := finder{dataset: cf.NewDataset(variables)}
	if slices.ContainsFunc(stated, func(s Stated) bool { return s.Recommended }) {
		var err error
		finder.catalogue, err = loadCatalogue(o.Catalogue)
		if err != nil {
			return nil, nil, err
		}
	}
	var requests []lossy.Request
	for _, s := range stated {
		requests = append(requests, s.Request)
	}
	choose := func(i int, v cf.Variable) (lossy.Requirement, error) {
		if stated[i].Recommended {
			return finder.find(v, stated[i].Names(v.Name))
		}
		return stated[i].Require, nil
	}
	resolved, err := lossy.ResolveEach(variables, requests, o.Force, choose)
	return resolved, finder.notes, err
}
