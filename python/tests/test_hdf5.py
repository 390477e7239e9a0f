"""The filter in h5py, h5netcdf and netCDF4. Files are closed and reopened, or reads would come from the cache."""

import ctypes

import h5netcdf
import h5py
import netCDF4
import numpy as np
import pytest
from samples import NUMBER_TYPES, assert_same, awkward, layouts

import gridpress


def store(path, values, **options):
    """Returns what h5py reads back, and its stored size, having checked that no chunk skipped the filter."""
    with h5py.File(path, "w") as file:
        file.create_dataset("t", data=values, **(gridpress.hdf5() | options))
    with h5py.File(path) as file:
        dataset = file["t"]
        assert not any(dataset.id.get_chunk_info(i).filter_mask for i in range(dataset.id.get_num_chunks()))
        return dataset[...], dataset.id.get_storage_size()


@pytest.mark.parametrize("dtype", [*NUMBER_TYPES, "f2", "?", "c8", "S5"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_types_with_partial_edge_chunks(tmp_path, dtype, shuffle):
    values = awkward(dtype)
    assert_same(store(tmp_path / "a.h5", values, chunks=(2, 8, 8), shuffle=shuffle, fletcher32=True)[0], values)


def test_memory_layouts(tmp_path, field):
    for values in layouts(field):
        assert_same(store(tmp_path / "a.h5", values)[0], field)


def test_compounds_and_strings_are_stored_correctly(tmp_path):
    records = np.array([(i, i / 3, b"abc") for i in range(100)], "i2,f8,S3")
    assert_same(store(tmp_path / "a.h5", records)[0], records)
    words = np.array([b"a", b"longer", b""] * 9, h5py.string_dtype())
    assert store(tmp_path / "a.h5", words)[0].tolist() == words.tolist()


@pytest.mark.parametrize("level", ["fast", "default", "max"])
def test_a_chunk_is_the_stream_of_its_array(tmp_path, field, level):
    store(tmp_path / "a.h5", field, chunks=field.shape, **gridpress.hdf5(level))
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["t"].id.read_direct_chunk((0, 0, 0))[1] == gridpress.encode(field, level)
    assert store(tmp_path / "b.h5", field, chunks=field.shape, compression_opts=None)[1] == len(gridpress.encode(field))


def test_shuffle_and_fletcher32_do_not_cost_the_ratio(tmp_path, field):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        dims = [file.createDimension(name, n) for name, n in zip("tyx", field.shape, strict=True)]
        variable = file.createVariable("t2m", "f4", dims, chunksizes=field.shape, fletcher32=True)
        gridpress.compress_variable(variable)
        variable[:] = field
    with h5py.File(tmp_path / "a.nc") as file:
        assert_same(file["t2m"], field)
        behind_fletcher = file["t2m"].id.get_storage_size()
    behind_shuffle = store(tmp_path / "b.h5", field, chunks=field.shape, shuffle=True)[1]
    assert max(behind_fletcher, behind_shuffle) < len(gridpress.encode(field)) + 20


def test_the_links_of_a_group_can_be_filtered(tmp_path):
    names = [f"{i:03}" + "x" * 200 for i in range(200)]
    filtered, plain = (h5py.h5p.create(h5py.h5p.GROUP_CREATE) for _ in range(2))
    set_filter = ctypes.PyDLL(h5py.h5p.__file__).H5Pset_filter
    assert set_filter(ctypes.c_int64(filtered.id), 40721, h5py.h5z.FLAG_MANDATORY, ctypes.c_size_t(0), None) == 0
    for path, creation in ((tmp_path / "filtered.h5", filtered), (tmp_path / "plain.h5", plain)):
        with h5py.File(path, "w", libver="latest") as file:
            group = h5py.Group(h5py.h5g.create(file.id, b"g", gcpl=creation))
            for name in names:
                group[name] = h5py.SoftLink("/")
    with h5py.File(tmp_path / "filtered.h5") as file:
        assert list(file["g"]) == names
    assert (tmp_path / "filtered.h5").stat().st_size < (tmp_path / "plain.h5").stat().st_size


def test_a_bad_level_is_refused_when_the_dataset_is_created(tmp_path, field):
    with pytest.raises(ValueError, match="best"):
        gridpress.hdf5("best")
    with pytest.raises(ValueError, match="first parameter is 9"):
        store(tmp_path / "a.h5", field, compression_opts=(9,))


def test_damage_reaches_the_exception(tmp_path, field):
    store(tmp_path / "a.h5", field, chunks=field.shape)
    for stream, cause in ((gridpress.encode(field)[:-3], "damaged"), (gridpress.encode(field[0]), "chunks hold")):
        with h5py.File(tmp_path / "a.h5", "r+") as file:
            file["t"].id.write_direct_chunk((0, 0, 0), stream)
        with h5py.File(tmp_path / "a.h5") as file, pytest.raises(OSError, match=cause):
            file["t"][...]


def test_netcdf4_appends_and_region_writes(tmp_path, field):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        dims = [file.createDimension(name, n) for name, n in zip("tyx", (None, 50, 70), strict=True)]
        gridpress.compress_variable(
            file.createGroup("g").createVariable("v", "f4", dims, chunksizes=(4, 32, 32)), "fast"
        )
    for step, plane in enumerate(field):
        with netCDF4.Dataset(tmp_path / "a.nc", "a") as file:
            file["g/v"][step] = plane
    with netCDF4.Dataset(tmp_path / "a.nc", "a") as file:
        file["g/v"][1:5, 30:35, 3] = field[1:5, 30:35, 3] = np.float32(0.1)
    with h5py.File(tmp_path / "a.nc") as file:
        assert file["g/v"].id.get_create_plist().get_filter_by_id(gridpress.FILTER_ID)[1][0] == 1
        assert_same(file["g/v"], field)


def test_compress_variable_refuses_what_it_cannot_compress(tmp_path):
    with (
        netCDF4.Dataset(tmp_path / "a.nc", "w") as file,
        netCDF4.Dataset(tmp_path / "b.nc", "w", format="NETCDF3_CLASSIC") as old,
    ):
        for each in (file, old):
            each.createDimension("x", 10)
        written = file.createVariable("written", "f4", "x")
        written[:] = 1
        ragged = file.createVLType("i4", "list")
        for variable, cause in [
            (written, "straight after createVariable"),
            (file.createVariable("scalar", "f4"), "scalar"),
            (file.createVariable("words", str, "x"), "strings"),
            (file.createVariable("ragged", ragged, "x"), "variable length"),
            (file.createVariable("deflated", "f4", "x", zlib=True), "already has zlib"),
            (old.createVariable("classic", "f4", "x"), "NETCDF3_CLASSIC"),
        ]:
            with pytest.raises(ValueError, match=cause):
                gridpress.compress_variable(variable)


def test_h5netcdf_writes_what_netcdf4_reads(tmp_path, field):
    with h5netcdf.File(tmp_path / "a.nc", "w") as file:
        file.dimensions = dict(zip("tyx", field.shape, strict=True))
        file.create_variable("v", tuple("tyx"), data=field, chunks=field.shape, **gridpress.hdf5())
    with netCDF4.Dataset(tmp_path / "a.nc") as file:
        assert_same(file["v"][:], field)
    with h5py.File(tmp_path / "a.nc") as file:
        assert file["v"].id.get_storage_size() == len(gridpress.encode(field))


@pytest.mark.parametrize(
    ("imports", "plugin"),
    [("gridpress, h5py, netCDF4", False), ("netCDF4, h5py, gridpress", False), ("h5py, netCDF4", True)],
)
def test_both_wheels_read_in_one_process(tmp_path, field, python, imports, plugin):
    store(tmp_path / "a.h5", field)
    np.save(tmp_path / "a.npy", field)
    python(
        f"""
        import sys, numpy, {imports}
        assert (h5py.File("a.h5")["t"][...] == numpy.load("a.npy")).all()
        assert (netCDF4.Dataset("a.h5")["t"][...] == numpy.load("a.npy")).all()
        if "gridpress" in sys.modules:  # netCDF4's own plugins still work
            file = netCDF4.Dataset("b.nc", "w")
            assert file.createVariable("z", "f4", [file.createDimension("x", 9)], compression="zstd").filters()["zstd"]
        """,
        plugin=plugin,
    )


@pytest.mark.parametrize(("method", "plugin"), [("fork", False), ("fork", True), ("spawn", False)])
def test_a_pool_works_after_its_parent_has(python, method, plugin):
    python(
        f"""
        import multiprocessing, h5py, netCDF4, numpy {"" if plugin else ", gridpress"}

        def job(n):
            values = numpy.arange(n, n + 9000, dtype="f4").reshape(90, 100)
            with h5py.File(f"{{n}}.h5", "w") as file:
                file.create_dataset("t", data=values, compression=40721)
            with netCDF4.Dataset(f"{{n}}.h5") as file:
                same = (file["t"][:] == values).all()
            if n > 0:  # in the child, the package must share the runtime that the plugin started
                import gridpress
                same &= (gridpress.decode(gridpress.encode(values, threads=2)) == values).all()
            return same

        if __name__ == "__main__":
            assert job(0)
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                assert all(pool.map(job, range(1, 9)))
        """,
        plugin=plugin,
    )
