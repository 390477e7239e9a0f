"""Turns what users give as GRIB into sources."""

import bz2
import glob
import gzip
import io
import json
import lzma
import os
import threading
import zipfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import urlsplit

import numpy as np

from ._errors import ArgumentError
from ._grib_remote import RemoteFile, open_remote
from ._grib_sources import LocalFile, Memory, OpenFile, Source, Spool, Unpacked, opener_of
from ._store_names import is_url

Given = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
"""One GRIB file: a path, a URL, its bytes or a file object."""

_FILES_AT_ONCE = 8
_INDEX_ENDINGS = (".idx", ".index")
# These can seek, but only by unpacking again from the start.
_SLOW_TO_SEEK = (gzip.GzipFile, bz2.BZ2File, lzma.LZMAFile, zipfile.ZipExtFile)


class KeyFilter:
    """The values that some keys must have: one each, or any of a list."""

    def __init__(self, keys: Mapping[str, Any] | None) -> None:
        lists = {name: np.ravel(np.array(wanted, object)).tolist() for name, wanted in (keys or {}).items()}
        self.text = json.dumps(lists, default=str).encode() if lists else None
        self.short_names = {str(name) for name in lists.get("shortName", ())}


def open_sources(
    given: Given | Iterable[Given], wanted: KeyFilter, storage_options: Mapping[str, Any] | None
) -> list[Source]:
    """Returns a source for each file, ready to be scanned for the wanted fields."""
    options = dict(storage_options or {})
    spools: dict[int, IO[bytes]] = {}

    def prepare(one: Given) -> Source:
        source = _open(one, options)
        if opener_of(source) is not None:
            thread = threading.get_ident()
            spools[thread] = spools.get(thread) or Spool()
            return Unpacked(source, spools[thread])
        if isinstance(source, RemoteFile):
            source.fetch_headers(wanted.short_names)
        return source

    listed: Any = [given] if is_one_file(given) else given
    files = [file for one in listed for file in _expand(one, options)]
    if not files:
        raise ArgumentError("no GRIB file was given")
    if len(files) == 1:
        return [prepare(files[0])]
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        return list(pool.map(prepare, files))


def fetch(url: str, folder: Path, storage_options: Mapping[str, Any] | None) -> Path:
    """Copies a remote file into a new folder, under its own name."""
    filesystem, path = _filesystem_of(url, dict(storage_options or {}))
    folder.mkdir()
    copy = folder / (PurePosixPath(urlsplit(url).path).name.strip(".") or "download")
    filesystem.get_file(path, str(copy))
    return copy


def is_one_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(given, "read")


def _expand(given: Given, options: dict[str, Any]) -> list[Given]:
    """Returns the files that a pattern with a * matches, without their index files. Anything else stands for itself."""
    if not isinstance(given, str) or "*" not in given or os.path.lexists(given):
        return [given]
    if is_url(given):
        filesystem, pattern = _filesystem_of(given, options)
        names = [filesystem.unstrip_protocol(path) for path in filesystem.glob(pattern)]
    else:
        names = glob.glob(os.path.expanduser(given), recursive=True)  # noqa: PTH111, PTH207
    files: list[Given] = [name for name in sorted(names) if not name.endswith(_INDEX_ENDINGS)]
    if not files:
        raise FileNotFoundError(f"no file matches {given}")
    return files


def _open(given: Any, options: dict[str, Any]) -> Source:
    if isinstance(given, bytes | bytearray | memoryview):
        return Memory(bytes(given))
    if isinstance(given, str) and is_url(given) and not os.path.lexists(given):
        return open_remote(*_filesystem_of(given, options), name=given)
    if not hasattr(given, "read"):
        local = LocalFile(given)
        if not os.path.isfile(local.path):  # noqa: PTH113
            raise ArgumentError(f"{local.name} is not a regular file")
        return local
    if isinstance(given, io.TextIOBase):
        raise ArgumentError("the GRIB file must be opened in binary mode, with 'rb'")
    name = str(getattr(given, "name", None) or getattr(given, "path", "the open file"))
    can_seek = getattr(given, "seekable", lambda: False)() and not isinstance(given, _SLOW_TO_SEEK)
    return OpenFile(given, name) if can_seek else Memory(given.read(), name)


def _filesystem_of(url: str, options: dict[str, Any]) -> tuple[Any, str]:
    try:
        from fsspec.core import url_to_fs
    except ImportError:
        raise ImportError(f"reading {url} needs fsspec: pip install fsspec") from None
    filesystem, path = url_to_fs(url, **options)
    return filesystem, path
