"""Writes datasets to a Zarr store, and decides what becomes visible when."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import zarr
from zarr.storage import StorePath, ZipStore

from .._compat.xarray import is_in_memory, zarr_variables
from .._compat.zarr import has_transactions
from .._drafts import try_lock
from .._errors import ArgumentError, Error
from .._stores import places
from .._stores.replacing import recover, replacing
from .._stores.staging import StagedStore
from .loss import Require, allow_loss
from .packing import packing_is_checked
from .plan import Plan, postponed, run
from .sources import refuse_to_drop, was_opened_from
from .zarr_group import GroupWriter, Request


def write_zarr(
    plans: Sequence[Plan],
    store: Any,
    require: Require,
    force: bool,
    *,
    compute: bool,
    mode: str | None = None,
    group: str | None = None,
    consolidated: bool | None = None,
    storage_options: dict[str, Any] | None = None,
    zarr_format: places.ZarrFormat | None = None,
    append_dim: Any = None,
    region: Any = None,
    **options: Any,
) -> Any:
    """The keywords are those of Dataset.to_zarr."""
    place = places.find_place(store, group, storage_options)
    if place.read_only:
        raise ArgumentError(f"{place} was opened read-only")
    if isinstance(place.store, ZipStore):  # Dask pickles the stores that it sees, which empties a zip file.
        for plan in plans:
            plan.dataset.load()
    is_template = not compute and any(plan.has_dask_work() for plan in plans)
    mode = _choose_mode(mode, append_dim, region)
    _check_dimensions(plans, append_dim, region)
    recover(place)
    old_format = places.format_at(place)
    is_update = mode not in ("w", "w-")
    if old_format is None and (mode == "r+" or append_dim is not None):
        raise FileNotFoundError(f"{place} holds no Zarr group to write into")
    if is_update and old_format is not None and zarr_format not in (None, old_format):
        raise ArgumentError(f"{place} has Zarr format {old_format}, not {zarr_format}")
    store_format = old_format or places.format_at(StorePath(place.store)) or zarr.config.get("default_zarr_format")
    request = Request(mode if is_update else "a", zarr_format or store_format, append_dim, region, is_template, options)
    was_consolidated = (is_update or bool(place.path)) and places.is_consolidated(place)
    if mode == "w" and old_format is not None:
        _check_replacement(plans, place, is_template)

    with packing_is_checked(), ExitStack() as stack:
        if is_update:
            stack.enter_context(_sole_appender(place, request))
            staged = StagedStore(place)
        else:
            staged = StagedStore(stack.enter_context(replacing(place, overwrite=mode == "w")))
        writers = [GroupWriter(plan, staged, request, stack) for plan in plans]
        allow_loss(plans, require, force, may_compute=compute)
        region_starts: dict[Any, int] = {}
        for writer in writers:
            writer.define(region_starts)
        _fill(writers, staged, place, request, was_consolidated)

    places.create_parents(place, request.zarr_format)
    if mode != "r+" and (consolidated is not False or was_consolidated):
        places.consolidate(place)
    if compute:
        return None
    published = StagedStore(place)
    return postponed(task for writer in writers for task in writer.fill(published, dask_backed=True))


def _choose_mode(mode: str | None, append_dim: Any, region: Any) -> str:
    """These are xarray's rules."""
    if mode is None:
        mode = "a" if append_dim is not None else "r+" if region is not None else "w-"
    if mode not in ("w", "w-", "a", "a-", "r+"):
        raise ArgumentError(f"mode must be 'w', 'w-', 'a', 'a-' or 'r+', not {mode!r}")
    if append_dim is not None and mode not in ("a", "a-"):
        raise ArgumentError(f"append_dim needs the mode 'a' or 'a-', not {mode!r}")
    if region is not None and mode in ("w", "w-"):
        raise ArgumentError(f"region needs the mode 'a', 'a-' or 'r+', not {mode!r}")
    return mode


def _check_dimensions(plans: Sequence[Plan], append_dim: Any, region: Any) -> None:
    if append_dim is not None and not any(append_dim in plan.dataset.dims for plan in plans):
        raise ArgumentError(f"append_dim is {append_dim!r}, which is no dimension of the dataset")
    for dim in region if isinstance(region, dict) else ():
        if not any(dim in plan.dataset.dims for plan in plans):
            raise ArgumentError(f"region names {dim!r}, which is no dimension of the dataset")


def _fill(
    writers: Sequence[GroupWriter], staged: StagedStore, place: StorePath, request: Request, was_consolidated: bool
) -> None:
    """Writes the values, but for a template's Dask-backed ones, and commits the metadata."""
    # A region is visible as it is written, so its record of loss comes first. Icechunk takes no chunk before its array.
    commits_first = request.region is not None or request.mode == "r+" or has_transactions(place.store)
    if commits_first:
        staged.commit(metadata_first=True)
        if was_consolidated and staged.changes_metadata():
            places.consolidate(place)
    for writer in writers:
        writer.fill(staged, dask_backed=False)
    if not request.is_template:
        run(task for writer in writers for task in writer.fill(staged, dask_backed=True))
    if not commits_first:
        if request.append_dim is not None and any("/" in key for key in staged.changed_by_others()):
            raise Error(f"another program changed {place} during this append, so the two may have mixed their values")
        staged.commit()


@contextmanager
def _sole_appender(place: StorePath, request: Request) -> Iterator[None]:
    """Two appends at once would both start at the same end."""
    folder = places.local_folder(place)
    if folder is None or request.append_dim is None:
        yield
        return
    with try_lock(folder) as is_alone:
        if not is_alone:
            raise Error(f"another append to {folder} is under way: append in turn, or write regions")
        yield


def _check_replacement(plans: Sequence[Plan], place: StorePath, is_template: bool) -> None:
    if is_template:
        raise ArgumentError(
            f"with compute=False, {place} would be deleted before the new values are written, "
            "and they may be read from there: delete it yourself first, or write elsewhere"
        )
    root = places.local_folder(StorePath(place.store))
    if root is None or not any(was_opened_from(plan.source, root) for plan in plans):
        return
    nodes = places.nodes_below(places.open_group(place))
    old_groups = {path.rpartition("/")[0] for path, node in nodes.items() if isinstance(node, zarr.Array)}
    refuse_to_drop(old_groups, {plan.group for plan in plans}, root / place.path)
    _refuse_stale_variables(plans, StorePath(place.store))


def _refuse_stale_variables(plans: Sequence[Plan], root: StorePath) -> None:
    """A variable that was opened before its store was last replaced would read chunks that are gone as fill values."""
    top = places.open_group(root)
    groups = [top, *(node for node in places.nodes_below(top).values() if isinstance(node, zarr.Group))]
    layouts: dict[Any, list[Any]] = {}
    for group in groups:
        for key, stored in zarr_variables(group).items():
            layouts.setdefault(key, []).append(_layout(stored.encoding))
    for plan in plans:
        for name in plan.bulk():
            variable = plan.source.variables[name]
            is_from_zarr = "compressors" in variable.encoding and not is_in_memory(variable)
            if is_from_zarr and name in layouts and _layout(variable.encoding) not in layouts[name]:
                raise ArgumentError(
                    f"the encoding of {name} is not that of {root}, so the store seems to have been rewritten "
                    "since the dataset was opened: open it again"
                )


def _layout(encoding: dict[str, Any]) -> tuple[Any, ...]:
    """Returns what xarray notes of an array's storage. Users who want other chunks change another key."""
    return list(encoding.get("preferred_chunks", {}).values()), encoding.get("compressors"), encoding.get("serializer")
