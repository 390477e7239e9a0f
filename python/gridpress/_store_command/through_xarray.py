"""The conversions that the xarray accessor does: from a store to a netCDF file, and appends of GRIB files."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import xarray as xr

from .._accessor.netcdf import write_netcdf
from .._accessor.plan import Plan
from .._accessor.zarr_write import write_zarr
from .._compat.xarray import IS_CHARACTERS
from .._drafts import Draft, writer_turn
from .._errors import ArgumentError, Error, UnsupportedError
from . import sources
from .hierarchy import Hierarchy, can_list, usage
from .options import Options
from .results import Result, stored_bytes, summary, variable_result
from .verify import compare
from .workers import Workers


def _plans(groups: dict[str, xr.Dataset], options: Options) -> list[Plan]:
    return [
        Plan.start(dataset, options.level, None, options.threads, path.strip("/")) for path, dataset in groups.items()
    ]


def _size(store: Hierarchy) -> int:
    return stored_bytes(store, {path: usage(array) for path, array in store.arrays.items()})


def append(inputs: Sequence[str], output: str, options: Options, stack: ExitStack) -> Result:
    """Adds a run of GRIB files to a store, along time."""
    if options.chunks or options.portable or options.scheduler:
        raise ArgumentError("--append keeps the store's chunks and codecs, and runs on this machine")
    store = sources.open_store(output, options)
    before = _size(store)
    plans = _plans(sources.open_files(inputs, stack, append_to=store.place), options)
    keywords: dict[str, Any] = {"mode": "a-", "append_dim": "time", "zarr_format": options.zarr_format}
    consolidated = None if store.consolidated else False
    require = list(options.require) or None
    write_zarr(plans, store.place, require, options.force, compute=True, consolidated=consolidated, **keywords)
    added = _size(sources.open_store(output, options)) - before
    result = summary(inputs[0], output, "compressed", sources.file_bytes(inputs), added, [])
    return result | {"settings": options.settings()}


def write_file(source: Hierarchy, output: str, options: Options, stack: ExitStack, *, restores: bool) -> Result:
    """Writes a store as netCDF-4, and compares the two before the file gets its name."""
    if options.scheduler:
        raise ArgumentError("--scheduler needs a Zarr store as the output")
    target = Path(output).resolve()
    if target.is_dir() or (target.exists() and not options.force):
        raise Error(f"{output} exists: use --force to overwrite a file")
    groups = _open_groups(source)
    draft = Draft(target)
    with writer_turn(target):
        draft.start()
        try:
            _write_groups(groups, draft.path, options, restores=restores)
            with ExitStack() as reading:
                written = sources.describe_files([str(draft.path)], source.zarr_format, options.level, reading)
                differences, verdicts = compare(source, written, Workers(options, stack))
                variables = _results(written, verdicts, draft.path)
            if differences:
                raise UnsupportedError(f"netCDF cannot hold {source.name} as it is: {differences[0]}")
            draft.publish()
        finally:
            draft.discard()
    status = "restored" if restores else "compressed"
    return summary(source.name, output, status, _size(source), target.stat().st_size, variables)


def _open_groups(source: Hierarchy) -> dict[str, xr.Dataset]:
    for array in source.arrays.values():
        if "" in array.dims or not array.path:
            raise UnsupportedError(f"{array.name} has no named dimensions in a group, which netCDF needs")
    consolidated = not can_list(source.place)
    place: Any = source.place
    groups = xr.open_groups(place, engine="zarr", consolidated=consolidated, **sources.UNDECODED)
    for path, dataset in groups.items():
        sources.keep_as_stored(dataset)
        for name, variable in dataset.variables.items():
            if variable.dtype == "S1":
                _keep_characters(variable, source.arrays[f"{path}/{name}".strip("/")].stored.fill_value)
    return dict(sorted(groups.items()))


def _keep_characters(variable: xr.Variable, zarr_fill: bytes | None) -> None:
    """In format 3, the fill value of text is the array's own, and no attribute."""
    variable.encoding[IS_CHARACTERS] = True
    if zarr_fill:
        variable.attrs["_FillValue"] = zarr_fill
        variable.encoding.pop("_FillValue", None)


def _write_groups(groups: dict[str, xr.Dataset], path: Path, options: Options, *, restores: bool) -> None:
    plans = _plans(groups, options)
    for plan in plans:
        plan.is_portable = restores or options.portable
        for variable in plan.bulk().values():
            if options.chunks.keys() & set(variable.dims):
                axes = zip(variable.dims, variable.encoding["chunks"], strict=True)
                variable.encoding["chunksizes"] = tuple(options.chunks.get(str(dim), own) for dim, own in axes)
    require = list(options.require) or None
    try:
        write_netcdf(plans, path, "w", require, options.force, group=None, compute=True, format=None, engine=None)
    except (TypeError, OverflowError) as error:
        raise UnsupportedError(f"netCDF cannot hold the store: {error}") from None


def _results(written: Hierarchy, verdicts: list[Result], path: Path) -> list[Result]:
    import h5py

    results = []
    with h5py.File(path) as file:
        for verdict in verdicts:
            dataset = file[verdict["name"]]
            report = verdict if verdict["check"] == "requirement" else None
            result = variable_result(written.arrays[verdict["name"]], dataset.id.get_storage_size(), report)
            results.append(result | {"chunks": list(dataset.chunks or ())})
    return results
