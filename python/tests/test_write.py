import ctypes

import dask.array
import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr
from samples import assert_same, awkward, layouts, max_error

import gridpress

FILL = -999.0
ZARR = {"serializer": gridpress.zarr.Gridpress(), "compressors": None}
ZARR2 = {"zarr_format": 2, "compressors": gridpress.numcodecs.Gridpress()}
HOSTS = {
    "h5py": gridpress.hdf5(),
    "h5py-shuffle": gridpress.hdf5() | {"shuffle": True, "fletcher32": True},
    "zarr": ZARR,
    "zarr-shards": ZARR | {"shards": (4, 64, 64)},
    "zarr-crc": ZARR | {"compressors": zarr.codecs.Crc32cCodec()},
    "zarr2": ZARR2,
    "zarr2-F": ZARR2 | {"order": "F"},
}


class Host:
    """Opens its file anew for every step, so that nothing comes from a cache."""

    def __init__(self, name, folder):
        self.name, self.path, self.file = name, folder / name, None

    def create(self, like, fill=FILL):
        common = {"shape": like.shape, "dtype": like.dtype, "chunks": (4, 32, 32), **HOSTS[self.name]}
        if self.name.startswith("zarr"):
            return zarr.create_array(self.path, fill_value=fill, overwrite=True, **common)
        self.close()
        self.file = h5py.File(self.path, "w", rdcc_nbytes=0)
        return self.file.create_dataset("t", fillvalue=fill, maxshape=(None,) * 3, **common)

    def open(self):
        if self.name.startswith("zarr"):
            return zarr.open_array(self.path, mode="r+")
        self.close()
        self.file = h5py.File(self.path, "r+")
        return self.file["t"]

    def size(self):
        if self.name.startswith("zarr"):
            return sum(p.stat().st_size for p in self.path.rglob("[0-9]*") if p.is_file())
        return self.open().id.get_storage_size()

    def close(self):
        if self.file:
            self.file.close()


@pytest.fixture(params=HOSTS)
def host(request, tmp_path):
    host = Host(request.param, tmp_path)
    yield host
    host.close()


def test_it_stores_what_assignment_stores(host, field):
    host.create(field)[...] = field
    size = host.size()
    for values in (field, layouts(field)[0], dask.array.from_array(field, (5, 20, 70))):
        gridpress.write(host.create(field), values, threads=2)
        assert_same(host.open()[...], field)
        assert host.size() == size


@pytest.mark.parametrize("dtype", [">f8", ">i2", "f2", "?"])
def test_types(host, dtype):
    values = awkward(dtype)
    gridpress.write(host.create(values, fill=None), values)
    assert_same(host.open()[...], values)


@pytest.mark.parametrize("require", [None, "abs=0.5"])
def test_an_array_that_grows_shows_its_fill_value(host, field, require):
    gridpress.write(host.create(field), field, require)
    host.open().resize((8, 64, 96))
    grown = host.open()[...]
    grown[:6, :50, :70] = FILL
    assert (grown == FILL).all()


def test_wrong_arguments_write_nothing(host, field):
    dataset = host.create(field)
    for array, options, error, cause in [
        (field[0], {}, ValueError, "shape"),
        (field.astype("f8"), {}, TypeError, "float64"),
        (np.ma.masked_greater(field, 290), {}, TypeError, "mask"),
        (field, {"threads": 0}, ValueError, "threads"),
        (field, {"require": "abs=0,01"}, ValueError, "0,01"),
    ]:
        with pytest.raises(error, match=cause):
            gridpress.write(dataset, array, **options)
    assert (host.open()[...] == FILL).all() and not dict(host.open().attrs)


def test_datasets_whose_chunks_are_not_all_plain_streams(tmp_path, field):
    values = field.astype(np.int16)
    unfiltered_edges = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    unfiltered_edges.set_chunk((4, 32, 32))
    assert ctypes.PyDLL(h5py.h5p.__file__).H5Pset_chunk_opts(ctypes.c_int64(unfiltered_edges.id), 2) == 0
    twelve_bits = h5py.h5t.STD_I16LE.copy()
    twelve_bits.set_precision(12)
    twelve_bits.set_offset(4)
    for options in ({"dtype": "i2", "dcpl": unfiltered_edges}, {"dtype": h5py.Datatype(twelve_bits)}):
        with h5py.File(tmp_path / "a.h5", "w", libver="latest") as file:
            gridpress.write(
                file.create_dataset("t", values.shape, chunks=(4, 32, 32), **options, **gridpress.hdf5()), values
            )
        with h5py.File(tmp_path / "a.h5") as file:
            assert_same(file["t"], values)


def test_other_datasets_are_sources(tmp_path, field):
    values = np.tile(field, (1, 10, 10))  # several blocks
    xr.Dataset({"v": (tuple("tyx"), values)}).to_netcdf(tmp_path / "a.nc", encoding={"v": {"chunksizes": (1, 99, 99)}})
    for opener in (netCDF4.Dataset, h5py.File, xr.open_dataset):
        target = zarr.create_array({}, shape=values.shape, dtype="f4", chunks=(1, 250, 350), **ZARR)
        with opener(tmp_path / "a.nc") as source:
            gridpress.write(target, source["v"], threads=4)
        assert_same(target[...], values)


def test_a_dataset_without_the_codec_is_refused(tmp_path, field):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for dataset in (file.create_dataset("t", data=field), zarr.create_array({}, data=field)):
            with pytest.raises(ValueError, match="does not use gridpress"):
                gridpress.write(dataset, field)
    with pytest.raises(TypeError, match="h5py Dataset or a Zarr array"):
        gridpress.write(field, field)


@pytest.mark.parametrize("require", ["abs=0.2", "range-rel=1%", "mean-abs=0.1", "gradient=0.05@2"])
def test_a_requirement_holds_over_the_whole_array(host, field, require):
    gridpress.write(host.create(field), field)
    exact = host.size()
    gridpress.write(host.create(field), field, require)
    assert gridpress.check(field, host.open()[...], require).ok
    assert host.size() < exact
    assert host.open().attrs["gridpress_requirement"].startswith(require.partition("=")[0])


def test_fill_values_do_not_become_data(host, field):
    field[:, 10:20, 10:40] = FILL
    field[0, 0, :9] = FILL + np.arange(-4, 5) / 8
    gridpress.write(host.create(field), field, "abs=0.7")
    assert np.array_equal(host.open()[...] == FILL, field == FILL)


def test_loss_happens_once_as_the_host_rewrites_chunks(host, field):
    gridpress.write(host.create(field), field, "abs=0.3")
    want = host.open()[...]
    assert 0 < max_error(want, field) <= 0.3
    for step in range(6):
        host.open()[step, 3:9, step] = want[step, 3:9, step] = np.float32(1e-3 * step)
    assert_same(host.open()[...], want)


def test_values_that_the_dataset_would_change_are_refused(host):
    whole = np.full((1, 2, 2), 2**53)
    gridpress.write(host.create(whole.astype("f8")), whole)
    with pytest.raises(TypeError, match="would round"):
        gridpress.write(host.open(), whole + 1)
    with pytest.raises(TypeError, match="mask would be lost"):
        gridpress.write(host.open(), dask.array.from_array(np.ma.masked_all(whole.shape)))
    assert_same(host.open()[...], whole.astype("f8"))


def test_a_shard_of_other_nans_than_the_fill_value_keeps_its_bits():
    values = np.full((4, 4), 0xFFC00123, "u4").view("f4")
    array = zarr.create_array(
        {},
        shape=(4, 4),
        dtype="f4",
        chunks=(2, 2),
        shards=(4, 4),
        fill_value=np.nan,
        serializer=gridpress.zarr.Gridpress(),
    )
    gridpress.write(array, values)
    assert array[:].tobytes() == values.tobytes()


def test_the_record_of_a_loss_follows_the_values(host, field):
    dataset = host.create(field)
    dataset.attrs["actual_range"] = [float(field.min()), float(field.max())]
    gridpress.write(dataset, field, "keep-bits=7")
    assert set(dict(dataset.attrs)) == {"gridpress_requirement"}
    with pytest.raises(ValueError, match=r"already lossy \(keep-bits=7\)"):
        gridpress.write(dataset, dataset, "abs=0.3")
    gridpress.write(dataset, field)
    assert not dict(host.open().attrs)


def test_the_record_on_a_packed_dataset_says_that_it_is_in_stored_units(host, field):
    dataset = host.create(field)
    dataset.attrs["scale_factor"] = 100.0
    gridpress.write(dataset, field, "abs=0.3")
    assert host.open().attrs["gridpress_requirement"] == "abs=0.3,stored-units"
    assert 0.1 < np.abs(host.open()[...] - field).max() <= 0.3
