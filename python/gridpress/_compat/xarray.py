"""The parts of xarray that gridpress uses and that xarray's API reference does not list."""

from collections.abc import Callable, Collection, Hashable, Mapping
from pathlib import Path
from typing import Any

import xarray as xr
from xarray.backends import NetCDF4DataStore, ZarrStore
from xarray.backends.api import DATAARRAY_NAME, DATAARRAY_VARIABLE
from xarray.backends.locks import HDF5_LOCK, combine_locks
from xarray.backends.writers import get_writable_zarr_store
from xarray.conventions import decode_cf_variable, encode_cf_variable
from xarray.core import indexing

__all__ = [
    "HDF5_LOCK",
    "IS_CHARACTERS",
    "as_dataset",
    "combine_locks",
    "decode_cf_variable",
    "define_netcdf",
    "define_zarr",
    "encode_cf_variable",
    "indexing",
    "is_in_memory",
    "zarr_variables",
]

# Under this key of its encoding, an array of single bytes is netCDF's characters already. xarray would take it for
# strings, and give it one more dimension.
IS_CHARACTERS = "gridpress_is_characters"


def is_in_memory(variable: xr.Variable) -> bool:
    return variable._in_memory


def as_dataset(array: xr.DataArray) -> xr.Dataset:
    """Returns the dataset that xarray writes for an array, from which open_dataarray restores the name."""
    if array.name is None:
        return array.to_dataset(name=DATAARRAY_VARIABLE)
    if array.name in array.coords or array.name in array.dims:
        return array.to_dataset(name=DATAARRAY_VARIABLE).assign_attrs({DATAARRAY_NAME: array.name})
    return array.to_dataset()


def zarr_variables(group: Any) -> Mapping[str, xr.Variable]:
    """Returns a Zarr group's arrays, undecoded and unread. Unlike open_zarr, this does not compare their sizes."""
    store = ZarrStore(group, use_zarr_fill_value_as_mask=group.metadata.zarr_format == 2)
    variables: Mapping[str, xr.Variable] = store.get_variables()
    if group.metadata.zarr_format == 3:  # Older releases of xarray leave this out.
        arrays: Mapping[str, Any] = store.members
        for name, variable in variables.items():
            variable.encoding["fill_value"] = arrays[name].fill_value
    return variables


class _NetcdfStore(NetCDF4DataStore):
    """Tells of each variable that it defines, while a filter can still be added."""

    on_new_variable: Callable[[Any], None]

    def encode_variable(self, variable: xr.Variable, name: Any = None) -> Any:
        if variable.encoding.pop(IS_CHARACTERS, False):
            variable.encoding.pop("dtype", None)
            return variable
        return super().encode_variable(variable, name=name)

    def prepare_variable(self, name: str, variable: xr.Variable, *args: Any, **kwargs: Any) -> Any:
        is_new = name not in self.ds.variables
        prepared = super().prepare_variable(name, variable, *args, **kwargs)
        if is_new:
            self.on_new_variable(self.ds.variables[name])
        return prepared


class _SelectiveWriter:
    """Stands in for xarray's ArrayWriter."""

    def __init__(self, skips: Callable[[Any], bool]) -> None:
        self._skips = skips

    def add(self, source: Any, target: Any, region: Any = None) -> None:
        if not self._skips(target):
            target[region or ...] = source


def define_netcdf(
    dataset: xr.Dataset,
    path: Path,
    group: str | None,
    *,
    without_values: Collection[Hashable],
    on_new_variable: Callable[[Any], None],
    **options: Any,
) -> None:
    """Adds a dataset to a netCDF-4 file, which need not exist, but leaves some variables without their values.

    `on_new_variable` is called with each new netCDF4.Variable. The options are `encoding` and `unlimited_dims`.
    """
    store = _NetcdfStore.open(str(path), mode="a" if path.exists() else "w", group=group)
    store.on_new_variable = on_new_variable
    try:
        writer = _SelectiveWriter(lambda target: target.variable_name in without_values)
        dataset.dump_to_store(store, writer=writer, **options)
    finally:
        store.close()


def define_zarr(
    dataset: xr.Dataset, store: Any, *, without_values: Collection[Hashable], encoding: Any, **options: Any
) -> None:
    """Does what Dataset.to_zarr does with these options, but leaves some variables without their values."""
    options.pop("chunkmanager_store_kwargs", None)
    group = get_writable_zarr_store(store, **options)
    dataset = group._validate_and_autodetect_region(dataset)
    group._validate_encoding(encoding)
    top = f"{group.zarr_group.path}/".lstrip("/")
    writer = _SelectiveWriter(lambda target: target.path.removeprefix(top) in without_values)
    dataset.dump_to_store(group, writer=writer, encoding=encoding)
