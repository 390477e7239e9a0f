"""Puts a finished file or folder in place of another, so that a failure or a crash leaves one of them whole."""

import os
import shutil
import uuid
from pathlib import Path


def beside(path: Path, ending: str = "partial") -> Path:
    """Returns an unused, hidden name in the same folder, from which a rename is one step."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{ending}")


def publish(draft: Path, path: Path) -> None:
    """Renames the draft. What it replaces may be the only other copy, so then it goes to the disk first."""
    old = beside(path, "old")
    if path.exists():
        shutil.copymode(path, draft)
        for written in (draft, *draft.rglob("*")):
            _sync(written)
        if path.is_dir():
            path.rename(old)
    draft.replace(path)
    shutil.rmtree(old, ignore_errors=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
