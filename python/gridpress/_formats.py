"""Tells netCDF and HDF5 from GRIB."""

import os
import re
from pathlib import Path
from typing import Any

_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF\r\n\x1a\n")
# That reader unwraps gzip and bzip2, and says what to do with a zip archive or HDF4, whatever they are named.
_FOR_THE_GRIB_READER = (b"GRIB", b"\x1f\x8b", b"BZh", b"PK\x03\x04", b"\x0e\x03\x13\x01")
_SIGNATURE_BYTES = 8
_NETCDF_NAME = re.compile(r"\.(nc[34]?|cdf|h5|hdf5?|he5)(\?.*)?$", re.IGNORECASE)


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
