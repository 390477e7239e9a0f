package convert

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridpress/gridpress/internal/draft"
	"github.com/gridpress/gridpress/internal/fileerror"
)

var (
	errNoOutput   = wrongArgument("an output is needed, or --replace")
	errNotInPlace = wrongArgument("--replace works in place: give no output, or the input again")
	errOwnOutput  = errors.New("the output is the input: only compress --replace works in place")
)

// chooseOutput returns the path to write, and whether it is the input's.
func chooseOutput(input, output string, source fs.FileInfo, o Options) (path string, inPlace bool, err error) {
	if output == "" && (o.Replace || o.DryRun) {
		output = input
	}
	existing, err := os.Stat(output)
	switch inPlace = err == nil && os.SameFile(source, existing); {
	case output == "":
		return "", false, errNoOutput
	case o.Replace && !inPlace:
		return "", false, errNotInPlace
	case o.DryRun:
		return output, false, nil
	case inPlace && !o.Replace:
		return "", false, fileerror.About(output, errOwnOutput)
	case inPlace:
		path, err = filepath.EvalSymlinks(output)
		return path, true, err
	case err == nil && !existing.Mode().IsRegular():
		return "", false, fileerror.About(output, errors.New("the output must be a regular file, not a folder or a device"))
	}
	if _, err := os.Lstat(output); err == nil && !o.Force && !o.refresh {
		return "", false, fileerror.About(output, ErrExists)
	}
	return output, false, nil
}

// WriteDerived puts a file in place whole, such as a report. It is never one of the inputs that it was made from, and
// replaces another file only with force. The contents are asked for once the place is known to be free.
func WriteDerived(output string, inputs []string, force bool, contents func() ([]byte, error)) error {
	for _, input := range inputs {
		source, err := os.Stat(input)
		if err != nil {
			return fileerror.About(input, err)
		}
		if _, _, err := chooseOutput(input, output, source, Options{Force: force}); err != nil {
			return err
		}
	}
	d, err := draft.New(output, force)
	if err != nil {
		return err
	}
	defer d.Discard()
	data, err := contents()
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(d.Path, data, 0o666), draft.Sync(d.Path)); err != nil {
		return fileerror.About(output, err)
	}
	return d.Publish()
}

func chooseOutputFolder(input, output string, o Options) (string, error) {
	if output == "" && !o.Replace && !o.DryRun {
		return "", errNoOutput
	}
	output = cmp.Or(output, input)
	from, to, err := resolveBoth(input, output)
	switch {
	case err != nil:
		return "", err
	case o.Replace && from != to:
		return "", errNotInPlace
	case o.Replace || o.DryRun:
	case from == to:
		return "", fileerror.About(output, errOwnOutput)
	case strings.HasPrefix(from, to+"/"):
		return "", fileerror.About(output, errors.New("the output folder holds the input"))
	}
	return output, nil
}

// publish puts a draft in place, unless its input has changed or the run was cancelled.
func publish(ctx context.Context, d *draft.Draft, input string, before fs.FileInfo) error {
	if err := d.Finish(input, before); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.Publish()
}
