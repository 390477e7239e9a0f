"""A Zarr array as the target of finished chunks."""

from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zarr import Array, AsyncArray

from .. import numcodecs as format2
from .. import zarr as format3
from .._blocks import Region, Shape
from .._compat.zarr import sync
from .._library import number_type
from .._targets import Streams, Target
from . import shards
from .keys import set_many
from .places import has_key


def codec_settings(level: str, zarr_format: int) -> dict[str, Any]:
    """Returns the keywords of zarr.create_array, or the encoding for xarray, that turn gridpress on."""
    if zarr_format == 2:
        return {"compressors": (format2.Gridpress(level),), "filters": None}
    return {"serializer": format3.Gridpress(level), "compressors": None, "filters": None}


def codecs_of(array: Any) -> list[Any]:
    """Returns the codecs that each chunk passes through."""
    return [*array.filters, *filter(None, [array.serializer]), *array.compressors]


def codec_name(codec: Any) -> str:
    """Returns the name in the metadata, which is the same in both formats."""
    name: str = codec.codec_id if hasattr(codec, "codec_id") else codec.to_dict()["name"]
    return name.removeprefix("numcodecs.")


def gridpress_codec(array: Any) -> format2.Gridpress | format3.Gridpress | None:
    ours = [codec for codec in codecs_of(array) if isinstance(codec, format2.Gridpress | format3.Gridpress)]
    return ours[0] if ours else None


def holds_plain_streams(array: Any) -> bool:
    """Reports whether each stored chunk is just a stream of the array's values."""
    if gridpress_codec(array) is None or len(codecs_of(array)) > 1 or number_type(array.dtype) is None:
        return False
    if array.shards is not None:
        return shards.has_default_index(array)
    return getattr(array.metadata, "order", "C") == "C"


class ZarrTarget(Target):
    """A Zarr array of format 2 or 3, with any codecs."""

    def __init__(self, array: Any) -> None:
        # Zarr would leave out a chunk of any NaN where the fill value is NaN, and of zeros where there is none.
        self._array: Any = Array(AsyncArray(array.metadata, array.store_path, {"write_empty_chunks": True}))
        self._is_sharded = array.shards is not None
        self.dtype = array.dtype
        self.shape = array.shape
        self.chunks = array.chunks
        self.shards = array.shards or array.chunks
        self.fill = 0 if array.fill_value is None else array.fill_value
        self.uses_gridpress = gridpress_codec(array) is not None
        self.level = getattr(gridpress_codec(array), "level", "default")
        self.takes_streams = holds_plain_streams(array)

    def put(self, streams: Streams) -> None:
        contents = self._packed(streams) if self._is_sharded else {self._key(at): stream for at, stream in streams}
        set_many(self._array.store_path, contents)

    def assign(self, region: Region, values: NDArray[Any]) -> None:
        self._array[region] = values

    def has_chunks(self, region: Region) -> bool:
        """Reports whether the store has every chunk or shard of a region that starts with one."""
        origins = product(*(range(part.start, part.stop, size) for part, size in zip(region, self.shards, strict=True)))
        return all(has_key(self._array.store_path, self._key(origin)) for origin in origins)

    def _key(self, origin: Shape) -> str:
        index = tuple(start // length for start, length in zip(origin, self.shards, strict=True))
        key: str = self._array.metadata.encode_chunk_key(index)
        return key

    def _packed(self, streams: Streams) -> dict[str, bytes]:
        """Returns the shards that hold these streams, with the other chunks that they already have."""
        grid = tuple(np.floor_divide(self.shards, self.chunks).tolist())
        by_shard: dict[Shape, dict[int, bytes]] = {}
        for origin, stream in streams:
            inside = np.mod(origin, self.shards)
            shard_origin = tuple((origin - inside).tolist())
            by_shard.setdefault(shard_origin, {})[int(np.ravel_multi_index(inside // self.chunks, grid))] = stream

        packed = {}
        for shard_origin, members in by_shard.items():
            key = self._key(shard_origin)
            is_complete = len(members) == self._chunks_in_shard(shard_origin)
            stored = None if is_complete else sync((self._array.store_path / key).get())
            kept = {} if stored is None else shards.unpack(stored.to_bytes(), grid)
            packed[key] = shards.pack(kept | members, grid)
        return packed

    def _chunks_in_shard(self, origin: Shape) -> int:
        """A shard at the array's edge has fewer than the others."""
        axes = zip(origin, self.shards, self.chunks, self.shape, strict=True)
        return prod(len(range(start, min(start + shard, end), chunk)) for start, shard, chunk, end in axes)
