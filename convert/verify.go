package convert

import (
	"context"
	"encoding/json"
	"maps"
	"os"

	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// Verdict is what verifying a file found.
type Verdict struct {
	Original   string `json:"original,omitempty"`
	Compressed string `json:"compressed"`
	OK         bool   `json:"ok"`
	// Differences has a line for each thing that is wrong.
	Differences []string          `json:"differences"`
	Variables   []VariableVerdict `json:"variables"`
}

// VariableVerdict is what was found in one variable's values.
type VariableVerdict struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Check is what was tested: "exact", "requirement", "checksums", or "readable" where there are none.
	Check       string `json:"check"`
	Requirement string `json:"requirement,omitempty"`
	*lossy.Report

	problem string
}

// Verify compares every value and attribute of two files, or of two trees of them. A lossy variable is held to its
// recorded requirement. With no original, it decodes the compressed file, which tests its checksums.
// It follows Threads, Progress and Launch.
func Verify(ctx context.Context, original, compressed string, o Options) (verdict Verdict, err error) {
	info, err := os.Stat(compressed)
	if err != nil {
		return verdict, fileerror.About(compressed, err)
	}
	if first, missing := os.Stat(original); info.IsDir() && (original == "" || missing == nil && first.IsDir()) {
		verdict, err = verifyFolder(ctx, original, compressed, o)
	} else {
		var answer reply
		answer, err = o.ask(ctx, request{Task: verifying, Path: compressed, Original: original})
		verdict = answer.Verdict
	}
	verdict.Original, verdict.Compressed = original, compressed
	verdict.Differences, verdict.Variables = listed(verdict.Differences), listed(verdict.Variables)
	for _, v := range verdict.Variables {
		listFailures(v.Report)
	}
	return verdict, err
}

func verifyFile(original, compressed string, o Options) (verdict Verdict, err error) {
	info, err := os.Stat(compressed)
	if err != nil {
		return verdict, err
	}
	var a, b *ncfile.Dataset
	if original == "" {
		b, err = source.Open(compressed)
	} else if a, b, err = source.OpenPair(original, compressed); err == nil {
		defer a.Close()
	}
	if err != nil {
		return verdict, err
	}
	defer b.Close()
	var work int64
	for _, v := range b.Variables {
		work += v.Size()
	}
	check := comparison{scanning: scan.Options{Threads: o.Threads, Progress: o.progressOf(work, info.Size())}}
	if a == nil {
		return check.decodeAll(b), nil
	}
	if check.required, err = recordedRequirements(a, b); err != nil {
		return verdict, fileerror.About(compressed, err)
	}
	if err = check.survey(); err == nil {
		verdict, err = check.run(a, b)
	}
	return verdict, fileerror.About(original, err)
}

// lossesOf returns the variables that the settings which made one file from another let lose, by path.
func lossesOf(original, compressed *ncfile.Dataset) map[string]*loss {
	o := Options{Force: true}
	if maps.Equal(recordOf(original), recordOf(compressed)) || json.Unmarshal([]byte(compressed.Root().Text(settingsAttribute)), &o.Settings) != nil {
		return nil // a copy, or the work of another writer
	}
	losses, _ := resolveLosses(original, coordinatesOf(original), o) // without any, more is held to be exact
	return losses
}

// recordedRequirements returns what each variable of the original may have lost on the way to the compressed file.
func recordedRequirements(original, compressed *ncfile.Dataset) (map[*ncfile.Variable]*lossy.Variable, error) {
	recorded := map[string]string{}
	for _, v := range compressed.Variables {
		recorded[v.Path] = v.Text(lossy.RequirementAttribute)
	}
	lostAgain := lossesOf(original, compressed)
	required, all := map[*ncfile.Variable]*lossy.Variable{}, source.DescribeAll(original)
	for _, v := range original.Variables {
		// A record that the original has too tells of an earlier loss, unless a second was forced.
		text := recorded[v.Path]
		if text == "" || v.Len() == 0 || text == v.Text(lossy.RequirementAttribute) && lostAgain[v.Path] == nil {
			continue
		}
		requirement, err := lossy.Parse(text)
		if err == nil {
			required[v], err = lossy.Describe(source.Describe(v), all, requirement)
		}
		if err != nil {
			return nil, source.InVariable(v, err)
		}
	}
	return required, nil
}
