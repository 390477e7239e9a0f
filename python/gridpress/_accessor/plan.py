"""What both file formats share: the dataset that xarray is given, and the writing of its bulk variables."""

import posixpath
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from .._blocks import Shape, gather, is_dask, map_blocks
from .._errors import ArgumentError
from .._filter import level_number
from .._targets import Target
from .._write import BlockWriter
from .packing import Form, is_numeric

if TYPE_CHECKING:
    from .. import lossy

Encodings = Mapping[Hashable, Mapping[str, Any]]

# What a source's encoding may say of its compression, in any of xarray's engines.
_COMPRESSION = {
    *("compression", "compression_opts", "complevel", "shuffle", "fletcher32", "contiguous", "endian"),
    *("zlib", "zstd", "bzip2", "blosc", "blosc_shuffle", "szip", "szip_coding", "szip_pixels_per_block"),
    *("least_significant_digit", "significant_digits", "quantize_mode"),
    *("compressor", "compressors", "serializer", "filters", "codecs"),
}


@dataclass
class Plan:
    """A dataset on its way to one group of a file or a store. A DataTree has a plan for each node."""

    source: xr.Dataset  # as the caller gave it
    dataset: xr.Dataset  # a shallow copy, whose encodings and attributes may be changed
    group: str  # the path from the top group that the call writes, which is "" itself
    level: str
    threads: int | None
    explicit: Collection[Hashable]  # the variables whose encoding the caller gave
    unlimited: Collection[Hashable] = ()
    is_portable: bool = False  # whether a netCDF file gets gzip in place of the filter
    existing: dict[Hashable, Form] = field(default_factory=dict)  # how the store holds the numbers that it already has
    losses: dict[Hashable, "lossy.Variable"] = field(default_factory=dict)
    postponed_surveys: dict[Hashable, Any] = field(default_factory=dict)  # Dask's tasks, under compute=False

    @classmethod
    def start(
        cls, source: xr.Dataset, level: str, encoding: Encodings | None, threads: int | None, group: str = ""
    ) -> "Plan":
        level_number(level)
        dataset = source.copy(deep=False)
        encoding = encoding or {}
        for name in encoding:
            if name not in dataset.variables:
                raise ArgumentError(f"encoding names {name!r}, which the dataset does not have")
        for name, variable in dataset.variables.items():
            if not isinstance(name, str) or not name:
                raise TypeError(f"a variable's name must be a string that is not empty, and one is {name!r}")
            given = encoding.get(name, variable.encoding)
            variable.encoding = {key: value for key, value in given.items() if key not in _COMPRESSION}
        return cls(source, dataset, group, level, threads, set(encoding))

    def path(self, name: Hashable) -> str:
        return posixpath.join(self.group, str(name))

    def form(self, name: Hashable) -> Form:
        return self.existing.get(name) or Form.of(self.dataset.variables[name])

    def is_bulk(self, name: Hashable) -> bool:
        """Reports whether a variable is written block by block. Index coordinates stay readable without gridpress."""
        variable = self.dataset.variables[name]
        return variable.dims not in ((), (name,)) and is_numeric(variable) and not _is_enum(variable)

    def bulk(self) -> dict[Hashable, xr.Variable]:
        return {name: variable for name, variable in self.dataset.variables.items() if self.is_bulk(name)}

    def has_dask_work(self) -> bool:
        return any(variable.chunks for variable in self.bulk().values())

    def skeleton(self) -> xr.Dataset:
        """Returns the dataset with a placeholder for each bulk variable, and the other variables in memory."""
        bulk = self.bulk()
        skeleton = self.dataset.copy(deep=False)
        for name, variable in skeleton.variables.items():
            if name not in bulk:
                variable.load()
            elif name in self.existing:
                variable.data = _never_computed(variable.shape, variable.dtype)
            else:
                stored = Form.of(variable).stored
                variable.data = np.broadcast_to(np.zeros((), stored.dtype.newbyteorder("=")), variable.shape)
                variable.attrs = stored.attrs
                variable.encoding = stored.encoding
        return skeleton

    def given_encodings(self, skeleton: xr.Dataset) -> dict[Hashable, dict[str, Any]]:
        """Returns the `encoding` argument for xarray, which then refuses the keys that it does not know."""
        return {name: skeleton.variables[name].encoding for name in self.explicit}

    def fill(
        self, name: Hashable, target: Target, offset: Shape | None = None, growing: Collection[int] = ()
    ) -> list[Any]:
        """Writes a bulk variable or, if it is Dask-backed, returns the tasks that will."""
        writer = BlockWriter(target, self.form(name).encode, self.losses.get(name), offset, growing)
        if name in self.postponed_surveys:
            writer = writer.after(self.postponed_surveys[name])
        tasks = map_blocks(writer, self.dataset.variables[name], target.shards, self.threads, offset)
        return [tasks] if is_dask(tasks) else []


@lru_cache(maxsize=16)
def _never_computed(shape: Shape, dtype: np.dtype[Any]) -> Any:
    """xarray applies a store's encoding to the values that it is given, which takes no memory if they are Dask's."""
    import dask.array

    return dask.array.empty(shape, dtype=dtype, chunks=-1)


def run(tasks: Iterable[Any]) -> None:
    """Computes what `Plan.fill` returned."""
    gather(dict(enumerate(tasks)))


def postponed(tasks: Iterable[Any], then: Callable[[], None] | None = None) -> Any:
    """Returns the Delayed of a call with compute=False."""
    from dask.delayed import delayed

    return delayed(_finish, pure=False)(list(tasks), then)


def _finish(_written: Any, then: Callable[[], None] | None) -> None:
    if then is not None:
        then()


def _is_enum(variable: xr.Variable) -> bool:
    return "enum" in (getattr(variable.encoding.get("dtype"), "metadata", None) or {})
