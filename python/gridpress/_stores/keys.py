"""Reads, writes and lists many keys of a place at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping

import zarr
from zarr.storage import StorePath

from .._compat.zarr import Buffer, as_buffer, collect, has_blocking_calls, sync
from .places import METADATA_KEYS


def get_many(place: StorePath, keys: Iterable[str]) -> dict[str, Buffer | None]:
    if has_blocking_calls(place.store):
        return {key: (place / key).get_sync() for key in keys}
    contents = {}

    async def get(key: str) -> None:
        contents[key] = await (place / key).get()

    for_each(get, keys)
    return contents


def set_many(place: StorePath, contents: Mapping[str, bytes]) -> None:
    if has_blocking_calls(place.store):
        for key, content in contents.items():
            (place / key).set_sync(as_buffer(content))
        return

    async def put(key: str) -> None:
        await (place / key).set(as_buffer(contents[key]))

    for_each(put, contents)


def copy_many(source: StorePath, target: StorePath, keys: Iterable[str]) -> None:
    """A key that the source lacks is deleted from the target."""

    async def copy(key: str) -> None:
        content = await (source / key).get()
        await ((target / key).delete() if content is None else (target / key).set(content))

    for_each(copy, keys)


def delete_many(place: StorePath, keys: Iterable[str]) -> None:
    for_each(lambda key: (place / key).delete(), keys)


def keys_below(place: StorePath) -> list[str]:
    """Returns the keys at any depth, without the place's own path."""
    prefix = f"{place.path}/" if place.path else ""
    return [key.removeprefix(prefix) for key in collect(place.store.list_prefix(prefix))]


def in_writing_order(keys: Iterable[str]) -> list[list[str]]:
    """Sorts keys into rounds: the chunks, and then the metadata from the deepest nodes to the top one."""
    chunks = []
    metadata_by_depth: dict[int, list[str]] = {}
    for key in keys:
        if key.rpartition("/")[2] in METADATA_KEYS:
            metadata_by_depth.setdefault(key.count("/"), []).append(key)
        else:
            chunks.append(key)
    return [chunks, *(metadata_by_depth[depth] for depth in sorted(metadata_by_depth, reverse=True))]


def for_each(action: Callable[[str], Awaitable[None]], keys: Iterable[str]) -> None:
    """Runs an action on many keys, as many at a time as Zarr's settings allow."""
    remaining = iter(keys)

    async def work() -> None:
        for key in remaining:
            await action(key)

    async def run() -> None:
        # Every worker ends before an error is raised, so that none writes during the caller's clean-up.
        workers = [work() for _ in range(zarr.config.get("async.concurrency") or 1)]
        for outcome in await asyncio.gather(*workers, return_exceptions=True):
            if outcome is not None:
                raise outcome

    sync(run())
