"""xarray datasets from the library's description of a GRIB file."""

import os
from collections.abc import Iterable, Mapping
from ctypes import c_char_p
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from xarray import Coordinates, Dataset, Variable
from xarray.backends import BackendArray
from xarray.core import indexing

from ._errors import ArgumentError
from ._library import bind_json
from .grib import Field, filter_text, float_type, resolve

_datasets = bind_json("grib_datasets", c_char_p, c_char_p)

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

    def __init__(self, path: bytes, variable: Description, dtype: np.dtype[Any]) -> None:
        self.path, self.shape, self.dtype = path, tuple(variable["shape"]), dtype
        self.addresses = np.array(variable["fields"], object).reshape(self.shape[: -variable["grid_rank"]])

    def read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        rank = self.addresses.ndim
        addresses, grid, within = _select(self.addresses, key[:rank]), self.shape[rank:], key[rank:]
        whole = all(isinstance(k, slice) and range(n)[k] == range(n) for k, n in zip(within, grid, strict=True))
        scratch = None if whole else np.empty(grid, self.dtype)
        part = grid if scratch is None else _select(scratch, within).shape
        result = np.empty(addresses.shape + part, self.dtype)
        for cell, address in np.ndenumerate(addresses):
            if address is None:
                result[cell] = np.nan
            elif scratch is None:
                Field(self.path, address, grid).values(out=result[cell])
            else:
                result[cell] = _select(Field(self.path, address, grid).values(out=scratch), within)
        return result


class _Places(_LazyArray):
    """The latitude or the longitude of every point."""

    def __init__(self, field: Field, name: str) -> None:
        self.field, self.which = field, ("latitude", "longitude").index(name)
        self.shape, self.dtype = field.shape, np.dtype("float64")

    def read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        rows = np.arange(self.shape[0])[key[0]]
        start, stop = (int(rows.min()), int(rows.max()) + 1) if rows.size else (0, 0)
        return _select(self.field.latlons(start, stop)[self.which], (rows - start, *key[1:]))


def _attributes(described: Description) -> dict[str, Any]:
    return {name: np.array(value, float) if type(value) is list else value for name, value in described["attributes"]}


class Reader:
    """One opening of a file."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        drop: str | Iterable[str] | None,
        keys: Mapping[str, Any] | None,
        dtype: DTypeLike,
        decode_times: Any,
        decode_timedelta: Any,
    ) -> None:
        self.path, self.dtype = resolve(path), float_type(dtype)
        self.drop = {drop} if isinstance(drop, str) else set(drop or ())
        self.decode_times = decode_times
        self.decode_timedelta = decode_times if decode_timedelta is None else decode_timedelta
        self.described = {one["name"]: one for one in _datasets(self.path, filter_text(keys))}

    def all_datasets(self) -> dict[str, Dataset]:
        return {"/": Dataset()} | {f"/{name}": self._dataset(one) for name, one in self.described.items()}

    def only_dataset(self, group: str | None) -> Dataset:
        if group is None and len(self.described) == 1:
            return self._dataset(*self.described.values())
        if group is None:
            filters = ({key: one for key, (one,) in each["filter"].items()} for each in self.described.values())
            raise ArgumentError(
                f"one dataset cannot hold {os.fsdecode(self.path)}: use xarray.open_datatree, or add one of"
                + "".join(f"\n    filter_by_keys={keys}" for keys in filters)
            )
        if (name := group.strip("/")) not in self.described:
            raise ArgumentError(f"no group {group!r} among {', '.join('/' + name for name in self.described)}")
        return self._dataset(self.described[name])

    def _dataset(self, described: Description) -> Dataset:
        variables = {one["name"]: self._variable(one) for one in described["variables"] if one["name"] not in self.drop}
        first = described["variables"][0]
        on_grid = Field(self.path, next(filter(None, first["fields"])), tuple(first["shape"][-first["grid_rank"] :]))
        coordinates = {
            one["name"]: self._coordinate(one, on_grid)
            for one in described["coordinates"] or ()
            if one["name"] not in self.drop
        }
        # xarray adds the indexes itself, unless the caller asks for none.
        return Dataset(variables, Coordinates(coordinates, indexes={}), _attributes(described))

    def _variable(self, described: Description) -> Variable:
        attributes, rank = _attributes(described), described["grid_rank"]
        chunks = dict.fromkeys(described["dims"], 1) | dict(
            zip(described["dims"][-rank:], described["shape"][-rank:], strict=True)
        )
        encoding = {"preferred_chunks": chunks}
        encoding |= {name: attributes.pop(name) for name in ("coordinates", "grid_mapping") if name in attributes}
        data = indexing.LazilyIndexedArray(_Fields(self.path, described, self.dtype))
        return Variable(described["dims"], data, attributes, encoding, fastpath=True)

    def _coordinate(self, described: Description, on_grid: Field) -> Variable:
        attributes = _attributes(described)
        if described["values"] is None:
            return Variable(
                described["dims"], indexing.LazilyIndexedArray(_Places(on_grid, described["name"])), attributes
            )
        values = np.array(described["values"], "i8" if described["integer"] else "f8").reshape(described["shape"])
        if "calendar" in attributes and self.decode_times:
            values = _nanoseconds(values.view("M8[s]"))
            del attributes["calendar"], attributes["units"]
        elif "dtype" in attributes and self.decode_timedelta:
            values = _nanoseconds(values.view("m8[s]"))
            del attributes["dtype"], attributes["units"]
        return Variable(described["dims"], values, attributes, fastpath=True)


def _nanoseconds(seconds: NDArray[Any]) -> NDArray[Any]:
    """Returns times in the unit that xarray prefers, unless they lie outside its range."""
    fits = np.abs(seconds.view("i8")).max() < 2**63 // 10**9
    return seconds.astype(f"{seconds.dtype.kind}8[ns]") if fits else seconds
