package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
	"github.com/gridpress/gridpress/internal/source"
)

// pythonVariable names the interpreter that has the gridpress package. The command that pip installs sets it.
const pythonVariable = "GRIDPRESS_PYTHON"

// storeOptions are the options that apply to Zarr stores alone.
type storeOptions struct {
	Scheduler  string `json:"scheduler"`
	Append     bool   `json:"append"`
	ZarrFormat int    `json:"zarr_format"`
}

// request is what the command line asks for. If that is about a Zarr store, it goes as JSON to the Python package,
// which reaches stores through zarr-python and fsspec.
type request struct {
	Task    string `json:"task"`
	Options struct {
		convert.Options
		storeOptions
	} `json:"options"`

	// These go on the command line, because JSON cannot hold a name that is not UTF-8.
	inputs []string
	output string
}

// storeMessage is a line of the package's answer: progress, until a result or an error ends it.
type storeMessage struct {
	Done    int64           `json:"done"`
	Total   int64           `json:"total"`
	Result  json.RawMessage `json:"result"`
	Error   string          `json:"error"`
	IsUsage bool            `json:"is_usage"`
}

// usageError is a wrong use of the command.
type usageError string

func (e usageError) Error() string { return string(e) }

func (usageError) Is(target error) bool { return target == gridpress.ErrArgument }

func newRequest(task string, inputs []string, output string, o convert.Options, own storeOptions) request {
	r := request{Task: task, inputs: inputs, output: output}
	r.Options.Options = o
	r.Options.storeOptions = own
	return r
}

func (r request) isAboutStore() bool {
	return namesStore(r.output) || slices.ContainsFunc(r.inputs, namesStore)
}

func (r request) refuseStoreOptions() error {
	if r.Options.storeOptions != (storeOptions{}) {
		return usageError("--scheduler, --append and --zarr-format need a Zarr store; for folders, see --part")
	}
	return nil
}

// namesStore reports whether a name is a URL or a Zarr store, or is named like a store and is no file.
func namesStore(name string) bool {
	if name == "" {
		return false
	}
	if strings.Contains(name, "://") || source.IsStore(name) {
		return true
	}
	info, err := os.Stat(name)
	isFile := err == nil && !info.IsDir()
	return !isFile && strings.EqualFold(path.Ext(path.Clean(name)), ".zarr")
}

// sendToPython has the package do the task, with a progress bar, and decodes its result.
func (r request) sendToPython(ctx context.Context, result any) error {
	python := os.Getenv(pythonVariable)
	if python == "" {
		return errors.New("a Zarr store or a URL needs the Python package's command: pip install 'gridpress[xarray]'")
	}
	// With -P, Python does not import from the current folder, which holds the user's files.
	words := append([]string{"-P", "-m", "gridpress._store_command", r.output}, r.inputs...)
	child := exec.CommandContext(ctx, python, words...)
	child.Stderr = os.Stderr
	requests, err := child.StdinPipe()
	if err != nil {
		return err
	}
	// The child stops in good order when its input ends, which it also does if this process is killed.
	child.Cancel = requests.Close
	answers, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	sendErr := json.NewEncoder(requests).Encode(r)
	last, readErr := followProgress(answers)
	if readErr != nil {
		_ = requests.Close() // Wait reports how the child ended.
	}
	waitErr := child.Wait()
	switch {
	case last.Result != nil:
		return json.Unmarshal(last.Result, result)
	case last.IsUsage:
		return usageError(last.Error)
	case last.Error != "":
		return errors.New(last.Error)
	}
	return fmt.Errorf("%s ended without an answer: %w", python, errors.Join(waitErr, sendErr, readErr))
}

// followProgress draws the progress, and returns the message that ends it.
func followProgress(answers io.Reader) (storeMessage, error) {
	show, clearBar := progressBar()
	defer clearBar()
	decoder := json.NewDecoder(answers)
	for {
		var message storeMessage
		if err := decoder.Decode(&message); err != nil {
			return storeMessage{}, err
		}
		if message.Result != nil || message.Error != "" {
			return message, nil
		}
		if show != nil {
			show(message.Done, message.Total)
		}
	}
}
