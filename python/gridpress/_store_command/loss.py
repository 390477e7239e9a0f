"""Gives a store's arrays their requirements."""

import base64
import posixpath
import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import zarr
from zarr.storage import StorePath

from .. import lossy
from .._blocks import Region, origin_of
from .hierarchy import Array, Hierarchy, read_hierarchy
from .storage import can_use_gridpress
from .workers import Job, Workers


def resolve(source: Hierarchy, require: Sequence[str] | Mapping[str, str], force: bool) -> dict[str, lossy.Variable]:
    """Returns the arrays that may lose, by their paths."""
    if not require:
        return {}
    resolved = lossy.resolve({array.name: _describe(array) for array in source.arrays.values()}, require, force)
    may_lose = {path: array for path, array in source.arrays.items() if can_use_gridpress(array) and array.nbytes}
    return {path: resolved[array.name] for path, array in may_lose.items() if array.name in resolved}


def _describe(array: Array) -> lossy.Description:
    attrs = dict(array.attrs)
    if array.dtype.kind in "iuf":
        fills = np.ravel(_declared_fill(attrs.pop("_FillValue", []))).tolist()
        # In format 3 every array has a fill value, so zero there says nothing. In format 2, readers mask it.
        if array.stored.fill_value is not None and (array.stored.fill_value != 0 or array.document["zarr_format"] == 2):
            fills.append(array.stored.fill_value.item())
        if fills:
            attrs["_FillValue"] = fills
    dims = [dim or f"{array.name} axis {axis}" for axis, dim in enumerate(array.dims)]
    return lossy.Description(array.dtype, dims, array.shape, attrs)


def _declared_fill(attribute: Any) -> Any:
    """xarray writes a float's _FillValue as the Base64 of a little-endian float64. Others write a number, or "NaN"."""
    if not isinstance(attribute, str):
        return [] if attribute is None else attribute
    return struct.unpack("<d", base64.b64decode(attribute))[0] if attribute.endswith("=") else float(attribute)


def survey(
    source: Hierarchy, losses: Mapping[str, lossy.Variable], workers: Workers, needs: tuple[StorePath, ...]
) -> dict[str, lossy.Variable]:
    """Reads the arrays whose requirements speak of the whole. Those that must then stay exact are left out."""
    jobs = {
        path: Job(partial(survey_block, source.arrays[path], loss), source.arrays[path], source.arrays[path].chunks)
        for path, loss in losses.items()
        if loss.needs_survey
    }
    workers.expect(sum(job.array.nbytes for job in jobs.values()))
    surveyed = dict(losses) | {path: losses[path].surveyed(parts) for path, parts in workers.run(jobs, needs).items()}
    return {path: loss for path, loss in surveyed.items() if not loss.exact}


def survey_block(array: Array, loss: lossy.Variable, region: Region) -> Any:
    return loss.survey(array[region], origin_of(region))


def record(loss: lossy.Variable, array: Array) -> None:
    """Makes an array's attributes tell of its loss."""
    loss.record(array.attrs)
    array.attrs.update({key: value.item() for key, value in array.attrs.items() if isinstance(value, np.generic)})


def containers(losses: Mapping[str, lossy.Variable], source: Hierarchy) -> Iterable[Array]:
    """Yields the scalar arrays that the attributes of lossy ones refer to, if the store lacks them."""
    for path, loss in losses.items():
        for name, attrs in loss.containers.items():
            container_path = posixpath.join(posixpath.dirname(path), name)
            if not path or container_path in source.arrays:
                continue
            place = StorePath(zarr.storage.MemoryStore())
            if source.zarr_format == 2:
                settings: dict[str, Any] = {"attributes": attrs | {"_ARRAY_DIMENSIONS": []}, "fill_value": None}
            else:
                settings = {"attributes": attrs, "dimension_names": []}
            zarr.create_array(place, shape=(), dtype="i4", zarr_format=source.zarr_format, **settings)
            container = read_hierarchy(name, place).arrays[""]
            container.path = container_path
            yield container
