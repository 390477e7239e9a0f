"""xarray's engine="gridpress". xarray imports this whenever it looks for one, so the reader loads on first use."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from xarray import Dataset, DataTree
from xarray.backends import BackendEntrypoint


class GribBackend(BackendEntrypoint):
    """Opens GRIB lazily, and writes no index file."""

    description = "Open GRIB files, editions 1 and 2, with gridpress"
    supports_groups = True

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        """Goes by the first bytes, as forecasts often have no extension, or by the name, as a header may come first."""
        if not isinstance(filename_or_obj, str | os.PathLike) or not os.path.isfile(filename_or_obj):  # noqa: PTH113
            return False
        with (path := Path(filename_or_obj)).open("rb") as file:
            return file.read(4) == b"GRIB" or bool(re.fullmatch(r"\.gri?b[12]?", path.suffix.lower()))

    def open_dataset(
        self,
        filename_or_obj: Any,
        *,
        drop_variables: str | Iterable[str] | None = None,
        filter_by_keys: Mapping[str, Any] | None = None,
        group: str | None = None,
        values_dtype: Any = "float64",
        decode_times: Any = True,
        decode_timedelta: Any = None,
        mask_and_scale: Any = None,
        decode_coords: Any = None,
    ) -> Dataset:
        """Returns the fields that pass the filter, or one group of open_datatree, if one dataset can hold them."""
        from ._grib_datasets import Reader

        reader = Reader(filename_or_obj, drop_variables, filter_by_keys, values_dtype, decode_times, decode_timedelta)
        return reader.only_dataset(group)

    def open_groups_as_dict(
        self,
        filename_or_obj: Any,
        *,
        drop_variables: str | Iterable[str] | None = None,
        filter_by_keys: Mapping[str, Any] | None = None,
        values_dtype: Any = "float64",
        decode_times: Any = True,
        decode_timedelta: Any = None,
        mask_and_scale: Any = None,
        decode_coords: Any = None,
    ) -> dict[str, Dataset]:
        """Returns every field: at the root if one dataset can hold them, or else by kind of level and grid."""
        from ._grib_datasets import Reader

        reader = Reader(filename_or_obj, drop_variables, filter_by_keys, values_dtype, decode_times, decode_timedelta)
        return reader.all_datasets()

    def open_datatree(self, filename_or_obj: Any, **options: Any) -> DataTree:
        return DataTree.from_dict(self.open_groups_as_dict(filename_or_obj, **options))
