"""Writes whole arrays into h5py and Zarr, coding their chunks in parallel."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import encode
from ._blocks import Region, Shape, gather, is_dask, map_blocks, origin_of, regions, source_chunks
from ._casting import cast_exactly
from ._errors import ArgumentError
from ._library import c_order, number_type
from ._targets import Hdf5Target, Target, ZarrTarget

if TYPE_CHECKING:
    from . import lossy

Conversion = Callable[[NDArray[Any]], NDArray[Any]]


@dataclass(frozen=True)
class BlockWriter:
    """Stores one block of whole chunks. It is a function for map_blocks."""

    target: Target
    to_stored: Conversion
    loss: "lossy.Variable | None"

    def __call__(self, values: NDArray[Any], origin: Shape) -> None:
        stored = self.to_stored(values).astype(self.target.dtype, copy=False)
        if self.target.takes_streams:
            self.target.put(list(self._streams(stored, origin)))
            return
        if self.loss:
            stored = self.loss.quantize(stored, origin)  # onto a grid, which the exact codec then finds
        self.target.assign(tuple(slice(i, i + n) for i, n in zip(origin, stored.shape, strict=True)), stored)

    def _streams(self, block: NDArray[Any], block_origin: Shape) -> Iterator[tuple[Shape, bytes]]:
        target = self.target
        for region in regions(block.shape, target.chunks):
            origin = tuple(a + b for a, b in zip(block_origin, origin_of(region), strict=True))
            chunk = block[region]
            if chunk.shape != target.chunks:
                padded = np.full(target.chunks, target.fill, target.dtype)
                padded[tuple(map(slice, chunk.shape))] = chunk
                chunk = padded
            if self.loss:
                yield origin, self.loss.encode(chunk, origin, level=target.level)
            else:
                yield origin, encode(chunk.view(number_type(chunk.dtype) or chunk.dtype), target.level)


@dataclass(frozen=True)
class BlockSurveyor:
    """Measures one block for a requirement that speaks of the whole variable. It is a function for map_blocks."""

    to_stored: Conversion
    loss: "lossy.Variable"

    def __call__(self, values: NDArray[Any], origin: Shape) -> Any:
        return self.loss.survey(self.to_stored(values), origin)


def write(dataset: Any, array: Any, require: str | None = None, threads: int | None = None) -> None:
    """Fills an h5py Dataset or Zarr array that uses gridpress, coding its chunks on `threads` threads (default: all).

    `array` has the dataset's shape. It may be a Dask array, or any other that can be sliced. With `require`, values
    may change within that requirement, which is in stored units and is recorded in an attribute. The dataset's fill
    values are kept exactly.
    """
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
        return gather({0: map_blocks(function, array, target.chunks, threads)}, **scheduling)[0]

    loss = None
    if require is not None:
        from . import lossy

        loss = lossy.Variable.plain(require, target.shape, missing=_fill_values(dataset, target))
        if loss.needs_survey:
            loss = loss.surveyed(run(BlockSurveyor(to_stored, loss)))
        if loss.text != "lossless":
            dataset.attrs[lossy.REQUIREMENT_ATTRIBUTE] = loss.text
    run(BlockWriter(target, to_stored, loss))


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
        return Hdf5Target(dataset, lock)
    if hasattr(dataset, "store_path") and hasattr(dataset, "serializer"):
        return ZarrTarget(dataset)
    raise TypeError(f"expected an h5py Dataset or a Zarr array, not {type(dataset).__name__}")


def _fill_values(dataset: Any, target: Target) -> list[float]:
    """A fill value of zero is left out: it is what the hosts give when nobody chose one."""
    declared = [np.ravel(dataset.attrs.get(name, [])) for name in ("_FillValue", "missing_value")]
    fills = [value for values in declared if values.dtype.kind in "iuf" for value in values.tolist()]
    if target.fill != 0:
        fills.append(np.asarray(target.fill).item())
    return [fill for fill in fills if np.isfinite(fill)]
