"""Arrays to streams and back."""

from ctypes import POINTER, byref, c_char, c_double, c_int, c_size_t, c_void_p
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError
from ._installation import library
from ._library import Layout, Options, address, bind, bind_json, c_order, thread_count

Stream = bytes | bytearray | memoryview | NDArray[np.uint8]

# Copying a stream of up to this size is quicker than finding its address.
_SHORT_STREAM_BYTES = 1 << 14

_max_encoded_size = bind("max_encoded_size", POINTER(Layout), POINTER(Options), POINTER(c_size_t))
_encode = bind("encode", c_void_p, POINTER(Layout), POINTER(Options), c_void_p, c_size_t, POINTER(c_size_t))
_read_layout = bind("read_layout", c_void_p, c_size_t, POINTER(Layout), POINTER(c_size_t))
_decode = bind("decode", c_void_p, c_size_t, c_void_p, c_size_t, c_int)
# This call takes ctypes' own objects, because converting declared types is a sixth of the time of a small chunk.
_decode_as = library["gridpress_decode_as"]
_inspect = bind_json("inspect", c_void_p, c_size_t)
_detect_lattice = bind("detect_lattice", c_void_p, POINTER(Layout), POINTER(c_double), POINTER(c_double))


@lru_cache(maxsize=64, typed=True)  # chunks come in long runs of one shape
def prepare(
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    level: str,
    require: str | None = None,
    threads: int = 1,
    checksum: str | None = None,
    model: str | None = None,
    coder: str | None = None,
) -> tuple[Layout, Options, int]:
    """Checks the arguments of encode. Returns them for C, with the room that the stream may need."""
    layout = Layout.of(dtype, shape)
    options = Options.of(threads, level=level, require=require, checksum=checksum, model=model, coder=coder)
    capacity = c_size_t()
    _max_encoded_size(layout, options, capacity)
    return layout, options, capacity.value


def encode(
    array: ArrayLike,
    level: str = "default",
    require: str | None = None,
    threads: int = 1,
    *,
    checksum: str | None = None,
    model: str | None = None,
    coder: str | None = None,
) -> bytes:
    """Compresses an array of integers or floats to a stream that records its type and shape.

    `level` is "fast", "default" or "max". Every bit is kept, unless `require` allows loss within a requirement
    such as "abs=0.01". `checksum` is "xxh3" or "sha256". `model` and `coder` override the automatic choices.
    """
    values = c_order(array)
    layout, options, capacity = prepare(values.dtype, values.shape, level, require, threads, checksum, model, coder)
    room = np.empty(capacity, np.uint8)  # pages that the stream does not reach are never touched
    size = c_size_t()
    _encode(address(values), layout, options, address(room), capacity, size)
    return room[: size.value].tobytes()


def locate(blob: Stream) -> tuple[bytes | c_void_p, int]:
    """Returns a stream's start and size for C."""
    if type(blob) is bytes:
        return blob, len(blob)
    view = memoryview(blob)  # type: ignore[arg-type]
    if view.nbytes < _SHORT_STREAM_BYTES and view.c_contiguous:
        return view.tobytes(), view.nbytes
    return c_void_p(address(np.frombuffer(view, np.uint8))), view.nbytes


def read_layout(blob: Stream) -> Layout:
    """Reads the type and shape from a stream's header."""
    layout = Layout()
    _read_layout(*locate(blob), layout, None)
    return layout


# Chunks come in few shapes, and reading a header in a call of its own takes a third of the time of a small one. So a
# stream is first taken to have the type, shape and layout of the last that began with the same bytes. C checks that.
_guesses: dict[bytes, tuple[np.dtype[Any], tuple[int, ...], object]] = {}
_KEY_BYTES = 10  # The header of an array with an axis is no shorter.
_MOST_GUESSES = 256
_MOST_GUESSED_BYTES = 1 << 20  # A larger array gains nothing, and is not allocated on a guess.
_start_of = (c_char * 0).from_buffer


def decode(blob: Stream, out: NDArray[Any] | None = None, threads: int = 1) -> NDArray[Any]:
    """Restores the array in a stream. `out`, if given, must have its type and shape; it is filled and returned.

    Raises DamagedError if the stream is cut short or altered.
    """
    start, size = locate(blob)
    key = start[:_KEY_BYTES] if isinstance(start, bytes) else b""
    guess = _guesses.get(key)
    if guess and threads == 1:
        dtype, shape, expected = guess
        if out is None or _takes(out, dtype, shape):
            result = np.empty(shape, dtype) if out is None else out
            if not _decode_as(start, c_size_t(size), _start_of(result), expected, 1):  # type: ignore[arg-type]
                return result

    layout = Layout()
    _read_layout(start, size, layout, None)
    dtype, shape = layout.dtype, layout.shape
    if out is None:
        out = np.empty(shape, dtype)
    elif not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array, not {type(out).__name__}")
    elif out.dtype != dtype or out.shape != shape:
        raise ArgumentError(f"the stream holds {dtype} of shape {shape}, but out is {out.dtype} of shape {out.shape}")
    elif not out.flags.writeable:
        raise ArgumentError("out is read-only")
    elif not out.flags.c_contiguous:
        out[...] = decode(blob, threads=threads)
        return out
    _decode(start, size, address(out), out.nbytes, 1 if threads == 1 else thread_count(threads))
    if out.nbytes <= _MOST_GUESSED_BYTES:
        if len(_guesses) >= _MOST_GUESSES:
            _guesses.clear()
        _guesses[key] = dtype, shape, byref(layout)
    return out


def _takes(out: object, dtype: np.dtype[Any], shape: tuple[int, ...]) -> bool:
    """Tells whether C can write an array of that type and shape straight into `out`."""
    return type(out) is np.ndarray and out.dtype == dtype and out.shape == shape and out.flags.carray


def inspect(blob: Stream) -> dict[str, Any]:
    """Describes a stream: its type and shape, its requirement, and each block's method and lattice."""
    description: dict[str, Any] = _inspect(*locate(blob))
    return description | {"shape": tuple(description["shape"] or ())}


class Lattice(NamedTuple):
    """The values offset + k * step, for integers k."""

    step: float
    offset: float


def detect_lattice(array: ArrayLike) -> Lattice | None:
    """Finds the lattice that an array's values lie on, as they do when they were once packed as integers."""
    values = c_order(array)
    step, offset = c_double(), c_double()
    _detect_lattice(address(values), Layout.of(values.dtype, values.shape), step, offset)
    return Lattice(step.value, offset.value) if step.value else None
