"""Turns what users name a store by into a place, and asks what is there."""

import os
import re
import warnings
from pathlib import Path
from typing import Any, Literal

import zarr
from zarr.storage import FsspecStore, LocalStore, StorePath

from .._compat.zarr import store_path, sync
from .._errors import ArgumentError
from .._store_names import NODE_KEYS, is_url

ZarrFormat = Literal[2, 3]

METADATA_KEYS = (*NODE_KEYS, ".zattrs", ".zmetadata")
# The key of a chunk, in either format.
CHUNK_KEY = re.compile(r"(c|\d+)([./]\d+)*")


def find_place(store: Any, group: str | None = None, storage_options: dict[str, Any] | None = None) -> StorePath:
    """Returns the place of a group, and creates nothing. However a local folder is named, it becomes a LocalStore."""
    if isinstance(store, os.PathLike):
        store = os.fspath(store)
    if isinstance(store, str) and not is_url(store) and "::" not in store:  # fsspec chains URLs with "::".
        if storage_options:
            raise ArgumentError(f"storage_options are for URLs, and {store} is a local path")
        store = LocalStore(Path(store).expanduser().resolve())
    place = StorePath(store) if isinstance(store, LocalStore) else store_path(store, storage_options)
    if isinstance(place.store, FsspecStore) and "file" in protocols(place):
        folder = Path(place.store.path).resolve()
        place = StorePath(LocalStore(folder, read_only=place.read_only), place.path)
    return place / (group or "").strip("/")


def protocols(place: StorePath) -> tuple[str, ...]:
    """Returns the names that fsspec has for the place's kind of file system, if it is reached through fsspec."""
    if not isinstance(place.store, FsspecStore):
        return ()
    names = place.store.fs.protocol
    return (names,) if isinstance(names, str) else tuple(names)


def local_folder(place: StorePath) -> Path | None:
    if not isinstance(place.store, LocalStore):
        return None
    return (place.store.root / place.path).resolve()


def is_empty(place: StorePath) -> bool:
    return sync(place.is_empty())


def has_key(place: StorePath, key: str) -> bool:
    try:
        return sync((place / key).exists())
    except KeyError:  # Icechunk raises this for any key that Zarr format 3 does not have.
        return False


def format_at(place: StorePath) -> ZarrFormat | None:
    """Returns the Zarr format of the array or group at a place, or None if there is neither."""
    if has_key(place, "zarr.json"):
        return 3
    if has_key(place, ".zgroup") or has_key(place, ".zarray"):
        return 2
    return None


def open_group(place: StorePath) -> zarr.Group:
    """Opens a group as it is now, whatever the consolidated metadata says."""
    return zarr.open_group(place, mode="r+", zarr_format=format_at(place), use_consolidated=False)


def nodes_below(group: zarr.Group) -> dict[str, Any]:
    """Returns the arrays and groups at any depth, by their paths from this group."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Object at .* is not recognized")
        return dict(sorted(group.members(max_depth=None), key=lambda member: member[0]))


def create_parents(place: StorePath, zarr_format: ZarrFormat) -> None:
    """Creates the groups above a place that are missing."""
    names = place.path.split("/") if place.path else []
    for depth in range(len(names)):
        parent = StorePath(place.store, "/".join(names[:depth]))
        if format_at(parent) is None:
            # Writing over the same empty group is harmless, so writers of sibling groups may both get here.
            keys: dict[str, Any] = {}
            zarr.create_group(keys, zarr_format=zarr_format)
            for key, content in keys.items():
                sync((parent / key).set(content))


def is_consolidated(place: StorePath) -> bool:
    """Reports whether the root of the place's store has consolidated metadata."""
    root = StorePath(place.store)
    zarr_format = format_at(root)
    if zarr_format is None or not place.store.supports_consolidated_metadata:
        return False
    return zarr.open_group(root, mode="r+", zarr_format=zarr_format).metadata.consolidated_metadata is not None


def consolidate(place: StorePath) -> None:
    """Consolidates the metadata at the root of the place's store, as xarray does."""
    if not place.store.supports_consolidated_metadata:
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Object at .*\.gridpress-(part|lock) is not recognized")
        zarr.consolidate_metadata(place.store, zarr_format=format_at(StorePath(place.store)))
