"""What h5py has no public call for."""

import ctypes
from contextlib import AbstractContextManager
from typing import Any

import h5py

from .linked import linked_function

_get_chunk_options = linked_function(h5py.h5p, "hdf5", "H5Pget_chunk_opts")


def lock() -> AbstractContextManager[Any]:
    """Returns the reentrant lock that h5py holds around its calls of HDF5."""
    phil: AbstractContextManager[Any] = h5py._objects.phil
    return phil


def is_stored_as_is(dataset: Any) -> bool:
    """HDF5 has types that h5py converts, such as 12-bit integers, and an option to leave edge chunks unfiltered."""
    creation = dataset.id.get_create_plist()
    chunk_options = ctypes.c_uint()
    with lock():
        _get_chunk_options(ctypes.c_int64(creation.id), ctypes.byref(chunk_options))
    return not chunk_options.value and dataset.id.get_type() == h5py.h5t.py_create(dataset.dtype, logical=True)
