"""Reads a Zarr array quickly, and so that damage is an error that names the array."""

import gzip
import zlib
from collections.abc import Callable
from itertools import product
from typing import Any

import numcodecs
import numpy as np
from numpy.typing import NDArray
from zarr import Array, AsyncArray
from zarr.abc.store import ByteRequest
from zarr.storage import StorePath, WrapperStore

from .._blocks import Region, Shape, origin_of
from .._compat.zarr import Buffer
from .._errors import DamagedError, Error
from .._library import number_type
from .._stores.keys import get_many
from .._stores.target import codec_name, codecs_of

# What codecs raise when they are given bytes that they did not write.
_DECODING_ERRORS = (Error, ValueError, TypeError, RuntimeError, EOFError, IndexError, zlib.error, gzip.BadGzipFile)
# The common compressors. Each decodes without its settings, and is the same in both Zarr formats.
_COMPRESSORS = ("blosc", "gzip", "lz4", "zlib", "zstd")
_BLOSC_SIZE_FIELD = slice(12, 16)


class ChunkReader:
    """An array that is read by slicing.

    zarr-python passes every chunk through its one event loop and copies it twice, which takes as long as compressing
    it. So where a chunk is just the values under a common compressor, the calling thread decompresses it.
    """

    def __init__(self, name: str, array: Any) -> None:
        self._name = name
        self._array = array
        codecs = codecs_of(array)
        self._ends_in_blosc = array.shards is None and bool(codecs) and codec_name(codecs[-1]) == "blosc"
        self._decompress = _plain_decompressor(array)
        if self._ends_in_blosc and self._decompress is None:
            self._array = Array(AsyncArray(array.metadata, StorePath(_BloscChecker(array.store), array.path)))

    def __getitem__(self, region: Region) -> NDArray[Any]:
        try:
            if self._decompress is None:
                return np.asarray(self._array[region])
            return self._assemble(region, self._decompress)
        except _DECODING_ERRORS as error:
            where = origin_of(region)
            raise DamagedError(f"{self._name}: the values from {where} cannot be decoded: {error}") from None

    def _assemble(self, region: Region, decompress: Callable[[Any], Any]) -> NDArray[Any]:
        array = self._array
        chunks = array.chunks
        indexes = product(*(range(p.start // n, -(-p.stop // n)) for p, n in zip(region, chunks, strict=True)))
        keys = {array.metadata.encode_chunk_key(index): index for index in indexes}
        values = np.empty([part.stop - part.start for part in region], array.dtype)
        for key, stored in get_many(array.store_path, keys).items():
            in_chunk, in_region = _overlap(keys[key], chunks, region)
            if stored is None:
                values[in_region] = np.zeros((), array.dtype) if array.fill_value is None else array.fill_value
                continue
            if self._ends_in_blosc:
                _check_blosc(key, stored)
            chunk = np.frombuffer(decompress(stored.as_numpy_array()), array.dtype).reshape(chunks)
            if len(keys) == 1:
                return chunk[in_chunk]
            values[in_region] = chunk[in_chunk]
        return values


def _plain_decompressor(array: Any) -> Callable[[Any], Any] | None:
    """Returns the function from a stored chunk to the bytes of its values in C order, if one compressor is all."""
    if array.shards or array.filters or not array.ndim or number_type(array.dtype) is None:
        return None
    if len(array.compressors) != 1 or codec_name(array.compressors[0]) not in _COMPRESSORS:
        return None
    if array.metadata.zarr_format == 2:
        is_plain = array.metadata.order == "C"
    else:
        serializer = array.serializer.to_dict()
        endian = serializer.get("configuration", {}).get("endian", "little")
        is_plain = serializer["name"] == "bytes" and endian == "little" and array.dtype.str[0] != ">"
    return numcodecs.get_codec({"id": codec_name(array.compressors[0])}).decode if is_plain else None


def _overlap(index: Shape, chunks: Shape, region: Region) -> tuple[Region, Region]:
    """Returns the part that a chunk and a region share, counted from the start of each."""
    in_chunk = []
    in_region = []
    for number, length, part in zip(index, chunks, region, strict=True):
        chunk_start = number * length
        start = max(chunk_start, part.start)
        stop = min(chunk_start + length, part.stop)
        in_chunk.append(slice(start - chunk_start, stop - chunk_start))
        in_region.append(slice(start - part.start, stop - part.start))
    return tuple(in_chunk), tuple(in_region)


def _check_blosc(key: str, chunk: Buffer) -> None:
    """Blosc believes the size in a chunk's header, so it would read past the end of one that is cut short."""
    if len(chunk) < max(_BLOSC_SIZE_FIELD.stop, int.from_bytes(chunk[_BLOSC_SIZE_FIELD].to_bytes(), "little")):
        raise DamagedError(f"{key} is cut short")


class _BloscChecker(WrapperStore[Any]):
    async def get(self, key: str, prototype: Any, byte_range: ByteRequest | None = None) -> Buffer | None:
        chunk = await super().get(key, prototype, byte_range)
        if chunk is not None:
            _check_blosc(key, chunk)
        return chunk
