"""Chooses the chunks that a variable is stored in."""

from collections.abc import Collection, Hashable, Sequence
from ctypes import POINTER, c_bool, c_size_t
from math import log, prod
from typing import TYPE_CHECKING

import numpy as np

from .._blocks import MAX_BLOCK_BYTES, Shape, covering, source_chunks
from .._library import Layout, Options, bind

if TYPE_CHECKING:
    import xarray as xr

# A chunk may be this many times deeper or shallower than the library chose, which changes its ratio little.
_NEAR = 2

_choose_chunks = bind("choose_chunks", POINTER(Layout), POINTER(c_bool), POINTER(Options), POINTER(c_size_t))


def _library_choice(shape: Shape, level: str, growing: Sequence[bool] | None = None) -> Shape:
    chunk = (c_size_t * len(shape))()
    unlimited = (c_bool * len(shape))(*growing or ())
    _choose_chunks(Layout.of(np.dtype(np.uint8), shape), unlimited, Options.of(level=level), chunk)
    return tuple(chunk)


def asked_for(variable: "xr.Variable", key: str) -> Shape | None:
    """Returns the chunks in a variable's encoding, unless they merely describe the file that it came from."""
    chunks = variable.encoding.get(key)
    if chunks is None:
        return None
    chunks = (chunks,) * variable.ndim if isinstance(chunks, int) else tuple(map(int, chunks))
    inherited = tuple(variable.encoding.get("preferred_chunks", {}).values())
    return chunks if chunks != inherited and len(chunks) == variable.ndim else None


def choose(variable: "xr.Variable", level: str, unlimited: Collection[Hashable] = ()) -> Shape:
    """Returns the library's choice, or where that would cut across large source chunks, its choice inside one."""
    growing = [dim in unlimited for dim in variable.dims]
    chunks = _library_choice(variable.shape, level, growing)
    source = source_chunks(variable)
    if prod(covering(source, chunks)) * variable.dtype.itemsize <= MAX_BLOCK_BYTES:
        return chunks
    return _library_choice(source, level, growing)


def inside_dask_chunks(variable: "xr.Variable", level: str) -> Shape:
    """Returns chunks that divide a variable's Dask chunks, so that writers of such regions share no chunk."""
    block = source_chunks(variable)
    wanted = _library_choice(block, level)
    return tuple(
        n if whole >= end else _nearest_divisor(whole, n)
        for n, whole, end in zip(wanted, block, variable.shape, strict=True)
    )


def ending_with_the_array(chunks: Shape, shape: Shape) -> Shape:
    """Returns chunks that divide the first axis, if some are near these, so that appends start with a new chunk."""
    if len(shape) < 2 or not shape[0]:
        return chunks
    depth = _nearest_divisor(shape[0], chunks[0])
    is_near = chunks[0] <= depth * _NEAR and depth <= chunks[0] * _NEAR
    return (depth, *chunks[1:]) if is_near else chunks


def _nearest_divisor(whole: int, wanted: int) -> int:
    small = [n for n in range(1, int(whole**0.5) + 1) if whole % n == 0]
    return min([*small, *(whole // n for n in small)], key=lambda n: abs(log(n / wanted)))
