"""Puts a finished file or folder in place of another, so that a failure or a crash leaves one of them whole."""

import os
import shutil
import uuid
from pathlib import Path

_NAME_CHARACTERS = 50  # of up to 4 bytes each, where a whole name may have 255


def _beside(path: Path, ending: str) -> Path:
    """Returns an unused, hidden name in the same folder, from which a rename is one step."""
    return path.with_name(f".{path.name[:_NAME_CHARACTERS]}.{uuid.uuid4().hex[:8]}.{ending}")


def new_draft(path: Path) -> Path:
    """Returns where to write what is to become the path."""
    if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(f"{path} may not be overwritten")
    return _beside(path, "partial")


def publish(draft: Path, path: Path) -> None:
    """Renames the draft. What it replaces may be the only other copy, so then it goes to the disk first."""
    old = _beside(path, "old")
    if path.exists():
        shutil.copymode(path, draft)
        for written in (draft, *draft.rglob("*")):
            _sync(written)
    try:
        if path.is_dir():
            path.rename(old)
        draft.replace(path)
    except BaseException:
        if old.exists() and not path.exists():
            old.rename(path)
        raise
    shutil.rmtree(old, ignore_errors=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
