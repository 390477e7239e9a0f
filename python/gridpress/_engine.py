"""xarray's engine="gridpress". xarray imports this whenever it looks for an engine, so readers load on first use."""

from typing import Any

from xarray import Dataset, DataTree
from xarray.backends import BackendEntrypoint

from ._formats import is_netcdf
from .grib_xarray import GribBackend

# xarray turns these off with all other decoding, but GRIB has nothing that they apply to.
_NOT_FOR_GRIB = ("concat_characters", "use_cftime")


class Backend(BackendEntrypoint):
    """Hands a source to the reader of GRIB, or to that of netCDF and HDF5."""

    description = "Open GRIB, netCDF and HDF5 files with gridpress, which decodes on all cores"
    supports_groups = True
    open_dataset_parameters = (
        "filename_or_obj",
        "drop_variables",
        "mask_and_scale",
        "decode_times",
        "decode_timedelta",
        "decode_coords",
        *_NOT_FOR_GRIB,
    )

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        """Claims only GRIB, so that installing gridpress does not change how other files open."""
        return GribBackend().guess_can_open(filename_or_obj)

    def open_dataset(self, filename_or_obj: Any, **options: Any) -> Dataset:
        backend, options = _choose(filename_or_obj, options)
        return backend.open_dataset(filename_or_obj, **options)

    def open_groups_as_dict(self, filename_or_obj: Any, **options: Any) -> dict[str, Dataset]:
        backend, options = _choose(filename_or_obj, options)
        return backend.open_groups_as_dict(filename_or_obj, **options)

    def open_datatree(self, filename_or_obj: Any, **options: Any) -> DataTree:
        backend, options = _choose(filename_or_obj, options)
        return backend.open_datatree(filename_or_obj, **options)


def _choose(source: Any, options: dict[str, Any]) -> tuple[BackendEntrypoint, dict[str, Any]]:
    """Returns the backend for a source, and the options to give it."""
    if is_netcdf(source):
        from ._netcdf_engine import backend_for

        return backend_for(source, options)
    return GribBackend(), {name: value for name, value in options.items() if value or name not in _NOT_FOR_GRIB}
