package convert

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/gridpress/gridpress/internal/fileerror"
	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/scan"
	"github.com/gridpress/gridpress/internal/seal"
	"github.com/gridpress/gridpress/internal/source"
	"github.com/gridpress/gridpress/lossy"
)

// Verdict is what verifying a file or a tree found.
type Verdict struct {
	Original   string `json:"original,omitempty"`
	Compressed string `json:"compressed"`
	OK         bool   `json:"ok"`
	// Checked counts the files that were tested, whether they passed or not, and Skipped those that were not.
	Checked int `json:"checked"`
	Skipped int `json:"skipped"`
	// Rebuilt counts the files whose source's bytes were rebuilt and had the recorded hash.
	// For one file, SHA256 is that hash.
	Rebuilt int    `json:"rebuilt"`
	SHA256  string `json:"sha256,omitempty"`
	// Differences has a line for each thing that is wrong.
	Differences []string          `json:"differences"`
	Variables   []VariableVerdict `json:"variables"`
	// Notes are what the user should know, though nothing is wrong.
	Notes []string `json:"notes,omitempty"`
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
// recorded requirement. With no original, it tests the compressed file's checksums, and rebuilds its source in memory
// to compare the recorded hash. Of the options, it follows Manifest, Part, Threads, Progress and Launch.
func Verify(ctx context.Context, original, compressed string, o Options) (verdict Verdict, err error) {
	if _, err := os.Stat(compressed); err != nil {
		return verdict, fileerror.About(compressed, err)
	}
	if err := o.Part.validate(); err != nil {
		return verdict, err
	}
	if err := checkRun(original, o.MoreInputs); err != nil {
		return verdict, err
	}
	switch {
	case o.Manifest != "" && (original != "" || !isFolder(compressed)):
		return verdict, wrongArgument("a manifest is checked against one folder")
	case o.Manifest != "":
		verdict, err = verifyManifest(ctx, compressed, o)
	case isFolder(compressed) && (original == "" || isFolder(original)):
		verdict, err = verifyFolder(ctx, original, compressed, o)
	case !o.Part.isWhole():
		return verdict, errPartOfFile
	default:
		verdict, err = verifyInWorker(ctx, original, compressed, o)
	}
	verdict.Original = original
	verdict.Compressed = compressed
	verdict.Differences = listed(verdict.Differences)
	verdict.Variables = listed(verdict.Variables)
	for _, v := range verdict.Variables {
		listFailures(v.Report)
	}
	return verdict, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func verifyInWorker(ctx context.Context, original, compressed string, o Options) (Verdict, error) {
	answer, err := o.ask(ctx, request{Task: verifying, Path: compressed, Original: original})
	answer.Verdict.Checked = 1
	return answer.Verdict, err
}

// verifyFile runs in the worker.
func verifyFile(original, compressed string, o Options) (verdict Verdict, err error) {
	if original == "" {
		verdict, err = verifyAlone(compressed, o)
	} else {
		verdict, err = verifyPair(original, compressed, o)
	}
	if err != nil {
		return verdict, err
	}
	// The seal comes last, because the other checks say more exactly what is damaged.
	if err := seal.Check(compressed); err != nil && !errors.Is(err, seal.ErrAbsent) {
		verdict.Differences = append(verdict.Differences, err.Error())
	}
	verdict.OK = len(verdict.Differences) == 0
	return verdict, nil
}

func verifyAlone(path string, o Options) (Verdict, error) {
	d, err := source.Open(path)
	if err != nil {
		return Verdict{}, err
	}
	defer d.Close()
	made := provenanceOf(path, d)
	if !made.HasRecord {
		verdict, err := o.comparisonOf(path, d).decodeAll(d)
		if made.Format != "" {
			verdict.Notes = append(verdict.Notes, "it holds values and metadata, and cannot rebuild its source's bytes")
		}
		return verdict, err
	}
	// The source is not made from every variable, so all are read first. That is the smaller part of the work.
	verdict, err := Options{Threads: o.Threads}.comparisonOf(path, d).decodeAll(d)
	if err != nil || !verdict.OK {
		return verdict, err
	}
	verdict.SHA256, err = rebuildSource(io.Discard, path, d, "", o)
	if err != nil {
		verdict.Differences = append(verdict.Differences, err.Error())
		return verdict, nil
	}
	verdict.Rebuilt = 1
	if !made.Sealed {
		verdict.Notes = append(verdict.Notes, "it rebuilds its source, but may have been edited since it was made")
	}
	return verdict, nil
}

func verifyPair(original, compressed string, o Options) (Verdict, error) {
	a, b, err := o.openForComparing(original, compressed)
	if err != nil {
		return Verdict{}, err
	}
	defer a.Close()
	defer b.Close()
	check := o.comparisonOf(compressed, b)
	check.required, err = recordedRequirements(a, b)
	if err != nil {
		return Verdict{}, fileerror.About(compressed, err)
	}
	if err := survey(check.required, scan.Options{Threads: o.Threads}, false); err != nil {
		return Verdict{}, fileerror.About(original, err)
	}
	verdict, err := check.run(a, b)
	return verdict, fileerror.About(original, err)
}

// comparisonOf returns a comparison whose progress ends when all of a file's values have been read.
func (o Options) comparisonOf(path string, d *ncfile.Dataset) comparison {
	var work int64
	for _, v := range d.Variables {
		work += v.Size()
	}
	return comparison{scanning: scan.Options{Threads: o.Threads, Progress: o.progressOf(work, fileSize(path))}}
}

// lossesOf returns, by path, the variables that were allowed to lose when one file was made from another.
func lossesOf(original, compressed *ncfile.Dataset) map[string]*loss {
	isCopy := true
	for _, name := range fileAttributes {
		isCopy = isCopy && original.Root().Text(name) == compressed.Root().Text(name)
	}
	o := Options{Force: true}
	if isCopy || json.Unmarshal([]byte(compressed.Root().Text(settingsAttribute)), &o.Settings) != nil {
		return nil
	}
	// If the settings cannot be applied, there are no losses, and so more is held to be exact.
	losses, _, _ := resolveLosses(original, o)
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
