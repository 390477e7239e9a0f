package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
)

var (
	errNoOutput   = wrongArgument("an output is needed, or --replace")
	errNotInPlace = wrongArgument("--replace works in place: give no output, or the input again")
)

// fileJob is the calling process's side of converting one file: a worker writes a draft, and the job puts it in place.
type fileJob struct {
	Options
	task          task
	input, output string
	before        fs.FileInfo // the input, as it was when the job began
	// refresh allows overwriting the output, which is an earlier run's.
	refresh bool
	// links are the input's other names in a folder run, which Replace replaces together with it.
	links []string
	// rename gives the name that takes the place of each name under Replace.
	rename   func(string) string
	inFolder bool
}

func newJob(t task, input, output string, o Options) *fileJob {
	return &fileJob{Options: o, task: t, input: input, output: output, rename: sameName}
}

// checkArguments also notes how the input is now.
func (j *fileJob) checkArguments() (err error) {
	if !j.Part.isWhole() {
		return errPartOfFile
	}
	if j.output == "" && !j.Replace && !j.DryRun {
		return errNoOutput
	}
	j.before, err = os.Stat(j.input)
	if err != nil {
		return fileerror.About(j.input, err)
	}
	if j.Replace && j.output != "" {
		named, err := os.Stat(j.output)
		if err != nil || !os.SameFile(named, j.before) {
			return errNotInPlace
		}
	}
	return nil
}

func (j *fileJob) run(ctx context.Context) (result Result, err error) {
	began := time.Now()
	if err := j.checkArguments(); err != nil {
		return Result{}, err
	}
	switch {
	case j.DryRun:
		j.output = cmp.Or(j.output, j.input)
		result, err = j.askForDraft(ctx, "")
	case j.Replace:
		result, err = j.replace(ctx)
	default:
		result, err = j.writeOutput(ctx)
	}
	result.Ratio = ratio(result.InputBytes, result.OutputBytes)
	result.Seconds = time.Since(began).Seconds()
	return result, err
}

func (j *fileJob) askForDraft(ctx context.Context, path string) (Result, error) {
	answer, err := j.ask(ctx, request{Task: j.task, Path: j.input, Output: j.output, Draft: path, InFolder: j.inFolder})
	for _, v := range answer.Result.Variables {
		listFailures(v.Report)
	}
	return answer.Result, err
}

// fill has the worker write a draft, unless it finds that none is needed, and makes the draft ready to publish.
func (j *fileJob) fill(ctx context.Context, d *draft.Draft) (Result, error) {
	result, err := j.askForDraft(ctx, d.Path)
	if err != nil || !result.Status.isConverted() {
		return result, err
	}
	d.MarkAsData()
	if err := d.Finish(j.input, j.before); err != nil {
		return result, err
	}
	return result, context.Cause(ctx)
}

func (j *fileJob) writeOutput(ctx context.Context) (Result, error) {
	if err := draft.CheckOutput(j.output, j.input); err != nil {
		return Result{}, err
	}
	overwrite := j.Force || j.refresh
	if exists(j.output) && !overwrite {
		return Result{}, fileerror.About(j.output, ErrExists)
	}
	d, err := draft.New(j.output, overwrite)
	if err != nil {
		return Result{}, err
	}
	defer d.Discard()
	result, err := j.fill(ctx, d)
	if err != nil || !result.Status.isConverted() {
		return result, err
	}
	return result, d.Publish()
}

func (j *fileJob) replace(ctx context.Context) (Result, error) {
	// A symbolic link stays, and the file that it leads to is replaced.
	path, err := filepath.EvalSymlinks(j.input)
	if err != nil {
		return Result{}, fileerror.About(j.input, err)
	}
	names := []draft.Name{{Old: path, New: j.rename(path)}}
	for _, link := range j.links {
		names = append(names, draft.Name{Old: link, New: j.rename(link)})
	}
	j.output = names[0].New
	d, err := draft.New(j.output, true)
	if err != nil {
		return Result{}, err
	}
	defer d.Discard()

	purpose := fmt.Sprint(j.task, j.Settings, j.DiscardEdits)
	if d.Resume(j.before, purpose) {
		resumed := Result{Input: j.input, Output: j.output, Status: Linked, SameBytes: j.task == rebuilding}
		return resumed, d.Replace(names, j.before, purpose)
	}
	if err := j.checkReplaceable(d, path); err != nil {
		return j.unlessNothingToDo(ctx, err)
	}
	for _, name := range names {
		if err := j.checkNewName(ctx, name); err != nil {
			return Result{}, err
		}
	}
	result, err := j.fill(ctx, d)
	if err != nil || !result.Status.isConverted() {
		return result, err
	}
	if linkCount(j.before) > len(names) {
		result.Notes = append(result.Notes, "it has other hard links, which keep the old file")
	}
	return result, d.Replace(names, j.before, purpose)
}

// checkReplaceable refuses, before any work, a file whose replacement would lose more than its bytes.
func (j *fileJob) checkReplaceable(d *draft.Draft, path string) error {
	if err := draft.CheckNoWriter(path); err != nil || j.Force {
		return err
	}
	// The mode is looked at too, because root has access to everything.
	if j.before.Mode()&ownerWrite == 0 || unix.Access(path, unix.W_OK) != nil {
		return fileerror.About(path, errors.New("it is write-protected: use --force to replace it"))
	}
	keepsOwner, err := d.CanKeepOwner(j.before)
	if err == nil && !keepsOwner {
		return fileerror.About(path, errors.New("replacing it would change its owner or group: use --force"))
	}
	return err
}

// unlessNothingToDo returns a refusal, except for a file that would have been left as it is anyway.
func (j *fileJob) unlessNothingToDo(ctx context.Context, refusal error) (Result, error) {
	r := request{Task: j.task, Path: j.input, Output: j.output, InFolder: j.inFolder, PlanOnly: true}
	answer, err := j.ask(ctx, r)
	if err == nil && !answer.Result.Status.isConverted() {
		return answer.Result, nil
	}
	return Result{}, refusal
}

const (
	ownerWrite fs.FileMode = 0o200
	ownerAll   fs.FileMode = 0o700
)

func linkCount(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

// exists does not follow a symbolic link.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
