package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
)

type compressCommand struct {
	Input    string             `arg:"" help:"A netCDF, HDF5 or GRIB file, or a folder."`
	Output   string             `arg:"" optional:"" help:"The file or folder to write. Not needed with --replace or --dry-run."`
	Level    gridpress.Level    `default:"default" placeholder:"LEVEL" help:"fast, default or max."`
	Require  []string           `sep:"none" placeholder:"[VAR:]REQUIREMENT" help:"Allow loss within a requirement, such as t2m:abs=0.01. May be repeated."`
	Chunks   map[string]int     `mapsep:"," placeholder:"DIM=N,..." help:"The length of chunks along these dimensions."`
	Threads  uint               `placeholder:"N" help:"How many cores to use. The default is all."`
	Checksum gridpress.Checksum `default:"xxh3" placeholder:"HASH" help:"xxh3 or sha256, for each block."`
	Portable bool               `help:"Write standard gzip, for readers without the plugin."`
	Replace  bool               `help:"Work in place, swapping each file after reading the new one back in full."`
	DryRun   bool               `help:"Estimate the saving from samples, and write nothing."`
	Force    bool               `help:"Overwrite an output, and let a lossy variable lose again."`
	JSON     bool               `help:"Print the result as JSON."`
	Plan     string             `placeholder:"FILE" help:"Rebuild what an earlier --json describes, with its settings and no search."`
	Model    gridpress.Model    `placeholder:"MODEL" group:"For experts" help:"Force none, spatial, dt, lagN or fitted."`
	Coder    gridpress.Coder    `placeholder:"CODER" group:"For experts" help:"Force rans, zstd, zlib, huff, lzma2, rc0 or rc1."`
}

func (c *compressCommand) Help() string {
	return `Examples:

  gridpress compress era5.nc small.nc --level max
  gridpress compress archive/ small/
  gridpress compress era5.nc series.nc --chunks time=744,latitude=32,longitude=32
  gridpress compress era5.nc lossy.nc --require t2m:abs=0.01 --require tp:mean-abs=1e-5,min=0`
}

func (c *compressCommand) Run(ctx context.Context, out io.Writer) error {
	options := convert.Options{
		Settings: convert.Settings{
			Level: c.Level, Require: c.Require, Chunks: c.Chunks, Checksum: c.Checksum, Portable: c.Portable, Model: c.Model, Coder: c.Coder,
		},
		Threads: int(c.Threads), Force: c.Force, Replace: c.Replace, DryRun: c.DryRun,
	}
	if c.Plan != "" {
		text, err := os.ReadFile(c.Plan)
		if err != nil {
			return err
		}
		if options.Plan = new(convert.Result); json.Unmarshal(text, options.Plan) != nil {
			return fmt.Errorf("%s: not what compress --json prints", c.Plan)
		}
	}
	return converter{convert.Compress, convert.CompressFolder}.run(ctx, out, c.Input, c.Output, options, c.JSON)
}

type decompressCommand struct {
	Input   string `arg:"" help:"A compressed file, or a folder."`
	Output  string `arg:"" help:"The file or folder to write."`
	Threads uint   `placeholder:"N" help:"How many cores to use. The default is all."`
	Force   bool   `help:"Overwrite an output."`
	JSON    bool   `help:"Print the result as JSON."`
}

func (c *decompressCommand) Run(ctx context.Context, out io.Writer) error {
	options := convert.Options{Threads: int(c.Threads), Force: c.Force}
	return converter{convert.Decompress, convert.DecompressFolder}.run(ctx, out, c.Input, c.Output, options, c.JSON)
}

// converter is one direction of conversion.
type converter struct {
	file   func(context.Context, string, string, convert.Options) (convert.Result, error)
	folder func(context.Context, string, string, convert.Options) (convert.FolderResult, error)
}

func (c converter) run(ctx context.Context, out io.Writer, input, output string, options convert.Options, asJSON bool) error {
	var finish func()
	options.Progress, finish = progressBar()
	if info, err := os.Stat(input); err == nil && info.IsDir() {
		result, err := c.folder(ctx, input, output, options)
		if finish(); err != nil {
			return err
		}
		return printFolder(out, result, asJSON)
	}
	result, err := c.file(ctx, input, output, options)
	if finish(); err != nil {
		return err
	}
	if warnOfNotes(result); asJSON {
		return printJSON(out, result)
	}
	var p page
	heading := true
	for _, v := range result.Variables {
		if v.Report == nil {
			continue
		}
		if heading {
			p.row("variable", "requirement", "family", "ratio", "max error", "mean error", "rms/std")
		}
		heading = false
		p.row(v.Name, v.Requirement, v.Family, float64(v.Bytes)/float64(max(v.StoredBytes, 1)), v.MaxError, v.MeanError, v.ErrorOverStd)
	}
	if heading && len(options.Require) > 0 && result.Status != convert.UpToDate {
		warn("the requirement applies to no variable, so every bit is kept")
	}
	p.line("%s: %s", result.Output, outcome(result))
	return p.print(out)
}

func warnOfNotes(result convert.Result) {
	for _, note := range result.Notes {
		warn("%s: %s", result.Output, note)
	}
}

func outcome(r convert.Result) string {
	if r.Status == convert.UpToDate {
		return "already compressed with these options"
	}
	return fmt.Sprintf("%s, %s", r.Status, saving(r.InputBytes, r.OutputBytes, r.Seconds))
}

func saving(before, after int64, seconds float64) string {
	change := fmt.Sprintf("%.2fx smaller", float64(before)/float64(max(after, 1)))
	if after > before {
		change = fmt.Sprintf("%.2fx larger", float64(after)/float64(max(before, 1)))
	}
	return fmt.Sprintf("%s -> %s (%s) in %.1f s", size(before), size(after), change, seconds)
}

func printFolder(out io.Writer, result convert.FolderResult, asJSON bool) (err error) {
	var p page
	counts := map[convert.Status]int{}
	for _, file := range result.Files {
		if warnOfNotes(file); file.Seconds > 0 {
			p.line("%s: %s", file.Output, outcome(file))
		}
		counts[file.Status]++
	}
	var parts []string
	for _, status := range []convert.Status{
		convert.Compressed, convert.Restored, convert.Estimated, convert.Copied, convert.Linked, convert.UpToDate, convert.Unchanged, convert.Failed,
	} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if result.InputBytes > 0 {
		parts = append(parts, saving(result.InputBytes, result.OutputBytes, result.Seconds))
	}
	if p.line("%d files: %s", len(result.Files), strings.Join(parts, ", ")); asJSON {
		err = printJSON(out, result)
	} else {
		err = p.print(out)
	}
	for _, failure := range result.Failures {
		warn("%s", failure)
	}
	if err == nil && len(result.Failures) > 0 {
		return errReported
	}
	return err
}
