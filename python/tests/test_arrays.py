import itertools
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import NUMBER_TYPES, assert_same, awkward, layouts

import gridpress


@pytest.mark.parametrize("level", ["fast", "default", "max"])
@pytest.mark.parametrize("dtype", NUMBER_TYPES)
def test_every_bit_comes_back(dtype, level):
    values = awkward(dtype)
    decoded = gridpress.decode(gridpress.encode(values, level))
    assert decoded.dtype == values.dtype and decoded.flags.writeable
    assert_same(decoded, values)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,), (1,) * 32])
def test_degenerate_shapes(shape):
    values = np.full(shape, 1.5)
    blob = gridpress.encode(values)
    assert_same(gridpress.decode(blob), values)
    assert gridpress.inspect(blob)["shape"] == shape


def test_memory_layout_changes_nothing(field):
    blob = gridpress.encode(field)
    for values in layouts(field):
        assert gridpress.encode(values) == blob
        assert_same(values, field)
    for stream in (bytearray(blob), memoryview(blob), np.frombuffer(blob, np.uint8)):
        assert_same(gridpress.decode(stream), field)


def test_out_is_filled_and_returned(field):
    blob = gridpress.encode(field)
    for out in (np.empty_like(field), np.empty_like(field, order="F"), layouts(field * 0)[1]):
        assert gridpress.decode(blob, out=out) is out
        assert_same(out, field)
    for out in (np.empty(field.shape, np.int32), np.empty(field.size, np.float32), layouts(field)[3]):
        with pytest.raises(ValueError, match="out is"):
            gridpress.decode(blob, out=out)


def test_contiguous_arrays_are_not_copied():
    values = np.zeros((1000, 1000), np.float32)
    blob = gridpress.encode(values)
    tracemalloc.start()
    gridpress.decode(blob, out=values)
    decoding = tracemalloc.get_traced_memory()[1]
    gridpress.encode(values)
    encoding = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert decoding < values.nbytes / 100
    assert encoding < values.nbytes * 1.1  # the room for the stream


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"level": "best"}, ValueError, "best"),
        ({"level": 3}, TypeError, "level"),
        ({"level": "fast\0"}, ValueError, "NUL"),
        ({"threads": 0}, ValueError, "threads"),
        ({"threads": 1.0}, TypeError, "integer"),
        ({"model": "psychic"}, ValueError, "psychic"),
        ({"coder": "morse"}, ValueError, "morse"),
        ({"checksum": "md5"}, ValueError, "md5"),
        ({"require": {"t": "abs=1"}}, TypeError, "dict"),
    ],
)
def test_wrong_options_name_the_cause(field, arguments, error, cause):
    with pytest.raises(error, match=cause):
        gridpress.encode(field, **arguments)


@pytest.mark.parametrize("dtype", ["?", "f2", "c8", "M8[s]", "U3", "O", "i4,f4"])
def test_types_that_a_stream_cannot_name_are_refused(dtype):
    with pytest.raises(TypeError, match="takes 8 to 64-bit"):
        gridpress.encode(np.zeros(4, dtype))


def test_a_mask_is_not_dropped_silently(field):
    assert gridpress.encode(np.ma.array(field)) == gridpress.encode(field)
    with pytest.raises(TypeError, match="mask"):
        gridpress.encode(np.ma.masked_greater(field, 290))


def test_damage_is_an_error_that_pickles(field):
    blob = gridpress.encode(field)
    flipped = bytearray(blob)
    flipped[len(blob) // 2] ^= 1
    for damaged in (b"", b"not a stream at all", blob[:-1], flipped):
        with pytest.raises(gridpress.DamagedError, match="damaged") as caught:
            gridpress.decode(damaged)
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), gridpress.Error)


def test_inspect_and_detect_lattice(field):
    info = gridpress.inspect(gridpress.encode(field, checksum="sha256"))
    assert (info["type"], info["shape"], info["checksum"]) == ("float32", field.shape, "sha256")
    assert info["lattice"]["step"] == 1 / 64 and info["blocks"][0]["method"]
    for values in (field, field.astype(">f8")):
        lattice = gridpress.detect_lattice(values)
        assert lattice.step == 1 / 64 and lattice.offset % lattice.step == 0
    assert gridpress.detect_lattice(np.random.default_rng(0).lognormal(0, 9, 5000)) is None


def test_threads_share_nothing(field):
    arrays = [field + i for i in range(32)]
    with ThreadPoolExecutor(8) as pool:
        blobs = list(pool.map(gridpress.encode, arrays))
        assert blobs == [gridpress.encode(values) for values in arrays]
        assert_same(list(pool.map(gridpress.decode, blobs)), arrays)


def test_import_is_light_and_changes_no_environment(python):
    python("""
        import os, sys
        before = dict(os.environ)
        import gridpress
        assert not {"numpy", "h5py", "netCDF4", "zarr", "numcodecs", "xarray", "dask"} & set(sys.modules)
        assert os.environ == before
        assert "libgridpress_go" not in open("/proc/self/maps").read()
    """)


def test_a_stream_decodes_the_same_whatever_came_before():
    ramp = np.arange(12, dtype="<i4")
    arrays = [ramp, ramp + 1, ramp.reshape(3, 4), ramp.reshape(4, 3), ramp.view("f4"), ramp.astype(">i4"), ramp[:0]]
    arrays += [ramp.reshape(1, 1, 1, 1, 1, 3, 4), ramp.reshape(1, 1, 1, 1, 1, 4, 3)]  # These streams begin alike.
    for before, values in itertools.product(arrays, repeat=2):
        for out in (None, np.empty_like(values)):
            gridpress.decode(gridpress.encode(before))
            got = gridpress.decode(gridpress.encode(values), out)
            assert (got.dtype, got.shape, got.tobytes()) == (values.dtype, values.shape, values.tobytes())
    blob = gridpress.encode(ramp)
    assert gridpress.decode(blob) is not gridpress.decode(blob)
    with pytest.raises(gridpress.DamagedError):
        gridpress.decode(blob[:-1] + bytes([blob[-1] ^ 1]))


def test_a_long_stream_in_any_buffer_decodes_again_into_the_same_array():
    noise = np.random.default_rng(1).integers(0, 1 << 16, (300, 300), dtype="u2")
    blob = gridpress.encode(noise)
    out = np.empty_like(noise)
    for stream in (blob, bytearray(blob), memoryview(blob), np.frombuffer(blob, "u1")):
        out[...] = 0
        assert gridpress.decode(stream, out=out) is out
        np.testing.assert_array_equal(out, noise)
    with pytest.raises(gridpress.DamagedError):
        gridpress.decode(blob[:-1], out=out)
    with pytest.raises(gridpress.ArgumentError, match="the stream holds"):
        gridpress.decode(gridpress.encode(noise[1:]), out=out)
