"""The parts of zarr-python 3 that gridpress uses and that lie under its private `core` package."""

from collections.abc import AsyncIterator
from typing import Any, TypeVar

import zarr

if zarr.__version__.startswith("2."):
    raise ImportError(
        f"this part of gridpress needs zarr-python 3, and {zarr.__version__} is installed: "
        "there, give gridpress.numcodecs.Gridpress() as an array's compressor"
    )

from zarr.abc.codec import ArrayBytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer, default_buffer_prototype
from zarr.core.common import JSON, parse_named_configuration
from zarr.core.sync import sync
from zarr.storage import LocalStore, StorePath
from zarr.storage._common import make_store_path

__all__ = [
    "JSON",
    "ArrayBytesCodec",
    "ArraySpec",
    "Buffer",
    "NDBuffer",
    "as_buffer",
    "collect",
    "default_buffer_prototype",
    "has_blocking_calls",
    "has_transactions",
    "list_with_details",
    "parse_named_configuration",
    "store_path",
    "sync",
]

Item = TypeVar("Item")


def as_buffer(content: bytes) -> Buffer:
    return default_buffer_prototype().buffer.from_bytes(content)


def collect(items: AsyncIterator[Item]) -> list[Item]:
    """Runs one of a store's listings to its end."""

    async def drain() -> list[Item]:
        return [item async for item in items]

    return sync(drain())


def store_path(store: Any, storage_options: dict[str, Any] | None) -> StorePath:
    """Opens anything that Zarr takes for a store."""
    return sync(make_store_path(store, storage_options=storage_options))


def list_with_details(place: StorePath) -> dict[str, dict[str, Any]]:
    """Returns what fsspec knows of each key below a place in an FsspecStore, from one listing."""
    store: Any = place.store
    root = f"{store.path.rstrip('/')}/{place.path}".rstrip("/")
    store.fs.invalidate_cache()
    found = sync(store.fs._find(root, detail=True))
    return {path.lstrip("/").removeprefix(f"{root.lstrip('/')}/"): details for path, details in found.items()}


def has_blocking_calls(store: Any) -> bool:
    """Reports whether keys can be read and written in the calling thread, as they can locally from zarr 3.1.6 on."""
    return isinstance(store, LocalStore) and hasattr(StorePath, "set_sync")


def has_transactions(store: Any) -> bool:
    """Reports whether the store is Icechunk's, which shows no change until its session is committed.

    Zarr has no way to ask a store this.
    """
    return type(store).__module__.partition(".")[0] == "icechunk"
