"""The command gives back the source's own bytes, and says so only when it does."""

import hashlib
from pathlib import Path

import h5py
import netCDF4
import pytest
from file_samples import assert_refused, command, write_netcdf

import gridpress

GRIB = Path(__file__).parents[2] / "testdata/grib/products.grib"
SHARED = Path(__file__).parents[3] / "shared"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def source(tmp_path, field):
    (tmp_path / "in").mkdir()
    return write_netcdf(tmp_path / "in/a.nc", field, "NETCDF4", zlib=True, complevel=2, shuffle=False)


@pytest.fixture
def small(tmp_path, source):
    assert "restores byte for byte" in command("compress", source, tmp_path / "small.nc").stdout
    return tmp_path / "small.nc"


def test_the_bytes_come_back(tmp_path, source, small):
    assert "can be restored byte for byte" in command("info", small).stdout
    assert gridpress.verify_file(small)["sha256"] == sha256(source)
    assert "SHA-256 checked" in command("decompress", small, tmp_path / "back.nc").stdout
    assert sha256(tmp_path / "back.nc") == sha256(source)


@pytest.mark.parametrize("options", [{"level": "max"}, {"portable": True}, {"chunks": {"time": 4, "lon": 33}}])
def test_compressing_again_keeps_the_record(source, small, options):
    assert gridpress.compress_file(small, again := small.with_name("again.nc"), **options)["same_bytes"]
    assert gridpress.decompress_file(again, replace=True)["same_bytes"]
    assert sha256(again) == sha256(source)


@pytest.mark.parametrize("options", [{"values_only": True}, {"require": "abs=0.1"}])
def test_without_a_record_nothing_claims_the_bytes(tmp_path, source, options):
    assert not gridpress.compress_file(source, small := tmp_path / "small.nc", **options)["same_bytes"]
    assert "cannot be restored" in command("info", small).stdout
    assert gridpress.verify_file(small)["rebuilt"] == 0
    assert "values only" in command("decompress", small, tmp_path / "back.nc").stdout


def test_what_cannot_be_made_again_keeps_its_source_or_says_so(tmp_path, field):
    with h5py.File(source := tmp_path / "a.h5", "w") as f:
        f.create_dataset("t", data=field, compression="szip")
    before = source.read_bytes()
    kept = gridpress.compress_file(source, replace=True)
    assert (kept["status"], source.read_bytes()) == ("unchanged", before)
    assert "--values-only" in kept["reason"]
    assert "--values-only" in command("compress", source, tmp_path / "b.h5").stderr
    assert (tmp_path / "b.h5").stat().st_size < len(before)
    assert gridpress.compress_file(source, replace=True, values_only=True)["status"] == "compressed"


def set_a_value(f):
    f["t"][1, 2, 3] = 0


def set_an_attribute(f):
    f.title = "corrected"


def set_a_small_variable(f):
    f["scalar"][...] = 2


def append_a_step(f):
    f["t"][6] = f["t"][0]


@pytest.mark.parametrize("edit", [set_a_value, set_an_attribute, set_a_small_variable, append_a_step])
def test_an_edit_is_never_lost_unasked(tmp_path, small, edit):
    with netCDF4.Dataset(small, "a") as f:
        edit(f)
    restored = gridpress.decompress_file(small, tmp_path / "back.nc")
    assert not restored["same_bytes"]
    assert "not the source's bytes" in restored["notes"][0]
    gridpress.verify_file(tmp_path / "back.nc", small)


def test_an_edited_file_can_still_give_its_source(tmp_path, source, small):
    netCDF4.Dataset(small, "a").close()
    assert gridpress.decompress_file(small, tmp_path / "back.nc")["same_bytes"]
    with netCDF4.Dataset(small, "a") as f:
        set_an_attribute(f)
    assert_refused(tmp_path, "--discard-edits", "decompress", small, "--replace")
    command("decompress", small, "--replace", "--discard-edits")
    assert sha256(small) == sha256(source)


def test_verify_fails_once_a_value_has_changed(small):
    with netCDF4.Dataset(small, "a") as f:
        set_a_value(f)
    assert "cannot be rebuilt" in command("verify", small, status=1).stderr
