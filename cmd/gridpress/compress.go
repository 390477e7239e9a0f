package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
)

// catalogueVariable names the file of published requirements. The command that pip installs sets it.
const catalogueVariable = "GRIDPRESS_RECOMMENDATIONS"

// commonFlags are those of every command that reads whole files or folders.
type commonFlags struct {
	Threads uint         `placeholder:"N" help:"How many cores to use. The default is all."`
	Part    convert.Part `placeholder:"I/N" help:"Work on the I-th of N shares of a folder, for job arrays."`
	JSON    bool         `help:"Print the result as JSON."`

	Scheduler string `placeholder:"ADDRESS" group:"For Zarr stores" help:"Work on the Dask cluster at this address."`
}

func (f commonFlags) options() convert.Options {
	return convert.Options{Threads: int(f.Threads), Part: f.Part}
}

type compressCommand struct {
	Paths []string `arg:"" sep:"none" help:"IN OUT: netCDF, HDF5 or GRIB files, folders, Zarr stores or their URLs."`

	Level gridpress.Level `default:"default" placeholder:"LEVEL" help:"fast, default or max."`

	Require []string `sep:"none" placeholder:"[VAR:]TERMS" help:"Allow loss, as in t2m:abs=0.01. May be repeated."`

	Requirements string `placeholder:"FILE.toml" help:"Read requirements from a file, such as suggest prints."`

	Chunks map[string]int `mapsep:"," placeholder:"DIM=N,..." help:"The length of chunks along these dimensions."`

	Checksum gridpress.Checksum `default:"xxh3" placeholder:"HASH" help:"xxh3 or sha256, for each block."`

	ValuesOnly bool   `help:"Keep values and metadata, but not what rebuilds the source's bytes."`
	GRIB       bool   `name:"grib" help:"In a folder, also convert GRIB: NAME becomes NAME.nc."`
	Portable   bool   `help:"Write standard gzip, for readers without the plugin."`
	Replace    bool   `help:"Work in place, swapping each file after reading the new one back in full."`
	DryRun     bool   `help:"Estimate the saving from samples, and write nothing."`
	Force      bool   `help:"Overwrite an output, replace a protected file, and let a lossy variable lose again."`
	Plan       string `placeholder:"FILE" help:"Repeat what an earlier --json describes, with no search."`

	commonFlags

	Append     bool `group:"For Zarr stores" help:"Add a run of GRIB files to the store OUT, along time."`
	ZarrFormat int  `placeholder:"2|3" group:"For Zarr stores" help:"The format of a store that is made from files."`

	Model gridpress.Model `placeholder:"MODEL" group:"For experts" help:"Force none, spatial, dt, lagN or fitted."`
	Coder gridpress.Coder `placeholder:"CODER" group:"For experts" help:"Force a coder, such as zstd or lzma2."`
}

func (c *compressCommand) Help() string {
	return `OUT is not needed with --replace or --dry-run.

Examples:

  gridpress compress era5.nc small.nc --level max
  gridpress compress archive/ small/
  gridpress compress era5.zarr s3://bucket/small.zarr
  gridpress compress era5.nc series.nc --chunks time=744,latitude=32,longitude=32
  gridpress compress era5.nc lossy.nc --require t2m:abs=0.01 --require tp:mean-abs=1e-5,min=0
  gridpress compress era5.nc lossy.nc --require recommended --dry-run
  gridpress compress archive/ lossy/ --requirements era5.toml`
}

func (c *compressCommand) Run(ctx context.Context, out io.Writer) (err error) {
	options := c.options()
	options.Settings = convert.Settings{
		Level:      c.Level,
		Require:    c.Require,
		Chunks:     c.Chunks,
		Checksum:   c.Checksum,
		Portable:   c.Portable,
		ValuesOnly: c.ValuesOnly,
		Model:      c.Model,
		Coder:      c.Coder,
	}
	options.Force = c.Force
	options.Replace = c.Replace
	options.GRIB = c.GRIB
	options.DryRun = c.DryRun
	options.Catalogue = os.Getenv(catalogueVariable)
	if c.Requirements != "" {
		lines, err := convert.ReadRequirements(c.Requirements)
		if err != nil {
			return err
		}
		options.Require = append(options.Require, lines...)
	}
	if c.Plan != "" {
		options.Plan, err = readPlan(c.Plan)
		if err != nil {
			return err
		}
	}
	inputs, output := c.Paths, ""
	if len(c.Paths) > 1 {
		inputs, output = c.Paths[:len(c.Paths)-1], c.Paths[len(c.Paths)-1]
	}
	forStores := storeOptions{Scheduler: c.Scheduler, Append: c.Append, ZarrFormat: c.ZarrFormat}
	return compressor.run(ctx, out, newRequest("compress", inputs, output, options, forStores), c.JSON)
}

func readPlan(path string) (*convert.Result, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var plan convert.Result
	if err := json.Unmarshal(text, &plan); err != nil {
		return nil, fmt.Errorf("%s: not what compress --json prints: %w", path, err)
	}
	return &plan, nil
}
