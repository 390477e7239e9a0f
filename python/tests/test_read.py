"""gridpress.read gives what h5py gives."""

import h5py
import numpy as np
import pytest

import gridpress
from gridpress import _chunk_reader

SELECTIONS = [
    ...,
    (),
    3,
    -1,
    np.s_[1:5, 7:45, 3:69],
    np.s_[::4, 1::3, ::33],
    np.s_[2, ..., 5],
    np.s_[5, 49, 69],
    np.s_[:, [0, 1, 30, 49]],
    np.s_[..., np.arange(70) % 3 == 0],
    np.s_[4:4],
    np.s_[2:100],
    np.s_[np.uint8(1), np.array(2)],
]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """Lets a small dataset occupy several threads."""
    monkeypatch.setattr(_chunk_reader, "_BATCH_BYTES", 20_000)


@pytest.fixture
def file(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w", rdcc_nbytes=0) as file:
        yield file


@pytest.fixture
def without_hdf5(monkeypatch):
    """Returns a read that fails if h5py is asked for values."""

    def read(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.delattr(h5py.Dataset, "__getitem__")
            return gridpress.read(*arguments, **options)

    return read


def assert_same(found, wanted):
    assert (type(found), found.dtype, found.shape) == (type(wanted), wanted.dtype, wanted.shape)
    assert found.tobytes() == wanted.tobytes()


@pytest.mark.parametrize("chunks", [(1, 50, 70), (4, 16, 32), (6, 50, 70)])
@pytest.mark.parametrize("dtype", ["f4", ">f8", "i2", "u1", "f2", "bool"])
def test_selections(file, field, without_hdf5, chunks, dtype):
    dataset = file.create_dataset("x", data=(field - 250).astype(dtype), chunks=chunks, **gridpress.hdf5())
    for selection in SELECTIONS:
        assert_same(without_hdf5(dataset, selection, threads=3), dataset[selection])


@pytest.mark.parametrize(
    "pipeline",
    ["shuffle ours", "fletcher32 ours", "ours fletcher32", "fletcher32 shuffle ours", "shuffle ours fletcher32"],
)
@pytest.mark.parametrize("dtype", ["f4", ">f8"])
def test_shuffle_and_checksums(file, field, without_hdf5, pipeline, dtype):
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk((4, 50, 64))
    for name in pipeline.split():
        if name == "ours":
            creation.set_filter(gridpress.FILTER_ID)
        else:
            getattr(creation, f"set_{name}")()
    dataset = file.create_dataset("x", data=field.astype(dtype), dcpl=creation)
    assert_same(without_hdf5(dataset), field.astype(dtype))


def test_chunks_that_are_unwritten_unfiltered_or_still_cached(tmp_path, field):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("x", field.shape, "f4", chunks=(1, 50, 64), fillvalue=-9, **gridpress.hdf5())
        wanted = np.full_like(field, -9)
        assert_same(gridpress.read(dataset), wanted)
        dataset.id.write_direct_chunk((1, 0, 0), field[1, :, :64].tobytes(), filter_mask=1)
        wanted[1, :, :64] = field[1, :, :64]
        for value in (1, 2):
            dataset[3, 10:20] = wanted[3, 10:20] = value
            assert_same(gridpress.read(dataset), wanted)


def test_h5py_reads_what_cannot_be_read_in_parallel(file, field):
    ours = file.create_dataset("ours", data=field, **gridpress.hdf5())
    assert_same(gridpress.read(ours, field > 290), field[field > 290])
    records = np.array([(1, 2.5)] * 9, "i2,f4")
    assert_same(gridpress.read(file.create_dataset("records", data=records, **gridpress.hdf5())), records)
    assert_same(gridpress.read(file.create_dataset("gzip", data=field, compression="gzip")), field)
    assert gridpress.read(file.create_dataset("scalar", data=5), ()) == 5


def test_wrong_arguments(file, field):
    dataset = file.create_dataset("x", data=field, **gridpress.hdf5())
    for selection in (6, -7, (0, 0, 0, 0), [3, 1], [0, 6], np.s_[::-1], 0.5):
        with pytest.raises((IndexError, TypeError, ValueError, OSError)):
            gridpress.read(dataset, selection)
    with pytest.raises(gridpress.ArgumentError, match="threads"):
        gridpress.read(dataset, threads=0)
    with pytest.raises(TypeError, match="h5py Dataset"):
        gridpress.read(field)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_damaged_or_misfit_chunk_is_named(file, field, threads):
    dataset = file.create_dataset("x", data=field, chunks=(1, 50, 70), **gridpress.hdf5())
    flipped = bytearray(gridpress.encode(field[:1]))
    flipped[-1] ^= 1
    for stream in (bytes(flipped), gridpress.encode(field[:1, :49])):
        dataset.id.write_direct_chunk((4, 0, 0), stream)
        with pytest.raises(gridpress.DamagedError, match=r"a\.h5: /x: the chunk at \(4, 0, 0\)"):
            gridpress.read(dataset, threads=threads)
    assert_same(gridpress.read(dataset, np.s_[:4]), field[:4])


def test_the_package_imports_without_h5py(python):
    assert "read" in python("""
        import sys
        sys.modules["h5py"] = None
        from gridpress import *
        print(read.__name__)
    """)
