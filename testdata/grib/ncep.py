"""Writes ncep.grib with NCEP's library g2c, whose groups and images differ from those of ecCodes: python ncep.py."""

import ctypes
import ctypes.util
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

COLUMNS, ROWS = 61, 47
PRIMARY, SECONDARY = 9999.0, 9997.0
NO_BITMAP, BITMAP = 255, 0

g2c = ctypes.CDLL(ctypes.util.find_library("g2c"))


def integers(*numbers: int) -> ctypes.Array[ctypes.c_int64]:
    return (ctypes.c_int64 * len(numbers))(*numbers)


def weather(seed: int) -> NDArray[np.float32]:
    """Waves whose noise comes and goes, with a flat part that is too long for one group."""
    y, x = np.mgrid[:ROWS, :COLUMNS]
    noise = np.random.default_rng(seed).normal(0, 0.5, x.shape) * np.sin(x / 5) ** 4
    values = 280 + np.clip(12 * np.sin(x / 9 + seed) * np.cos(y / 7) + noise, -9, 9)
    values[20:25] = 275
    return values.astype(np.float32).ravel()


def message(values: NDArray[np.float32], template: int, packing: list[int], *, bitmap: bool = False) -> bytes:
    """Packing is the data representation template, a number for each of its entries."""
    room = ctypes.create_string_buffer(100_000)
    corners = (60_000_000, 0, 48, 60_000_000 - 250_000 * (ROWS - 1), 250_000 * (COLUMNS - 1))
    grid = integers(6, 0, 0, 0, 0, 0, 0, COLUMNS, ROWS, 0, 0, *corners, 250_000, 250_000, 0)
    product = integers(0, 0, 2, 0, 96, 0, 0, 1, 0, 103, 0, 2, 255, 0, 0)
    present = integers(*(int(value != PRIMARY) for value in values))
    number = ctypes.c_int64
    g2c.g2_create(room, integers(0, 2), integers(7, 0, 2, 1, 1, 2020, 1, 1, 0, 0, 0, 0, 1))
    g2c.g2_addgrid(room, integers(0, values.size, 0, 0, 0), grid, None, number(0))
    data = (values.ctypes.data_as(ctypes.c_void_p), number(values.size), number(BITMAP if bitmap else NO_BITMAP))
    g2c.g2_addfield(room, number(0), product, None, number(0), number(template), integers(*packing), *data, present)
    size = g2c.g2_gribend(room)
    return room.raw[:size]


def with_holes(values: NDArray[np.float32], kinds: int) -> NDArray[np.float32]:
    index = np.arange(values.size)
    if kinds > 0:
        values[(index % 311 > 190) | (index % 47 == 0)] = PRIMARY
    if kinds > 1:
        values[(index % 311 > 250) | (index % 59 == 5)] = SECONDARY
    return values


def main() -> None:
    messages = []
    markers = np.float32([PRIMARY, SECONDARY]).view(np.int32).tolist()
    for order in range(3):
        for kinds in range(3):
            packing = [0, 0, 1, 0, 0, 1, kinds, *markers, 0, 0, 0, 0, 0, 0, 0, order, 0]
            messages.append(message(with_holes(weather(order), kinds), 3 if order else 2, packing))
    for binary_scale, decimal_scale in ((4, 0), (1, 0), (0, 1), (0, 3)):
        messages.append(message(weather(3), 41, [0, binary_scale, decimal_scale, 0, 0]))
    messages.append(message(with_holes(weather(4), 1), 41, [0, 0, 1, 0, 0], bitmap=True))
    Path(__file__).with_name("ncep.grib").write_bytes(b"".join(messages))


if __name__ == "__main__":
    main()
