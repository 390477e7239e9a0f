"""engine="gridpress" on netCDF and HDF5 gives what the netcdf4 engine gives."""

import pickle
from pathlib import Path

import h5netcdf
import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr

import gridpress
from gridpress import _chunk_reader

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def path(tmp_path, field):
    """A file with a variable of each kind that netCDF reads differently from HDF5."""
    dims = ("time", "y", "x")
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:

        def add(group, name, values, dims=dims, **options):
            chunks = [min(n, 32) for n in (2, 50, 70)[: len(dims)]]
            variable = group.createVariable(name, values.dtype, dims, chunksizes=chunks, **options)
            gridpress.compress_variable(variable)
            variable[: len(values)] = values
            return variable

        for name, length in zip(dims, (None, 50, 70), strict=True):
            file.createDimension(name, length)
        file.title = "samples"
        add(file, "time", np.arange(6.0), ("time",)).units = "hours since 2020-01-01"
        add(file, "t", field, fill_value=field[0, 0, 0])
        add(file, "big_endian", field.astype(">f4"), endian="big")
        add(file, "packed", ((field - 280) * 64).astype("i2")).setncatts({"scale_factor": 1 / 64, "add_offset": 280})
        add(file, "short", field[:3])
        add(file, "y", field)
        file.createVariable("gzip", "f4", dims, compression="zlib")[:] = field
        file.createVariable("names", str, ("y",))[:] = np.array(["a"] * 50, object)
        add(file.createGroup("outer/inner"), "t", field + 1)
    return tmp_path / "a.nc"


@pytest.fixture
def parallel_reads(monkeypatch):
    """Records the name of each variable that is decoded outside HDF5, with its threads."""
    reads = {}
    read = _chunk_reader.ChunkReader.read

    def record(self, threads):
        reads[self._dataset.name] = threads
        return read(self, threads)

    monkeypatch.setattr(_chunk_reader.ChunkReader, "read", record)
    return reads


def assert_same(ours, theirs):
    xr.testing.assert_identical(ours, theirs)
    assert ours.encoding == theirs.encoding
    assert list(ours.variables) == list(theirs.variables)
    for name, variable in ours.variables.items():
        assert variable.dtype == theirs[name].dtype
        np.testing.assert_equal(variable.encoding, theirs[name].encoding)


@pytest.mark.parametrize("options", [{}, {"decode_cf": False}, {"drop_variables": "t"}, {"group": "outer/inner"}])
def test_datasets_are_those_of_the_netcdf4_engine(path, options):
    ours, theirs = (xr.load_dataset(path, engine=engine, **options) for engine in ("gridpress", "netcdf4"))
    assert_same(ours, theirs)


def test_values_are_read_lazily_and_outside_hdf5(path, parallel_reads):
    with xr.open_dataset(path, engine="gridpress", threads=3) as dataset:
        assert set(parallel_reads) == {"/time"}
        dataset.load()
    assert parallel_reads == dict.fromkeys(["/time", "/t", "/big_endian", "/packed", "/_nc4_non_coord_y"], 3)


@pytest.mark.parametrize(
    "index",
    [
        {"time": 0},
        {"time": [5, 0, 0, 1, 4], "x": slice(None, None, -1)},
        {"time": slice(2, 6), "x": np.arange(64)},
        {"time": xr.DataArray([0, 5], dims="p"), "x": xr.DataArray([69, 3], dims="p")},
        {"x": []},
    ],
)
@pytest.mark.parametrize("cache_bytes", [0, 1 << 24])
def test_indexing(path, index, cache_bytes, monkeypatch):
    monkeypatch.setattr("gridpress._netcdf_engine._CACHE_BYTES", cache_bytes)
    with xr.open_dataset(path, engine="gridpress") as ours:
        assert_same(ours.isel(index).load(), xr.load_dataset(path, engine="netcdf4").isel(index))


@pytest.mark.parametrize("group", [None, "outer"])
def test_trees(path, group):
    for opener in (xr.open_groups, xr.open_datatree):
        ours, theirs = (opener(path, engine=engine, group=group) for engine in ("gridpress", "netcdf4"))
        assert list(ours) == list(theirs)
        for name in ours:
            xr.testing.assert_identical(ours[name], theirs[name])
        for opened in (*ours.values(), *theirs.values()) if opener is xr.open_groups else (ours, theirs):
            opened.close()
    h5py.File(path, "r+").close()  # This fails while a reader holds the file.


def test_dask_reads_each_chunk_on_one_thread_and_datasets_pickle(path, parallel_reads):
    dataset = xr.open_dataset(path, engine="gridpress", chunks={"time": 2, "y": -1, "x": -1})
    with dataset, pickle.loads(pickle.dumps(dataset)) as copy:
        xr.testing.assert_identical(copy.compute(scheduler="threads"), xr.load_dataset(path, engine="netcdf4"))
    assert parallel_reads["/t"] == 1
    h5py.File(path, "r+").close()


def test_an_open_dataset_keeps_reading_the_file_that_it_opened(path, field, tmp_path):
    with xr.open_dataset(path, engine="gridpress") as dataset:
        with h5py.File(tmp_path / "b.nc", "w") as other:
            other.create_dataset("big_endian", data=field + 5, **gridpress.hdf5())
        (tmp_path / "b.nc").replace(path)
        np.testing.assert_array_equal(dataset.big_endian, field)


def test_other_sources(path, field, tmp_path):
    with h5py.File(tmp_path / "plain.h5", "w", userblock_size=512) as file:
        file.create_dataset("t", data=field, **gridpress.hdf5())
    xr.Dataset({"t": (("time", "y", "x"), field)}).to_netcdf(tmp_path / "classic", format="NETCDF3_64BIT")
    for source in (tmp_path / "plain.h5", tmp_path / "classic", (tmp_path / "classic").read_bytes()):
        np.testing.assert_array_equal(xr.load_dataset(source, engine="gridpress", threads=2).t, field)
    with path.open("rb") as file:
        np.testing.assert_array_equal(xr.load_dataset(file, engine="gridpress").big_endian, field)
    with pytest.raises(FileNotFoundError):
        xr.open_dataset(tmp_path / "absent.nc", engine="gridpress")


@pytest.mark.parametrize("name", ["fields.nc", "envelopes.h5"])
def test_files_of_format_1(name):
    path = REPOSITORY / "testdata/format1" / name
    assert_same(xr.load_dataset(path, engine="gridpress"), xr.load_dataset(path, engine="netcdf4"))


def test_many_files_on_threads_with_a_small_file_cache(tmp_path, field):
    for day in range(6):
        with h5netcdf.File(tmp_path / f"{day}.nc", "w") as file:
            file.dimensions = dict(zip(("time", "y", "x"), field.shape, strict=True))
            file.create_variable("t", ("time", "y", "x"), data=field + day, chunks=(1, 50, 70), **gridpress.hdf5())
    options = {"engine": "gridpress", "combine": "nested", "concat_dim": "time", "chunks": {}}
    with xr.set_options(file_cache_maxsize=3), xr.open_mfdataset(sorted(tmp_path.glob("*.nc")), **options) as dataset:
        found = dataset.t.compute(scheduler="threads", num_workers=4)
    np.testing.assert_array_equal(found, np.concatenate([field + day for day in range(6)]))
