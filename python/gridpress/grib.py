"""GRIB files as sequences of fields. For variables with dimensions, use xarray's engine="gridpress"."""

import json
import math
import os
from collections.abc import Mapping
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import ArgumentError
from ._library import Layout, address, bind, bind_json, thread_count

__all__ = ["Field", "earth_winds", "open"]

_FIELD = (c_char_p, c_char_p)
_scan = bind_json("grib_scan", c_char_p, c_char_p, c_int)
_keys = bind_json("grib_keys", *_FIELD)
_values = bind("grib_values", *_FIELD, c_int, c_void_p, c_size_t, c_int)
_latlons = bind("grib_latlons", *_FIELD, c_size_t, c_void_p, c_void_p, c_size_t)
_sample = bind("grib_sample", *_FIELD, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p)
_turn_winds = bind("grib_turn_winds", *_FIELD, c_void_p, c_void_p, c_size_t)
_FLOATS = {dtype: Layout.of(dtype, ()).type for dtype in map(np.dtype, ("f4", "f8"))}

Doubles = NDArray[np.float64]


class Field:
    """One two-dimensional field. It holds no open file, and can be pickled and used from any thread."""

    def __init__(self, path: bytes, place: str, shape: tuple[int, ...]) -> None:
        self._where = (path, place.encode())
        self.shape = shape
        """(rows, columns), or (points,) on a grid without rows."""

    @cached_property
    def keys(self) -> dict[str, Any]:
        """What the headers say, under ecCodes' names: shortName, units, typeOfLevel, level, stepType and so on."""
        keys: dict[str, Any] = _keys(*self._where)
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
        _values(*self._where, _FLOATS[float_type(out.dtype)], address(out), out.size, thread_count(threads))
        return out

    def latlons(self, start: int = 0, stop: int | None = None) -> tuple[Doubles, Doubles]:
        """Returns latitudes and longitudes in degrees: of every point, or of values()[start:stop]."""
        rows = range(self.shape[0])[start:stop]
        lats, lons = (np.empty((len(rows), *self.shape[1:])) for _ in range(2))
        _latlons(*self._where, rows.start * math.prod(self.shape[1:]), address(lats), address(lons), lats.size)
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
        _sample(*self._where, address(lats), address(lons), lats.size, *results)
        return rows, columns, values


def open(path: str | os.PathLike[str], *, partial: bool = False, **keys: Any) -> list[Field]:
    """Returns a file's fields, from their headers alone: all, or those whose keys have a given value or one of a list.

    A damaged message is an error, unless partial asks for the fields before it.
    """
    name = resolve(path)
    return [Field(name, place, tuple(shape)) for place, shape in _scan(name, filter_text(keys), partial)]


def earth_winds(u: Field, v: Field) -> tuple[Doubles, Doubles]:
    """Returns a vector's components towards east and north, whether the file has them so or along the grid's axes."""
    if u["gridId"] != v["gridId"]:
        raise ArgumentError("the two components lie on different grids")
    east, north = u.values(), v.values()
    _turn_winds(*u._where, address(east), address(north), east.size)
    return east, north


def resolve(path: str | os.PathLike[str]) -> bytes:
    """Returns a path that holds in any working directory, or raises Python's own error if there is no such file."""
    name = os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111
    os.stat(name)  # noqa: PTH116
    return os.fsencode(name)


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    if (kind := np.dtype(dtype)) not in _FLOATS:
        raise ArgumentError(f"GRIB values are float32 or float64, not {kind}")
    return kind


def filter_text(keys: Mapping[str, Any] | None) -> bytes | None:
    if not keys:
        return None
    return json.dumps(
        {name: np.ravel(np.array(wanted, object)).tolist() for name, wanted in keys.items()}, default=str
    ).encode()
