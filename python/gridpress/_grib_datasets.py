"""xarray datasets from the library's description of GRIB files."""

from collections.abc import Iterable, Mapping, Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from xarray import Coordinates, Dataset, Variable
from xarray.backends import BackendArray

from ._compat.xarray import indexing
from ._errors import ArgumentError
from ._grib_opening import Given, KeyFilter, open_sources
from ._grib_sources import Source, call_on_all
from ._library import bind_json
from .grib import Field, float_type

_datasets = bind_json("grib_datasets_of", POINTER(c_char_p), c_size_t, c_char_p, c_int)

# Stored latitudes and longitudes are rounded to this many degrees, 14 m, so that they take a few bits a point.
_STORED_PLACE_STEP = 2.0**-13

Description = dict[str, Any]


class _LazyArray(BackendArray):
    shape: tuple[int, ...]

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self.read)

    def read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        raise NotImplementedError


def _select(array: NDArray[Any], key: tuple[Any, ...]) -> NDArray[Any]:
    """Indexes each axis on its own, the last first so that dropped axes shift none that is still to come."""
    for axis in reversed(range(len(key))):
        array = array[(*[slice(None)] * axis, key[axis], ...)]
    return array


class _Fields(_LazyArray):
    """A variable's fields, each unpacked when it is indexed."""

    def __init__(self, sources: Sequence[Source], variable: Description, dtype: np.dtype[Any]) -> None:
        self.shape = tuple(variable["shape"])
        self.dtype = dtype
        cells = self.shape[: -variable["grid_rank"]]
        self._addresses = np.array(variable["fields"], object).reshape(cells)
        self._sources = np.array([sources[index] for index in variable["files"]], object).reshape(cells)

    def read(self, key: tuple[Any, ...]) -> NDArray[Any]:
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


def _takes_all(key: tuple[Any, ...], shape: tuple[int, ...]) -> bool:
    parts = zip(key, shape, strict=True)
    return all(isinstance(part, slice) and range(length)[part] == range(length) for part, length in parts)


class _Places(_LazyArray):
    """The latitude or the longitude of every point."""

    def __init__(self, field: Field, name: str, *, rounded: bool) -> None:
        self.shape = field.shape
        self.dtype = np.dtype("float32" if rounded else "float64")
        self._field = field
        self._which = ("latitude", "longitude").index(name)

    def read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        rows = np.arange(self.shape[0])[key[0]]
        start, stop = (int(rows.min()), int(rows.max()) + 1) if rows.size else (0, 0)
        angles = _select(self._field.latlons(start, stop)[self._which], (rows - start, *key[1:]))
        if self.dtype == np.float32:
            return np.asarray(np.rint(angles / _STORED_PLACE_STEP) * _STORED_PLACE_STEP + 0, np.float32)
        return angles


def _attributes(described: Description) -> dict[str, Any]:
    return {name: np.array(value, float) if type(value) is list else value for name, value in described["attributes"]}


@dataclass(frozen=True)
class Options:
    """What the user asks of an opening, under the names of xarray's arguments."""

    drop_variables: str | Iterable[str] | None = None
    filter_by_keys: Mapping[str, Any] | None = None
    values_dtype: DTypeLike = "float64"
    decode_times: Any = True
    decode_timedelta: Any = None
    storage_options: Mapping[str, Any] | None = None


class Reader:
    """One opening of one or more files.

    For a store, the time is always a dimension, and each variable has the narrowest type that loses nothing.
    """

    def __init__(self, given: Given | Iterable[Given], options: Options, *, for_store: bool = False) -> None:
        self._dtype = float_type(options.values_dtype)
        self._for_store = for_store
        dropped = options.drop_variables
        self._dropped = {dropped} if isinstance(dropped, str) else set(dropped or ())
        self._decode_times = options.decode_times
        self._decode_durations = options.decode_times if options.decode_timedelta is None else options.decode_timedelta
        wanted = KeyFilter(options.filter_by_keys)
        self._sources = open_sources(given, wanted, options.storage_options)
        described = call_on_all(self._sources, _datasets, wanted.text, for_store)
        self._described = {one["name"]: one for one in described}

    def all_datasets(self) -> dict[str, Dataset]:
        return {"/": Dataset()} | {f"/{name}": self._dataset(one) for name, one in self._described.items()}

    def only_dataset(self, group: str | None) -> Dataset:
        if group is None and len(self._described) == 1:
            return self._dataset(*self._described.values())
        if group is None:
            what = self._sources[0].name if len(self._sources) == 1 else f"these {len(self._sources)} files"
            filters = ({key: one for key, (one,) in each["filter"].items()} for each in self._described.values())
            raise ArgumentError(
                f"one dataset cannot hold {what}: use open_datatree, or add one of"
                + "".join(f"\n    filter_by_keys={keys}" for keys in filters)
            )
        name = group.strip("/")
        if name not in self._described:
            raise ArgumentError(f"no group {group!r} among {', '.join('/' + name for name in self._described)}")
        return self._dataset(self._described[name])

    def _dataset(self, described: Description) -> Dataset:
        kept = [one for one in described["variables"] if one["name"] not in self._dropped]
        variables = {one["name"]: self._variable(one) for one in kept}
        on_grid = _Fields(self._sources, described["variables"][0], self._dtype).any_field()
        kept = [one for one in described["coordinates"] or () if one["name"] not in self._dropped]
        coordinates = {one["name"]: self._coordinate(one, on_grid) for one in kept}
        # xarray adds the indexes itself, unless the caller asks for none.
        return Dataset(variables, Coordinates(coordinates, indexes={}), _attributes(described))

    def _variable(self, described: Description) -> Variable:
        attributes = _attributes(described)
        dims, rank = described["dims"], described["grid_rank"]
        one_field = [1] * (len(dims) - rank) + described["shape"][-rank:]
        encoding = {"preferred_chunks": dict(zip(dims, one_field, strict=True))}
        encoding |= {name: attributes.pop(name) for name in ("coordinates", "grid_mapping") if name in attributes}
        dtype = self._dtype
        if self._for_store:
            dtype = np.dtype("float64" if described.get("float64") else "float32")
        data = indexing.LazilyIndexedArray(_Fields(self._sources, described, dtype))
        return Variable(dims, data, attributes, encoding, fastpath=True)

    def _coordinate(self, described: Description, on_grid: Field) -> Variable:
        attributes = _attributes(described)
        if described["values"] is None:
            places = _Places(on_grid, described["name"], rounded=self._for_store)
            return Variable(described["dims"], indexing.LazilyIndexedArray(places), attributes)
        values = np.array(described["values"], "i8" if described["integer"] else "f8").reshape(described["shape"])
        if "calendar" in attributes and self._decode_times:
            values = _nanoseconds(values.view("M8[s]"))
            del attributes["calendar"], attributes["units"]
        elif "dtype" in attributes and self._decode_durations:
            values = _nanoseconds(values.view("m8[s]"))
            del attributes["dtype"], attributes["units"]
        return Variable(described["dims"], values, attributes, fastpath=True)


def _nanoseconds(seconds: NDArray[Any]) -> NDArray[Any]:
    """Returns times in the unit that xarray prefers, unless they lie outside its range."""
    fits = np.abs(seconds.view("i8")).max() < 2**63 // 10**9
    return seconds.astype(f"{seconds.dtype.kind}8[ns]") if fits else seconds
