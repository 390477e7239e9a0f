"""Arrays and assertions that the tests of every host share."""

import os
import shutil
import subprocess

import numpy as np
import pytest

NUMBER_TYPES = ["i1", "u1", "<i2", ">u2", ">i4", "<u4", "<i8", ">u8", "<f4", ">f4", "<f8", ">f8"]


def awkward(dtype, shape=(3, 11, 13)):
    """Returns a ramp with a row of random bits and, for floats, every special value."""
    dtype = np.dtype(dtype)
    values = (np.arange(np.prod(shape)) % 100).astype(dtype)
    if dtype.kind != "b":
        values[:16] = np.frombuffer(np.random.default_rng(2).bytes(16 * dtype.itemsize), dtype)
    if dtype.kind == "f":
        values[-5:] = [np.nan, np.inf, -np.inf, -0.0, np.finfo(dtype).smallest_subnormal]
    return values.reshape(shape)


def layouts(values):
    """Returns the same values as they may lie in memory."""
    read_only = values.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)
    strided, backwards = np.repeat(values, 2, axis=-1)[..., ::2], values[::-1].copy()[::-1]
    return [np.asfortranarray(values), strided, backwards, read_only, unaligned]


def assert_same(got, want):
    """Asserts the same type, shape and bits. The byte order is the host's business."""
    got, want = np.asarray(got), np.asarray(want)
    assert (got.dtype.newbyteorder("="), got.shape) == (want.dtype.newbyteorder("="), want.shape)
    assert got.astype(want.dtype).tobytes() == want.tobytes()


def max_error(got, want):
    return np.nanmax(np.abs(np.asarray(got, np.float64) - np.asarray(want, np.float64)))


def run_program(*command, **options):
    """Runs a program and returns how it ended. The test is skipped if the machine does not have that program."""
    name = str(command[0])
    if os.sep not in name and not shutil.which(name):
        pytest.skip(f"needs the program {name}")
    return subprocess.run(command, capture_output=True, check=False, **options)
