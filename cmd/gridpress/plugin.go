package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gridpress/gridpress/internal/ncfile"
)

// findPlugin returns the plugin that was installed with this command.
func findPlugin() (string, error) {
	command, err := os.Executable()
	if err == nil {
		command, err = filepath.EvalSymlinks(command)
	}
	if err != nil {
		return "", err
	}
	plugin := filepath.Join(command, "../../lib/gridpress/plugin/libh5gridpress.so")
	if _, err := os.Stat(plugin); err != nil {
		return "", fmt.Errorf("there is no plugin at %s: install gridpress with pip or CMake", plugin)
	}
	return plugin, nil
}

type pluginDirCommand struct{}

func (pluginDirCommand) Run(out io.Writer) error {
	plugin, err := findPlugin()
	if err == nil {
		_, err = fmt.Fprintln(out, filepath.Dir(plugin))
	}
	return err
}

type installPluginCommand struct {
	Dir string `arg:"" optional:"" help:"The default is the first folder that the system's HDF5 searches."`
}

// Run makes a link, since the plugin finds its library from its own real path.
func (c *installPluginCommand) Run(out io.Writer) error {
	plugin, err := findPlugin()
	if err != nil {
		return err
	}
	if c.Dir == "" {
		c.Dir, err = ncfile.SystemPluginFolder()
		if err != nil {
			return err
		}
	}
	link := filepath.Join(c.Dir, filepath.Base(plugin))
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return err
	}
	resolved, _ := filepath.EvalSymlinks(link)
	if resolved != plugin {
		if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Symlink(plugin, link); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(out, link)
	return err
}
