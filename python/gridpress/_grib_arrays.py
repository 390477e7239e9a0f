"""The library's description of GRIB files, and arrays that read what it describes. Nothing here needs xarray."""

from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._grib_opening import KeyFilter
from ._grib_sources import Source, call_on_all
from ._library import bind_json
from .grib import Field

_datasets = bind_json("grib_datasets_of", POINTER(c_char_p), c_size_t, c_char_p, c_int)

# Stored latitudes and longitudes are rounded to this many degrees, 14 m, so that they take a few bits a point.
_STORED_PLACE_STEP = 2.0**-13

Description = dict[str, Any]
"""A dataset, a variable or a coordinate, as include/gridpress/grib.h describes it."""

Key = tuple[Any, ...]
"""An integer, a slice or an array of integers for each axis, which each select on their own."""


def describe(sources: Sequence[Source], wanted: KeyFilter, *, for_store: bool) -> dict[str, Description]:
    """Returns the datasets by name. For a store, the time is always a dimension, and variables say their type."""
    return {one["name"]: one for one in call_on_all(sources, _datasets, wanted.text, for_store)}


def attributes_of(described: Description) -> dict[str, Any]:
    return {name: np.array(value, float) if type(value) is list else value for name, value in described["attributes"]}


def values_of(coordinate: Description) -> NDArray[Any]:
    return np.array(coordinate["values"], "i8" if coordinate["integer"] else "f8").reshape(coordinate["shape"])


def stored_type(variable: Description) -> np.dtype[Any]:
    """Returns the narrowest type that loses nothing."""
    return np.dtype("float64" if variable.get("float64") else "float32")


class Fields:
    """A variable's fields, each unpacked when it is indexed."""

    def __init__(self, sources: Sequence[Source], variable: Description, dtype: np.dtype[Any]) -> None:
        self.dims = tuple(variable["dims"])
        self.shape = tuple(variable["shape"])
        self.dtype = dtype
        cells = self.shape[: -variable["grid_rank"]]
        self.chunks = (1,) * len(cells) + self.shape[len(cells) :]
        self._addresses = np.array(variable["fields"], object).reshape(cells)
        self._sources = np.array([sources[index] for index in variable["files"]], object).reshape(cells)

    def __getitem__(self, key: Key) -> NDArray[Any]:
        rank = self._addresses.ndim
        addresses = _select(self._addresses, key[:rank])
        sources: Any = _select(self._sources, key[:rank])
        grid, within = self.shape[rank:], key[rank:]
        # Whole fields are unpacked straight into the result.
        scratch = None if _takes_all(within, grid) else np.empty(grid, self.dtype)
        part = grid if scratch is None else _select(scratch, within).shape
        result = np.empty(addresses.shape + part, self.dtype)
        for cell, address in np.ndenumerate(addresses):
            if address is None:
                result[cell] = np.nan
            elif scratch is None:
                Field(sources[cell], address, grid).values(out=result[cell])
            else:
                result[cell] = _select(Field(sources[cell], address, grid).values(out=scratch), within)
        return result

    def any_field(self) -> Field:
        cell: Any = next(cell for cell, address in np.ndenumerate(self._addresses) if address is not None)
        return Field(self._sources[cell], self._addresses[cell], self.shape[self._addresses.ndim :])


class Places:
    """The latitude or the longitude of every point of a dataset's grid."""

    def __init__(self, sources: Sequence[Source], dataset: Description, coordinate: Description, *, rounded: bool):
        self.dims = tuple(coordinate["dims"])
        self.shape = tuple(coordinate["shape"])
        self.dtype = np.dtype("float32" if rounded else "float64")
        self.chunks = (1, *self.shape[1:])
        self._field = Fields(sources, dataset["variables"][0], self.dtype).any_field()
        self._which = ("latitude", "longitude").index(coordinate["name"])

    def __getitem__(self, key: Key) -> NDArray[Any]:
        rows = np.arange(self.shape[0])[key[0]]
        start, stop = (int(rows.min()), int(rows.max()) + 1) if rows.size else (0, 0)
        angles = _select(self._field.latlons(start, stop)[self._which], (rows - start, *key[1:]))
        if self.dtype == np.float32:
            # Adding 0 turns -0 into 0, which lies on the same lattice as the other values.
            return np.asarray(np.rint(angles / _STORED_PLACE_STEP) * _STORED_PLACE_STEP + 0, np.float32)
        return angles


def _select(array: NDArray[Any], key: Key) -> NDArray[Any]:
    """Indexes each axis on its own, the last first so that dropped axes shift none that is still to come."""
    for axis in reversed(range(len(key))):
        array = array[(*[slice(None)] * axis, key[axis], ...)]
    return array


def _takes_all(key: Key, shape: tuple[int, ...]) -> bool:
    parts = zip(key, shape, strict=True)
    return all(isinstance(part, slice) and range(length)[part] == range(length) for part, length in parts)
