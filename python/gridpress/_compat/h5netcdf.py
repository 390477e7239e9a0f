"""A patch of xarray's h5netcdf engine. Importing this imports neither xarray nor h5netcdf."""

import functools
from types import ModuleType
from typing import Any

XARRAY_BACKEND = "xarray.backends.h5netcdf_"


def hide_filter_from_encoding(backend: ModuleType, filter_id: int) -> None:
    """Keeps one filter out of the encodings that the engine records. Other variables are left as they are.

    The engine records any plugin's filter as the compression "unknown", which no engine can then write.
    """
    try:
        describe = backend.H5NetCDFStore.open_store_variable
    except AttributeError:  # An error here would break `import xarray`.
        return

    @functools.wraps(describe)
    def describe_without_filter(store: Any, name: str, source: Any) -> Any:
        variable = describe(store, name, source)
        if variable.encoding.get("compression") == "unknown" and _has_filter(source, filter_id):
            del variable.encoding["compression"]
            variable.encoding.pop("compression_opts", None)
        return variable

    backend.H5NetCDFStore.open_store_variable = describe_without_filter


def _has_filter(variable: Any, filter_id: int) -> bool:
    """h5py lists a filter that it has no name for under its number."""
    dataset = getattr(variable, "_h5ds", None)
    return str(filter_id) in getattr(dataset, "_filters", ())
