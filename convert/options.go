package convert

import (
	"context"
	"encoding/json"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/internal/requests"
)

// Settings are the options that decide what an output holds.
type Settings struct {
	Level gridpress.Level `json:"level"`
	// Require holds requirements, each "[VAR:]REQUIREMENT". Without any, every bit is kept.
	Require []string `json:"require,omitempty"`
	// Chunks gives the length of chunks along dimensions, by name.
	Chunks   map[string]int     `json:"chunks,omitempty"`
	Checksum gridpress.Checksum `json:"checksum"`
	// Portable writes standard gzip in place of the filter.
	Portable bool `json:"portable,omitempty"`
	// ValuesOnly keeps values and metadata, but not what rebuilds the source's bytes.
	ValuesOnly bool            `json:"values_only,omitempty"`
	Model      gridpress.Model `json:"model,omitempty"`
	Coder      gridpress.Coder `json:"coder,omitempty"`
}

// Options steer a conversion. The zero value is lossless, on all cores, and overwrites nothing.
type Options struct {
	Settings
	Threads int `json:"threads"`
	// Force overwrites an output, replaces a file that is write-protected or another user's, and lets a lossy
	// variable lose again.
	Force bool `json:"force"`
	// Replace lets the output be the input.
	Replace bool `json:"replace"`
	// DryRun estimates the result from samples, and writes nothing.
	DryRun bool `json:"dry_run"`
	// GRIB makes a folder run convert GRIB files too: NAME becomes NAME.nc.
	GRIB bool `json:"grib"`
	// DiscardEdits makes decompressing give the source's bytes even if the compressed file has been edited since.
	DiscardEdits bool `json:"discard_edits"`
	// Manifest is the path of a list of SHA-256 hashes, as sha256sum writes it, to verify a folder against.
	Manifest string `json:"manifest"`
	// MoreInputs are GRIB files that make one dataset with the input of Compress, or the original of Verify.
	MoreInputs []string `json:"more_inputs,omitempty"`
	// Part limits a folder run to one share of its files.
	Part Part `json:"part,omitzero"`
	// Plan is an earlier result, whose settings and choices replace Settings and the search.
	Plan *Result `json:"plan"`
	// Catalogue is the file of published requirements that the requirement "recommended" reads.
	Catalogue string `json:"catalogue"`
	// Progress is told how many bytes of the input are done. It may be nil.
	Progress func(done, total int64) `json:"-"`
	Launch   Launch                  `json:"-"`
	// VerifyStore tests a Zarr store that Verify meets in a folder. If it is nil, such a store fails.
	VerifyStore func(ctx context.Context, path string) (Verdict, error) `json:"-"`

	worker *workerClient // shared by several requests, such as those of a folder run; may be nil
}

func (s Settings) codec() gridpress.Options {
	return gridpress.Options{Level: s.Level, Checksum: s.Checksum, Model: s.Model, Coder: s.Coder}
}

// About how many bytes of working memory the codec needs for each value of a chunk.
const (
	maxWork   = 90 // at level max
	lossyWork = 60
)

// workPerValue is for [scan.Options].
func (s Settings) workPerValue() int {
	switch {
	case s.Level == gridpress.Max:
		return maxWork
	case len(s.Require) > 0:
		return lossyWork
	}
	return 0
}

// String returns the settings as JSON, as a compressed file records them.
func (s Settings) String() string {
	text, _ := json.Marshal(s) // Plain fields cannot fail.
	return string(text)
}

// Validate returns an error that wraps [gridpress.ErrArgument] if a setting is wrong for any file.
func (s Settings) Validate() error {
	for name, length := range s.Chunks {
		if length < 1 {
			return wrongArgument("the chunk length for %s must be at least 1, not %d", name, length)
		}
	}
	if _, err := s.requests(); err != nil {
		return err
	}
	return s.codec().Validate()
}

func (s Settings) requests() (stated []requests.Stated, err error) {
	for _, text := range s.Require {
		request, err := requests.Parse("", text)
		if err != nil {
			return nil, argumentError{err}
		}
		stated = append(stated, request)
	}
	return stated, nil
}

// ReadRequirements returns the lines of a requirements file, as [Settings.Require] takes them.
func ReadRequirements(path string) ([]string, error) {
	lines, err := requests.ReadFile(path)
	if err != nil {
		return nil, argumentError{err}
	}
	return lines, nil
}

// progressOf returns a function that counts bytes of work, of a known total, as shares of a file's size.
func (o Options) progressOf(work, fileSize int64) func(int64) {
	if o.Progress == nil {
		return nil
	}
	var done int64
	return func(bytes int64) {
		done += bytes
		o.Progress(int64(min(float64(done)/float64(max(work, 1)), 1)*float64(fileSize)), fileSize)
	}
}
