"""Rounding an array to a requirement, and checking that one holds."""

import dataclasses
from ctypes import POINTER, c_char_p, c_int, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError
from ._library import Layout, address, bind, bind_json, c_order, text

_quantize = bind("quantize", c_void_p, POINTER(Layout), c_char_p, c_void_p)
_check = bind_json("check", c_void_p, c_void_p, POINTER(Layout), c_char_p, POINTER(c_int))


def quantize(array: ArrayLike, require: str) -> NDArray[Any]:
    """Returns values within the requirement that lie on a grid, so that any lossless writer stores them small.

    Under pointwise terms the grid follows from the requirement, so an array may be quantized piece by piece.
    """
    values = c_order(array)
    layout, out = Layout.of(values.dtype, values.shape), np.empty_like(values)
    _quantize(address(values), layout, text("require", require), address(out))
    return out


@dataclasses.dataclass(frozen=True)
class Report:
    """Whether a requirement holds, and the errors found over the `count` points that are finite and not missing."""

    ok: bool
    failures: list[str]  # a line for each term that does not hold
    count: int
    max_error: float
    mean_error: float
    rms_error: float
    bias: float
    max_relative_error: float
    relative_bias: float  # the bias as a share of the mean magnitude
    error_over_std: float
    distinct_original: int  # counted up to 256
    distinct_decoded: int
    zeros_original: float  # as a share of the points
    zeros_decoded: float
    guard_ok: bool  # a mean or range term has not erased the field

    def __bool__(self) -> bool:
        return self.ok


def check(original: ArrayLike, decoded: ArrayLike, require: str) -> Report:
    """Compares two arrays of one type and shape, and says whether the second meets the requirement on the first."""
    x, y = c_order(original), c_order(decoded)
    if x.shape != y.shape or x.dtype.newbyteorder("=") != y.dtype.newbyteorder("="):
        raise ArgumentError(
            f"the original is {x.dtype} of shape {x.shape}, but decoded is {y.dtype} of shape {y.shape}"
        )
    y = y.astype(x.dtype, copy=False)
    return Report(**_check(address(x), address(y), Layout.of(x.dtype, x.shape), text("require", require), c_int()))
