"""Fast, strong compression for gridded weather and climate data.

Importing this package lets h5py and netCDF4 read and write gridpress's HDF5 filter.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._errors import ArgumentError, DamagedError, Error, UnsupportedError
from ._filter import FILTER_ID, compress_variable, hdf5, plugin_dir
from ._register import register_with_hosts

if TYPE_CHECKING:
    from . import grib as grib
    from . import numcodecs as numcodecs
    from . import xarray as xarray
    from . import zarr as zarr
    from ._arrays import Lattice, decode, detect_lattice, encode, inspect
    from ._quantize import check, quantize
    from ._read import read
    from ._write import write
    from .files import compress_file, decompress_file, verify_file

__all__ = [
    "FILTER_ID",
    "ArgumentError",
    "DamagedError",
    "Error",
    "Lattice",
    "UnsupportedError",
    "check",
    "compress_file",
    "compress_variable",
    "decode",
    "decompress_file",
    "detect_lattice",
    "encode",
    "hdf5",
    "inspect",
    "plugin_dir",
    "quantize",
    "read",
    "verify_file",
    "write",
]

# These load on first use, which keeps the extras optional and spares the command the import of numpy.
_SUBMODULES = {"grib", "numcodecs", "xarray", "zarr"}
_HOMES = {
    **dict.fromkeys(("Lattice", "decode", "detect_lattice", "encode", "inspect"), "_arrays"),
    **dict.fromkeys(("check", "quantize"), "_quantize"),
    **dict.fromkeys(("compress_file", "decompress_file", "verify_file"), "files"),
    "read": "_read",
    "write": "_write",
}


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f".{name}", __name__)
    if name in _HOMES:
        globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


register_with_hosts()
