//go:build !linux

package ncfile

import (
	"os"

	"golang.org/x/sys/unix"
)

func openSink() (int, error) { return unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0) }
