"""Rewrites a Zarr array in a wider type, for new values that its own cannot hold."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray as xr
import zarr
from zarr.core.buffer import default_buffer_prototype
from zarr.core.sync import sync
from zarr.storage import LocalStore

from .._errors import ArgumentError
from .._write import write
from .drafts import publish
from .packing import FILLS, Form, decoded, emptied, find_losses, unpack
from .plan import Plan
from .zarr_new import codec_settings
from .zarr_sources import reads_from

_METADATA_FILES = ("zarr.json", ".zarray")


def _wide_type(stored: xr.Variable, new: xr.Variable) -> np.dtype[Any]:
    return np.result_type(decoded(stored).dtype, new.dtype)


def check_widening(plan: Plan, group: zarr.Group, name: Hashable, stored: xr.Variable, options: dict[str, Any]) -> None:
    problem = f"{name} has values that the store's {stored.dtype} cannot hold exactly"
    if options.get("region") is not None:  # other writers may be at work on the same array
        raise ArgumentError(f"{problem}: create the store without packing, or convert the values first")
    if reads_from(plan.dataset, group[str(name)]):
        raise ArgumentError(f"{problem}, and is still read from there: load it first, or write with mode='w'")
    variable = plan.dataset.variables[name]
    plain = emptied(variable)
    plain.encoding = {"dtype": _wide_type(stored, variable)}
    if find_losses(plan.dataset, {name: Form.of(plain)}, plan.threads):
        raise ArgumentError(f"{problem}, nor can {plain.encoding['dtype']}: convert the values first")


def widen(group: zarr.Group, name: str, stored: xr.Variable, plan: Plan) -> None:
    """Rewrites an array, with the values that readers now see, in a type that also holds the new ones."""
    old: Any = group[name]
    values = decoded(stored)
    unpack(values)
    dtype = _wide_type(stored, plan.dataset.variables[name])
    attributes = {key: old.attrs[key] for key in old.attrs if key in values.attrs or key == "_ARRAY_DIMENSIONS"}
    new = group.create_array(
        f"{name}.widened",
        shape=old.shape,
        dtype=dtype,
        chunks=old.chunks,
        shards=old.shards,
        fill_value=np.nan if dtype.kind == "f" else None,
        dimension_names=getattr(old.metadata, "dimension_names", None),
        attributes={key: value for key, value in attributes.items() if key not in FILLS},
        overwrite=True,
        **codec_settings(plan.level, group.metadata.zarr_format),
    )
    try:
        write(new, values, threads=plan.threads)
    except BaseException:
        sync(new.store_path.delete_dir())
        raise
    if isinstance(group.store, LocalStore):
        publish(group.store.root / new.path, group.store.root / old.path)
    else:
        sync(_move(new.store_path, old.store_path))


async def _move(source: Any, destination: Any) -> None:
    """Other stores cannot rename. The metadata goes first and comes back last, so no reader sees a mixture."""
    for metadata in _METADATA_FILES:
        await (destination / metadata).delete()
    await destination.delete_dir()
    prefix = source.path + "/"
    keys = [key.removeprefix(prefix) async for key in source.store.list_prefix(prefix)]
    for key in sorted(keys, key=lambda key: key in _METADATA_FILES):
        await (destination / key).set(await (source / key).get(default_buffer_prototype()))
    await source.delete_dir()
