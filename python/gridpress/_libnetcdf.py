"""Finds the libnetcdf that whole files are handled with."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def libnetcdf() -> str | None:
    """Returns the one that the user names, the netCDF4 wheel's, or a conda environment's. None means the system's."""
    spec = find_spec("netCDF4")
    bundled = Path(spec.origin).parent.parent.glob("net[cC][dD][fF]4.libs/libnetcdf*") if spec and spec.origin else []
    found = [*bundled, *Path(sys.prefix).glob("lib/libnetcdf.so")]
    return os.environ.get("GRIDPRESS_LIBNETCDF") or (str(found[0]) if found else None)
