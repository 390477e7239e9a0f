"""The codec for Zarr format 2. numcodecs finds it through an entry point, so readers need no import."""

from typing import Any

import numpy as np
from numcodecs.abc import Codec
from numcodecs.compat import ensure_contiguous_ndarray, ensure_ndarray, ndarray_copy

from ._arrays import decode, encode
from ._chunks import has_envelope, unfilter
from ._filter import level_number
from ._library import number_type


class Gridpress(Codec):  # type: ignore[misc]
    """A compressor for any buffer. It is always exact, and gains most on arrays of numbers with no filter ahead."""

    codec_id = "gridpress"

    def __init__(self, level: str = "default") -> None:
        level_number(level)
        self.level = level

    def encode(self, buf: Any) -> bytes:
        """Compresses the buffer's bytes, in their order in memory."""
        values = ensure_ndarray(buf)
        if values.dtype.hasobject:
            raise TypeError("gridpress cannot store Python objects: put an object codec ahead of it")
        if values.flags.f_contiguous and not values.flags.c_contiguous:
            values = values.T
        stored = number_type(values.dtype)
        if stored is None:
            return encode(values.ravel().view(np.uint8), self.level)
        return encode(values.view(stored), self.level)

    def decode(self, buf: Any, out: Any = None) -> Any:
        """Returns the bytes that were compressed, in `out` if it is given. It also takes the HDF5 filter's chunks."""
        stored = ensure_contiguous_ndarray(buf)
        data = unfilter(stored) if has_envelope(stored) else decode(stored).ravel().view(np.uint8)
        return ndarray_copy(data, out)
