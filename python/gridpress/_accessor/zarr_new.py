"""Writes a dataset as a new Zarr group."""

import shutil
from collections.abc import Collection, Hashable
from contextlib import suppress
from pathlib import Path, PosixPath
from typing import Any

import dask.array
import numpy as np
import xarray as xr
import zarr
from dask.delayed import delayed
from zarr.core.sync import sync
from zarr.storage import LocalStore

from .. import numcodecs as format2
from .. import zarr as format3
from .._blocks import gather
from .._errors import ArgumentError
from .._targets import ZarrTarget
from . import chunking
from .drafts import new_draft, publish
from .plan import Plan
from .zarr_sources import reads_from


def open_group(store: Any, options: dict[str, Any]) -> zarr.Group:
    """Opens the group that xarray's to_zarr writes with these options."""
    return zarr.open_group(
        store,
        mode="r+",
        path=options.get("group"),
        storage_options=options.get("storage_options"),
        use_consolidated=False,
    )


def codec_settings(level: str, zarr_format: int) -> dict[str, Any]:
    if zarr_format == 2:
        return {"compressors": (format2.Gridpress(level),), "filters": None}
    return {"serializer": format3.Gridpress(level), "compressors": None, "filters": None}


def choose_storage(plan: Plan, options: dict[str, Any], compute: bool, existing: Collection[Hashable] = ()) -> None:
    """Puts the codec and the chunks in the encoding of each new variable."""
    zarr_format = options.get("zarr_format") or zarr.config.get("default_zarr_format")
    bulk = plan.bulk()
    for name, variable in plan.dataset.variables.items():
        encoding = variable.encoding
        if name in existing:
            continue
        chunks = chunking.asked_for(variable, "chunks")
        if chunks is None and name not in plan.explicit:
            encoding.pop("chunks", None)
            encoding.pop("shards", None)
        if name in bulk:
            # Level max needs whole planes, unless this is a template that others fill region by region.
            if chunks is None and variable.chunks and not (plan.level == "max" and compute):
                chunks = chunking.inside_dask_chunks(variable, plan.level)
            encoding["chunks"] = chunks or chunking.choose(variable, plan.level)
            encoding.update(codec_settings(plan.level, zarr_format))
        elif "units" not in encoding and _is_whole_seconds(variable):
            # xarray would take the coarsest unit that fits these times, which appended ones may not fit.
            encoding.update(units="seconds since 1970-01-01", dtype=np.dtype(np.int64))


def _is_whole_seconds(variable: xr.Variable) -> bool:
    if variable.dtype.kind != "M" or variable.chunks:
        return False
    return np.array_equal(variable.values.astype("M8[s]"), variable.values)


def write_new(plan: Plan, store: Any, compute: bool, options: dict[str, Any]) -> Any:
    """Writes a local store beside its path and renames it, so a failure changes nothing, and it may be the source."""
    choose_storage(plan, options, compute)
    path = _replaceable_folder(store, options)
    if path is None or not compute:
        _refuse_own_source(plan, store, options)
        return _write(plan, store, compute, options)
    draft = new_draft(path)
    try:
        _write(plan, draft, compute, options)
        publish(draft, path)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    return None


def _replaceable_folder(store: Any, options: dict[str, Any]) -> Path | None:
    if isinstance(store, LocalStore) and not store.read_only:
        store = store.root
    is_local = isinstance(store, PosixPath) or (isinstance(store, str) and "://" not in store and "::" not in store)
    if not is_local or options.get("group"):
        return None
    path = Path(store).expanduser().resolve()
    return path if not path.exists() or (options.get("mode") == "w" and path.is_dir() and not path.is_mount()) else None


def _refuse_own_source(plan: Plan, store: Any, options: dict[str, Any]) -> None:
    """mode="w" deletes the group at once, and chunks that are gone read as fill values."""
    with suppress(FileNotFoundError):
        if options.get("mode") == "w" and reads_from(plan.dataset, open_group(store, options)):
            raise ArgumentError(
                "the dataset still reads from the group that it would replace: load it first, or write elsewhere"
            )


def _write(plan: Plan, store: Any, compute: bool, options: dict[str, Any]) -> Any:
    skeleton = plan.skeleton(lambda shape, dtype: dask.array.empty(shape, dtype=dtype, chunks=-1))
    skeleton.to_zarr(store, compute=False, **{**options, "safe_chunks": False, "align_chunks": False})
    group = open_group(store, options)
    try:
        tasks = plan.fill({name: ZarrTarget(group[str(name)]) for name in plan.bulk()})
        if not compute:
            return delayed(_nothing)(list(tasks.values()))
        gather(tasks)
    except BaseException:
        _remove(group)  # chunks that were never written would read as fill values
        raise
    return None


def _nothing(_written: Any) -> None:
    pass


def _remove(group: zarr.Group) -> None:
    if group.store.supports_deletes:
        sync(group.store_path.delete_dir())
