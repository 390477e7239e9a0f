"""Zarr stores as wholes: finding them, and changing them so that nothing is deleted until the new data is complete.

A place is zarr-python's StorePath: a store, and the path of a group or an array in it.
"""

from .._compat import zarr as _needs_zarr_3  # noqa: F401
