"""Puts a finished file or folder in place of another, so that a failure or a crash leaves one of them whole.

A path has one draft folder and one lock file, both hidden beside it. Their names follow from the path's, so the next
write of a path finds what a killed one left.
"""

import errno
import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform != "win32":
    import fcntl

DRAFT_ENDING = ".gridpress-part"
LOCK_ENDING = ".gridpress-lock"

# A character takes up to 4 bytes, and a whole name may have 255.
_NAME_CHARACTERS = 50


def _beside(path: Path, ending: str) -> Path:
    digest = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]
    return path.with_name(f".{path.name[:_NAME_CHARACTERS]}.{digest}{ending}")


def _flock(descriptor: int, *, wait: bool, shared: bool = False) -> bool:
    """Returns False if another has the lock. Where the file system has no locks, the writer goes on without."""
    if sys.platform == "win32":
        return True
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:
        return error.errno != errno.EWOULDBLOCK
    return True


@contextmanager
def try_lock(path: Path, *, shared: bool = False, wait: bool = False) -> Iterator[bool]:
    """Locks an existing file or folder itself, and tells whether that succeeded. HDF5 takes the same kind of lock."""
    if sys.platform == "win32":
        yield True
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield _flock(descriptor, wait=wait, shared=shared)
    finally:
        os.close(descriptor)


@contextmanager
def writer_turn(path: Path) -> Iterator[None]:
    """Waits until no other thread or process is writing the path through gridpress, and keeps them out."""
    lock = _beside(path, LOCK_ENDING)
    while True:
        with lock.open("ab") as file:
            _flock(file.fileno(), wait=True)
            if not _is_named(file.fileno(), lock):
                continue  # The last holder has removed this file, so the lock on it keeps nobody out.
            try:
                yield
            finally:
                if sys.platform != "win32":  # Windows cannot remove an open file.
                    lock.unlink(missing_ok=True)
            return


def _is_named(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


class Draft:
    """What is to become a path. Use it only inside `writer_turn`."""

    def __init__(self, target: Path, name: str = "new") -> None:
        self.target = target
        self.folder = _beside(target, DRAFT_ENDING)
        self.path = self.folder / name
        self._replaced = self.folder / "old"

    def start(self, *, resume: bool = False) -> None:
        """Makes the draft's folder. With `resume`, what an earlier write left there stays."""
        self.restore()
        if self.target.exists() and not os.access(self.target, os.W_OK):  # A rename would not ask.
            raise PermissionError(f"{self.target} may not be overwritten")
        if not resume:
            self.discard()
        shutil.rmtree(self._replaced, ignore_errors=True)
        self.folder.mkdir(exist_ok=True)

    def publish(self) -> None:
        """Renames the draft. What it replaces may be the only other copy, so then it goes to the disk first."""
        if self.target.exists():
            shutil.copymode(self.target, self.path)
            for written in (self.path, *self.path.rglob("*")):
                _sync(written)
        if self.target.is_dir():
            self.target.rename(self._replaced)
        self.path.replace(self.target)
        self.discard()

    def discard(self) -> None:
        self.restore()
        shutil.rmtree(self.folder, ignore_errors=True)

    def is_half_published(self) -> bool:
        """Replacing a folder takes two renames. This reports whether the second never came."""
        return self._replaced.exists() and self.path.exists() and not self.target.exists()

    def restore(self) -> None:
        if self.is_half_published():
            self._replaced.rename(self.target)


def _sync(path: Path) -> None:
    if sys.platform == "win32":  # Windows cannot open a folder, or sync a file that is open for reading.
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
