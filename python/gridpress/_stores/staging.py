"""A store that holds changes in memory until they are committed."""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from zarr import Array, AsyncArray
from zarr.abc.store import ByteRequest, Store
from zarr.storage import MemoryStore, StorePath

from .._compat.zarr import Buffer, default_buffer_prototype
from .._drafts import DRAFT_ENDING, LOCK_ENDING
from .keys import for_each, in_writing_order
from .places import METADATA_KEYS


class StagedStore(Store):
    """Shows a place as the root of a store, with changes that the place itself does not have yet.

    xarray writes metadata and small variables here. Large arrays are written straight to the place, where no reader
    looks for their chunks until `commit` has written the metadata. So a failed or killed write shows nothing.
    """

    supports_writes = True
    supports_deletes = True
    supports_listing = True

    def __init__(self, place: StorePath) -> None:
        super().__init__(read_only=False)
        self._place = place
        self._redirected: dict[str, StorePath] = {}
        self._written: dict[str, Buffer] = {}
        self._deleted: set[str] = set()
        self._read_metadata: dict[str, Buffer | None] = {}
        self._children: dict[str, set[str]] = {}  # the names below each prefix of the written keys

    def redirect(self, path: str, draft: StorePath) -> None:
        """Lets a draft stand in for the array at a path."""
        self._redirected[path] = draft
        self._read_metadata.clear()

    def locate(self, key: str) -> StorePath:
        """Returns where a key or a node really is."""
        for path, draft in self._redirected.items():
            if key == path or key.startswith(f"{path}/"):
                return draft / key.removeprefix(path).lstrip("/")
        return self._place / key

    def unstaged(self, array: Any) -> Any:
        """Returns an array of this store whose chunks go straight to their place."""
        return Array(AsyncArray(array.metadata, self.locate(array.path)))

    def changes_metadata(self) -> bool:
        return any(_is_metadata(key) for key in self._written)

    def commit(self, *, metadata_first: bool = False) -> None:
        """Makes the changes, by default with the metadata last."""

        async def change(key: str) -> None:
            if key in self._deleted:
                await self.locate(key).delete()
            else:
                await self.locate(key).set(self._written[key])

        rounds = in_writing_order([*self._written, *self._deleted])
        for keys in reversed(rounds) if metadata_first else rounds:
            for_each(change, keys)

    def changed_by_others(self) -> list[str]:
        """Returns the metadata that `commit` would write over, though it is no longer what was read."""
        changed = []

        async def compare(key: str) -> None:
            if _content(await self.locate(key).get()) != _content(self._read_metadata[key]):
                changed.append(key)

        for_each(compare, [key for key in self._written if key in self._read_metadata])
        return changed

    def __eq__(self, other: object) -> bool:
        return self is other

    def __str__(self) -> str:
        return str(self._place)

    async def get(self, key: str, prototype: Any = None, byte_range: ByteRequest | None = None) -> Buffer | None:
        prototype = prototype or default_buffer_prototype()
        if key in self._deleted:
            return None
        if key in self._written:
            return await MemoryStore(self._written).get(key, prototype, byte_range)
        if not _is_metadata(key):
            return await self.locate(key).get(prototype, byte_range)
        if key not in self._read_metadata:  # Each is asked for many times, and the place may be far away.
            self._read_metadata[key] = await self.locate(key).get(prototype)
        return self._read_metadata[key]

    async def get_partial_values(
        self, prototype: Any, key_ranges: Iterable[tuple[str, ByteRequest | None]]
    ) -> list[Buffer | None]:
        return [await self.get(key, prototype, byte_range) for key, byte_range in key_ranges]

    async def exists(self, key: str) -> bool:
        return await self.get(key) is not None

    async def set(self, key: str, value: Buffer) -> None:
        self._deleted.discard(key)
        self._written[key] = value
        while key:
            key, _, name = key.rpartition("/")
            self._children.setdefault(key, set()).add(name)

    async def delete(self, key: str) -> None:
        self._written.pop(key, None)
        self._deleted.add(key)

    def list(self) -> AsyncIterator[str]:
        return self.list_prefix("")

    async def list_prefix(self, prefix: str) -> AsyncIterator[str]:
        folder = prefix.rstrip("/")
        place = self.locate(folder)
        keys = {key for key in self._written if key.startswith(prefix)}
        async for key in place.store.list_prefix(f"{place.path}/".lstrip("/")):
            keys.add(f"{folder}/{key.removeprefix(place.path).lstrip('/')}".lstrip("/"))
        for key in keys - self._deleted:
            yield key

    async def list_dir(self, prefix: str) -> AsyncIterator[str]:
        folder = prefix.rstrip("/")
        place = self.locate(folder)
        names = {name async for name in place.store.list_dir(place.path)}
        for name in sorted(names | self._children.get(folder, set())):
            if not name.endswith((DRAFT_ENDING, LOCK_ENDING)):
                yield name


def _is_metadata(key: str) -> bool:
    return key.rpartition("/")[2] in METADATA_KEYS


def _content(buffer: Buffer | None) -> bytes | None:
    return None if buffer is None else buffer.to_bytes()
