"""Describes GRIB files as the store that they are to become.

The library gives every variable in its stored form already. So xarray has nothing to encode here, and importing it
would take as long as converting a small run.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.storage import MemoryStore, StorePath

from .._accessor import chunking
from .._blocks import Shape
from .._grib_arrays import Description, Fields, Places, describe, stored_type, values_of
from .._grib_opening import KeyFilter, fetch, open_sources
from .._store_names import is_url
from .._stores.places import ZarrFormat
from ..files import compress_file
from .hierarchy import Hierarchy, read_hierarchy
from .options import Options
from .results import Result

# The times of many appended runs share a chunk, since xarray reads them all to open a store.
_TIMES_IN_A_CHUNK = 4096


def describe_grib(names: Sequence[str], zarr_format: ZarrFormat, level: str) -> Hierarchy:
    """Writes the groups and the small coordinates to a store in memory. The rest is read from the files later."""
    sources = open_sources(names, KeyFilter(None), None)
    datasets = describe(sources, KeyFilter(None), for_store=True)
    place = StorePath(MemoryStore())
    root = zarr.create_group(place, zarr_format=zarr_format)
    in_files: dict[str, Fields | Places] = {}
    for path, dataset in datasets.items():
        group = root.create_group(path) if path else root
        group.update_attributes(dict(dataset["attributes"]))
        for one in (*dataset["variables"], *(dataset["coordinates"] or ())):
            if one["values"] is not None:
                _write_coordinate(group, one)
                continue
            values: Fields | Places
            if "fields" in one:
                values = Fields(sources, one, stored_type(one))
            else:
                values = Places(sources, dataset, one, rounded=True)
            array = _create_array(group, one, values.dtype, _chunks(values, level))
            in_files[array.path] = values
    hierarchy = read_hierarchy(names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more", place)
    for path, values in in_files.items():
        hierarchy.arrays[path].values = values
    hierarchy.groups[""].is_consolidated = True
    hierarchy.file_bytes = sum(source.stored_size for source in sources)
    return hierarchy


def fetch_and_compress(names: Sequence[str], output: str, options: Options) -> Result:
    """Makes one netCDF file of GRIB files of which some are URLs. It needs every field, so they are fetched whole."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [
            fetch(name, Path(folder, str(index)), options.storage_options) if is_url(name) else name
            for index, name in enumerate(names)
        ]
        given = ("level", "require", "chunks", "portable", "threads", "force", "dry_run")
        result = compress_file(paths, output, **{name: getattr(options, name) for name in given})
    return result | {"input": names[0]}


def _write_coordinate(group: zarr.Group, described: Description) -> None:
    values = values_of(described)
    chunks = (_TIMES_IN_A_CHUNK,) if described["name"] == "time" else values.shape
    _create_array(group, described, values.dtype, chunks)[...] = values


def _create_array(group: zarr.Group, described: Description, dtype: np.dtype[Any], chunks: Shape) -> Any:
    """Names the dimensions where xarray looks for them in each format."""
    attributes = dict(described["attributes"])
    is_format_2 = group.metadata.zarr_format == 2
    if is_format_2:
        attributes["_ARRAY_DIMENSIONS"] = described["dims"]
    return group.create_array(
        described["name"],
        shape=tuple(described["shape"]),
        dtype=dtype,
        chunks=chunks,
        # In format 2 xarray takes a fill value for a missing one, so integers must have none.
        fill_value=np.nan if dtype.kind == "f" else None,
        dimension_names=None if is_format_2 else described["dims"],
        attributes=attributes,
        config={"write_empty_chunks": True},
    )


def _chunks(values: Any, level: str) -> Shape:
    """Returns the library's choice, made to divide the array if it nearly does, since Zarr pads the last chunk."""
    chunks = chunking.choose(values, level)
    for axis in range(len(chunks)):
        chunks = chunks[:axis] + chunking.ending_with_the_array(chunks[axis:], values.shape[axis:])
    return chunks
