"""The numcodecs codec as a codec of Zarr format 3, under the name that VirtualiZarr gives it.

References to HDF5 chunks need this one, from bytes to bytes, because a shuffle or a checksum may lie between it and the
array. New arrays should use gridpress.zarr.Gridpress.
"""

import asyncio
from dataclasses import dataclass
from math import prod
from typing import Any, Self

from zarr.abc.codec import BytesBytesCodec

from ._compat.zarr import JSON, ArraySpec, Buffer, parse_named_configuration
from .numcodecs import Gridpress

NAME = "numcodecs.gridpress"


@dataclass(frozen=True)
class GridpressBytes(BytesBytesCodec):
    is_fixed_size = False

    level: str = "default"

    @classmethod
    def from_dict(cls, data: dict[str, JSON]) -> Self:
        configuration: Any = parse_named_configuration(data, NAME, require_configuration=False)[1]
        return cls((configuration or {}).get("level", "default"))

    def to_dict(self) -> dict[str, JSON]:
        return {"name": NAME, "configuration": {"level": self.level}}

    def get_config(self) -> Any:
        """VirtualiZarr calls this when it writes references in kerchunk's form."""
        return Gridpress(self.level).get_config()

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size of a stream depends on its values")

    async def _encode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> Buffer:
        values = chunk_data.as_numpy_array()
        dtype = chunk_spec.dtype.to_native_dtype()
        # The bytes come back exactly whatever they are taken for, but they compress best as the array that they are.
        if values.nbytes == prod(chunk_spec.shape) * dtype.itemsize:
            values = values.view(dtype).reshape(chunk_spec.shape)
        stream = await asyncio.to_thread(Gridpress(self.level).encode, values)
        return chunk_spec.prototype.buffer.from_bytes(stream)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> Buffer:
        data = await asyncio.to_thread(Gridpress(self.level).decode, chunk_data.as_numpy_array())
        return chunk_spec.prototype.buffer.from_array_like(data)
