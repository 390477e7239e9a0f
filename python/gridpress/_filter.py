"""Asks h5py, h5netcdf and netCDF4 for the HDF5 filter."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._compat.netcdf4 import define_filter
from ._errors import ArgumentError
from ._installation import ROOT

if TYPE_CHECKING:
    import netCDF4

FILTER_ID = 40721
LEVELS = ("default", "fast", "max")  # indexed by the filter's first parameter


def level_number(level: str) -> int:
    """Returns the filter parameter for a level, and refuses an unknown one."""
    if level not in LEVELS:
        raise ArgumentError(f"unknown level {level!r}: use 'fast', 'default' or 'max'")
    return LEVELS.index(level)


def plugin_dir() -> Path:
    """Returns the folder to add to HDF5_PLUGIN_PATH, for programs that do not import gridpress."""
    return ROOT / "lib" / "gridpress" / "plugin"


def hdf5(level: str = "default") -> dict[str, Any]:
    """Returns the keywords that turn gridpress on, for h5py's create_dataset or h5netcdf's create_variable."""
    return {"compression": FILTER_ID, "compression_opts": (level_number(level),)}


def compress_variable(variable: "netCDF4.Variable[Any]", level: str = "default") -> None:
    """Turns gridpress on for a new netCDF4 variable, before anything is written to it."""
    import netCDF4

    parameter = level_number(level)
    if not isinstance(variable, netCDF4.Variable):
        raise TypeError(f"expected a netCDF4.Variable, not {type(variable).__name__}")
    problem = _why_not(variable)
    if problem:
        raise ArgumentError(f"cannot compress {variable.name}: {problem}")
    problem = define_filter(variable, FILTER_ID, parameter)
    if problem:
        raise ArgumentError(
            f"cannot compress {variable.name}: {problem}; call compress_variable straight after createVariable"
        )


def _why_not(variable: "netCDF4.Variable[Any]") -> str | None:
    import netCDF4

    model = variable.group().data_model
    if model != "NETCDF4":
        return f"the file's format is {model}; create it with format='NETCDF4'"
    if not variable.dimensions:
        return "a scalar has no chunks"
    if isinstance(variable.datatype, netCDF4.VLType):
        return "HDF5 does not filter strings and other values of variable length"
    others = [name for name in ("zlib", "szip", "zstd", "bzip2", "blosc") if variable.filters().get(name)]
    if others:
        return f"it already has {others[0]} compression; create it without"
    return None
