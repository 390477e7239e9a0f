"""Programs that know nothing of gridpress but HDF5_PLUGIN_PATH."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from samples import assert_same

import gridpress

PROGRAMS = Path(__file__).parent / "programs"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--host", "localhost:3"]
MPIRUN += ["--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
PARALLEL_H5PY = Path("/usr/lib/python3/dist-packages/h5py/_debian_h5py_mpi")


@pytest.fixture
def plain(tmp_path, field):
    with netCDF4.Dataset(tmp_path / "plain.nc", "w") as file:
        dims = [file.createDimension(name, n) for name, n in zip("tyx", field.shape, strict=True)]
        file.createVariable("v", "f4", dims, chunksizes=field.shape)[:] = field
    return field


def read(path):
    with h5py.File(path) as file:
        return file["v"][...], gridpress.inspect(file["v"].id.read_direct_chunk((0,) * file["v"].ndim)[1])


def test_h5repack_and_h5dump(tmp_path, plain, run):
    run("h5repack", "-f", "UD=40721,0,1,0", "plain.nc", "a.nc", plugin=True)
    run("h5repack", "-l", "v:CHUNK=3x25x70", "a.nc", "b.nc", plugin=True)
    values, info = read(tmp_path / "b.nc")
    assert_same(values, plain)
    assert (info["type"], info["shape"]) == ("float32", (3, 25, 70))

    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/libh5gridpress.so").symlink_to(gridpress.plugin_dir() / "libh5gridpress.so")
    run("h5dump", "-d", "v", "-b", "LE", "-o", "v.bin", "b.nc", plugin=tmp_path / "plugins")
    assert (tmp_path / "v.bin").read_bytes() == plain.tobytes()


def test_nccopy(tmp_path, plain, run):
    run("nccopy", "-F", "v,40721,1", "plain.nc", "a.nc", plugin=True)
    assert read(tmp_path / "a.nc")[1]["blocks"][0]["bytes"] < plain.nbytes / 2
    run("nccopy", "-F", "none", "a.nc", "b.nc", plugin=True)
    with h5py.File(tmp_path / "b.nc") as file:
        assert file["v"].compression is None
        assert_same(file["v"], plain)


def test_nco(tmp_path, plain, run):
    run("h5repack", "-f", "UD=40721,0,1,1", "plain.nc", "a.nc", plugin=True)
    run("ncks", "-d", "t,0,2", "a.nc", "b.nc", plugin=True)
    with h5py.File(tmp_path / "b.nc") as file:
        assert file["v"].id.get_create_plist().get_filter_by_id(gridpress.FILTER_ID)[1][0] == 1
        assert_same(file["v"], plain[:3])


def test_cdo(tmp_path, plain, run):
    run("h5repack", "-f", "UD=40721,0,1,0", "plain.nc", "a.nc", plugin=True)
    run("cdo", "copy", "a.nc", "c.nc", plugin=True)
    with netCDF4.Dataset(tmp_path / "c.nc") as file:
        assert_same(file["v"][:], plain)


def test_fortran_with_floating_point_traps(tmp_path, run):
    flags = run("nf-config", "--fflags", "--flibs").split()
    run(
        "gfortran", "-ffpe-trap=invalid,zero,overflow,underflow,denormal", PROGRAMS / "traps.f90", *flags, "-o", "traps"
    )
    assert "same bits" in run("./traps", plugin=True)
    with h5py.File(tmp_path / "traps.nc") as file:
        stream = file["v"].id.read_direct_chunk((0, 0))[1]
    chunk = gridpress.decode(stream)
    assert np.isnan(chunk).any() and stream == gridpress.encode(chunk)


def test_parallel_hdf5_writes_and_reads_collectively(tmp_path, run):
    run("h5pcc", "-shlib", PROGRAMS / "collective.c", "-o", "collective")
    run(*MPIRUN, "-n", "3", "./collective", plugin=True)
    values, info = read(tmp_path / "collective.h5")
    assert_same(values, np.arange(300 * 200, dtype="f4").reshape(300, 200) / 4)
    assert info["shape"] == (64, 64)


@pytest.mark.skipif(not PARALLEL_H5PY.exists(), reason="needs Debian's python3-h5py-mpi")
def test_parallel_h5py(tmp_path, run):
    (tmp_path / "gridpress").symlink_to(Path(gridpress.__file__).parent)  # for Debian's Python, without our h5py
    printed = run(*MPIRUN, "-n", "2", "-x", "PYTHONPATH=.", "/usr/bin/python3", "-B", PROGRAMS / "collective.py")
    assert printed.count("with dataset.collective") == 2
    values, info = read(tmp_path / "collective.h5")
    assert_same(values, np.arange(128 * 100, dtype="f4").reshape(128, 100) / 4)
    assert info["shape"] == (64, 64)
