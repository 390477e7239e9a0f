"""Writes datasets as netCDF-4. libnetcdf defines the file, and h5py then takes the finished chunks."""

import os
import posixpath
import shutil
import uuid
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .._compat.xarray import HDF5_LOCK, combine_locks, define_netcdf
from .._drafts import Draft, try_lock, writer_turn
from .._errors import ArgumentError, Error
from .._filter import compress_variable
from .._targets import Hdf5FileTarget, Hdf5Target
from . import chunking
from .loss import Require, allow_loss
from .packing import packing_is_checked, settle_packing
from .plan import Plan, postponed, run
from .sources import refuse_to_drop, was_opened_from


def unlimited_dimensions(plan: Plan, given: Iterable[Hashable] | None) -> set[Hashable]:
    """Returns those that the caller gave, or else those that the dataset's source had."""
    dims = plan.dataset.dims
    if given is None:
        return {dim for dim in _as_names(plan.dataset.encoding.get("unlimited_dims") or ()) if dim in dims}
    for dim in _as_names(given):
        if dim not in dims:
            raise ArgumentError(f"unlimited_dims names {dim!r}, which is no dimension of the dataset")
    return _as_names(given)


def _as_names(names: Iterable[Hashable]) -> set[Hashable]:
    return {names} if isinstance(names, str) else set(names)


def write_netcdf(
    plans: Sequence[Plan],
    path: str | os.PathLike[str],
    mode: str,
    require: Require,
    force: bool,
    *,
    group: str | None,
    compute: bool,
    format: str | None,
    engine: str | None,
) -> Any:
    """Writes beside the path and renames at the end, so a failure changes nothing, and the source may be the path."""
    if mode not in ("w", "a"):
        raise ArgumentError(f"mode must be 'w' or 'a', not {mode!r}")
    if format not in (None, "NETCDF4") or engine not in (None, "netcdf4", "h5netcdf"):
        raise ArgumentError("gridpress needs the format NETCDF4, and the engine netcdf4 or h5netcdf")
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise PermissionError(f"{target} is not a file that may be overwritten")

    with packing_is_checked():
        for plan in plans:
            settle_packing(plan.dataset, plan.explicit, json=False, may_compute=compute, threads=plan.threads)
        allow_loss(plans, require, force, may_compute=compute)
        for plan in plans:
            _choose_chunks(plan)
        by_group = {posixpath.join((group or "").strip("/"), plan.group).strip("/"): plan for plan in plans}
        draft = Draft(target, f"{uuid.uuid4().hex}.nc")
        with writer_turn(target):
            _check_old_file(by_group, target, replaces=mode == "w")
            draft.start()
            try:
                return _write(by_group, draft, append=mode == "a", compute=compute)
            except BaseException:
                draft.discard()
                raise


def _choose_chunks(plan: Plan) -> None:
    for variable in plan.bulk().values():
        chunks = chunking.asked_for(variable, "chunksizes") or chunking.choose(variable, plan.level, plan.unlimited)
        if plan.is_portable:
            variable.encoding.update(zlib=True, shuffle=True)
        variable.encoding.pop("original_shape", None)  # With this, xarray would drop the chunks.
        variable.encoding["chunksizes"] = tuple(
            chunk if dim in plan.unlimited else max(1, min(chunk, length))
            for chunk, length, dim in zip(chunks, variable.shape, variable.dims, strict=True)
        )


def _check_old_file(plans: dict[str, Plan], path: Path, *, replaces: bool) -> None:
    """Plain xarray refuses to write a file that is open. A rename would not notice, so this looks for HDF5's lock."""
    if not path.exists():
        return
    with try_lock(path, shared=True) as has_no_writer:
        if not has_no_writer:
            raise PermissionError(f"{path} is open for writing: close it first")
    with try_lock(path) as has_no_reader:
        may_be_the_source = not has_no_reader or any(was_opened_from(plan.source, path) for plan in plans.values())
    if replaces and may_be_the_source and h5py.is_hdf5(path):
        refuse_to_drop(_groups_with_variables(path), plans, path)


def _groups_with_variables(path: Path) -> set[str]:
    groups = set()

    def note(name: str, member: Any) -> None:
        if isinstance(member, h5py.Dataset):
            groups.add(posixpath.dirname(name))

    with h5py.File(path) as file:
        file.visititems(note)
    return groups


def _write(plans: dict[str, Plan], draft: Draft, *, append: bool, compute: bool) -> Any:
    exists = draft.target.exists()
    if append and exists:
        shutil.copyfile(draft.target, draft.path)
    for group, plan in plans.items():
        _define(plan, draft.path, group)

    if compute or not any(plan.has_dask_work() for plan in plans.values()):
        run(_fill(plans, draft.path))
        draft.publish()
        return None if compute else postponed([])
    if exists and not append:  # The old file stays until the new one is whole, since the tasks may read from it.
        return postponed(_fill(plans, draft.path), partial(_publish_later, draft))
    # As with plain xarray, the variables are defined at once, so that other calls can add theirs to the same file.
    tasks = _fill(plans, draft.path, published=draft.target)
    draft.publish()
    return postponed(tasks)


def _publish_later(draft: Draft) -> None:
    with writer_turn(draft.target):
        if not draft.path.exists():
            raise Error(f"{draft.target} has been written by another call since this one was made")
        draft.publish()


def _define(plan: Plan, path: Path, group: str) -> None:
    if path.exists():
        _refuse_to_replace_fields(plan, path, group)
    skeleton = plan.skeleton()
    define_netcdf(
        skeleton,
        path,
        group or None,
        without_values=plan.bulk(),
        on_new_variable=partial(_add_filter, plan=plan),
        encoding=plan.given_encodings(skeleton),
        unlimited_dims=plan.unlimited,
    )


def _refuse_to_replace_fields(plan: Plan, path: Path, group: str) -> None:
    import netCDF4

    with HDF5_LOCK, netCDF4.Dataset(path) as file:
        try:
            present: Collection[str] = (file[group] if group else file).variables
        except (IndexError, KeyError):
            return
        for name, variable in plan.dataset.variables.items():
            if name in present and variable.ndim and variable.dims != (name,):
                raise ArgumentError(f"the file already has {name}: drop it from the dataset, or write with mode='w'")


def _add_filter(variable: Any, plan: Plan) -> None:
    is_index = variable.dimensions == (variable.name,)
    if variable.dimensions and not is_index and np.dtype(variable.dtype).kind in "iuf" and not plan.is_portable:
        compress_variable(variable, plan.level)


def _fill(plans: dict[str, Plan], path: Path, published: Path | None = None) -> list[Any]:
    """Writes the bulk variables, and returns the tasks for those that are Dask-backed."""
    dask_lock = _dask_lock(plans.values())
    tasks = []
    with h5py.File(path, "r+") as file:
        for group, plan in plans.items():
            members = file[group or "/"]
            for name, variable in plan.bulk().items():
                # libnetcdf renames a variable that shares its name with a dimension without being its coordinate.
                dataset = members.get(f"_nc4_non_coord_{name}") or members[name]
                if dataset.shape != variable.shape:
                    dataset.resize(variable.shape)
                if variable.chunks:
                    tasks += plan.fill(name, Hdf5FileTarget(dataset, dask_lock, published))
                else:
                    plan.fill(name, Hdf5Target(dataset, HDF5_LOCK))
    return tasks


def _dask_lock(plans: Iterable[Plan]) -> Any:
    """Returns the lock under which Dask's workers, on any machine, write in turn."""
    lazy = [variable.data for plan in plans for variable in plan.bulk().values() if variable.chunks]
    if not lazy:
        return None
    from dask.utils import get_scheduler_lock

    return combine_locks([HDF5_LOCK, get_scheduler_lock(lazy[0])])
