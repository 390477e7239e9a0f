"""Writes one dataset to one Zarr group. xarray checks and defines it, and the bulk variables are then filled."""

import re
from collections.abc import Hashable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
import zarr
from zarr.storage import StorePath

from .._blocks import Shape
from .._compat.xarray import define_zarr, zarr_variables
from .._compat.zarr import has_transactions, sync
from .._drafts import try_lock
from .._errors import ArgumentError
from .._stores import places
from .._stores.keys import keys_below
from .._stores.staging import StagedStore
from .._stores.target import ZarrTarget, codec_settings
from .._targets import Target
from . import chunking, zarr_fit
from .loss import record_in_store
from .packing import decoded, settle_packing
from .plan import Plan
from .zarr_widen import widen

# A LocalStore writes a chunk under this ending first.
_UNFINISHED = re.compile(r"\.\w+\.partial$")


@dataclass(frozen=True)
class Request:
    """What a call of to_zarr asks of every group."""

    mode: str  # "a", "a-" or "r+": a new group is added to an empty draft
    zarr_format: places.ZarrFormat
    append_dim: Hashable | None
    region: Any
    is_template: bool  # whether Dask-backed variables get their values later
    options: dict[str, Any]  # xarray's other keywords


class GroupWriter:
    """Making one settles how each variable is stored. Then come `define` and `fill`.

    What must be undone after a failure, or put in place after a success, is left on `stack`.
    """

    def __init__(self, plan: Plan, staged: StagedStore, request: Request, stack: ExitStack) -> None:
        self._plan = plan
        self._staged = staged
        self._request = request
        self._stack = stack
        self._arrays: dict[Hashable, Any] = {}
        self._offsets: dict[Hashable, Shape] = {}
        # A node of a tree that lacks the dimension is written as if nothing were appended.
        self._append_dim = request.append_dim if request.append_dim in plan.dataset.dims else None

        self._stored = self._stored_variables()
        zarr_fit.adopt_storage(plan, self._stored, self._append_dim)
        for name in zarr_fit.misfits(plan):
            self._widen(name)
        spared = {*plan.explicit, *self._stored}
        settle_packing(plan.dataset, spared, json=True, may_compute=not request.is_template, threads=plan.threads)

    def _group(self) -> zarr.Group:
        return places.open_group(StorePath(self._staged, self._plan.group))

    def _stored_variables(self) -> dict[Hashable, xr.Variable]:
        """Returns, undecoded and unread, the group's variables that the dataset also has."""
        if places.format_at(StorePath(self._staged, self._plan.group)) is None:
            return {}
        stored = zarr_variables(self._group())
        return {name: variable for name, variable in stored.items() if name in self._plan.dataset.variables}

    def _widen(self, name: Hashable) -> None:
        plan, request = self._plan, self._request
        problem = f"{name} has values that the store's {self._stored[name].dtype} cannot hold exactly"
        # Other writers may be at work on a region's array or a template's.
        may_be_shared = request.region is not None or request.mode == "r+" or request.is_template
        if may_be_shared or not plan.is_bulk(name) or has_transactions(self._staged.locate("").store):
            raise ArgumentError(f"{problem}: create the store without packing, or convert the values first")
        draft = widen(plan, name, self._staged.unstaged(self._group()[str(name)]), self._stored[name], self._stack)
        self._staged.redirect(plan.path(name), draft)
        self._stored = self._stored_variables()
        zarr_fit.adopt_storage(plan, self._stored, self._append_dim)

    def define(self, region_starts: dict[Hashable, int]) -> None:
        """Stages the metadata and the small variables. `region_starts` is what the groups above have found."""
        plan, request = self._plan, self._request
        for name, variable in plan.dataset.variables.items():
            if name not in self._stored:
                self._choose_storage(name, variable)
        options: dict[str, Any] = request.options | {
            "mode": request.mode,
            "group": plan.group or None,
            "zarr_format": request.zarr_format,
            "append_dim": self._append_dim,
            "consolidated": False,
        }
        if request.region is not None:
            self._rehearse_region(options, region_starts)

        skeleton = plan.skeleton()
        # Blocks are cut along the store's chunks whatever Dask's are, so xarray need not compare the two.
        options |= {"region": self._region(region_starts), "safe_chunks": False, "align_chunks": False}
        encoding = plan.given_encodings(skeleton)
        define_zarr(skeleton, self._staged, without_values=plan.bulk(), encoding=encoding, **options)

        group = self._group()
        if request.region is not None:
            self._find_region(region_starts)
        for name, variable in plan.bulk().items():
            self._prepare_array(name, variable, group[str(name)], region_starts)

    def _choose_storage(self, name: Hashable, variable: xr.Variable) -> None:
        """Puts the codec and the chunks in the encoding of a new variable."""
        plan, encoding = self._plan, variable.encoding
        chunks = chunking.asked_for(variable, "chunks")
        if chunks is None and name not in plan.explicit:
            encoding.pop("chunks", None)
            encoding.pop("shards", None)
        if variable.ndim and variable.dims != (name,) and chunks is None and variable.chunks:
            # Level max needs whole planes, unless this is a template that others fill region by region.
            if plan.level != "max" or self._request.is_template:
                chunks = chunking.inside_dask_chunks(variable, plan.level)
            encoding["chunks"] = chunks
        if plan.is_bulk(name):
            if chunks is None:
                chunks = chunking.choose(variable, plan.level)
                if name in plan.losses:
                    chunks = chunking.ending_with_the_array(chunks, variable.shape)
            encoding["chunks"] = chunks
            encoding.update(codec_settings(plan.level, self._request.zarr_format))
        elif "units" not in encoding and _is_whole_seconds(variable):
            # xarray would take the coarsest unit that fits these times, which appended ones may not fit.
            encoding.update(units="seconds since 1970-01-01", dtype=np.dtype(np.int64))

    def _region(self, starts: dict[Hashable, int]) -> Any:
        """Returns xarray's `region` for this group. A node of a tree inherits its coordinates from the groups above."""
        region, dataset = self._request.region, self._plan.dataset
        if region == "auto":
            region = dict.fromkeys(dataset.dims, "auto")
        if not isinstance(region, dict):
            return region
        region = {dim: part for dim, part in region.items() if dim in dataset.dims}
        for dim, part in region.items():
            if part == "auto" and dim in starts and dim not in dataset.variables:
                region[dim] = slice(starts[dim], starts[dim] + dataset.sizes[dim])
        return region

    def _rehearse_region(self, options: dict[str, Any], starts: dict[Hashable, int]) -> None:
        """Lets xarray refuse a Dask-backed region that shares chunks with others, whose writers could be at work."""
        dataset = self._plan.dataset
        if any(variable.chunks for variable in dataset.variables.values()):
            in_memory = [name for name, variable in self._plan.bulk().items() if not variable.chunks]
            discarded = StagedStore(self._staged.locate(""))
            lazy = dataset.drop_vars(in_memory)
            region = self._region(starts)
            if isinstance(region, dict):
                region = {dim: part for dim, part in region.items() if dim in lazy.dims}
            lazy.to_zarr(discarded, region=region, compute=False, **options)

    def _find_region(self, starts: dict[Hashable, int]) -> None:
        """Notes where the region starts along each of its dimensions. xarray has already checked it."""
        lengths = {dim: length for stored in self._stored.values() for dim, length in stored.sizes.items()}
        for dim, part in self._region(starts).items():
            if part != "auto":
                starts[dim] = part.indices(lengths.get(dim, self._plan.dataset.sizes[dim]))[0]
            elif dim in self._plan.dataset.variables:
                labels = decoded(self._stored[dim], times=True).to_index()
                starts[dim] = int(labels.get_indexer(self._plan.dataset.variables[dim].values[:1])[0])

    def _prepare_array(self, name: Hashable, variable: xr.Variable, array: Any, starts: dict[Hashable, int]) -> None:
        if name not in self._stored:
            place = self._staged.locate(array.path)
            _remove_orphans(place)
            self._stack.push(lambda failure, *_: _remove_orphans(place) if failure else None)
        elif self._request.mode == "a-" and self._append_dim not in (None, *variable.dims):
            return
        else:
            record_in_store(array, variable)
            if self._append_dim in variable.dims:
                starts = starts | {self._append_dim: self._stored[name].sizes[self._append_dim]}
            self._offsets[name] = tuple(starts.get(dim, 0) for dim in variable.dims)
        self._arrays[name] = array

    def fill(self, store: StagedStore, *, dask_backed: bool) -> list[Any]:
        """Writes the bulk variables that are not Dask-backed, or returns the tasks for those that are."""
        tasks = []
        for name, array in self._arrays.items():
            variable = self._plan.dataset.variables[name]
            if bool(variable.chunks) != dask_backed:
                continue
            target = ZarrTarget(store.unstaged(array))
            with self._turn_at_shared_chunks(name, target, store.locate(array.path)):
                tasks += self._plan.fill(name, target, self._offsets.get(name), self._growing_axes(name, array))
        return tasks

    def _turn_at_shared_chunks(self, name: Hashable, target: Target, place: StorePath) -> AbstractContextManager[Any]:
        """xarray lets a region in memory end inside a chunk, so on a local store its writers take turns."""
        folder = places.local_folder(place)
        if folder is None or self._request.region is None or name not in self._offsets:
            return nullcontext()
        starts = np.array(self._offsets[name])
        stops = starts + self._plan.dataset.variables[name].shape
        shares_chunks = (starts % target.shards).any() or (stops % target.shards)[stops < target.shape].any()
        return try_lock(folder, wait=True) if shares_chunks else nullcontext()

    def _growing_axes(self, name: Hashable, array: Any) -> list[int]:
        """Returns the axes along which appends will fill the last chunk, for which a lossy stream is a poor start."""
        dims = self._plan.dataset.variables[name].dims
        if name not in self._plan.losses:
            return []
        if self._append_dim in dims:
            return [dims.index(self._append_dim)]
        return [0] if array.chunks[0] > array.shape[0] else []


def _remove_orphans(place: StorePath) -> None:
    """Deletes the chunks of an array that never got its metadata, as its write failed or was killed."""
    if has_transactions(place.store) or not place.store.supports_deletes:
        return
    keys = keys_below(place)
    if keys and all(places.CHUNK_KEY.fullmatch(_UNFINISHED.sub("", key)) for key in keys):
        sync(place.delete_dir())


def _is_whole_seconds(variable: xr.Variable) -> bool:
    if variable.dtype.kind != "M" or variable.chunks:
        return False
    return np.array_equal(variable.values.astype("M8[s]"), variable.values)
