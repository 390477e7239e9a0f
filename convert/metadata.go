package convert

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// outputMark is an extended attribute with the size and time that an output was given. It tells an earlier run's output,
// which a folder run may replace, from a file that someone else wrote or changed.
const outputMark = "user.gridpress.output"

func markOf(path string) []byte {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	return fmt.Append(nil, info.Size(), info.ModTime().UnixNano())
}

func isUnchangedOutput(path string) bool {
	mark := make([]byte, 64)
	n, err := unix.Lgetxattr(path, outputMark, mark)
	return err == nil && bytes.Equal(mark[:n], markOf(path))
}

// copyMetadata gives a file or a folder the time, owner, extended attributes and mode of its source.
func copyMetadata(path, input string, source fs.FileInfo) error {
	if err := os.Chtimes(path, time.Time{}, source.ModTime()); err != nil {
		return err
	}
	if !source.IsDir() {
		_ = unix.Setxattr(path, outputMark, markOf(path), 0) // without it, replacing this output takes --force
	}
	owner := source.Sys().(*syscall.Stat_t)
	if os.Chown(path, int(owner.Uid), int(owner.Gid)) != nil { // only root may give a file away
		_ = os.Chown(path, -1, int(owner.Gid))
	}
	copyExtendedAttributes(path, input)
	return os.Chmod(path, source.Mode())
}

// copyExtendedAttributes copies users' own and access control lists, as far as the file systems have them. The rest
// belong to the system, such as a file's stripes or its place on tape.
func copyExtendedAttributes(path, input string) {
	const longest = 64 << 10 // of a list or a value, on Linux
	size, err := unix.Listxattr(input, nil)
	if err != nil || size == 0 {
		return
	}
	names, value := make([]byte, longest), make([]byte, longest)
	size, _ = unix.Listxattr(input, names)
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		if name == outputMark || !strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, "system.") {
			continue
		}
		if n, err := unix.Getxattr(input, name, value); err == nil {
			_ = unix.Setxattr(path, name, value[:n], 0)
		}
	}
}
