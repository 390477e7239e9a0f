package requests

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gridpress/gridpress/lossy"
)

// maxFileBytes is far more than a line for each variable takes. It stops a data file that was named by mistake.
const maxFileBytes = 4 << 20

// lineForm shows how a line of the file is written.
const lineForm = `each line is like t2m = "abs=0.01", or "q*" = "rel=1%" for a pattern or a name with a dot`

// ReadFile returns the lines of a requirements file, each as "VAR:REQUIREMENT", in the order of their names.
// Its errors, other than those of reading, wrap [lossy.ErrRequirement].
func ReadFile(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// PowerShell writes UTF-16 where output is sent to a file, and says so in the first bytes.
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	refuse := func(format string, values ...any) ([]string, error) {
		return nil, fmt.Errorf("%w file %s: %s", lossy.ErrRequirement, path, fmt.Sprintf(format, values...))
	}
	if len(text) > maxFileBytes {
		return refuse("it has over %d bytes", maxFileBytes)
	}
	var table map[string]any
	if err := toml.Unmarshal(text, &table); err != nil {
		return refuse("%v (%s)", err, lineForm)
	}
	if len(table) == 0 {
		return refuse("it names no variable (%s)", lineForm)
	}

	var lines []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		require, isText := table[name].(string)
		if !isText {
			return refuse("%s has no requirement in quotes (%s)", name, lineForm)
		}
		if strings.TrimSpace(name) == "" || strings.Contains(name, "=") {
			return refuse("%q cannot name a variable; in a pattern, ? stands for any one character", name)
		}
		if _, err := Parse(name, require); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		lines = append(lines, name+":"+require)
	}
	return lines, nil
}
