// Command gridpress compresses netCDF, HDF5 and GRIB files, verifies them and restores them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/gridpress/gridpress"
	"github.com/gridpress/gridpress/convert"
)

const description = `Makes netCDF, HDF5 and GRIB files much smaller, as netCDF-4 that your tools still open.
Unless you state a requirement, every bit is kept, and the original comes back byte for byte.

Examples:

  gridpress compress era5.nc small.nc
  gridpress verify era5.nc small.nc
  gridpress compress archive/ --dry-run
  gridpress compress archive/ --replace
  gridpress compress era5.nc lossy.nc --require t2m:abs=0.01
  gridpress suggest era5.nc > era5.toml
  gridpress decompress small.nc original.nc

Exit status: 0 done; 1 failed, or verify found a difference; 2 wrong usage.`

const (
	exitFailed = 1
	exitUsage  = 2
)

type arguments struct {
	Compress      compressCommand      `cmd:"" help:"Compress a file or a folder tree."`
	Decompress    decompressCommand    `cmd:"" help:"Give back the original of a file or a folder tree."`
	Verify        verifyCommand        `cmd:"" help:"Test a file or a folder, or compare it with its original."`
	Info          infoCommand          `cmd:"" help:"Show how each variable is stored."`
	Bench         benchCommand         `cmd:"" help:"Show each level's size and speed beside gzip and zstd."`
	Suggest       suggestCommand       `cmd:"" help:"Print a cautious requirement for each variable."`
	Report        reportCommand        `cmd:"" help:"Draw a page that shows what was kept and lost."`
	Sample        sampleCommand        `cmd:"" help:"Print a GRIB file's values at places, as CSV."`
	PluginDir     pluginDirCommand     `cmd:"" help:"Print the folder to add to HDF5_PLUGIN_PATH."`
	InstallPlugin installPluginCommand `cmd:"" help:"Put the plugin where HDF5 already looks."`
	Version       kong.VersionFlag     `help:"Print the version."`
}

// errReported ends a command that has already said what is wrong.
var errReported = errors.New("failed")

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(words []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Asking for a signal that is ignored would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	parser := kong.Must(&arguments{},
		kong.Name("gridpress"),
		kong.Description(description),
		kong.Vars{"version": "gridpress " + convert.Version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(os.Stdout, (*io.Writer)(nil)),
	)
	command, err := parser.Parse(words)
	if err != nil {
		warn("%v (see gridpress --help)", err)
		return exitUsage
	}
	err = command.Run()
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		warn("interrupted")
	case errors.Is(err, gridpress.ErrArgument):
		warn("%v", err)
		return exitUsage
	case !errors.Is(err, errReported):
		warn("%v", err)
	}
	return exitFailed
}

func warn(format string, values ...any) {
	fmt.Fprintln(os.Stderr, "gridpress:", printable(fmt.Sprintf(format, values...)))
}
