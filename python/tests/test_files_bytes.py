"""The command gives back the source's own bytes, and says so only when it does."""

import hashlib
import os
import shutil
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from file_samples import assert_refused, command, contents, result_of, statuses, write_netcdf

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


def write_grib(path):
    """A smooth field of 200 x 300 points in simple packing, in the headers of the first message of a sample."""
    data = GRIB.read_bytes()
    sections, at = {}, 16
    while data[at : at + 4] != b"7777":
        length = int.from_bytes(data[at : at + 4])
        sections[data[at + 4]] = bytearray(data[at : at + length])
        at += length
    y, x = np.ogrid[:200, :300]
    packed = (30000 + 9000 * np.sin(y / 30) * np.cos(x / 40)).astype(">u2").tobytes()
    sections[3][6:10] = sections[5][5:9] = (200 * 300).to_bytes(4)
    sections[3][30:38] = (300).to_bytes(4) + (200).to_bytes(4)
    sections[5][19] = 16
    sections[6] = b"\0\0\0\6\6\xff"
    sections[7] = (5 + len(packed)).to_bytes(4) + b"\7" + packed
    body = b"".join(sections[number] for number in sorted(sections)) + b"7777"
    path.write_bytes(data[:8] + (16 + len(body)).to_bytes(8) + body)
    return path


@pytest.fixture
def tree(source):
    folder = source.parent
    write_grib(folder / "run.f006")
    (folder / "same.f006").hardlink_to(folder / "run.f006")
    shutil.copy(GRIB, folder / "tiny.grib")
    (folder / "notes.txt").write_text("words")
    return folder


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


def test_a_tree_comes_back_with_its_grib_files(tmp_path, tree):
    out, back = tmp_path / "out", tmp_path / "back"
    assert "3 GRIB files were copied as they are: --grib" in command("compress", tree, out).stdout
    assert statuses("compress", tree, out, "--grib", status=0)[2:] == ["compressed", "linked", "up to date"]
    assert sorted(contents(out)) == ["a.nc", "notes.txt", "run.f006.nc", "same.f006.nc", "tiny.grib"]
    assert set(statuses("compress", tree, out, "--grib", status=0)) == {"up to date"}
    assert gridpress.verify_file(tree, out)["skipped"] == 0
    command("decompress", out, back)
    assert contents(back) == contents(tree)
    assert (back / "same.f006").samefile(back / "run.f006")
    assert set(statuses("decompress", out, back, status=0)) == {"up to date"}
    command("decompress", out / "run.f006.nc", tmp_path / "plain.nc", "--values-only")
    assert h5py.is_hdf5(tmp_path / "plain.nc")


def test_a_tree_is_rolled_back_in_place(tree):
    os.utime(tree / "run.f006", (1e9, 1e9))
    before = contents(tree)
    gridpress.compress_file(tree, replace=True, grib=True)
    assert sorted(contents(tree)) == ["a.nc", "notes.txt", "run.f006.nc", "same.f006.nc", "tiny.grib"]
    assert gridpress.verify_file(tree)["rebuilt"] == 3
    gridpress.decompress_file(tree, replace=True)
    assert contents(tree) == before
    assert (tree / "same.f006").stat().st_nlink == 2
    assert (tree / "same.f006").stat().st_mtime == 1e9


def test_the_new_name_of_a_grib_file_is_taken_only_from_its_own_output(tmp_path):
    grib = write_grib(tmp_path / "a.grib")
    (tmp_path / "a.grib.nc").write_text("mine")
    assert_refused(tmp_path, "another file", "compress", grib, "--replace", "--force")
    command("compress", grib, tmp_path / "a.grib.nc", "--force")
    assert result_of("compress", grib, "--replace")["output"] == f"{grib}.nc"
    assert list(contents(tmp_path)) == ["a.grib.nc"]


def test_a_manifest_is_checked_without_the_originals(tmp_path, tree):
    (tree / "back\\slash").write_text("more")
    lines = [
        "\ufeff# published",
        f"{sha256(tree / 'a.nc').upper()} *./a.nc",
        f"SHA256 (run.f006) = {sha256(tree / 'run.f006')}",
        f"{sha256(tree / 'tiny.grib')}  tiny.grib",
        "\\" + sha256(tree / "back\\slash") + "  back\\\\slash",
    ]
    (manifest := tmp_path / "SHA256SUMS").write_text("\r\n".join(lines))
    gridpress.compress_file(tree, replace=True, grib=True)
    verdict = gridpress.verify_file(tree, manifest=manifest)
    assert (verdict["checked"], verdict["rebuilt"], verdict["skipped"]) == (4, 2, 2)

    (tree / "tiny.grib").write_text("other")
    (tree / "back\\slash").unlink()
    with netCDF4.Dataset(tree / "a.nc", "a") as f:
        set_a_value(f)
    assert len(result_of("verify", "--manifest", manifest, tree, status=1)["differences"]) == 3
    for text, message in (("0" * 32 + "  a.nc", "line 1"), ("", "no file"), ("0" * 64 + "  ../SHA256SUMS", "inside")):
        manifest.write_text(text)
        assert message in command("verify", "--manifest", manifest, tree, status=1).stderr


@pytest.mark.slow
@pytest.mark.skipif(not SHARED.is_dir(), reason="there is no corpus beside the checkout")
@pytest.mark.parametrize("name", ["corpus", "grib"])
def test_the_corpus_comes_back(tmp_path, name):
    gridpress.compress_file(SHARED / name, tmp_path / "small", grib=True)
    gridpress.decompress_file(tmp_path / "small", tmp_path / "back")
    assert contents(tmp_path / "back") == contents(SHARED / name)


@pytest.mark.skipif(not SHARED.is_dir(), reason="there is no corpus beside the checkout")
def test_a_part_of_a_reduced_grid_gets_smaller(tmp_path):
    source = SHARED / "grib/refused/ifs_second_order.grib1"
    gridpress.compress_file(source, tmp_path / "small.nc")
    gridpress.decompress_file(tmp_path / "small.nc", tmp_path / "back.grib")
    assert (tmp_path / "small.nc").stat().st_size < source.stat().st_size
    assert (tmp_path / "back.grib").read_bytes() == source.read_bytes()
