"""Loads the arrays that the benchmarks run on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

import gridpress

Array = NDArray[Any]

SMALLEST = 1 << 16  # bytes; anything less is a coordinate
LARGEST = 1 << 26  # bytes; of a larger variable, only the first steps are taken


def arrays(paths: Iterable[Path]) -> Iterator[tuple[str, Array]]:
    """Yields each field of .npy, netCDF, HDF5 and GRIB files, as the file stores it."""
    for path in paths:
        for name, values in _read(path):
            if values.nbytes >= SMALLEST:
                yield f"{path.stem}:{name}".rstrip(":"), np.ascontiguousarray(values, values.dtype.newbyteorder("="))


def _read(path: Path) -> Iterator[tuple[str, Array]]:
    if path.suffix == ".npy":
        yield "", np.load(path)
    elif path.suffix.startswith((".grib", ".grb")):
        for index, field in enumerate(gridpress.grib.open(path)):
            yield str(index), field.values(dtype="float32")
    else:
        with netCDF4.Dataset(path) as file:
            file.set_auto_maskandscale(False)
            yield from _variables(file)


def _variables(group: Any) -> Iterator[tuple[str, Array]]:
    for name, variable in group.variables.items():
        if isinstance(variable.datatype, np.dtype) and variable.dtype.kind in "iuf" and variable.ndim and variable.size:
            step_bytes = variable.size // len(variable) * variable.dtype.itemsize
            yield name, variable[: max(1, LARGEST // step_bytes)]
    for child in group.groups.values():
        yield from _variables(child)
