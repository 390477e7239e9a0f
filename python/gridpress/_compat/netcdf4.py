"""What gridpress needs of netCDF4 beyond its public calls. Importing this does not import netCDF4."""

import ctypes
import sys
from typing import Any

from .linked import linked_function

# The extension module, through which the package's own libnetcdf and libhdf5 are reached.
EXTENSION = "netCDF4._netCDF4"


def define_filter(variable: Any, filter_id: int, parameter: int) -> str | None:
    """Adds a filter for which netCDF4 has no argument. Returns libnetcdf's message if that fails."""
    define = linked_function(sys.modules[EXTENSION], "netcdf", "nc_def_var_filter")
    explain = linked_function(sys.modules[EXTENSION], "netcdf", "nc_strerror")
    explain.restype = ctypes.c_char_p
    parameters = (ctypes.c_uint * 1)(parameter)
    status = define(variable._grpid, variable._varid, filter_id, ctypes.c_size_t(1), parameters)
    return explain(status).decode() if status else None
