"""Lets Zarr read HDF5 chunks where they lie, through the references that kerchunk and VirtualiZarr make."""

from typing import Any

import h5py
import numcodecs

from ._chunks import FLETCHER32_BYTES
from ._errors import UnsupportedError
from ._filter import FILTER_ID, LEVELS
from .numcodecs import Gridpress


def codecs_for(dataset: Any) -> list[Any] | None:
    """Returns the numcodecs that stand for an h5py dataset's filters, or None if gridpress is not among those."""
    creation = dataset.id.get_create_plist()
    filters = [creation.get_filter(i) for i in range(creation.get_nfilters())]
    if all(number != FILTER_ID for number, *_ in filters):
        return None
    codecs: list[Any] = []
    width = dataset.dtype.itemsize
    for number, _, parameters, _ in filters:
        if number == FILTER_ID:
            codecs.append(Gridpress(LEVELS[parameters[0] if parameters else 0]))
        elif number == h5py.h5z.FILTER_FLETCHER32:
            codecs.append(numcodecs.Fletcher32())
        elif number == h5py.h5z.FILTER_DEFLATE:
            codecs.append(numcodecs.Zlib(parameters[0]))
        elif number == h5py.h5z.FILTER_SHUFFLE and _holds_whole_values(codecs, width):
            codecs.append(numcodecs.Shuffle(width))
        else:
            raise UnsupportedError(
                f"{dataset.name}: Zarr has no codec for HDF5 filter {number} as it is used here; "
                "`gridpress compress` writes a file with gridpress alone"
            )
    return codecs


def _holds_whole_values(codecs: list[Any], width: int) -> bool:
    """HDF5's shuffle passes over odd bytes at a chunk's end, but that of numcodecs refuses them."""
    return all(isinstance(codec, numcodecs.Fletcher32) and FLETCHER32_BYTES % width == 0 for codec in codecs)
