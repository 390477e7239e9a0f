"""GRIB files as the tree that a Zarr store is to hold."""

from typing import Any

import xarray as xr

from ._errors import UnsupportedError


def open_runs(inputs: list[str], append_to: Any = None) -> xr.DataTree:
    """Returns the tree of one GRIB file."""
    if len(inputs) > 1 or append_to is not None:
        raise UnsupportedError("a Zarr store is made from one GRIB file")
    return xr.open_datatree(inputs[0], engine="gridpress")
