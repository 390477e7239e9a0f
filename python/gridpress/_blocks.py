"""Runs a function over the blocks of an array: on threads at once, or later as Dask tasks."""

import os
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise, product, starmap
from math import prod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._library import thread_count, unmasked

Shape = tuple[int, ...]
Region = tuple[slice, ...]
BlockFunction = Callable[[NDArray[Any], Shape], Any]  # takes a block's values and its origin
Key = TypeVar("Key")

# A block is at least this large, so that Python's share of the time stays small.
_BLOCK_BYTES = 1 << 21
# A block grows up to this to take in a source's whole chunk, which would otherwise be read many times.
MAX_BLOCK_BYTES = 1 << 28


def regions(shape: Shape, tile: Shape) -> Iterator[Region]:
    """Cuts a shape into tiles, in C order. Those at the edges may be smaller."""
    return product(*([slice(i, min(i + n, end)) for i in range(0, end, n)] for end, n in zip(shape, tile, strict=True)))


def origin_of(region: Region) -> Shape:
    return tuple(part.start for part in region)


def region_at(origin: Shape, shape: Shape) -> Region:
    return tuple(slice(start, start + length) for start, length in zip(origin, shape, strict=True))


def moved(origin: Shape, by: Shape) -> Shape:
    return tuple(start + step for start, step in zip(origin, by, strict=True))


def is_dask(source: Any) -> bool:
    return hasattr(source, "__dask_graph__") and source.__dask_graph__() is not None


def source_chunks(source: Any) -> Shape:
    """Returns the shape that a source is cheapest to read in: all ones if it has no chunks."""
    if is_dask(source):
        return tuple(max(1, *lengths) for lengths in source.chunks)
    if hasattr(source, "encoding"):
        chunks = [source.encoding.get("preferred_chunks", {}).get(dim, 1) for dim in source.dims]
    else:
        chunks = getattr(source, "chunks", None) or [1] * source.ndim
    return tuple(max(1, min(int(np.max(n)), end)) for n, end in zip(chunks, source.shape, strict=True))


def covering(inner: Shape, unit: Shape) -> Shape:
    """Returns the smallest multiple of unit that holds inner."""
    return tuple(-(-n // step) * step for n, step in zip(inner, unit, strict=True))


def block_shape(source: Any, unit: Shape) -> Shape:
    """Returns a multiple of unit that is a fair amount of work."""
    itemsize = max(1, source.dtype.itemsize)
    unit = tuple(unit)
    block = list(covering(source_chunks(source), unit))
    while prod(block) * itemsize > MAX_BLOCK_BYTES and tuple(block) != unit:
        # Each halving has the source's chunks read twice as often, so the block stays as large as it may.
        longest = max(range(len(block)), key=lambda axis: block[axis] // unit[axis])
        block[longest] = -(-block[longest] // unit[longest] // 2) * unit[longest]
    whole = covering(source.shape, unit)
    for axis in reversed(range(len(block))):
        more = max(1, _BLOCK_BYTES // (prod(block) * itemsize))
        block[axis] = max(unit[axis], min(block[axis] * more, whole[axis]))
    return tuple(block)


def _block_lengths(length: int, block: int, unit: int, offset: int) -> Shape:
    """Cuts an axis so that every cut is a multiple of unit once offset is added."""
    cuts = [0, *range(block - offset % unit, length, block), length]
    return tuple(stop - start for start, stop in pairwise(cuts))


def map_blocks(
    function: BlockFunction,
    source: Any,
    unit: Shape | None = None,
    threads: int | None = None,
    offset: Shape | None = None,
) -> Any:
    """Calls function on blocks of a source, with only the blocks in hand in memory. `gather` gives the results.

    The source is a Dask array, an xarray Variable, or any array that threads may slice. No two blocks share a cell of
    a grid of `unit`, on which the source starts at `offset`. For a Dask source, the function may itself be a Delayed.
    """
    if 0 in source.shape:
        return []
    unit = unit or (1,) * source.ndim
    offset = offset or (0,) * source.ndim
    lengths = tuple(map(_block_lengths, source.shape, block_shape(source, unit), unit, offset))
    cuts = [(0, *accumulate(along_axis)) for along_axis in lengths]
    if is_dask(source):
        blocks = getattr(source, "data", source).rechunk(lengths)
        if is_dask(function):
            from dask.graph_manipulation import bind

            # The function may depend on the same source. Reading that anew keeps Dask from holding all of it meanwhile.
            blocks = bind(blocks, function)
        return blocks.map_blocks(
            partial(_boxed, cuts),
            function,
            chunks=(1,) * source.ndim,
            meta=np.empty((0,) * source.ndim, object),
            name=f"gridpress-{uuid.uuid4().hex}",
        )

    def call(region: Region) -> Any:
        return function(np.asarray(source[region]), origin_of(region))

    work = list(product(*(starmap(slice, pairwise(along_axis)) for along_axis in cuts)))
    workers = min(len(work), usable_cores() if threads is None else thread_count(threads))
    if workers == 1:
        return list(map(call, work))
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(call, work))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _boxed(cuts: list[Shape], values: NDArray[Any], function: BlockFunction, block_id: Shape = ()) -> NDArray[Any]:
    """Dask wants an array from each block, so this puts the function's result in an array of one object."""
    origin = tuple(along_axis[index] for along_axis, index in zip(cuts, block_id, strict=True))
    box = np.empty((1,) * len(cuts), object)
    box[(0,) * len(cuts)] = function(unmasked(values), origin)
    return box


def gather(mapped: Mapping[Key, Any], **options: Any) -> dict[Key, list[Any]]:
    """Returns the results of several map_blocks calls, computing Dask's together so that they share their reading."""
    results = dict(mapped)
    pending = {key: tasks for key, tasks in mapped.items() if is_dask(tasks)}
    if pending:
        import dask.base

        boxes = dask.base.compute(*pending.values(), **options)
        results.update((key, list(box.flat)) for key, box in zip(pending, boxes, strict=True))
    return results
