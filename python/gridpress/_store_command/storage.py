"""Chooses the codecs and the chunks that an array is rewritten with."""

import json
import posixpath
from dataclasses import replace
from typing import Any

import zarr
from zarr.storage import StorePath

from .._blocks import Shape
from .._errors import ArgumentError
from .._library import number_type
from .._stores.target import codec_name, codec_settings, codecs_of, gridpress_codec
from .hierarchy import Array, Document, Hierarchy
from .options import Options

# A smaller array stays as it is, and so readable without gridpress, since little could be saved.
_SMALL_BYTES = 8 << 10

# The members of an array's metadata that say how its chunks are stored, in each format.
_STORAGE = {2: ("chunks", "compressor", "filters", "order"), 3: ("chunk_grid", "codecs")}

# Other codecs may round, and would then change the values that they were given back.
_LOSSLESS = {
    *("blosc", "bz2", "gzip", "lz4", "lzma", "pcodec", "zlib", "zstd"),
    *("bytes", "shuffle", "transpose"),
    *("adler32", "crc32", "crc32c", "fletcher32"),
}


def can_use_gridpress(array: Array) -> bool:
    """Index coordinates do not, so that any reader can list the store."""
    is_index = bool(array.path) and array.dims == (posixpath.basename(array.path),)
    return array.ndim > 0 and not is_index and number_type(array.dtype) is not None


def check_dimension_names(hierarchy: Hierarchy, options: Options) -> None:
    known = {dim for array in hierarchy.arrays.values() for dim in array.dims} - {""}
    for dim in options.chunks:
        if dim not in known:
            raise ArgumentError(f"{hierarchy.name} has no dimension {dim!r}, but has: {', '.join(sorted(known))}")


def compressed(source: Array, place: StorePath, options: Options, *, is_lossy: bool) -> Array:
    """Returns the array that is to hold the source's values. It has the same document if nothing is to change."""
    from_file = source.values is not None
    is_worthwhile = can_use_gridpress(source) and (source.nbytes >= _SMALL_BYTES or is_lossy or from_file)
    if not is_worthwhile:
        return _moved(source, place, source.document, source.record)
    axes = zip(source.dims, source.stored.chunks, source.shape, strict=True)
    chunks = tuple(max(1, min(options.chunks[dim], end)) if dim in options.chunks else own for dim, own, end in axes)
    shards = source.stored.shards
    if shards is not None:
        shards = tuple(-(-shard // chunk) * chunk for shard, chunk in zip(shards, chunks, strict=True))
    codecs = {} if options.portable else codec_settings(options.level, source.document["zarr_format"])
    record = {key: value for key, value in source.record.items() if key == "source"}
    if not from_file and gridpress_codec(source.stored) is None:
        record = {"source": _storage_of(source.document)}
    return _moved(source, place, _with_storage(source, chunks, shards, codecs), record)


def restored(source: Array, place: StorePath, notes: list[str]) -> Array:
    """Returns the array with the storage that it had before it was compressed, or else with Zarr's default codecs."""
    if gridpress_codec(source.stored) is None:
        return _moved(source, place, source.document, {})
    if "source" in source.record:
        original = _moved(source, place, source.document | source.record["source"], {})
        names = {codec_name(codec) for codec in codecs_of(original.stored)}
        if names <= _LOSSLESS:
            return original
        notes.append(f"{source.name} gets Zarr's default codecs, since {min(names - _LOSSLESS)} may change values")
    return _moved(source, place, _with_storage(source, source.stored.chunks, source.stored.shards, {}), {})


def _moved(source: Array, place: StorePath, document: Document, record: dict[str, Any]) -> Array:
    return replace(source, document=document, attrs=dict(source.attrs), place=place, record=record, values=None)


def _storage_of(document: Document) -> Document:
    return {key: document[key] for key in _STORAGE[document["zarr_format"]] if key in document}


def _with_storage(source: Array, chunks: Shape, shards: Shape | None, codecs: dict[str, Any]) -> Document:
    """zarr-python spells out the storage. The rest of the document, with the fill value, stays as it is written."""
    zarr_format = source.document["zarr_format"]
    keys: dict[str, Any] = {}
    zarr.create_array(
        keys, shape=source.shape, dtype=source.dtype, chunks=chunks, shards=shards, zarr_format=zarr_format, **codecs
    )
    example = json.loads(keys["zarr.json" if zarr_format == 3 else ".zarray"].to_bytes())
    return source.document | _storage_of(example)
