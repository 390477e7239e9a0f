package draft

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// networkFileSystems refuse a lease whenever the server has not handed the file to this client, so their refusal says
// nothing about writers.
var networkFileSystems = []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}

// hasWriter asks for a read lease, which the kernel refuses while any process has the file open for writing.
// Closing the file ends the lease. Where no lease can be had for other reasons, the answer is no.
func hasWriter(path string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || slices.Contains(networkFileSystems, uint32(system.Type)) {
		return false
	}
	// A writer that comes during the lease is announced with SIGIO, which would end a host program. SIGURG is ignored.
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETSIG, int(unix.SIGURG)); err != nil {
		return false
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
