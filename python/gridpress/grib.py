"""GRIB files as sequences of fields, or as xarray datasets.

A source is a path, a URL that fsspec opens, an open file or bytes. It may be wrapped in gzip or bzip2.
"""

import math
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import ArgumentError
from ._grib_opening import Given, KeyFilter, is_one_file, open_sources
from ._grib_sources import Source, call_on, scan
from ._library import Layout, address, bind, bind_json, thread_count

if TYPE_CHECKING:
    import xarray as xr

__all__ = ["Field", "earth_winds", "open", "open_dataset", "open_datatree"]

_FIELD = (c_char_p, c_char_p)
_keys = bind_json("grib_keys", *_FIELD)
_values = bind("grib_values", *_FIELD, c_int, c_void_p, c_size_t, c_int)
_latlons = bind("grib_latlons", *_FIELD, c_size_t, c_void_p, c_void_p, c_size_t)
_sample = bind("grib_sample", *_FIELD, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p)
_turn_winds = bind("grib_turn_winds", *_FIELD, c_void_p, c_void_p, c_size_t)
_FLOATS = {dtype: Layout.of(dtype, ()).type for dtype in map(np.dtype, ("f4", "f8"))}

Doubles = NDArray[np.float64]


class Field:
    """One two-dimensional field. It can be used from any thread, and pickled unless its source is an open file."""

    def __init__(self, source: Source, place: str, shape: tuple[int, ...]) -> None:
        self._source = source
        self._place = place.encode()
        self.shape = shape
        """(rows, columns), or (points,) on a grid without rows."""

    def _call(self, function: Any, *arguments: Any, for_values: bool = False) -> Any:
        return call_on(self._source, function, self._place, *arguments, for_values=for_values)

    @cached_property
    def keys(self) -> dict[str, Any]:
        """What the headers say, under ecCodes' names: shortName, units, typeOfLevel, level, stepType and so on."""
        keys: dict[str, Any] = self._call(_keys)
        return keys

    def __getitem__(self, key: str) -> Any:
        return self.keys[key]

    @property
    def time(self) -> datetime:
        """The reference time, in UTC."""
        return datetime.fromisoformat(self["referenceTime"]).replace(tzinfo=None)

    @property
    def step(self) -> timedelta:
        """From the reference time to the valid time, which ends the window of a statistic."""
        return timedelta(seconds=round(self["step"] * 3600))

    def __repr__(self) -> str:
        shown = ("typeOfLevel", "level", "dataDate", "dataTime", "step", "number")
        keys = " ".join(f"{key}={self[key]}" for key in shown if key in self.keys)
        return f"<GRIB field {self['shortName']} {keys} shape={self.shape}>"

    def values(self, dtype: DTypeLike = "float64", out: NDArray[Any] | None = None, threads: int = 1) -> NDArray[Any]:
        """Returns the values, with NaN where one is missing: in out, and of its type, if that is given."""
        if out is None:
            out = np.empty(self.shape, float_type(dtype))
        elif out.shape != self.shape or not (out.flags.c_contiguous and out.flags.writeable and out.flags.aligned):
            raise ArgumentError(f"out must be a writeable C-ordered array of shape {self.shape}")
        kind = _FLOATS[float_type(out.dtype)]
        self._call(_values, kind, address(out), out.size, thread_count(threads), for_values=True)
        return out

    def latlons(self, start: int = 0, stop: int | None = None) -> tuple[Doubles, Doubles]:
        """Returns latitudes and longitudes in degrees: of every point, or of values()[start:stop]."""
        rows = range(self.shape[0])[start:stop]
        lats, lons = (np.empty((len(rows), *self.shape[1:])) for _ in range(2))
        self._call(_latlons, rows.start * math.prod(self.shape[1:]), address(lats), address(lons), lats.size)
        return lats, lons

    def index(self, lat: ArrayLike, lon: ArrayLike) -> tuple[Doubles, Doubles]:
        """Returns the fractional rows and columns of places, or NaN off the grid."""
        rows, columns, _ = self._locate(lat, lon, read=False)
        return rows, columns

    def sample(self, lat: ArrayLike, lon: ArrayLike) -> Doubles:
        """Returns the values nearest to places, or NaN off the grid."""
        return self._locate(lat, lon, read=True)[2]

    def _locate(self, lat: ArrayLike, lon: ArrayLike, *, read: bool) -> tuple[Doubles, Doubles, Doubles]:
        lats, lons = (np.array(one, np.float64, order="C") for one in np.broadcast_arrays(lat, lon))
        rows, columns, values = (np.empty_like(lats) for _ in range(3))
        results = address(rows), address(columns), address(values) if read else None
        self._call(_sample, address(lats), address(lons), lats.size, *results, for_values=read)
        return rows, columns, values


def open(
    path: Given,
    *,
    partial: bool = False,
    storage_options: Mapping[str, Any] | None = None,
    **keys: Any,
) -> list[Field]:
    """Returns a source's fields, from their headers: all, or those whose keys have a given value or one of a list.

    A damaged message is an error, unless partial asks for the fields of all the others.
    """
    wanted = KeyFilter(keys)
    sources = open_sources(path, wanted, storage_options)
    if len(sources) > 1:
        raise ArgumentError("open takes one file: for many, use open_dataset or open_datatree")
    listed = call_on(sources[0], scan, wanted.text, partial)
    return [Field(sources[0], place, tuple(shape)) for place, shape in listed]


def open_dataset(sources: Given | Iterable[Given], **options: Any) -> "xr.Dataset":
    """Returns one dataset of many sources, in any order. The options are those of xarray's engine="gridpress"."""
    import xarray as xr

    from .grib_xarray import GribBackend

    return xr.open_dataset(_as_list(sources), engine=GribBackend, **options)


def open_datatree(sources: Given | Iterable[Given], **options: Any) -> "xr.DataTree":
    """Returns every field of many sources, in any order, with a node for each kind of level and grid if need be."""
    import xarray as xr

    from .grib_xarray import GribBackend

    return xr.open_datatree(_as_list(sources), engine=GribBackend, **options)


def _as_list(sources: Any) -> Any:
    """xarray looks at its argument more than once, which would use up an iterator."""
    return sources if is_one_file(sources) else list(sources)


def earth_winds(u: Field, v: Field) -> tuple[Doubles, Doubles]:
    """Returns a vector's components towards east and north, whether the file has them so or along the grid's axes."""
    if u["gridId"] != v["gridId"]:
        raise ArgumentError("the two components lie on different grids")
    east, north = u.values(), v.values()
    u._call(_turn_winds, address(east), address(north), east.size)
    return east, north


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    kind = np.dtype(dtype)
    if kind not in _FLOATS:
        raise ArgumentError(f"GRIB values are float32 or float64, not {kind}")
    return kind
