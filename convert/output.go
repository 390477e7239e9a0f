package convert

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrExists is for an output that is already there.
var ErrExists = errors.New("already exists: use --force to overwrite it")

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
		return "", false, about(output, errOwnOutput)
	case inPlace:
		path, err = filepath.EvalSymlinks(output)
		return path, true, err
	case err == nil && !existing.Mode().IsRegular():
		return "", false, about(output, errors.New("the output must be a regular file, not a folder or a device"))
	}
	if _, err := os.Lstat(output); err == nil && !o.Force && !o.refresh {
		return "", false, about(output, ErrExists)
	}
	return output, false, nil
}

// WriteDerived puts a file in place whole, such as a report. It is never one of the inputs that it was made from, and
// replaces another file only with force. The contents are asked for once the place is known to be free.
func WriteDerived(output string, inputs []string, force bool, contents func() ([]byte, error)) error {
	for _, input := range inputs {
		source, err := os.Stat(input)
		if err != nil {
			return about(input, err)
		}
		if _, _, err := chooseOutput(input, output, source, Options{Force: force}); err != nil {
			return err
		}
	}
	d, err := newDraft(output, force)
	if err != nil {
		return err
	}
	defer d.discard()
	data, err := contents()
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(d.path, data, 0o666), syncPath(d.path)); err != nil {
		return about(output, err)
	}
	return d.rename()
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
		return "", about(output, errOwnOutput)
	case strings.HasPrefix(from, to+"/"):
		return "", about(output, errors.New("the output folder holds the input"))
	}
	return output, nil
}
