package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
)

type suggestCommand struct {
	File    string          `arg:"" help:"A netCDF, HDF5 or GRIB file. For a folder, take one of its files."`
	Level   gridpress.Level `default:"default" placeholder:"LEVEL" help:"The level that sizes are estimated for."`
	Threads uint            `placeholder:"N" help:"How many cores to use. The default is all."`
	JSON    bool            `help:"Print JSON in place of TOML."`
}

func (c *suggestCommand) Help() string {
	return `Example:

  gridpress suggest wrf.nc > wrf.toml
  gridpress compress wrf.nc small.nc --requirements wrf.toml
  gridpress report wrf.nc small.nc report.html`
}

func (c *suggestCommand) Run(ctx context.Context, out io.Writer) error {
	info, err := os.Stat(c.File)
	if namesStore(c.File) || err == nil && info.IsDir() {
		return usageError("suggest reads one netCDF, HDF5 or GRIB file; what it prints serves for a folder or a store")
	}
	show, clearBar := progressBar()
	options := convert.Options{Settings: convert.Settings{Level: c.Level}, Threads: int(c.Threads), Progress: show}
	suggestions, err := convert.Suggest(ctx, c.File, options)
	clearBar()
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(out, suggestions)
	}
	if len(suggestions.Variables) == 0 {
		return fmt.Errorf("%s has no numeric variables", c.File)
	}
	return printSuggestions(out, suggestions)
}

// printSuggestions writes a requirements file. The variables that are to lose come first.
func printSuggestions(out io.Writer, all convert.Suggestions) error {
	var lossy, exact tomlText
	for _, s := range all.Variables {
		text := &exact
		if s.Errors != nil {
			text = &lossy
		}
		if err := text.addSuggestion(s); err != nil {
			return err
		}
	}
	var head tomlText
	head.comment("Suggested requirements for %s, which takes %s.", all.Input, size(all.InputBytes))
	head.comment("Expected: %s with them, and %s lossless.", size(all.OutputBytes), size(all.LosslessBytes))
	head.comment("They come from the data alone, so check them against what your work needs.")
	head.comment("Use them with: gridpress compress IN OUT --requirements THIS_FILE")
	head.comment(`A name may be a pattern, as in "q*" = "rel=1%%". A variable with no line keeps every bit.`)
	_, err := io.WriteString(out, head.String()+lossy.String()+exact.String())
	return err
}

// tomlText gathers the lines of a TOML file.
type tomlText struct{ strings.Builder }

func (t *tomlText) comment(format string, values ...any) {
	line := printable(strings.ToValidUTF8(fmt.Sprintf(format, values...), "?"))
	t.WriteString("# " + strings.TrimSpace(line) + "\n")
}

func (t *tomlText) addSuggestion(s convert.Suggestion) error {
	t.WriteString("\n")
	title, units := strings.Trim(s.LongName, " \x00"), strings.Trim(s.Units, " \x00")
	if units != "" {
		title += " (" + units + ")"
	}
	if title != "" {
		t.comment("%s", title)
	}
	t.comment("%s", s.Reason)
	if s.Errors != nil {
		t.comment("Expected ratio: %.1f, against %.1f lossless.", s.Ratio, s.LosslessRatio)
		t.comment("Expected error: at most %.2g, rms %.2g. The rms is at most %.2g%% of the standard deviation.",
			s.Errors.MaxError, s.Errors.RMSError, 100*s.Errors.ErrorOverStd)
	}
	return toml.NewEncoder(t).Encode(map[string]string{s.Name: s.Requirement})
}
