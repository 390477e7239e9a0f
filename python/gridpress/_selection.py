"""Turns an index into the positions that it picks along each axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = range | NDArray[np.intp]


@dataclass(frozen=True)
class Selection:
    """Positions that never decrease, for each axis. The result holds all their combinations."""

    axes: list[Positions]
    shape: tuple[int, ...]  # of the result, which lacks the axes that an integer picks from

    def chunk_starts(self, chunks: tuple[int, ...]) -> list[list[int]]:
        """Returns, for each axis, where the chunks start that hold a selected position."""
        return [_chunk_starts(positions, length) for positions, length in zip(self.axes, chunks, strict=True)]


def _chunk_starts(positions: Positions, length: int) -> list[int]:
    if not len(positions):
        return []
    if isinstance(positions, range) and positions.step <= length:
        return list(range(positions[0] - positions[0] % length, positions[-1] + 1, length))
    starts: list[int] = (np.unique(np.asarray(positions) // length) * length).tolist()
    return starts


def select(index: Any, shape: tuple[int, ...]) -> Selection | None:
    """Understands integers, rising slices, `...`, and sorted lists or masks of one axis.

    For any other index, and for one that is out of range, it returns None.
    """
    items = list(index) if isinstance(index, tuple) else [index]
    ellipses = [place for place, item in enumerate(items) if item is Ellipsis]
    implied = len(shape) - (len(items) - len(ellipses))
    if len(ellipses) > 1 or implied < 0:
        return None
    place = ellipses[0] if ellipses else len(items)
    items[place : place + 1] = [slice(None)] * implied

    axes = []
    result_shape = []
    for item, length in zip(items, shape, strict=True):
        positions = _positions(item, length)
        if positions is None:
            return None
        axes.append(positions)
        if isinstance(item, slice) or np.ndim(item):
            result_shape.append(len(positions))
    return Selection(axes, tuple(result_shape))


def _positions(item: Any, length: int) -> Positions | None:
    if isinstance(item, slice):
        positions = range(length)[item]
        return positions if positions.step > 0 else None
    listed = np.asarray(item)
    if listed.dtype == bool and listed.shape == (length,):
        return np.flatnonzero(listed)
    if listed.dtype.kind not in "iu" or listed.ndim > 1 or np.any((listed < -length) | (listed >= length)):
        return None
    listed = np.atleast_1d(listed).astype(np.intp) % max(length, 1)
    return listed if np.all(listed[1:] >= listed[:-1]) else None
