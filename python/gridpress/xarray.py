"""Importing this module adds the `gridpress` accessor to xarray's Dataset, DataArray and DataTree.

The accessor writes with gridpress, in place of whatever compression the source had. `require` allows loss: one
requirement for every field, a mapping from variables to requirements, or "recommended". A variable that is already
lossy is refused unless `force` is set. `threads` (default: all cores) applies to variables that are not Dask-backed.
"""

from collections.abc import Hashable, Mapping
from os import PathLike
from typing import Any

import xarray as xr

from ._accessor import chunking
from ._accessor.loss import Require
from ._accessor.plan import Plan
from ._arrays import detect_lattice, encode
from ._blocks import region_at
from ._compat.xarray import as_dataset
from ._errors import ArgumentError
from .lossy import REQUIREMENT_ATTRIBUTE, with_file


@xr.register_dataset_accessor("gridpress")
@xr.register_dataarray_accessor("gridpress")
@xr.register_datatree_accessor("gridpress")
class GridpressAccessor:
    """Writes a Dataset, a DataArray or a DataTree with gridpress."""

    def __init__(self, data: xr.Dataset | xr.DataArray | xr.DataTree) -> None:
        self._data = data

    def to_netcdf(
        self,
        path: str | PathLike[str],
        mode: str = "w",
        *,
        level: str = "default",
        require: Require = None,
        requirements: str | PathLike[str] | None = None,
        force: bool = False,
        threads: int | None = None,
        group: str | None = None,
        encoding: Mapping[Any, Any] | None = None,
        unlimited_dims: Any = None,
        compute: bool = True,
        format: str | None = None,
        engine: str | None = None,
        write_inherited_coords: bool = False,
    ) -> Any:
        """Writes a netCDF-4 file. The other arguments are those of xarray's to_netcdf; both engines give one file."""
        from ._accessor.netcdf import unlimited_dimensions, write_netcdf

        plans = self._plans(level, encoding, threads, write_inherited_coords)
        for plan in plans:
            plan.unlimited = unlimited_dimensions(plan, self._of_group(unlimited_dims, plan.group))
        require = require if requirements is None else with_file(require, requirements)
        return write_netcdf(
            plans, path, mode, require, force, group=group, compute=compute, format=format, engine=engine
        )

    def to_zarr(
        self,
        store: Any,
        *,
        level: str = "default",
        require: Require = None,
        requirements: str | PathLike[str] | None = None,
        force: bool = False,
        threads: int | None = None,
        encoding: Mapping[Any, Any] | None = None,
        compute: bool = True,
        write_inherited_coords: bool = False,
        **options: Any,
    ) -> Any:
        """Writes, appends to or updates a Zarr store. The other arguments are those of xarray's to_zarr."""
        from . import _stores  # noqa: F401  # Under zarr-python 2, this says what is needed.
        from ._accessor.zarr_write import write_zarr

        plans = self._plans(level, encoding, threads, write_inherited_coords)
        require = require if requirements is None else with_file(require, requirements)
        return write_zarr(plans, store, require, force, compute=compute, **options)

    def info(self, level: str = "default") -> dict[Hashable, dict[str, Any]]:
        """Describes each numeric variable, with the lattice and the lossless ratio of one chunk from its middle."""
        plans = self._plans(level, None, None, inherit=False)
        return {plan.path(name): _describe(variable, level) for plan in plans for name, variable in plan.bulk().items()}

    def _plans(self, level: str, encoding: Mapping[Any, Any] | None, threads: int | None, inherit: bool) -> list[Plan]:
        """Returns a plan for each group, with every parent before its children."""
        data = self._data
        if not isinstance(data, xr.DataTree):
            dataset = as_dataset(data) if isinstance(data, xr.DataArray) else data
            return [Plan.start(dataset, level, encoding, threads)]
        for path in encoding or ():
            if path not in data.groups:
                raise ArgumentError(f"encoding names {path!r}, which is none of the tree's groups: {data.groups}")
        plans = []
        for path, node in data.subtree_with_keys:
            group = "" if node is data else path
            dataset = node.to_dataset(inherit=inherit or node is data)
            plans.append(Plan.start(dataset, level, self._of_group(encoding, group), threads, group))
        return plans

    def _of_group(self, argument: Any, group: str) -> Any:
        """For a tree, `encoding` and `unlimited_dims` are mappings from the paths of its nodes."""
        if argument is None or not isinstance(self._data, xr.DataTree):
            return argument
        return argument.get((self._data[group] if group else self._data).path)


def _describe(variable: xr.Variable, level: str) -> dict[str, Any]:
    chunks = chunking.choose(variable, level)
    middle = tuple(length // chunk // 2 * chunk for length, chunk in zip(variable.shape, chunks, strict=True))
    sample = variable[region_at(middle, chunks)].values
    return {
        "type": variable.dtype.name,
        "shape": variable.shape,
        "bytes": variable.nbytes,
        "chunks": chunks,
        "lattice": detect_lattice(sample),
        "ratio": sample.nbytes / len(encode(sample, level)),
        "requirement": variable.attrs.get(REQUIREMENT_ATTRIBUTE),
    }
