"""kerchunk, VirtualiZarr, Icechunk, pyfive and rasterio read what h5py reads. The extra `readers` installs them."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
import zarr
from test_docs import examples

import gridpress

FORMAT1 = Path(__file__).parents[2] / "testdata/format1"

pytestmark = pytest.mark.filterwarnings("ignore:Numcodecs codecs are not in the Zarr")


@pytest.fixture(params=["fields.nc", "envelopes.h5", "command", "h5py"])
def path(request, tmp_path, field):
    """Files with exact and lossy chunks, every kind of envelope, both byte orders, and chunks that pass the edges."""
    if request.param == "command":
        xr.Dataset(dict.fromkeys(("exact", "lossy"), (("t", "y", "x"), field))).to_netcdf(tmp_path / "plain.nc")
        gridpress.compress_file(tmp_path / "plain.nc", tmp_path / "small.nc", require="lossy:abs=0.1")
        return tmp_path / "small.nc"
    if request.param == "h5py":
        with h5py.File(tmp_path / "a.h5", "w") as file:
            options = {"chunks": (4, 32, 32), **gridpress.hdf5()}
            file.create_dataset("big", data=field.astype(">f8"), **options)
            file.create_dataset("checked", data=field.astype("f8"), shuffle=True, fletcher32=True, **options)
            file.create_dataset("gzip", data=field, compression="gzip")
        return tmp_path / "a.h5"
    return FORMAT1 / request.param


def assert_reads(path, read):
    """Compares each dataset's bits with those that h5py gives."""
    with h5py.File(path) as file:
        wanted = {name: dataset[...] for name, dataset in file.items() if dataset.ndim == 3}
    assert wanted
    for name, values in wanted.items():
        found = read(name)
        assert (found.shape, found.dtype.str[1:]) == (values.shape, values.dtype.str[1:])
        assert found.astype(values.dtype).tobytes() == values.tobytes(), name


def assert_references_read(path, references):
    group = zarr.open_group("reference://", mode="r", zarr_format=2, storage_options={"fo": references})
    assert_reads(path, lambda name: group[name][...])


def parse(path):
    """Returns VirtualiZarr's store of references to a file."""
    parsers = pytest.importorskip("virtualizarr.parsers")
    from obspec_utils.registry import ObjectStoreRegistry
    from obstore.store import LocalStore

    return parsers.HDFParser()(path.as_uri(), ObjectStoreRegistry({"file://": LocalStore()}))


def test_kerchunk(path):
    hdf = pytest.importorskip("kerchunk.hdf")
    references = hdf.SingleHdf5ToZarr(str(path), inline_threshold=0, error="raise").translate()
    assert any(isinstance(target, list) for target in references["refs"].values())
    assert_references_read(path, references)


def test_references_read_without_importing_gridpress(python, tmp_path):
    hdf = pytest.importorskip("kerchunk.hdf")
    (tmp_path / "refs.json").write_text(json.dumps(hdf.SingleHdf5ToZarr(str(FORMAT1 / "fields.nc")).translate()))
    printed = python("""
        import zarr
        group = zarr.open_group("reference://", mode="r", zarr_format=2, storage_options={"fo": "refs.json"})
        print(group["loose"][1, 2, 3])
    """)
    with h5py.File(FORMAT1 / "fields.nc") as file:
        assert np.float32(printed) == file["loose"][1, 2, 3]


def test_virtualizarr(path):
    store = parse(path)
    group = zarr.open_group(store, mode="r")
    assert_reads(path, lambda name: group[name][...])
    assert_references_read(path, store.to_virtual_dataset().vz.to_kerchunk(format="dict"))


def test_icechunk(path):
    icechunk = pytest.importorskip("icechunk")
    folder = path.parent.as_uri() + "/"
    config = icechunk.RepositoryConfig.default()
    container = icechunk.VirtualChunkContainer(folder, icechunk.local_filesystem_store(str(path.parent)))
    config.set_virtual_chunk_container(container)
    storage = icechunk.in_memory_storage()
    repository = icechunk.Repository.create(storage, config, authorize_virtual_chunk_access={folder: None})
    session = repository.writable_session("main")
    parse(path).to_virtual_dataset().vz.to_icechunk(session.store)
    session.commit("references")
    group = zarr.open_group(repository.writable_session("main").store)
    assert_reads(path, lambda name: group[name][...])

    # Rewriting a part replaces references with chunks of Icechunk's own, and keeps all other values.
    for _, array in group.arrays():
        array[0, :5] = array[0, :5]
    assert_reads(path, lambda name: group[name][...])


def test_a_shuffle_that_zarr_cannot_undo_is_refused(tmp_path, field):
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk(field.shape)
    creation.set_fletcher32()
    creation.set_shuffle()
    creation.set_filter(gridpress.FILTER_ID)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", data=field.astype("f8"), dcpl=creation)
    with pytest.raises(gridpress.UnsupportedError, match="/x: Zarr has no codec for HDF5 filter 2"):
        parse(tmp_path / "a.h5")


def test_pyfive(path):
    pyfive = pytest.importorskip("pyfive")
    with pyfive.File(str(path)) as file:
        assert_reads(path, lambda name: file[name][...])


@pytest.mark.parametrize("imports", ["gridpress, rasterio", "rasterio, gridpress"])
def test_rasterio(python, tmp_path, imports):
    pytest.importorskip("rasterio")
    python(f"""
        import numpy, {imports}
        numpy.savez("bands", **{{
            name: rasterio.open(f'HDF5:"{FORMAT1}/fields.nc"://{{name}}').read() for name in ("lattice", "loose")
        }}, netcdf=rasterio.open('NETCDF:"{FORMAT1}/fields.nc":packed').read())
    """)
    bands = np.load(tmp_path / "bands.npz")
    with h5py.File(FORMAT1 / "fields.nc") as file:
        for name in ("lattice", "loose"):
            assert bands[name].tobytes() == file[name][...].tobytes()
        # GDAL's netCDF driver turns the rows over, to put north at the top.
        np.testing.assert_array_equal(bands["netcdf"][:, ::-1], file["packed"])


def test_the_example_in_the_manual(tmp_path, monkeypatch):
    pytest.importorskip("kerchunk")
    shutil.copy(FORMAT1 / "fields.nc", tmp_path / "small.nc")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("readers.md"), names)
    xr.testing.assert_equal(names["dataset"], xr.load_dataset("small.nc"))
