"""xarray datasets from the library's description of GRIB files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from xarray import Coordinates, Dataset, Variable
from xarray.backends import BackendArray

from ._compat.xarray import indexing
from ._errors import ArgumentError
from ._grib_arrays import Description, Fields, Places, attributes_of, describe, stored_type, values_of
from ._grib_opening import Given, KeyFilter, open_sources
from .grib import float_type


class _LazyArray(BackendArray):
    def __init__(self, array: Fields | Places) -> None:
        self.shape = array.shape
        self.dtype = array.dtype
        self._array = array

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._array.__getitem__)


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
        self._described = describe(self._sources, wanted, for_store=for_store)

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
        kept = [one for one in described["coordinates"] or () if one["name"] not in self._dropped]
        coordinates = {one["name"]: self._coordinate(one, described) for one in kept}
        # xarray adds the indexes itself, unless the caller asks for none.
        return Dataset(variables, Coordinates(coordinates, indexes={}), attributes_of(described))

    def _variable(self, described: Description) -> Variable:
        attributes = attributes_of(described)
        fields = Fields(self._sources, described, stored_type(described) if self._for_store else self._dtype)
        encoding = {"preferred_chunks": dict(zip(fields.dims, fields.chunks, strict=True))}
        encoding |= {name: attributes.pop(name) for name in ("coordinates", "grid_mapping") if name in attributes}
        data = indexing.LazilyIndexedArray(_LazyArray(fields))
        return Variable(fields.dims, data, attributes, encoding, fastpath=True)

    def _coordinate(self, described: Description, dataset: Description) -> Variable:
        attributes = attributes_of(described)
        if described["values"] is None:
            places = Places(self._sources, dataset, described, rounded=self._for_store)
            return Variable(places.dims, indexing.LazilyIndexedArray(_LazyArray(places)), attributes)
        values = values_of(described)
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
