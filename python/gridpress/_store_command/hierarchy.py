"""Describes the groups and arrays of a store, keeping their metadata as it is written there."""

import json
import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.storage import FsspecStore, StorePath

from .._blocks import Region, Shape
from .._compat.zarr import collect, list_with_details, sync
from .._drafts import DRAFT_ENDING, LOCK_ENDING
from .._errors import DamagedError, UnsupportedError
from .._store_names import NODE_KEYS
from .._stores import places
from .._stores.keys import for_each, keys_below
from .reading import ChunkReader

Document = dict[str, Any]  # the content of zarr.json, .zarray or .zgroup

# Beside an array's metadata, this key holds how the array was stored before, and how many chunks were written.
# An attribute would not do: they are to stay exactly as they were.
RECORD_KEY = ".gridpress"


@dataclass
class Node:
    """A group or an array. The attributes are kept apart in both formats."""

    path: str
    document: Document
    attrs: dict[str, Any]
    is_consolidated: bool = field(default=False, kw_only=True)  # whether a group lists the metadata below it

    def as_keys(self) -> dict[str, bytes]:
        """Returns the node's metadata by its keys."""
        if self.document["zarr_format"] == 3:
            documents = {"zarr.json": self.document | {"attributes": self.attrs}}
        else:
            documents = {".zattrs": self.attrs, ".zarray" if "shape" in self.document else ".zgroup": self.document}
        return {
            posixpath.join(self.path, key): json.dumps(value, indent=2).encode() for key, value in documents.items()
        }


@dataclass
class Array(Node):
    """An array, whose values are read by slicing it. It can be sent to other processes."""

    place: StorePath
    record: dict[str, Any] = field(default_factory=dict)
    values: Any = None  # where the values are, if they are in a file and not at `place`

    @cached_property
    def stored(self) -> Any:
        """The array as zarr-python opens it."""
        try:
            return zarr.Array.from_dict(self.place, json.loads(json.dumps(self.document)))
        except (KeyError, TypeError, ValueError) as error:
            raise UnsupportedError(f"{self.name}: zarr-python cannot open the array: {error}") from None

    @property
    def name(self) -> str:
        """The path, or a stand-in where the whole store is one array."""
        return self.path or "array"

    @property
    def shape(self) -> Shape:
        return tuple(self.document["shape"])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self.stored.dtype
        return dtype

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize

    @property
    def chunks(self) -> Shape:
        """The shape that the values are cheapest to read in."""
        chunks: Shape = self.stored.chunks if self.values is None else self.values.chunks
        return chunks

    @property
    def dims(self) -> tuple[str, ...]:
        """The names of the dimensions. One that has none is "" here."""
        names = self.document.get("dimension_names") or self.attrs.get("_ARRAY_DIMENSIONS") or [""] * self.ndim
        return tuple(name or "" for name in names)

    def chunk_keys(self) -> Iterator[str]:
        """Yields the keys that the array's chunks or shards may have."""
        unit = self.stored.shards or self.stored.chunks
        counts = [-(-length // max(size, 1)) for length, size in zip(self.shape, unit, strict=True)]
        return map(self.stored.metadata.encode_chunk_key, product(*map(range, counts)))

    def __getitem__(self, region: Region) -> NDArray[Any]:
        return np.asarray((self._reader if self.values is None else self.values)[region])

    @cached_property
    def _reader(self) -> ChunkReader:
        return ChunkReader(self.name, self.stored)


@dataclass
class Hierarchy:
    """All that a store holds."""

    name: str  # what the user calls it
    place: StorePath
    zarr_format: places.ZarrFormat
    groups: dict[str, Node] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    consolidated: dict[str, Node] = field(default_factory=dict)  # the nodes as the consolidated metadata has them
    other_keys: list[str] = field(default_factory=list)  # files that are no part of Zarr, such as a README
    file_bytes: int | None = None  # the size of the files that it describes, if it is no real store

    def metadata(self) -> dict[str, bytes]:
        nodes = [*self.groups.values(), *self.arrays.values()]
        return {key: content for node in nodes for key, content in node.as_keys().items()}


def read_hierarchy(name: str, place: StorePath) -> Hierarchy:
    """Goes by the store's own keys, since consolidated metadata may be out of date, unless it cannot list them."""
    zarr_format = places.format_at(place)
    if zarr_format is None:
        raise FileNotFoundError(f"{name} is no Zarr store: it has no zarr.json, .zgroup or .zarray")
    consolidated = _consolidated_nodes(place, zarr_format)
    hierarchy = Hierarchy(name, place, zarr_format, consolidated=consolidated or {})
    paths = [""]
    while paths:
        groups = _read_nodes(hierarchy, paths)
        if can_list(place):
            paths = [posixpath.join(group, child) for group in groups for child in _children(place / group)]
        elif consolidated is None and groups:
            raise UnsupportedError(f"{name} has no consolidated metadata, and its server cannot list what it holds")
        else:
            paths = [path for path in consolidated or () if path and posixpath.dirname(path) in groups]
    for path in consolidated or ():
        if path not in hierarchy.groups and path not in hierarchy.arrays:
            raise DamagedError(f"{name}: the consolidated metadata lists {path}, whose own metadata is missing")
    hierarchy.arrays = dict(sorted(hierarchy.arrays.items()))
    return hierarchy


def can_list(place: StorePath) -> bool:
    return not {"http", "https"} & set(places.protocols(place))


def _children(group: StorePath) -> list[str]:
    names = {name.strip("/") for name in collect(group.store.list_dir(group.path))} - {"", *places.METADATA_KEYS}
    return sorted(name for name in names if not name.endswith((DRAFT_ENDING, LOCK_ENDING)))


def _parse(place: StorePath, content: Any) -> Document | None:
    if content is None:
        return None
    try:
        document = json.loads(content.to_bytes())
    except ValueError as error:
        raise DamagedError(f"{place} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise DamagedError(f"{place} does not hold a JSON object")
    return document


def _consolidated_nodes(root: StorePath, zarr_format: int) -> dict[str, Node] | None:
    key = root / ("zarr.json" if zarr_format == 3 else ".zmetadata")
    document = _parse(key, sync(key.get())) or {}
    if zarr_format == 3:
        document = document.get("consolidated_metadata") or {}
    listed = document.get("metadata")
    if listed is None:
        return None
    if zarr_format == 3:
        return {path: _node(root, path, own, own.get("attributes")) for path, own in listed.items()}
    paths = {posixpath.dirname(key): own for key, own in listed.items() if posixpath.basename(key) in NODE_KEYS}
    return {path: _node(root, path, own, listed.get(posixpath.join(path, ".zattrs"))) for path, own in paths.items()}


def _node(root: StorePath, path: str, document: Document, attrs: dict[str, Any] | None) -> Node:
    own = {key: value for key, value in document.items() if key not in ("attributes", "consolidated_metadata")}
    return Array(path, own, attrs or {}, root / path) if "shape" in own else Node(path, own, attrs or {})


def _read_nodes(hierarchy: Hierarchy, paths: list[str]) -> list[str]:
    """Adds what lies at these paths to the hierarchy, and returns the paths of the groups among them."""
    found: dict[str, Node | None] = {}

    async def read(path: str) -> None:
        found[path] = await _read_node(hierarchy.place, path, hierarchy.zarr_format)

    for_each(read, paths)
    for path in paths:
        node = found[path]
        if isinstance(node, Array):
            hierarchy.arrays[path] = node
        elif node is not None:
            hierarchy.groups[path] = node
        elif can_list(hierarchy.place):
            hierarchy.other_keys += _other_keys(hierarchy, path)
    return [path for path in paths if path in hierarchy.groups]


def _other_keys(hierarchy: Hierarchy, path: str) -> list[str]:
    """Returns the keys at a path that is no node: a file, or a folder of them."""
    if sync((hierarchy.place / path).get()) is not None:
        return [path]
    keys = [f"{path}/{key}" for key in keys_below(hierarchy.place / path)]
    for key in keys:
        if posixpath.basename(key) in NODE_KEYS:
            raise UnsupportedError(f"{hierarchy.name}: {key} lies in no group of Zarr format {hierarchy.zarr_format}")
    return keys


async def _read_node(root: StorePath, path: str, zarr_format: int) -> Node | None:
    place = root / path

    async def document_at(key: str) -> Document | None:
        return _parse(place / key, await (place / key).get())

    if zarr_format == 3:
        document = await document_at("zarr.json")
    else:
        document = await document_at(".zarray") or await document_at(".zgroup")
    if document is None:
        return None
    if document.get("zarr_format") != zarr_format:
        raise DamagedError(f"the metadata of {place} does not say that it is of Zarr format {zarr_format}")
    node = _node(root, path, document, document.get("attributes") if zarr_format == 3 else await document_at(".zattrs"))
    if isinstance(node, Array):
        node.record = await document_at(RECORD_KEY) or {}
    elif zarr_format == 3:
        node.is_consolidated = bool(document.get("consolidated_metadata"))
    else:
        node.is_consolidated = await document_at(".zmetadata") is not None
    return node


class Usage(NamedTuple):
    """What an array takes up. If any of its chunks is written, this changes."""

    chunks: int
    bytes: int
    versions: int  # a hash of the chunks' times or tags
    other_keys: list[str]  # files in the array's folder that are no part of Zarr


def usage(array: Array) -> Usage | None:
    """Returns None where the store cannot be listed."""
    if not can_list(array.place):
        return None
    chunks = size = versions = 0
    other_keys = []
    for name, length, version in _files(array.place):
        if places.CHUNK_KEY.fullmatch(name):
            chunks += 1
            size += length
            versions ^= hash((name, version))
        elif name not in (*places.METADATA_KEYS, RECORD_KEY) and not name.startswith(DRAFT_ENDING):
            other_keys.append(name)
    return Usage(chunks, size, versions, sorted(other_keys))


def _files(place: StorePath) -> Iterator[tuple[str, int, Any]]:
    """Yields each key below a place, with its size and version. Zarr's own calls ask for one size at a time."""
    folder = places.local_folder(place)
    if folder is not None:
        for parent, _, names in os.walk(folder, followlinks=True):
            prefix = f"{parent}/"[len(f"{folder}/") :]
            for name in names:
                status = os.stat(f"{parent}/{name}")  # noqa: PTH116  # A Path for each of millions would be slow.
                yield prefix + name, status.st_size, status.st_mtime_ns
    elif isinstance(place.store, FsspecStore):
        for key, details in list_with_details(place).items():
            yield key, details["size"], details.get("ETag") or details.get("etag")
    else:
        for key in keys_below(place):
            yield key, sync(place.store.getsize((place / key).path)), None
