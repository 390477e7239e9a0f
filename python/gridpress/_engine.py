"""xarray's engine="gridpress". xarray imports this whenever it looks for an engine, so readers load on first use."""

import os
import re
from pathlib import Path
from typing import Any

from xarray import Dataset, DataTree
from xarray.backends import BackendEntrypoint

from .grib_xarray import GribBackend

_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF\r\n\x1a\n")
# That reader unwraps gzip and bzip2, and says what to do with a zip archive or HDF4, whatever they are named.
_FOR_THE_GRIB_READER = (b"GRIB", b"\x1f\x8b", b"BZh", b"PK\x03\x04", b"\x0e\x03\x13\x01")
_SIGNATURE_BYTES = 8
_NETCDF_NAME = re.compile(r"\.(nc[34]?|cdf|h5|hdf5?|he5)(\?.*)?$", re.IGNORECASE)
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


def is_netcdf(source: Any) -> bool:
    """Goes by the first bytes, and by the name where those are remote, missing, or a block of the user's own."""
    if isinstance(source, bytes | memoryview):
        return bytes(source[:_SIGNATURE_BYTES]).startswith(_SIGNATURES)
    if hasattr(source, "read") and source.seekable():
        position = source.tell()
        source.seek(0)
        start = source.read(_SIGNATURE_BYTES)
        source.seek(position)
        return isinstance(start, bytes) and start.startswith(_SIGNATURES)
    if not isinstance(source, str | os.PathLike):
        return False
    start = b""
    path = os.path.expanduser(source)  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        with Path(path).open("rb") as file:
            start = file.read(_SIGNATURE_BYTES)
    if start.startswith(_SIGNATURES):
        return True
    return not start.startswith(_FOR_THE_GRIB_READER) and bool(_NETCDF_NAME.search(str(source)))
