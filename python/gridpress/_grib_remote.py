"""GRIB over a network, read by ranges through fsspec."""

import bisect
import json
import posixpath
import re
import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ._errors import Error
from ._grib_sources import Memory, Source, attached, scan

# Object stores answer slowly, but many requests at once.
_REQUESTS_AT_ONCE = 32
# One request brings the end marker of a message and the headers of the next, which the library reads 1024 bytes of.
_END_MARKER_BYTES = 4
_HEADER_BYTES = 1024
# The library reads a little of a gap, or all of a header, at a time. Anything larger is values, and is not kept.
_MOST_KEPT_BYTES = 64 << 10


class RemoteFile(Source):
    def __init__(self, filesystem: Any, path: str, name: str, size: int) -> None:
        self.name = name
        self.size = size
        self._filesystem = filesystem
        self._path = path
        self._starts: list[int] = []
        self.headers: dict[int, bytes] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return RemoteFile, (self._filesystem, self._path, self.name, self.size)

    def read(self, offset: int, size: int) -> bytes:
        content: bytes = self._filesystem.cat_file(self._path, start=offset, end=offset + size)
        return content

    def read_headers(self, offset: int, size: int) -> bytes:
        with self._lock:
            # A range that starts later but is shorter may hide the one that holds these bytes, so two are tried.
            after = bisect.bisect_right(self._starts, offset)
            for start in self._starts[max(after - 2, 0) : after]:
                if offset + size <= start + len(self.headers[start]):
                    return self.headers[start][offset - start :][:size]
        # The library reads headers first from the end marker before them, and then from their own start.
        content = self.read(offset, min(size + _END_MARKER_BYTES, self.size - offset))
        if size <= _MOST_KEPT_BYTES:
            with self._lock:
                if offset not in self.headers:
                    bisect.insort(self._starts, offset)
                self.headers[offset] = content
        return content[:size]

    def fetch_headers(self, short_names: Collection[str]) -> None:
        """Brings the headers near, so that the scan proper waits for nothing.

        Without an index file each header tells where the next lies, which costs a round trip a message.
        """
        spans = self._listed_messages(short_names)
        if not spans:
            self._scan_for_nothing(None)
            return
        edges = sorted({edge for span in spans for edge in span})
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(self._read_around, edges))
            # Some messages have more headers, after a bitmap or another field.
            list(pool.map(self._scan_for_nothing, ([start] for start, _ in spans)))

    def _read_around(self, edge: int) -> None:
        start = max(edge - _END_MARKER_BYTES, 0)
        self.read_headers(start, min(_HEADER_BYTES, self.size - start))

    def _scan_for_nothing(self, messages: list[int] | None) -> None:
        # The scan proper reports damage. Here it may only mean that the index is another file's.
        with suppress(Error), attached(self, messages=messages) as key:
            scan(key, None, True)

    def _listed_messages(self, short_names: Collection[str]) -> list[tuple[int, int]]:
        """Returns the start and end of the messages in NOAA's or ECMWF's index file, if there is one."""
        lines = self._index_file(self._path + ".idx")
        numbers = sorted({int(offset) for offset in re.findall(rb"^[\d.]+:(\d+):", lines, re.MULTILINE)})
        starts = [offset for offset in numbers if offset < self.size]
        if starts:
            return list(zip(starts, [*starts[1:], self.size], strict=True))
        try:
            lines = self._index_file(posixpath.splitext(self._path)[0] + ".index")
            entries = [json.loads(line) for line in lines.splitlines()]
            spans = [(int(entry["_offset"]), int(entry["_offset"]) + int(entry["_length"])) for entry in entries]
        except (ValueError, KeyError, TypeError):
            return []
        if not _cover(spans, self.size):
            return []
        # This index has ecCodes' names, so the headers of other parameters need not be read at all. A name that it
        # lacks may be a newer one for a field that it has, and then only the headers can tell.
        names = [str(entry.get("param")) for entry in entries]
        if short_names and set(short_names) <= set(names):
            spans = sorted(span for span, name in zip(spans, names, strict=True) if name in short_names)
            self.messages = [start for start, _ in spans]
        return spans

    def _index_file(self, path: str) -> bytes:
        try:
            content: bytes = self._filesystem.cat_file(path)
        except Exception:  # Each file system has errors of its own for a file that is absent or forbidden.
            return b""
        return content


def _cover(spans: list[tuple[int, int]], size: int) -> bool:
    """Reports whether spans follow each other from the start of a file to its end."""
    ordered = sorted(spans)
    return bool(spans) and [0, *(end for _, end in ordered)] == [*(start for start, _ in ordered), size]


def open_remote(filesystem: Any, path: str, name: str) -> Source:
    """Returns a file that is read by ranges, or all its bytes if the server knows nothing of ranges."""
    size = filesystem.size(path)
    if not size:
        return Memory(filesystem.cat_file(path), name)
    remote = RemoteFile(filesystem, path, name, size)
    remote.read_headers(0, min(size, _HEADER_BYTES))
    first = remote.headers[0]
    return Memory(first, name) if len(first) == size else remote
