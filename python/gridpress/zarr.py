"""The codec for Zarr format 3. Zarr finds it through an entry point, so readers need no import."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._arrays import decode, encode, read_layout
from ._compat.zarr import JSON, ArrayBytesCodec, ArraySpec, Buffer, NDBuffer, parse_named_configuration
from ._errors import ArgumentError, DamagedError, UnsupportedError
from ._filter import level_number
from ._library import number_type

NAME = "gridpress"

# Smaller chunks are coded in the event loop, because a task and a thread for one take longer than coding it.
_TASK_WORTHY_VALUES = 1 << 15


@dataclass(frozen=True)
class Gridpress(ArrayBytesCodec):
    """The serializer of an array of numbers, booleans or times. It is always exact.

    Use it as `zarr.create_array(..., serializer=Gridpress(), compressors=None)`.
    """

    is_fixed_size = False

    level: str = "default"

    def __post_init__(self) -> None:
        level_number(self.level)

    @classmethod
    def from_dict(cls, data: dict[str, JSON]) -> Self:
        configuration: Any = parse_named_configuration(data, NAME, require_configuration=False)[1]
        unknown = set(configuration or ()) - {"level"}
        if unknown:
            raise UnsupportedError(f"the {NAME} codec has no setting {min(unknown)!r}: a later release may")
        return cls(**(configuration or {}))

    def to_dict(self) -> dict[str, JSON]:
        return {"name": NAME, "configuration": {"level": self.level}}

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> Self:
        _stored_type(array_spec)  # This refuses other types when an array is created, also inside shards.
        return self

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size of a stream depends on its values")

    def _encode_sync(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        values = _as_declared(chunk_data.as_numpy_array(), chunk_spec)
        return chunk_spec.prototype.buffer.from_bytes(encode(values, self.level))

    def _decode_sync(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        stream = chunk_data.as_numpy_array()
        found = read_layout(stream)
        wanted = _stored_type(chunk_spec)
        if found.shape != chunk_spec.shape or found.dtype.str[1:] != wanted.str[1:]:
            raise DamagedError(
                f"the chunk holds {found.dtype} of shape {found.shape}, "
                f"but the array's chunks are {wanted} of shape {chunk_spec.shape}"
            )
        values = decode(stream).astype(wanted, copy=False).view(chunk_spec.dtype.to_native_dtype())
        return chunk_spec.prototype.nd_buffer.from_numpy_array(values)

    async def encode(self, chunks_and_specs: Iterable[tuple[NDBuffer | None, ArraySpec]]) -> Iterable[Buffer | None]:
        return await self._code(list(chunks_and_specs), self._encode_sync, super().encode)

    async def decode(self, chunks_and_specs: Iterable[tuple[Buffer | None, ArraySpec]]) -> Iterable[NDBuffer | None]:
        return await self._code(list(chunks_and_specs), self._decode_sync, super().decode)

    async def _code(
        self, batch: list[Any], code_one: Callable[..., Any], code_as_tasks: Callable[..., Any]
    ) -> list[Any]:
        if self.level != "max" and all(prod(spec.shape) < _TASK_WORTHY_VALUES for _, spec in batch):
            return [None if chunk is None else code_one(chunk, spec) for chunk, spec in batch]
        return list(await code_as_tasks(batch))

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        return await asyncio.to_thread(self._encode_sync, chunk_data, chunk_spec)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        return await asyncio.to_thread(self._decode_sync, chunk_data, chunk_spec)


def _as_declared(values: NDArray[Any], spec: ArraySpec) -> NDArray[Any]:
    """Keeps the bits, as Zarr's own serializer does: filters may flatten a chunk, or pass floats on as integers."""
    stored = _stored_type(spec)
    if values.itemsize != stored.itemsize or values.size != prod(spec.shape):
        raise ArgumentError(
            f"a filter gave {values.dtype} of shape {values.shape}, but declares {stored} of shape {spec.shape}"
        )
    return values.astype(values.dtype.newbyteorder(stored.byteorder), copy=False).view(stored).reshape(spec.shape)


def _stored_type(spec: ArraySpec) -> np.dtype[Any]:
    dtype = spec.dtype.to_native_dtype()
    stored = number_type(dtype)
    if stored is None:
        raise TypeError(f"gridpress takes real numbers, booleans and times, not {dtype}: use another serializer")
    return stored
