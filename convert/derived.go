package convert

import (
	"errors"
	"os"
)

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
