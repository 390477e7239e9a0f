"""Importing this module adds the `gridpress` accessor to xarray's Dataset."""

import warnings
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from ._accessor import chunking
from ._accessor.packing import settle_packing
from ._accessor.plan import Encodings, Plan, Require
from ._arrays import detect_lattice, encode
from ._errors import ArgumentError


@xr.register_dataset_accessor("gridpress")
class GridpressAccessor:
    """Writes a dataset with gridpress, in place of whatever compression its source had.

    `require` allows loss: one requirement for every field, a mapping from variables to requirements, or
    "recommended". A variable that is already lossy is refused unless `force` is set. `threads` (default: all cores)
    applies to variables that are not Dask-backed.
    """

    def __init__(self, dataset: xr.Dataset) -> None:
        self._dataset = dataset

    def to_netcdf(
        self,
        path: str | PathLike[str],
        mode: str = "w",
        *,
        level: str = "default",
        require: Require = None,
        force: bool = False,
        threads: int | None = None,
        group: str | None = None,
        encoding: Encodings | None = None,
        unlimited_dims: Iterable[Hashable] | None = None,
        compute: bool = True,
        format: str | None = None,
        engine: str | None = None,
    ) -> Any:
        """Writes a netCDF-4 file. The other arguments are those of Dataset.to_netcdf; both engines give one file."""
        from ._accessor.netcdf import write_netcdf

        if mode not in ("w", "a"):
            raise ArgumentError(f"mode must be 'w' or 'a', not {mode!r}")
        if format not in (None, "NETCDF4") or engine not in (None, "netcdf4", "h5netcdf"):
            raise ArgumentError("gridpress needs the format NETCDF4, and the engine netcdf4 or h5netcdf")
        unlimited = self._unlimited(unlimited_dims)
        with _packing_is_checked():
            plan = Plan.start(self._dataset, level, encoding, threads)
            settle_packing(plan.dataset, plan.explicit, json=False, may_compute=compute, threads=threads)
            plan.allow_loss(require, force)
            target = Path(path).expanduser().resolve()
            return write_netcdf(plan, target, append=mode == "a", group=group, unlimited=unlimited, compute=compute)

    def to_zarr(
        self,
        store: Any,
        *,
        level: str = "default",
        require: Require = None,
        force: bool = False,
        threads: int | None = None,
        encoding: Encodings | None = None,
        compute: bool = True,
        **options: Any,
    ) -> Any:
        """Writes, appends to or updates a Zarr store. The other arguments are those of Dataset.to_zarr."""
        from zarr.storage import ZipStore

        from ._accessor.zarr_new import write_new
        from ._accessor.zarr_update import write_update

        updates = options.get("mode") in ("a", "a-", "r+") or options.get("append_dim") or options.get("region")
        with _packing_is_checked():
            plan = Plan.start(self._dataset, level, encoding, threads)
            if isinstance(store, ZipStore):  # Dask must not see it: it pickles stores, which empties a zip file
                plan.dataset.load()
                return write_update(plan, store, require, force, True, options)
            if updates:
                return write_update(plan, store, require, force, compute, options)
            settle_packing(plan.dataset, plan.explicit, json=True, may_compute=compute, threads=threads)
            plan.allow_loss(require, force)
            return write_new(plan, store, compute, options)

    def info(self, level: str = "default") -> dict[Hashable, dict[str, Any]]:
        """Describes each numeric variable, with the lattice and the lossless ratio of one chunk from its middle."""
        from .lossy import REQUIREMENT_ATTRIBUTE

        report = {}
        for name, variable in Plan.start(self._dataset, level, None, None).bulk().items():
            chunks = chunking.choose(variable, level)
            starts = [end // n // 2 * n for end, n in zip(variable.shape, chunks, strict=True)]
            sample = variable[tuple(slice(i, i + n) for i, n in zip(starts, chunks, strict=True))].values
            report[name] = {
                "type": variable.dtype.name,
                "shape": variable.shape,
                "bytes": variable.nbytes,
                "chunks": chunks,
                "lattice": detect_lattice(sample),
                "ratio": sample.nbytes / len(encode(sample, level)),
                "requirement": variable.attrs.get(REQUIREMENT_ATTRIBUTE),
            }
        return report

    def _unlimited(self, given: Iterable[Hashable] | None) -> set[Hashable]:
        dims = self._dataset.dims
        if given is None:
            return {dim for dim in _as_names(self._dataset.encoding.get("unlimited_dims") or ()) if dim in dims}
        if unknown := [dim for dim in _as_names(given) if dim not in dims]:
            raise ArgumentError(f"unlimited_dims names {unknown[0]!r}, which is no dimension of the dataset")
        return _as_names(given)


def _as_names(names: Iterable[Hashable]) -> set[Hashable]:
    return {names} if isinstance(names, str) else set(names)


@contextmanager
def _packing_is_checked() -> Iterator[None]:
    """Silences xarray's warning, for every block, that packing might lose NaN: here that is checked."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "saving variable .* as an integer dtype", xr.SerializationWarning)
        yield
