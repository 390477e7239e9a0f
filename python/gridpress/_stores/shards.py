"""Packs finished streams into a shard, as the specification of Zarr's `sharding_indexed` codec lays one out.

Zarr's own pipeline takes only values, which it would code exactly, so it cannot store a lossy stream.
"""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from numcodecs import CRC32C

from .._errors import DamagedError

_ABSENT = 2**64 - 1  # the offset and the size of a chunk that the shard does not have
_INDEX_CODECS = [{"name": "bytes", "configuration": {"endian": "little"}}, {"name": "crc32c"}]
_ENTRY_BYTES = 16
_CHECKSUM_BYTES = 4


def has_default_index(array: Any) -> bool:
    """Reports whether a sharded array has the one kind of index that this module reads and writes."""
    settings = array.metadata.codecs[0].to_dict()["configuration"]
    return list(settings["index_codecs"]) == _INDEX_CODECS and settings["index_location"] == "end"


def pack(streams: Mapping[int, bytes], grid: tuple[int, ...]) -> bytes:
    """Returns the shard of these streams. They are numbered in C order, on the grid of the shard's chunks."""
    index = np.full((prod(grid), 2), _ABSENT, "<u8")
    numbers = sorted(streams)
    offset = 0
    for number in numbers:
        index[number] = offset, len(streams[number])
        offset += len(streams[number])
    return b"".join([*(streams[number] for number in numbers), bytes(CRC32C().encode(index.tobytes()))])


def unpack(shard: bytes, grid: tuple[int, ...]) -> dict[int, bytes]:
    """The inverse of pack."""
    try:
        entries = CRC32C().decode(shard[-(prod(grid) * _ENTRY_BYTES + _CHECKSUM_BYTES) :])
    except (RuntimeError, ValueError) as error:
        raise DamagedError(f"a shard's index is damaged: {error}") from None
    index = np.frombuffer(entries, "<u8").reshape(-1, 2).tolist()
    return {number: shard[offset : offset + size] for number, (offset, size) in enumerate(index) if offset != _ABSENT}
