"""Stored chunks of the HDF5 filter, for readers that take them from a file themselves."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Stream, locate
from ._library import Layout, address, bind
from ._selection import Positions, Selection

# A chunk starts with this where shuffle or fletcher32 ran ahead of the filter.
_ENVELOPE = b"wrap"
FLETCHER32_BYTES = 4


class _Axis(ctypes.Structure):
    """gridpress_axis."""

    _fields_ = (("count", c_size_t), ("start", c_size_t), ("step", c_size_t), ("listed", c_void_p))

    @classmethod
    def of(cls, positions: Positions) -> "_Axis":
        if isinstance(positions, range):
            return cls(len(positions), positions.start, positions.step, None)
        return cls(len(positions), 0, 0, address(positions))


_unfiltered_size = bind("unfiltered_size", c_void_p, c_size_t, POINTER(c_size_t))
_unfilter = bind("unfilter", c_void_p, c_size_t, c_void_p, c_size_t)
_read_chunks = bind("read_chunks", c_void_p, c_void_p, c_size_t, POINTER(Layout), POINTER(_Axis), c_void_p, c_int)


def has_envelope(stored: Stream) -> bool:
    """Tells a chunk that only `unfilter` can decode from one that is a plain stream."""
    return bytes(stored[: len(_ENVELOPE)]) == _ENVELOPE


def unfilter(stored: Stream) -> NDArray[np.uint8]:
    """Does what the filter does on reading. A shuffle or checksum that ran ahead of it remains to be undone."""
    start, stored_size = locate(stored)
    size = c_size_t()
    _unfiltered_size(start, stored_size, size)
    data = np.empty(size.value, np.uint8)
    _unfilter(start, stored_size, address(data), size)
    return data


class Destination:
    """The result of a selection, which several threads may fill at once."""

    def __init__(self, selection: Selection, dtype: np.dtype[Any], chunk_layout: Layout) -> None:
        self.values = np.empty(selection.shape, dtype)
        self._chunk_layout = chunk_layout
        self._selection = selection  # The axes point into its lists.
        self._axes = (_Axis * len(selection.axes))(*map(_Axis.of, selection.axes))

    def decode(self, stored: NDArray[np.uint8], rows: Sequence[tuple[int, ...]], threads: int) -> None:
        """Decodes chunks that follow each other in `stored`. Each row is as gridpress_read_chunks describes it."""
        table = np.array(rows, np.intp)
        _read_chunks(
            address(stored), address(table), len(rows), self._chunk_layout, self._axes, address(self.values), threads
        )
