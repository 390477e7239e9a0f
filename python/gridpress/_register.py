"""Registers the filter with the HDF5 of h5py, netCDF4 and rasterio, and with other readers, without importing any.

HDF5_PLUGIN_PATH is left alone: setting it would hide the hosts' own plugins, here and in child processes.
"""

import ctypes
import functools
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ._compat import h5netcdf, kerchunk, netcdf4, pyfive, virtualizarr
from ._compat.linked import linked_function
from ._filter import FILTER_ID
from ._installation import library

library.gridpress_hdf5_class.restype = ctypes.c_void_p


def _register(extension: ModuleType) -> None:
    register = linked_function(extension, "hdf5", "H5Zregister")
    if register is None or register(ctypes.c_void_p(library.gridpress_hdf5_class())) < 0:
        warnings.warn(
            f"gridpress could not register its filter with {extension.__name__}: "
            "add gridpress.plugin_dir() to HDF5_PLUGIN_PATH before Python starts",
            RuntimeWarning,
            stacklevel=2,
        )


def _register_with_gdal(extension: ModuleType) -> None:
    """GDAL may have been built without HDF5, or with its drivers as plugins."""
    if linked_function(extension, "hdf5", "H5Zregister"):
        _register(extension)


_AFTER_IMPORT: dict[str, Callable[[ModuleType], None]] = {
    "h5py.h5z": _register,
    netcdf4.EXTENSION: _register,
    "rasterio._base": _register_with_gdal,
    "kerchunk.hdf": kerchunk.teach_filter,
    "pyfive.btree": pyfive.teach_filter,
    "virtualizarr.parsers.hdf.hdf": virtualizarr.teach_filter,
    h5netcdf.XARRAY_BACKEND: functools.partial(h5netcdf.hide_filter_from_encoding, filter_id=FILTER_ID),
}


class _RegisterOnImport:
    """A finder that lets the others find a host's module, and prepares it once it has loaded."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _AFTER_IMPORT:
            return None
        others = (f for f in sys.meta_path if hasattr(f, "find_spec") and not isinstance(f, _RegisterOnImport))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None:
            loader: Any = spec.loader
            load = loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name:
                    _AFTER_IMPORT[name](module)

            loader.exec_module = load_and_register
        return spec


def register_with_hosts() -> None:
    """Registers the filter with the hosts that are imported, and with the others when they are."""
    sys.meta_path.insert(0, _RegisterOnImport())
    for name, prepare in _AFTER_IMPORT.items():
        if name in sys.modules:
            prepare(sys.modules[name])


def loaded_by_dask(_sizeof: object) -> None:
    """Dask's entry point. Importing the package to find this function has done the work."""
