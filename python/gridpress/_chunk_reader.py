"""Takes stored chunks from an h5py dataset, and decodes them on several threads, outside the lock of HDF5."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ._blocks import Shape
from ._chunks import FLETCHER32_BYTES, Destination, has_envelope
from ._compat import h5py as h5py_compat
from ._errors import Error
from ._filter import FILTER_ID
from ._library import Layout, number_type
from ._selection import Selection

# A thread takes chunks of about this many bytes at a time, so that Python's share of the time stays small.
_BATCH_BYTES = 1 << 21


@dataclass(frozen=True)
class Storage:
    """How a dataset's chunks are stored, where they can be decoded without HDF5."""

    dtype: np.dtype[Any]
    chunks: Shape
    enveloped: bool  # whether shuffle or fletcher32 runs ahead of the filter
    trailer: int  # the bytes that fletcher32 appends after the filter; the stream's own checksum stands in for them

    @classmethod
    def of(cls, dataset: Any) -> "Storage | None":
        """Returns None for a dataset that is not of numbers, lacks the filter, or has another compressor too."""
        creation = dataset.id.get_create_plist()
        filters = [creation.get_filter(i)[0] for i in range(creation.get_nfilters())]
        if FILTER_ID not in filters or number_type(dataset.dtype) is None or not h5py_compat.is_stored_as_is(dataset):
            return None
        place = filters.index(FILTER_ID)
        before, after = filters[:place], filters[place + 1 :]
        shuffle, fletcher32 = h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32
        if sorted(before) not in ([], [shuffle], [fletcher32], [shuffle, fletcher32]) or after not in (
            [],
            [fletcher32],
        ):
            return None
        return cls(dataset.dtype, dataset.chunks, bool(before), FLETCHER32_BYTES if after else 0)

    @property
    def chunk_bytes(self) -> int:
        return prod(self.chunks) * self.dtype.itemsize


class ChunkReader:
    """One read. Its threads take turns to fetch a batch of chunks, in the order of the file, and decode at once.

    Whatever else may call the same HDF5 library meanwhile, other than through h5py, must hold `lock`.
    """

    def __init__(self, dataset: Any, storage: Storage, selection: Selection, lock: AbstractContextManager[Any]) -> None:
        self._dataset = dataset
        self._storage = storage
        self._lock = lock
        starts = selection.chunk_starts(storage.chunks)
        self._origins = product(*starts)
        self._chunk_count = prod(map(len, starts))
        self._batch_length = max(1, min(self._chunk_count, _BATCH_BYTES // storage.chunk_bytes))
        # Noise is stored a little larger than it is. HDF5 reads any chunk that passes even this.
        self._room = storage.chunk_bytes + storage.chunk_bytes // 64 + 1024
        self._stopped = threading.Event()
        # Only the width of a value matters for placing it.
        layout = Layout.of(np.dtype(f"u{storage.dtype.itemsize}"), storage.chunks)
        self._destination = Destination(selection, storage.dtype, layout)

    def read(self, threads: int) -> NDArray[Any]:
        batches = -(-self._chunk_count // self._batch_length)
        workers = min(threads, batches)
        if workers == 1:
            self._work(threads)
        elif workers > 1:
            # Threads that find no batch of their own share out the blocks of large chunks.
            each = threads // workers
            with ThreadPoolExecutor(workers - 1) as pool:
                others = [pool.submit(self._work, each) for _ in range(workers - 1)]
                self._work(each)
            for other in others:
                other.result()
        return self._destination.values

    def _work(self, threads: int) -> None:
        stored = np.empty(self._batch_length * self._room, np.uint8)
        try:
            while not self._stopped.is_set() and (rows := self._fetch_batch(stored.data)):
                self._destination.decode(stored, rows, threads)
        except Error as error:
            with self._lock:
                raise type(error)(f"{self._dataset.file.filename}: {self._dataset.name}: {error}") from None
        finally:
            # After a failure or Ctrl-C, this ends the other threads too.
            self._stopped.set()

    def _fetch_batch(self, stored: memoryview) -> list[tuple[int, ...]]:
        """Fills the buffer with the next chunks, and returns a row for each as Destination.decode takes it."""
        rows = []
        offset = 0
        with self._lock, h5py_compat.lock():
            read_direct_chunk = self._dataset.id.read_direct_chunk
            for origin in islice(self._origins, self._batch_length):
                room = stored[offset : offset + self._room]
                size = self._fetch_stored(read_direct_chunk, origin, room)
                is_plain = size <= 0
                if is_plain:
                    size = self._fetch_plain(origin, room)
                rows.append((size, is_plain, *origin))
                offset += size
        return rows

    def _fetch_stored(self, read_direct_chunk: Any, origin: Shape, room: memoryview) -> int:
        """Returns the chunk's size, or 0 if it was never written or did not pass through all the filters."""
        try:
            skipped_filters, chunk = read_direct_chunk(origin, out=room)
        except (OSError, RuntimeError, ValueError):
            return 0  # If the cause is damage, HDF5 will say so when it is asked for the values.
        if skipped_filters or (self._storage.enveloped and not has_envelope(chunk)):
            return 0
        return len(chunk) - self._storage.trailer

    def _fetch_plain(self, origin: Shape, room: memoryview) -> int:
        storage = self._storage
        values = self._dataset[tuple(slice(i, i + n) for i, n in zip(origin, storage.chunks, strict=True))]
        chunk = np.ndarray(storage.chunks, storage.dtype, room)
        chunk[tuple(map(slice, values.shape))] = values
        return storage.chunk_bytes
