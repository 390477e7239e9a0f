"""The places that GRIB comes from, and how the library gets at their bytes.

The library opens a plain local file itself. Any other source is attached for the length of a call, and the library
reads it through a callback.
"""

import bz2
import ctypes
import gzip
import io
import itertools
import os
import shutil
import tempfile
import threading
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any

from ._errors import DamagedError
from ._library import bind, bind_json

_Read = ctypes.CFUNCTYPE(c_int, c_void_p, c_int64, c_void_p, c_size_t)


class _SourceStructure(ctypes.Structure):
    """gridpress_grib_source."""

    _fields_ = (
        ("name", c_char_p),
        ("size", c_int64),
        ("read", _Read),
        ("context", c_void_p),
        ("messages", POINTER(c_int64)),
        ("message_count", c_size_t),
    )


_attach = bind("grib_attach", c_char_p, POINTER(_SourceStructure))
scan = bind_json("grib_scan", c_char_p, c_char_p, c_int)


class Source:
    """The bytes of one GRIB file. A source can be pickled if what it reads from can, and used from any thread."""

    name: str
    size: int
    messages: Sequence[int] | None = None
    """Where the only messages to scan start, if an index file has narrowed them down."""

    @property
    def stored_size(self) -> int:
        """The size before any unpacking."""
        return self.size

    def read(self, offset: int, size: int) -> bytes:
        raise NotImplementedError

    def read_headers(self, offset: int, size: int) -> bytes:
        """Reads bytes that are likely to be wanted again."""
        return self.read(offset, size)

    def stream(self) -> IO[bytes]:
        """Returns a new reader of all the bytes."""
        return io.BytesIO(self.read(0, self.size))


class LocalFile(Source):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name = os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111
        self.path = os.fsencode(self.name)
        self.size = os.stat(self.path).st_size  # noqa: PTH116

    def read(self, offset: int, size: int) -> bytes:
        # A pipe has no size, and opening one could hang the call.
        if not self.size:
            return b""
        with open(self.path, "rb", buffering=0) as file:  # noqa: PTH123
            file.seek(offset)
            return file.read(size)

    def stream(self) -> IO[bytes]:
        return open(self.path, "rb")  # noqa: PTH123


class Memory(Source):
    def __init__(self, content: bytes, name: str = "the bytes") -> None:
        self.name = name
        self.size = len(content)
        self._content = content

    def read(self, offset: int, size: int) -> bytes:
        return self._content[offset : offset + size]


class OpenFile(Source):
    """A file object that can seek. It must stay open for as long as fields are read."""

    # One lock serves all files, because two sources may share a file and its position.
    _lock = threading.RLock()

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        self._file = file
        with self._lock:
            self.size = file.seek(0, os.SEEK_END)

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open}
# A file that holds no GRIB this far in is not unpacked any further.
_ROOM_FOR_BULLETIN_HEADERS = 16 << 10


def opener_of(source: Source) -> Any:
    """Returns the function that opens a stream of a source in gzip or bzip2, or None."""
    head = source.read_headers(0, min(source.size, 3)) if source.size else b""
    return next((opener for magic, opener in _OPENERS.items() if head.startswith(magic)), None)


class Unpacked(Source):
    """A source in gzip or bzip2, unpacked once to the end of a spool that other sources may share."""

    def __init__(self, wrapped: Source, spool: IO[bytes]) -> None:
        self.name = wrapped.name
        self._wrapped = _Identified(uuid.uuid4(), wrapped)
        start = spool.seek(0, os.SEEK_END)
        self.size = _unpack(wrapped, spool) - start
        self._place: tuple[IO[bytes], int] | None = (spool, start)

    @property
    def stored_size(self) -> int:
        return self._wrapped.source.size

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_place": None}

    def read(self, offset: int, size: int) -> bytes:
        spool, start = self._place or (_unpack_again(self._wrapped), 0)
        return os.pread(spool.fileno(), size, start + offset)


@dataclass(frozen=True)
class _Identified:
    """A source that equals its own pickled copies."""

    identity: uuid.UUID
    source: Source = field(compare=False)


class Spool(io.BufferedRandom):
    """A temporary file without a name, which closes when nothing refers to it any more."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            super().__init__(io.FileIO(os.dup(file.fileno()), "r+"))

    def __del__(self) -> None:
        self.close()


@lru_cache(maxsize=8)
def _unpack_again(wrapped: _Identified) -> IO[bytes]:
    """Serves another process, such as a Dask worker, whose tasks each bring a copy of the source."""
    spool = Spool()
    _unpack(wrapped.source, spool)
    return spool


def _unpack(wrapped: Source, spool: IO[bytes]) -> int:
    """Returns where the spool ends afterwards."""
    with wrapped.stream() as packed, opener_of(wrapped)(packed) as content:
        try:
            head = content.read(_ROOM_FOR_BULLETIN_HEADERS)
            spool.write(head)
            if b"GRIB" in head:
                shutil.copyfileobj(content, spool)
        except (EOFError, zlib.error, OSError) as error:
            if getattr(error, "errno", None):  # The system has failed, and not the data.
                raise
            raise DamagedError(f"{wrapped.name} cannot be unpacked: {error}") from None
    spool.flush()
    return spool.tell()


_numbers = itertools.count(1)
# For each attached source, the method that reads it, and a list for the exceptions that the method raises.
_attached: dict[int, tuple[Any, list[BaseException]]] = {}


@_Read  # type: ignore[untyped-decorator]
def _read_for_library(number: int, offset: int, buffer: int, size: int) -> int:
    read, failures = _attached[number]
    try:
        content = read(offset, size)
        if len(content) != size:
            raise DamagedError(f"{read.__self__.name} has changed since it was opened")
        ctypes.memmove(buffer, content, size)
    except BaseException as error:  # No exception can pass through the library, so it is raised again after the call.
        failures.append(error)
        return 1
    return 0


@contextmanager
def attached(source: Source, *, for_values: bool = False, messages: Sequence[int] | None = None) -> Iterator[bytes]:
    """Yields the key that stands for a source in place of a path."""
    number = next(_numbers)
    key = b"gridpress-source:%d" % number
    failures: list[BaseException] = []
    structure = _SourceStructure(os.fsencode(source.name), source.size, _read_for_library, number)
    starts = source.messages if messages is None else messages
    if starts is not None:
        structure.messages = (c_int64 * len(starts))(*starts)
        structure.message_count = len(starts)
    _attached[number] = (source.read if for_values else source.read_headers, failures)
    _attach(key, structure)
    try:
        yield key
    except Exception:
        if failures:
            raise failures[0] from None
        raise
    finally:
        _attach(key, None)
        del _attached[number]


def call_on(source: Source, function: Any, *arguments: Any, for_values: bool = False) -> Any:
    """Calls a function of the library whose first argument is a path."""
    if isinstance(source, LocalFile):
        return function(source.path, *arguments)
    with attached(source, for_values=for_values) as key:
        return function(key, *arguments)


def call_on_all(sources: Sequence[Source], function: Any, *arguments: Any) -> Any:
    """Calls a function of the library whose first arguments are paths and their number."""
    with ExitStack() as stack:
        paths = [source.path for source in sources if isinstance(source, LocalFile)]
        if len(paths) < len(sources):
            paths = [stack.enter_context(attached(source)) for source in sources]
        return function((c_char_p * len(paths))(*paths), len(paths), *arguments)
