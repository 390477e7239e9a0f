package ncfile

import "golang.org/x/sys/unix"

func openSink() (int, error) { return unix.MemfdCreate("gridpress", unix.MFD_CLOEXEC) }
