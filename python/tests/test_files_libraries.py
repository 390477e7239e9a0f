"""Our files suit readers that are not built on libhdf5, and the command copes with its own libraries' faults."""

import os
import re
import shutil
import sys
from pathlib import Path

import h5py
import hdf5plugin
import netCDF4
import numpy as np
import pytest
from file_samples import as_netcdf4_sees, command, write_netcdf

import gridpress

FILTERED = ["t", "packed"]


@pytest.fixture(params=["NETCDF3_CLASSIC", "NETCDF4"])
def outputs(request, tmp_path, field):
    """A source with more attributes than fit an object's header, and each kind of file that is made from it."""
    source = write_netcdf(tmp_path / "source.nc", field, request.param, zlib=True)
    with netCDF4.Dataset(source, "a") as f:
        for item in (f, f["t"]):
            item.setncatts({f"note_{number}": number for number in range(12)})
    command("compress", source, tmp_path / "small.nc")
    command("compress", source, tmp_path / "portable.nc", "--portable")
    command("compress", source, tmp_path / "lossy.nc", "--require", "abs=0.1")
    command("decompress", tmp_path / "lossy.nc", tmp_path / "plain.nc")
    return tmp_path


def test_pyfive_reads_all_that_does_not_use_the_filter(outputs):
    pyfive = pytest.importorskip("pyfive")
    for path in filter(h5py.is_hdf5, outputs.glob("*.nc")):
        with h5py.File(path) as expected, pyfive.File(str(path)) as f:
            assert f.attrs["note_11"] == f["t"].attrs["note_11"] == 11
            for name in ("t", "packed", "lon", "time", "label"):
                assert f[name].shape == expected[name].shape
                if "40721" not in expected[name]._filters:
                    assert np.array_equal(f[name][...], expected[name][...])


def test_many_attributes_stay_in_the_header_and_can_be_edited(outputs):
    with h5py.File(outputs / "portable.nc", "r+") as f:
        assert h5py.h5o.get_info(f["t"].id).meta_size.attr.heap_size == 0
        del f["t"].attrs["note_3"]
        f["t"].attrs.update({f"more_{number}": np.arange(number + 1) for number in range(20)})
    with netCDF4.Dataset(outputs / "portable.nc") as f:
        assert (f["t"].note_11, f["t"].more_19[-1], "note_3" in f["t"].ncattrs()) == (11, 19, False)


@pytest.mark.slow
@pytest.mark.skipif("NETCDF_JAVA_JARS" not in os.environ, reason="NETCDF_JAVA_JARS names no folder with netcdfAll")
def test_netcdf_java_reads_all_that_does_not_use_the_filter(outputs, run):
    program = Path(__file__).parent / "programs/ReadAll.java"
    names = ["source.nc", "small.nc", "portable.nc", "plain.nc"]
    seen = {name: {} for name in names}
    for line in run("java", "-cp", os.environ["NETCDF_JAVA_JARS"] + "/*", program, *names).splitlines():
        if line.count("\t") == 2:
            name, variable, values = line.split("\t")
            seen[name][variable] = values
    assert "unreadable" not in [*seen["source.nc"].values(), *seen["plain.nc"].values()]
    assert seen["plain.nc"].keys() >= seen["source.nc"].keys() >= set(FILTERED)
    assert seen["portable.nc"] == seen["source.nc"]
    assert seen["small.nc"] == seen["source.nc"] | dict.fromkeys(FILTERED, "unreadable")


def test_no_header_is_stamped_with_the_time(tmp_path, field):
    gridpress.compress_file(write_netcdf(tmp_path / "source.nc", field), tmp_path / "small.nc")
    flags = re.findall(rb"OHDR\x02(.)", (tmp_path / "small.nc").read_bytes(), re.DOTALL)
    has_times = 0x20
    assert flags
    assert not any(ord(flag) & has_times for flag in flags)


def test_small_variables_and_deflate_at_level_0_get_gzip_where_it_pays(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, 4000, "u1")
    with h5py.File(tmp_path / "source.h5", "w") as f:
        f["profile"], f["noise"] = np.arange(1000, dtype="f4"), noise
        f.create_dataset("text", data=np.full(9000, b"words"), compression=0)
    command("compress", tmp_path / "source.h5", tmp_path / "small.h5")
    with h5py.File(tmp_path / "small.h5") as f:
        assert {name: f[name].compression_opts for name in f} == {"profile": 4, "noise": None, "text": 4}


def test_an_index_that_has_lost_entries_is_damaged(tmp_path, field):
    source = write_netcdf(tmp_path / "source.nc", field)
    small = tmp_path / "small.nc"
    command("compress", source, small, "--chunks", "time=1")
    with h5py.File(small, "r+") as f:  # A change in place leaves the count of chunks in force.
        f.attrs["history"] = "edited"
    data = bytearray(small.read_bytes())
    entries_of_six = data.index(b"TREE\x01\x00\x06\x00") + 6
    data[entries_of_six] ^= 2
    small.write_bytes(data)
    assert "were written: the file is damaged" in command("decompress", small, tmp_path / "back.nc", status=1).stderr


def test_a_copy_with_fewer_chunks_is_not_damaged(tmp_path, field):
    small, copy = tmp_path / "small.nc", tmp_path / "copy.nc"
    command("compress", write_netcdf(tmp_path / "source.nc", field), small)
    with h5py.File(small) as original, h5py.File(copy, "w") as f:
        f.attrs["gridpress_chunks"] = original.attrs["gridpress_chunks"]
        f.create_dataset("t", field.shape, "f4", chunks=original["t"].chunks)
    command("verify", copy)


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_backslash_is_part_of_a_name(tmp_path, field, form):
    folder = tmp_path / "c:\\data"
    folder.mkdir()
    source, small, back = folder / "a\\b.nc", folder / "small\\.nc", folder / "\\back#mode=x.nc"
    plain_name = write_netcdf(tmp_path / "source.nc", field, form)
    expected = as_netcdf4_sees(plain_name)
    plain_name.rename(source)
    command("compress", source, small, "--values-only")  # so that libnetcdf writes the file that comes back
    command("verify", source, small)
    command("decompress", small, back)
    assert as_netcdf4_sees(back.rename(plain_name)) == expected


@pytest.fixture
def blosc_folder(tmp_path, field, monkeypatch):
    """Blosc files that follow a netCDF-3 file. Only the plugin in the netCDF4 package can serve them."""
    if not (Path(netCDF4.__file__).parent / "plugins/lib__nch5blosc.so").exists():
        pytest.skip("this netCDF4 package has no plugin for Blosc")
    monkeypatch.delenv("HDF5_PLUGIN_PATH", raising=False)
    hdf5plugin.register("blosc")  # so that h5py does not take that plugin, which is built for another HDF5
    folder = tmp_path / "in"
    folder.mkdir()
    write_netcdf(folder / "a.nc", field)
    noise = np.random.default_rng(0).integers(0, 2**32, (300, 200), "u4")
    for name, values in {"noise": noise, "smooth": field, "tiny": np.arange(6, dtype="i4").reshape(3, 2)}.items():
        with h5py.File(folder / f"{name}.h5", "w") as f:
            f.create_dataset("v", data=values, **hdf5plugin.Blosc())
            f["plain"] = field
    return folder


def test_blosc_works_after_a_netcdf3_file_and_on_chunks_that_it_cannot_shrink(blosc_folder, tmp_path, run):
    launcher = [sys.executable, "-m", "gridpress"]
    run(*launcher, "compress", "in", "small", "--values-only", "--threads", "1")
    for name in ("noise.h5", "tiny.h5"):  # The folder run may have copied these, as no smaller.
        run(*launcher, "compress", f"in/{name}", f"small/{name}", "--values-only", "--force")
    run(*launcher, "decompress", "small", "back", "--threads", "1")
    for source in blosc_folder.glob("*.h5"):
        with h5py.File(source) as expected, h5py.File(tmp_path / "back" / source.name) as f:
            assert "32001" in f["v"]._filters
            assert np.array_equal(f["v"][...], expected["v"][...])


def test_a_library_that_cannot_be_loaded_gives_the_loaders_reason(tmp_path, field, monkeypatch):
    (library,) = Path(netCDF4.__file__).parents[1].glob("net[cC][dD][fF]4.libs/libnetcdf*")
    monkeypatch.setenv("GRIDPRESS_LIBNETCDF", shutil.copy(library, tmp_path))  # without the libraries that it needs
    source = write_netcdf(tmp_path / "source.nc", field)
    assert "cannot open shared object file" in command("compress", source, tmp_path / "small.nc", status=1).stderr
