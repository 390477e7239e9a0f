"""Reads a Zarr array so that damage is an error that names the array."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zarr import Array, AsyncArray
from zarr.abc.store import ByteRequest
from zarr.storage import StorePath, WrapperStore

from .._blocks import Region, origin_of
from .._compat.zarr import Buffer
from .._errors import DamagedError, Error
from .._stores.target import codec_name, codecs_of

# What codecs raise when they are given bytes that they did not write.
_DECODING_ERRORS = (Error, ValueError, TypeError, RuntimeError, EOFError, IndexError, zlib.error)
_BLOSC_SIZE_FIELD = slice(12, 16)


class ChunkReader:
    """An array that is read by slicing."""

    def __init__(self, name: str, array: Any) -> None:
        self._name = name
        self._array = array
        codecs = codecs_of(array)
        if array.shards is None and codecs and codec_name(codecs[-1]) == "blosc":
            self._array = Array(AsyncArray(array.metadata, StorePath(_BloscChecker(array.store), array.path)))

    def __getitem__(self, region: Region) -> NDArray[Any]:
        try:
            return np.asarray(self._array[region])
        except _DECODING_ERRORS as error:
            raise DamagedError(
                f"{self._name}: the values from {origin_of(region)} cannot be decoded: {error}"
            ) from None


class _BloscChecker(WrapperStore[Any]):
    """Blosc believes the size in a chunk's header, so it would read past the end of one that is cut short."""

    async def get(self, key: str, prototype: Any, byte_range: ByteRequest | None = None) -> Buffer | None:
        chunk = await super().get(key, prototype, byte_range)
        if chunk is not None and len(chunk) < int.from_bytes(chunk[_BLOSC_SIZE_FIELD].to_bytes() or b"\xff", "little"):
            raise DamagedError(f"{key} is cut short")
        return chunk
