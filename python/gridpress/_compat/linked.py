"""Reaches the very copy of a C library that a host is linked to. One process may hold several."""

import ctypes
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def linked_function(extension: ModuleType, library: str, name: str) -> Any:
    """Returns a function of the library ("hdf5" or "netcdf") that an extension module calls, or None."""
    path = Path(str(extension.__file__))
    if sys.platform != "win32":
        # A name that is looked up in a module is also sought in all that the module links.
        return getattr(ctypes.PyDLL(str(path)), name, None)
    # Windows knows a loaded library by its file's name, to which a wheel may have added a hash.
    bundled = (path.parents[1] / f"{path.parent.name}.libs").glob(f"{library}-*.dll")
    try:
        return getattr(ctypes.PyDLL(str(next(bundled, f"{library}.dll"))), name, None)
    except OSError:
        return None
