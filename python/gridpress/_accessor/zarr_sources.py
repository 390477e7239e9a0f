"""Finds whether a lazy dataset still reads from a part of a Zarr store, which must then not be deleted."""

import gc
from collections.abc import Iterator
from pathlib import PurePosixPath
from types import FunctionType, ModuleType
from typing import Any

import xarray as xr
import zarr
from zarr.storage import LocalStore


def reads_from(dataset: xr.Dataset, node: Any) -> bool:
    """`node` is a Zarr group or array."""
    return any(_location(array).is_relative_to(_location(node)) for array in _arrays_behind(dataset))


def _arrays_behind(dataset: xr.Dataset) -> Iterator[Any]:
    """Follows references, because neither xarray nor Dask lists what a computation reads."""
    seen = set()
    pending: list[object] = list(dataset.variables.values())
    while pending:
        found = pending.pop()
        if id(found) in seen or isinstance(found, type | ModuleType | FunctionType):
            continue
        seen.add(id(found))
        if isinstance(found, zarr.Array | zarr.AsyncArray):
            yield found
        else:
            pending += gc.get_referents(found)


def _location(node: Any) -> PurePosixPath:
    store = node.store
    if isinstance(store, LocalStore):
        return PurePosixPath((store.root / node.path).resolve())
    return PurePosixPath(getattr(store, "path", None) or str(store), node.path)
