"""What gridpress needs of netCDF4 beyond its public calls. Importing this does not import netCDF4."""

import ctypes
import sys
from typing import Any

# The extension module, through which the package's own libnetcdf and libhdf5 are reached.
EXTENSION = "netCDF4._netCDF4"


def define_filter(variable: Any, filter_id: int, parameter: int) -> str | None:
    """Adds a filter for which netCDF4 has no argument. Returns libnetcdf's message if that fails."""
    netcdf = ctypes.PyDLL(sys.modules[EXTENSION].__file__)
    netcdf.nc_strerror.restype = ctypes.c_char_p
    parameters = (ctypes.c_uint * 1)(parameter)
    status = netcdf.nc_def_var_filter(variable._grpid, variable._varid, filter_id, ctypes.c_size_t(1), parameters)
    return netcdf.nc_strerror(status).decode() if status else None
