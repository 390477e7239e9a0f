"""Opens what the user names as a hierarchy: a Zarr store as it is, and a file as xarray would store it in Zarr."""

import subprocess
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from zarr.storage import MemoryStore, StorePath

from .._blocks import Region, Shape, source_chunks
from .._errors import ArgumentError, Error, UnsupportedError
from .._formats import is_netcdf
from .._store_names import NODE_KEYS, has_zarr_ending, is_store, is_url
from .._stores import places
from .._stores.replacing import recover
from .._stores.staging import StagedStore
from .hierarchy import Hierarchy, read_hierarchy
from .options import Options

if TYPE_CHECKING:
    import xarray as xr


# xarray's open_groups takes decode_cf=False, and ignores it.
UNDECODED: dict[str, Any] = dict.fromkeys(
    ("mask_and_scale", "decode_times", "decode_timedelta", "concat_characters", "decode_coords"), False
)


def place_of(name: str, options: Options) -> StorePath:
    return places.find_place(name, storage_options=options.storage_options if is_url(name) else None)


def names_a_store(names: Sequence[str], options: Options) -> bool:
    """Reports whether the names are those of one Zarr store. A URL may also be a GRIB file's."""
    if len(names) > 1:
        if any(has_zarr_ending(name) if is_url(name) else is_store(name) for name in names):
            raise ArgumentError("a Zarr store must be the only source")
        return False
    if not is_url(names[0]):
        return is_store(names[0])
    return has_zarr_ending(names[0]) or places.format_at(place_of(names[0], options)) is not None


def keys_that_workers_need(hierarchy: Hierarchy) -> tuple[StorePath, ...]:
    """A worker that cannot see a store would read fill values from it. One that cannot see a file gets an error."""
    if hierarchy.file_bytes is not None:
        return ()
    top = hierarchy.groups.get("") or hierarchy.arrays[""]
    return (hierarchy.place / next(key for key in top.as_keys() if key in NODE_KEYS),)


def open_store(name: str, options: Options) -> Hierarchy:
    place = place_of(name, options)
    if options.replace:
        recover(place)
    return read_hierarchy(name, place)


def open_files(names: Sequence[str], stack: ExitStack, append_to: StorePath | None = None) -> "dict[str, xr.Dataset]":
    """Returns the groups of one netCDF or HDF5 file with their stored values, or those of GRIB files as one."""
    import xarray as xr

    if _are_grib(names):
        from .._grib_store import open_runs

        tree = stack.enter_context(open_runs(list(names), append_to))
        return {node.path: node.to_dataset(inherit=False) for node in tree.subtree}
    if len(names) > 1 or append_to is not None:
        raise ArgumentError("only GRIB files can be joined or appended: for netCDF, see the xarray accessor")
    _check_file(names[0])
    try:
        groups = xr.open_groups(names[0], engine="gridpress", **UNDECODED)
    except (TypeError, ValueError) as error:
        raise UnsupportedError(f"{names[0]}: Zarr is written through xarray, which cannot open it: {error}") from None
    for dataset in groups.values():
        stack.enter_context(dataset)
        keep_as_stored(dataset)
    return groups


def keep_as_stored(dataset: "xr.Dataset") -> None:
    """Keeps xarray from adding a fill value to an undecoded dataset, and drops the record of a compressed file."""
    for variable in dataset.variables.values():
        if "_FillValue" not in variable.attrs:
            variable.encoding["_FillValue"] = None
        variable.attrs.pop("gridpress_source_storage", None)
    dataset.attrs = {key: value for key, value in dataset.attrs.items() if not key.startswith("gridpress_")}


def _are_grib(names: Sequence[str]) -> bool:
    return all(is_url(name) or _is_grib(name) for name in names)


def _is_grib(name: str) -> bool:
    if Path(name).is_dir():
        raise ArgumentError(f"{name} is a folder and no Zarr store: name the files that are to make one")
    Path(name).stat()  # This names a file that does not exist.
    return not is_netcdf(name)


def _check_file(name: str) -> None:
    """The command refuses files that would crash libnetcdf, and those that are cut short, which it reads as zeros."""
    done = subprocess.run([sys.executable, "-m", "gridpress", "info", "--", name], capture_output=True, text=True)
    if done.returncode != 0:
        raise Error(done.stderr.strip().removeprefix("gridpress: "))


def describe_files(names: Sequence[str], zarr_format: places.ZarrFormat, level: str, stack: ExitStack) -> Hierarchy:
    """Lets the accessor write all but the bulk variables to a store in memory. Those are read from the files later."""
    if _are_grib(names):
        from .grib import describe_grib

        return describe_grib(names, zarr_format, level)

    from .._accessor.plan import Plan
    from .._accessor.zarr_group import GroupWriter, Request

    groups = open_files(names, stack)
    for dataset in groups.values():
        for variable in dataset.variables.values():
            _fit_to_zarr(variable, zarr_format)
    plans = [Plan.start(dataset, level, None, None, path.strip("/")) for path, dataset in groups.items()]
    place = StorePath(MemoryStore())
    staged = StagedStore(place)
    request = Request("a", zarr_format, append_dim=None, region=None, is_template=False, options={})
    try:
        with warnings.catch_warnings(action="ignore"):
            for plan in plans:
                GroupWriter(plan, staged, request, stack).define({})
    except (TypeError, ValueError) as error:
        raise UnsupportedError(f"{names[0]} cannot be stored in Zarr: {error}") from None
    staged.commit()

    hierarchy = read_hierarchy(names[0], place)
    hierarchy.groups[""].is_consolidated = True
    hierarchy.file_bytes = file_bytes(names)
    for plan in plans:
        for name, variable in plan.bulk().items():
            path = plan.path(name)
            hierarchy.arrays[path].values = _StoredValues(path, variable, plan.form(name), source_chunks(variable))
    return hierarchy


def _fit_to_zarr(variable: "xr.Variable", zarr_format: places.ZarrFormat) -> None:
    """Moves what Zarr has no place for to where it is kept."""
    if zarr_format == 3 and variable.dtype.kind in "SUO" and "_FillValue" in variable.attrs:
        # xarray writes this attribute of text, and then cannot open the store.
        variable.encoding["fill_value"] = variable.attrs.pop("_FillValue")
    labels = (getattr(variable.encoding.get("dtype"), "metadata", None) or {}).get("enum")
    if labels:
        del variable.encoding["dtype"]
        variable.attrs.setdefault("flag_values", list(labels.values()))
        variable.attrs.setdefault("flag_meanings", " ".join(label.replace(" ", "_") for label in labels))


def file_bytes(names: Sequence[str]) -> int:
    return sum(Path(name).stat().st_size for name in names if not is_url(name))


@dataclass(frozen=True)
class _StoredValues:
    """A variable of a file, read in the form that Zarr is to hold."""

    name: str
    variable: Any
    form: Any
    chunks: Shape

    def __getitem__(self, region: Region) -> NDArray[Any]:
        values = self.variable[region].values
        if values.dtype.hasobject:
            raise UnsupportedError(f"{self.name} holds sequences of variable length, which Zarr has no type for")
        stored: NDArray[Any] = self.form.encode(values)
        return stored
