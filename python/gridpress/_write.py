"""Writes whole arrays into h5py and Zarr, coding their chunks in parallel."""

import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import lossy
from ._arrays import encode
from ._blocks import Region, Shape, gather, is_dask, map_blocks, moved, origin_of, region_at, regions, source_chunks
from ._casting import cast_exactly
from ._errors import ArgumentError
from ._library import c_order, number_type
from ._targets import Hdf5Target, Target

Conversion = Callable[[NDArray[Any]], NDArray[Any]]


@dataclass(frozen=True)
class BlockWriter:
    """Stores one block, which shares no shard or chunk with another. It is a function for map_blocks.

    Origins count from the start of the source, which lies at `offset` in the target. Along the `growing` axes, more
    values are expected after the target's end.
    """

    target: Target
    to_stored: Conversion
    loss: lossy.Variable | None
    offset: Shape | None = None
    growing: Collection[int] = ()

    def __call__(self, values: NDArray[Any], origin: Shape) -> None:
        block = self.to_stored(values).astype(self.target.dtype, copy=False)
        if not self.target.takes_streams:
            self._assign(block, origin)
            return
        # Along each axis in turn, the ends that fill only a part of their chunks are cut off and assigned.
        for axis in range(block.ndim):
            start, stop = self._whole_chunks(axis, self._in_target(origin)[axis], block.shape[axis])
            head, block, tail = np.split(block, [start, stop], axis)
            self._assign(head, origin)
            self._assign(tail, _moved_along(origin, axis, stop))
            origin = _moved_along(origin, axis, start)
        self.target.put(list(self._streams(block, origin)))

    def after(self, surveys: Any) -> Any:
        """Returns a Delayed of this writer, whose loss knows the surveys that Dask's tasks will give."""
        from dask.delayed import delayed

        return delayed(self._surveyed, pure=False)(surveys)

    def _surveyed(self, surveys: NDArray[Any]) -> "BlockWriter":
        return replace(self, loss=self.loss and self.loss.surveyed(surveys.flat))

    def _in_target(self, origin: Shape) -> Shape:
        return moved(origin, self.offset) if self.offset else origin

    def _whole_chunks(self, axis: int, first: int, length: int) -> tuple[int, int]:
        """Returns the range of a block along an axis whose chunks hold nothing but the block's values and padding."""
        chunk = self.target.chunks[axis]
        start = min(-first % chunk, length)
        if first + length == self.target.shape[axis] and axis not in self.growing:
            return start, length
        return start, max(start, length - (first + length) % chunk)

    def _assign(self, values: NDArray[Any], origin: Shape) -> None:
        """The host codes exactly, so lossy values are first rounded to a grid, which the exact codec then finds."""
        if not values.size:
            return
        if self.loss:
            values = self.loss.quantize(values, origin)
        self.target.assign(region_at(self._in_target(origin), values.shape), values)

    def _streams(self, block: NDArray[Any], block_origin: Shape) -> Iterator[tuple[Shape, bytes]]:
        for region in regions(block.shape, self.target.chunks):
            origin = moved(block_origin, origin_of(region))
            yield self._in_target(origin), encode_chunk(self.target, self.loss, block[region], origin)


def encode_chunk(target: Target, loss: lossy.Variable | None, chunk: NDArray[Any], origin: Shape) -> bytes:
    """Returns the stream of one chunk. A chunk at the array's edge is padded, as the host would pad it."""
    if chunk.shape != target.chunks:
        padded = np.full(target.chunks, target.fill, target.dtype)
        padded[tuple(map(slice, chunk.shape))] = chunk
        chunk = padded
    if loss:
        return loss.encode(chunk, origin, level=target.level)
    return encode(chunk.view(number_type(chunk.dtype) or chunk.dtype), target.level)


def _moved_along(origin: Shape, axis: int, step: int) -> Shape:
    return (*origin[:axis], origin[axis] + step, *origin[axis + 1 :])


@dataclass(frozen=True)
class BlockSurveyor:
    """Measures one block for a requirement that speaks of the whole variable. It is a function for map_blocks."""

    to_stored: Conversion
    loss: lossy.Variable

    def __call__(self, values: NDArray[Any], origin: Shape) -> Any:
        return self.loss.survey(self.to_stored(values), origin)


def write(dataset: Any, array: Any, require: str | None = None, threads: int | None = None) -> None:
    """Fills an h5py Dataset or Zarr array that uses gridpress, coding its chunks on `threads` threads (default: all).

    `array` has the dataset's shape. It may be a Dask array, or any other that can be sliced. With `require`, values
    may change within that requirement, which is in stored units and is recorded in an attribute. The dataset's fill
    values are kept exactly. The record of a loss in the dataset's earlier values is removed.
    """
    source_attrs = dict(getattr(array, "attrs", {}))
    earlier_loss = lossy.earlier_loss(source_attrs)
    lock = threading.Lock()
    target = _target_of(dataset, lock)
    if isinstance(array, np.ma.MaskedArray) or not hasattr(array, "dtype"):
        array = c_order(array)
    elif not isinstance(array, np.ndarray) and not is_dask(array):
        array = _OneReader(array, lock)
    if array.shape != target.shape:
        raise ArgumentError(f"the array has shape {array.shape}, but the dataset has {target.shape}")
    if not np.can_cast(array.dtype, target.dtype):
        raise TypeError(f"{array.dtype} values may not fit a dataset of {target.dtype}: convert them first")

    to_stored = partial(cast_exactly, dtype=target.dtype)  # netCDF4 unpacks what it reads, to another type
    # An open HDF5 file cannot be sent to other processes.
    scheduling = {"scheduler": "threads", "num_workers": threads} if isinstance(target, Hdf5Target) else {}

    def run(function: Any) -> list[Any]:
        return gather({0: map_blocks(function, array, target.shards, threads)}, **scheduling)[0]

    asked = "lossless" if require is None else require
    # A fill value of zero is what the hosts give when nobody chose one.
    fills = [np.asarray(target.fill).item()] if require is not None and target.fill != 0 else []
    loss = lossy.Variable.plain(asked, target.shape, fills, dict(dataset.attrs))
    if loss.needs_survey:
        loss = loss.surveyed(run(BlockSurveyor(to_stored, loss)))
    if not loss.exact:
        if earlier_loss:
            raise ArgumentError(f"the array is already lossy ({earlier_loss}), and errors would add up")
        # The record comes first, so that a write that fails leaves no lossy value without it.
        _set_record(dataset, loss.text)
        run(BlockWriter(target, to_stored, loss))
        return
    run(BlockWriter(target, to_stored, None))
    requirement = source_attrs.get(lossy.REQUIREMENT_ATTRIBUTE)
    if requirement or lossy.earlier_loss(dict(dataset.attrs)):
        _set_record(dataset, requirement)


def _set_record(dataset: Any, requirement: str | None) -> None:
    """Replaces the attributes that spoke of the dataset's earlier values."""
    for name in lossy.perishable(dict(dataset.attrs)):
        del dataset.attrs[name]
    if requirement:
        dataset.attrs[lossy.REQUIREMENT_ATTRIBUTE] = requirement


class _OneReader:
    """Lets threads slice an array that may not allow it, such as a netCDF4 Variable."""

    def __init__(self, array: Any, lock: threading.Lock) -> None:
        self._array, self._lock = array, lock
        self.dtype, self.shape, self.ndim, self.chunks = array.dtype, array.shape, array.ndim, source_chunks(array)

    def __getitem__(self, region: Region) -> NDArray[Any]:
        with self._lock:
            return c_order(self._array[region])


def _target_of(dataset: Any, lock: threading.Lock) -> Target:
    if hasattr(getattr(dataset, "id", None), "write_direct_chunk"):
        target: Target = Hdf5Target(dataset, lock)
        remedy = "**gridpress.hdf5()"
    elif hasattr(dataset, "store_path") and hasattr(dataset, "serializer"):
        from ._stores.target import ZarrTarget

        target = ZarrTarget(dataset)
        remedy = "a Gridpress codec"
    else:
        raise TypeError(f"expected an h5py Dataset or a Zarr array of zarr-python 3, not {type(dataset).__name__}")
    if not target.uses_gridpress:
        raise ArgumentError(f"{dataset.name} does not use gridpress: create it with {remedy}")
    return target
