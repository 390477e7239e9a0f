"""Checks a GRIB run against the Zarr store that it is to be appended to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ._errors import ArgumentError
from ._grib_datasets import Options, Reader


def open_runs(inputs: Sequence[str], append_to: Any) -> xr.DataTree:
    """Returns GRIB files as the tree to append to a store. It is an error if they do not continue the store."""
    groups = Reader(inputs, Options(), for_store=True).all_datasets()
    stored = xr.open_groups(append_to, engine="zarr", decode_coords="all", decode_timedelta=True, chunks=None)
    difference = _first_difference(groups, stored)
    if difference:
        raise ArgumentError(f"the run cannot be appended to the store: {difference}")
    return xr.DataTree.from_dict(groups)


def _first_difference(run: Mapping[str, xr.Dataset], store: Mapping[str, xr.Dataset]) -> str | None:
    difference = _other_names(_variable_paths(run), _variable_paths(store))
    for path, dataset in run.items():
        if dataset.data_vars and not difference:
            prefix = path.strip("/") + "/" if path != "/" else ""
            difference = _difference_in_group(dataset, store[path], prefix)
    return difference


def _variable_paths(groups: Mapping[str, xr.Dataset]) -> set[str]:
    # A lossy store also has variables that only describe its quantization.
    return {
        f"{path}/{name}".lstrip("/")
        for path, dataset in groups.items()
        for name, variable in dataset.data_vars.items()
        if variable.ndim > 0
    }


def _other_names(run: set[str], store: set[str]) -> str | None:
    shown = 5
    for what, names in (("it lacks", store - run), ("the store lacks", run - store)):
        if names:
            more = f" and {len(names) - shown} more" if len(names) > shown else ""
            return f"{what} {', '.join(sorted(names)[:shown])}{more}"
    return None


def _difference_in_group(run: xr.Dataset, store: xr.Dataset, prefix: str) -> str | None:
    for name, variable in run.data_vars.items():
        if "time" not in variable.dims or "time" not in store[name].dims:
            return f"{prefix}{name} does not have the dimension time in both"
    if run["time"].values[0] <= store["time"].values[-1]:
        first, last = (np.datetime_as_string(time, "m") for time in (run["time"].values[0], store["time"].values[-1]))
        return f"its time, {first}, is not after the store's last, {last}"
    # The grid comes first, because another grid also changes the shape of every variable.
    for name in sorted(run.variables, key=lambda name: "time" in run[name].dims):
        if name not in store.variables:
            return f"the store lacks {prefix}{name}"
        difference = _difference_in_variable(run.variables[name], store.variables[name])
        if difference:
            return f"{prefix}{name} {difference}"
    along_time = [
        {f"{prefix}{name}" for name, variable in dataset.variables.items() if "time" in variable.dims}
        for dataset in (run, store)
    ]
    difference = _other_attribute(run.attrs, store.attrs)
    return _other_names(*along_time) or (difference and f"{prefix or 'the root '}{difference}")


def _difference_in_variable(run: xr.Variable, store: xr.Variable) -> str | None:
    sizes = [{dim: size for dim, size in variable.sizes.items() if dim != "time"} for variable in (run, store)]
    if run.dims != store.dims or sizes[0] != sizes[1]:
        return f"has the dimensions {dict(run.sizes)}, and the store's has {dict(store.sizes)}"
    if "time" not in run.dims and not run.equals(store):
        return "has other values than the store's"
    return _other_attribute(run.attrs, store.attrs)


def _other_attribute(run: Mapping[str, Any], store: Mapping[str, Any]) -> str | None:
    """The store's attributes would stand for the new run too, so they must be true of it."""
    for name in [*run, *(name for name in store if name.startswith("GRIB_"))]:
        if not np.array_equal(run.get(name, "none"), store.get(name, "none")):
            return f"has {name} = {run.get(name, 'none')}, and the store's has {store.get(name, 'none')}"
    return None
