"""The one way in, for the command and for gridpress.files."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._errors import Error

# What to install for each package that only some runs need.
_EXTRAS = {
    "zarr": "zarr",
    "fsspec": "zarr",
    "xarray": "xarray",
    "dask": "dask",
    "distributed": "dask",
    "h5py": "xarray",
}


def perform(
    task: str,
    inputs: Sequence[str],
    output: str | None,
    options: Mapping[str, Any],
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Does "compress", "decompress", "verify" or "info". To verify, the one input is the original, or ""."""
    try:
        return _perform(task, inputs, output or None, options, progress)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        raise Error(f"this needs {error.name}: pip install 'gridpress[{_EXTRAS[error.name]}]'") from None


def _perform(
    task: str, inputs: Sequence[str], output: str | None, given: Mapping[str, Any], progress: Any
) -> dict[str, Any]:
    from .options import Options

    options = Options.of(given, progress)
    if task == "info":
        from .info import info

        return info(inputs[0], options)
    if task == "verify":
        from .verify import verify

        return verify([name for name in inputs if name], str(output), options)
    from .convert import convert

    return convert(inputs, output, options, restores=task == "decompress")
