"""The C library: its structures, and how its calls are bound. ctypes releases the GIL during each."""

import ctypes
import json
import operator
from collections.abc import Callable
from ctypes import POINTER, c_char, c_char_p, c_int, c_size_t, c_void_p
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError, DamagedError, Error, UnsupportedError
from ._installation import library

MAX_RANK = 32
_MAX_THREADS = 1 << 16  # more than any machine has, and less than would overflow an int

library.gridpress_last_error.restype = c_char_p

_ERRORS = {1: ArgumentError, 2: DamagedError, 3: UnsupportedError}

# In the order of gridpress_type. Streams of plain bytes decode as uint8.
_KINDS = ("u1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")
_DTYPES = [(np.dtype("<" + kind), np.dtype(">" + kind)) for kind in _KINDS]
_CODES = {dtype: (code, dtype.str[0] == ">") for code, pair in enumerate(_DTYPES) for dtype in pair}


class Layout(ctypes.Structure):
    """gridpress_layout."""

    _fields_ = (("type", c_int), ("big_endian", c_int), ("rank", c_int), ("lengths", c_size_t * MAX_RANK))

    @classmethod
    def of(cls, dtype: np.dtype[Any], shape: tuple[int, ...]) -> "Layout":
        if dtype not in _CODES:
            raise TypeError(
                f"gridpress takes 8 to 64-bit integers, float32 and float64, not {dtype}: view the array as integers"
            )
        if len(shape) > MAX_RANK:
            raise ArgumentError(f"the array has {len(shape)} dimensions; the limit is {MAX_RANK}")
        return cls(*_CODES[dtype], len(shape), shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = _DTYPES[self.type][self.big_endian]
        return dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.lengths[: self.rank])


class Options(ctypes.Structure):
    """gridpress_options."""

    _fields_ = (
        ("level", c_char_p),
        ("require", c_char_p),
        ("checksum", c_char_p),
        ("model", c_char_p),
        ("coder", c_char_p),
        ("threads", c_int),
    )

    @classmethod
    def of(cls, threads: int = 1, **texts: str | None) -> "Options":
        return cls(threads=thread_count(threads), **{name: text(name, value) for name, value in texts.items()})


def number_type(dtype: np.dtype[Any]) -> np.dtype[Any] | None:
    """Returns the type of the same size that a stream holds these elements as, if they are one number each."""
    if dtype in _CODES:
        return dtype
    if dtype.kind in "bmM" or (dtype.kind == "f" and dtype.itemsize == 2):
        return np.dtype(f"{dtype.str[0]}{'i' if dtype.kind in 'mM' else 'u'}{dtype.itemsize}")
    return None


def text(name: str, value: str | None) -> bytes | None:
    """Returns an argument as a C string."""
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise ArgumentError(f"{name} holds a NUL character")
    return value.encode()


def thread_count(threads: int) -> int:
    """Returns the argument as a C int."""
    count = operator.index(threads)
    if count < 1:
        raise ArgumentError(f"threads must be at least 1, not {threads}")
    return min(count, _MAX_THREADS)


def unmasked(array: ArrayLike) -> NDArray[Any]:
    """Returns the values as a plain array."""
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError("the array's mask would be lost: pass array.filled(), with NaN or a fill value")
    return np.asarray(array)


def c_order(array: ArrayLike) -> NDArray[Any]:
    """Returns the values in C order, and copies them only if they are in another."""
    return np.asarray(unmasked(array), order="C")


def address(array: NDArray[Any]) -> int:
    """Returns where a C-ordered array starts. The caller keeps the array alive."""
    if array.flags.writeable and array.size:
        return ctypes.addressof(c_char.from_buffer(array))  # type: ignore[arg-type]  # quicker than array.ctypes
    return array.ctypes.data


def _raise_on_failure(status: Any, *_: Any) -> Any:
    if status:
        raise _ERRORS.get(status, Error)(library.gridpress_last_error().decode(errors="replace"))


def bind(name: str, *parameters: Any) -> Callable[..., None]:
    """Returns the C call gridpress_NAME, which raises on failure."""
    function: Any = library[f"gridpress_{name}"]
    function.argtypes = parameters
    function.errcheck = _raise_on_failure
    return cast("Callable[..., None]", function)


def bind_json(name: str, *parameters: Any) -> Callable[..., Any]:
    """Like bind, for a call with one more parameter, through which it returns JSON."""
    function = bind(name, *parameters, POINTER(c_void_p))

    def call(*arguments: Any) -> Any:
        result = c_void_p()
        function(*arguments, result)
        try:
            return json.loads(ctypes.string_at(result))
        finally:
            library.gridpress_free(result)

    return call
