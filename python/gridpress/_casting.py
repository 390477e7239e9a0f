"""Tells whether a change of type keeps every value. numpy calls int64 to float64 safe, though it rounds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def same_values(original: NDArray[Any], converted: NDArray[Any]) -> bool:
    """Compares numbers of two types. Any NaN stands for any other, but -0 is not 0."""
    if not np.array_equal(converted, original, equal_nan=True):
        return False
    if original.dtype.kind == "f":
        return not np.any((np.signbit(original) != np.signbit(converted)) & (original == 0))
    with np.errstate(invalid="ignore"):  # the comparison above was made in floats
        return np.array_equal(converted.astype(original.dtype), original)


def cast_exactly(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Returns the values in that type, or raises TypeError if one would change."""
    converted = values.astype(dtype, casting="safe", copy=False)
    if values.dtype.kind in "iu" and dtype.kind in "fc" and not same_values(values, converted.real):
        raise TypeError(f"{dtype} would round some of these {values.dtype} values: convert them first")
    return converted
