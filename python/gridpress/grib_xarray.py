"""xarray's engine="gridpress". xarray imports this whenever it looks for one, so the reader loads on first use."""

import os
import re
from pathlib import Path
from typing import Any

from xarray import Dataset, DataTree
from xarray.backends import BackendEntrypoint

_GRIB_NAME = re.compile(r"\.gri?b[12]?(\.gz|\.bz2)?$", re.IGNORECASE)


class GribBackend(BackendEntrypoint):
    """Opens GRIB lazily, and writes no index file."""

    description = "Open GRIB files, editions 1 and 2, with gridpress"
    supports_groups = True
    # These are the arguments that xarray sets when it is told to decode nothing. GRIB has no use for two of them.
    open_dataset_parameters = (
        "filename_or_obj",
        "drop_variables",
        "decode_times",
        "decode_timedelta",
        "mask_and_scale",
        "decode_coords",
    )

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        """Goes by the first bytes, as forecasts often have no extension, or by the name, as a header may come first."""
        if isinstance(filename_or_obj, bytes | memoryview):
            return filename_or_obj[:4] == b"GRIB"
        if not isinstance(filename_or_obj, str | os.PathLike):
            return False
        if _GRIB_NAME.search(os.fspath(filename_or_obj)):
            return True
        if not os.path.isfile(filename_or_obj):  # noqa: PTH113
            return False
        with Path(filename_or_obj).open("rb") as file:
            return file.read(4) == b"GRIB"

    def open_dataset(
        self,
        filename_or_obj: Any,
        *,
        group: str | None = None,
        mask_and_scale: Any = None,
        decode_coords: Any = None,
        **options: Any,
    ) -> Dataset:
        """Returns the fields that pass the filter, or one group of open_datatree, if one dataset can hold them."""
        from ._grib_datasets import Options, Reader

        return Reader(filename_or_obj, Options(**options)).only_dataset(group)

    def open_groups_as_dict(
        self, filename_or_obj: Any, *, mask_and_scale: Any = None, decode_coords: Any = None, **options: Any
    ) -> dict[str, Dataset]:
        """Returns every field: at the root if one dataset can hold them, or else by kind of level and grid."""
        from ._grib_datasets import Options, Reader

        return Reader(filename_or_obj, Options(**options)).all_datasets()

    def open_datatree(self, filename_or_obj: Any, **options: Any) -> DataTree:
        return DataTree.from_dict(self.open_groups_as_dict(filename_or_obj, **options))
