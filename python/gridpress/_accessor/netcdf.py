"""Writes a dataset as netCDF-4. libnetcdf defines the file, and h5py then takes the finished chunks."""

import shutil
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr
from xarray.backends import NetCDF4DataStore
from xarray.backends.locks import HDF5_LOCK, combine_locks

from .._blocks import gather
from .._errors import ArgumentError
from .._filter import compress_variable
from .._targets import Hdf5FileTarget, Hdf5Target
from . import chunking
from .drafts import new_draft, publish
from .plan import Plan


def write_netcdf(
    plan: Plan, path: Path, *, append: bool, group: str | None, unlimited: Collection[Hashable], compute: bool
) -> Any:
    """Writes beside the path and renames at the end, so a failure changes nothing, and the source may be the path."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"the folder {path.parent} does not exist")
    if path.exists() and not path.is_file():
        raise PermissionError(f"{path} is not a file that may be overwritten")
    _choose_chunks(plan, unlimited)
    draft = new_draft(path)
    try:
        if append and path.exists():
            shutil.copyfile(path, draft)
        _define(plan, draft, group, unlimited)
        tasks = _fill(plan, draft, group)
        if not compute:
            from dask.delayed import delayed

            return delayed(_publish_after)(draft, path, list(tasks.values()))
        gather(tasks)
        publish(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    return None


def _publish_after(draft: Path, path: Path, _written: Any) -> None:
    publish(draft, path)


def _choose_chunks(plan: Plan, unlimited: Collection[Hashable]) -> None:
    for variable in plan.bulk().values():
        chunks = chunking.asked_for(variable, "chunksizes") or chunking.choose(variable, plan.level, unlimited)
        variable.encoding.pop("original_shape", None)  # or xarray would drop the chunks
        variable.encoding["chunksizes"] = tuple(
            n if dim in unlimited else max(1, min(n, end))
            for n, end, dim in zip(chunks, variable.shape, variable.dims, strict=True)
        )


class _Store(NetCDF4DataStore):
    """Adds the filter to each new variable of numbers that is no index coordinate."""

    level: str

    def prepare_variable(self, name: str, variable: xr.Variable, *args: Any, **kwargs: Any) -> Any:
        existed = name in self.ds.variables
        if existed and variable.dims != (name,) and variable.ndim:
            raise ArgumentError(f"the file already has {name}: drop it from the dataset, or write with mode='w'")
        target, source = super().prepare_variable(name, variable, *args, **kwargs)
        if not existed and variable.ndim and variable.dims != (name,) and variable.dtype.kind in "iuf":
            compress_variable(self.ds.variables[name], self.level)
        return target, source


class _SmallVariableWriter:
    """Stands in for xarray's ArrayWriter."""

    def __init__(self, skipped: Collection[Hashable]) -> None:
        self._skipped = skipped

    def add(self, source: Any, target: Any) -> None:
        if target.variable_name not in self._skipped:
            target[...] = source


def _define(plan: Plan, path: Path, group: str | None, unlimited: Collection[Hashable]) -> None:
    skeleton = plan.skeleton(lambda shape, dtype: np.broadcast_to(np.zeros((), dtype.newbyteorder("=")), shape))
    store = _Store.open(str(path), mode="a" if path.exists() else "w", group=group)
    store.level = plan.level
    try:
        skeleton.dump_to_store(store, writer=_SmallVariableWriter(plan.bulk()), unlimited_dims=unlimited)
    finally:
        store.close()


def _fill(plan: Plan, path: Path, group: str | None) -> dict[Hashable, Any]:
    bulk = plan.bulk()
    lock = None
    if lazy := [variable.data for variable in bulk.values() if variable.chunks]:
        from dask.utils import get_scheduler_lock

        lock = combine_locks([HDF5_LOCK, get_scheduler_lock(lazy[0])])
    with h5py.File(path, "r+") as file:
        targets = {}
        for name, variable in bulk.items():
            # libnetcdf renames a variable that shares its name with a dimension without being its coordinate.
            members = file[group or "/"]
            dataset = members.get(f"_nc4_non_coord_{name}") or members[name]
            if dataset.shape != variable.shape:
                dataset.resize(variable.shape)
            targets[name] = Hdf5FileTarget(dataset, lock) if variable.chunks else Hdf5Target(dataset, HDF5_LOCK)
        return plan.fill(targets)
