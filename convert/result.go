package convert

import "github.com/gridpress/gridpress/lossy"

// Status says what became of a file.
type Status string

// The statuses.
const (
	Compressed Status = "compressed"
	Restored   Status = "restored"
	Estimated  Status = "estimated"
	UpToDate   Status = "up to date"
	Copied     Status = "copied"
	Linked     Status = "linked"
	Unchanged  Status = "unchanged"
	Failed     Status = "failed"
)

// isConverted reports whether a new file was written.
func (s Status) isConverted() bool { return s == Compressed || s == Restored }

// Result is what was done with one file.
type Result struct {
	Input  string `json:"input"`
	Output string `json:"output"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// Reason says why a file that could have been compressed was left or copied as it is.
	Reason      string  `json:"reason,omitempty"`
	InputBytes  int64   `json:"input_bytes"`
	OutputBytes int64   `json:"output_bytes"`
	Ratio       float64 `json:"ratio"`
	Seconds     float64 `json:"seconds"`
	// SameBytes says that a compressed output can rebuild its source's bytes, or that a restored output has them.
	// SHA256 is their hash.
	SameBytes bool             `json:"same_bytes"`
	SHA256    string           `json:"sha256,omitempty"`
	Settings  *Settings        `json:"settings,omitempty"`
	Variables []VariableResult `json:"variables,omitempty"`
	// Notes are what the user should know about the output.
	Notes []string `json:"notes,omitempty"`
}

// VariableResult is what was done with one variable.
type VariableResult struct {
	Name        string `json:"name"`
	Chunks      []int  `json:"chunks,omitempty"`
	Bytes       int64  `json:"bytes"`
	StoredBytes int64  `json:"stored_bytes"`
	// The rest is there if the variable is lossy.
	Requirement string `json:"requirement,omitempty"`
	Family      string `json:"family,omitempty"`
	Setting     string `json:"setting,omitempty"`
	*lossy.Report
	// Plans has the search's choice for each chunk, in C order.
	Plans []lossy.Plan `json:"plans,omitempty"`
}

func ratio(before, after int64) float64 {
	if after == 0 {
		return 0
	}
	return float64(before) / float64(after)
}
