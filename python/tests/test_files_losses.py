"""Runs that would lose or enlarge data refuse, and `verify` says what it did not check."""

import hashlib
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from file_samples import COMMAND, assert_refused, command, contents, result_of, statuses, write_netcdf

import gridpress

GRIB = Path(__file__).parents[2] / "testdata/grib/products.grib"


@pytest.fixture
def source(tmp_path, field):
    (tmp_path / "in").mkdir()
    return write_netcdf(tmp_path / "in/a.nc", field)


@pytest.fixture
def out(tmp_path, source):
    """A compressed tree, which holds data with and without a telling name."""
    shutil.copy(source, tmp_path / "in/run.0001")
    shutil.copy(GRIB, tmp_path / "in/forecast.f006")
    (tmp_path / "in/notes.txt").write_text("words")
    command("compress", tmp_path / "in", tmp_path / "out")
    return tmp_path / "out"


def empty(path):
    os.truncate(path, 0)


def zero_the_start(path):
    with path.open("r+b") as file:
        file.write(bytes(min(path.stat().st_size, 32768)))


def cut_short(path):
    os.truncate(path, path.stat().st_size - 9)


def test_verify_counts_what_it_checked_and_skipped(tmp_path, out):
    assert "3 checked, 1 skipped" in command("verify", out).stdout
    (out / "extra.txt").write_text("more")
    verdict = result_of("verify", tmp_path / "in", out)
    assert (verdict["checked"], verdict["skipped"]) == (4, 1)
    (tmp_path / "unmounted").mkdir()
    assert "no file to check" in command("verify", tmp_path / "unmounted", status=1).stderr


@pytest.mark.parametrize("damage", [empty, zero_the_start, cut_short])
def test_verify_fails_on_data_that_it_cannot_read(out, damage):
    names = ["a.nc", "forecast.f006", "run.0001"]
    for name in names:
        damage(out / name)
    found = result_of("verify", out, status=1)["differences"]
    assert {line.split(":")[0] for line in found} == {str(out / name) for name in names}


def test_verify_goes_by_the_name_where_no_mark_was_copied(tmp_path, source):
    (tmp_path / "in/B.GRB2").touch()
    (tmp_path / "in/c.nc").symlink_to("gone.nc")
    (tmp_path / "in/._a.nc").write_text("Finder information")
    assert len(result_of("verify", tmp_path / "in", status=1)["differences"]) == 2


def test_verify_does_not_pass_a_store_that_it_did_not_read(out):
    (out / "store").mkdir()
    (out / "store/.zgroup").write_text('{"zarr_format": 2}')
    assert "Zarr store" in command("verify", out, status=1).stderr


@pytest.mark.slow
def test_the_package_verifies_a_store_inside_a_folder(out, field, monkeypatch):
    zarr = pytest.importorskip("zarr", "3")
    zarr.create_array(out / "store", data=field, serializer=gridpress.zarr.Gridpress(), compressors=None)
    monkeypatch.setenv("GRIDPRESS_PYTHON", sys.executable)
    assert "4 checked, 1 skipped" in command("verify", out).stdout
    cut_short(out / "store/c/0/0/0")
    assert "store" in command("verify", out, status=1).stderr


def test_verify_finds_damage_to_a_variable_that_has_no_checksum(out):
    with h5py.File(out / "a.nc") as f:
        offset = f["lon"].id.get_offset()
    with (out / "a.nc").open("r+b") as file:
        file.seek(offset + 20)
        file.write(b"\1")
    assert "damaged" in command("verify", out / "a.nc", status=1).stdout
    command("compress", out / "a.nc", "--replace", "--level", "max", status=1)


@pytest.mark.parametrize("damage", [empty, zero_the_start, cut_short])
def test_a_ruined_source_does_not_replace_its_output(tmp_path, out, damage):
    before = contents(out)
    for name in ("a.nc", "forecast.f006", "run.0001"):
        damage(tmp_path / "in" / name)
    empty(tmp_path / "in/notes.txt")
    assert statuses("compress", tmp_path / "in", out) == ["failed"] * 4
    assert contents(out) == before


def test_a_link_to_its_output_does_not_replace_that(source, out):
    before = contents(out)
    source.unlink()
    source.symlink_to(out / "a.nc")
    assert statuses("compress", source.parent, out, "--force")[0] == "failed"
    assert not (out / "a.nc").is_symlink()
    assert contents(out) == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")
def test_a_file_that_a_writer_holds_open_is_not_replaced(tmp_path, source, out):
    with netCDF4.Dataset(source, "a"):
        assert_refused(tmp_path, "open for writing", "compress", source, "--replace", "--force")
    with (out / "a.nc").open("r+b"):
        assert_refused(tmp_path, "open for writing", "compress", source, out / "a.nc", "--force")
    with source.open("rb"):
        command("compress", source, "--replace")


def test_a_write_protected_file_takes_force(tmp_path, source):
    source.chmod(0o444)
    assert_refused(tmp_path, "write-protected", "compress", source, "--replace")
    command("compress", source, "--replace", "--force")
    assert source.stat().st_mode & 0o777 == 0o444
    assert result_of("compress", source, "--replace")["status"] == "up to date"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's file")
def test_a_change_of_owner_takes_force(source, run):
    os.chown(source, 1234, 1234)
    without_chown = ["setpriv", "--bounding-set=-chown", "--", COMMAND, "compress", source, "--replace"]
    run(*without_chown, "--dry-run")
    assert "change its owner" in subprocess.run(without_chown, capture_output=True, text=True).stderr
    assert not h5py.is_hdf5(source)
    command("compress", source, "--replace")
    assert source.stat().st_uid == 1234


def test_hard_links_are_replaced_together(source):
    write_netcdf(source.with_name("m.nc"), np.random.default_rng(0).random((50, 100, 100), "f4"))
    source.with_name("z.nc").hardlink_to(source)
    with subprocess.Popen([COMMAND, "compress", source.parent, "--replace", "--level", "max"]) as interrupted:
        while interrupted.poll() is None and not h5py.is_hdf5(source):
            os.sched_yield()
        interrupted.send_signal(signal.SIGKILL)
    assert source.samefile(source.with_name("z.nc"))


def test_a_file_that_would_grow_is_kept(tmp_path, source):
    with netCDF4.Dataset(tiny := source.with_name("tiny.nc"), "w", format="NETCDF3_CLASSIC") as f:
        f.createVariable("x", "i4")[...] = 1
    before = tiny.read_bytes()
    assert "1 kept as they are" in command("compress", source.parent, tmp_path / "out").stdout
    assert (tmp_path / "out/tiny.nc").read_bytes() == before
    assert statuses("compress", source.parent, tmp_path / "out", status=0) == ["up to date"] * 2
    command("verify", source.parent, tmp_path / "out")
    for flags in (["--dry-run"], ["--replace"]):
        kept = result_of("compress", source.parent, *flags)["files"][1]
        assert kept["status"] == "unchanged"
        assert "no smaller" in kept["reason"]
    assert tiny.read_bytes() == before


@pytest.mark.parametrize("flags", [[], ["--require", "t:abs=0.1"]])
def test_a_variable_that_was_smaller_stays_as_it_was(tmp_path, field, flags):
    source = write_netcdf(tmp_path / "a.nc", field, "NETCDF4")
    with netCDF4.Dataset(source, "a") as f:
        f.createDimension("row", 20)
        f.createDimension("column", 8192)
        noise = np.random.default_rng(0).integers(0, 256, (20, 8192), "u1")
        f.createVariable("noise", "u1", ("row", "column"), chunksizes=(1, 8192), zlib=True, shuffle=False)[:] = noise
        f.createVariable("plain", "u1", ("row", "column"))[:] = noise
    result = result_of("compress", source, tmp_path / "b.nc", *flags)
    command("verify", source, tmp_path / "b.nc")
    with h5py.File(source) as a, h5py.File(tmp_path / "b.nc") as b:
        assert b["noise"].compression == "gzip"
        assert b["plain"].chunks is None
        assert "40721" in b["t"]._filters
        for v in result["variables"]:
            assert v["stored_bytes"] == b[v["name"]].id.get_storage_size() <= a[v["name"]].id.get_storage_size()


def test_compressing_again_keeps_the_first_source(tmp_path, source, out):
    for level in ("max", "fast"):
        command("compress", out, tmp_path / level, "--level", level)
    command("compress", out / "a.nc", tmp_path / "again.nc", "--level", "fast")
    named = result_of("info", tmp_path / "again.nc")["source"]
    assert named["sha256"] == hashlib.sha256(source.read_bytes()).hexdigest()
    assert (named["name"], named["size"]) == ("a.nc", str(source.stat().st_size))
    assert set(statuses("compress", out, tmp_path / "max", "--level", "max", status=0)) == {"up to date"}


def edit_in_place(path, run):
    with netCDF4.Dataset(path, "a") as f:
        f["t"].units = "degC"


def edit_with_cdo(path, run):
    run("cdo", "-s", "addc,1", "-selname,t", path, "changed.nc", plugin=True)
    shutil.move(path.parents[1] / "changed.nc", path)


@pytest.mark.parametrize("edit", [edit_in_place, edit_with_cdo])
def test_a_changed_file_is_not_said_to_be_made_from_the_source(out, run, edit):
    assert "made from a.nc" in command("info", out / "a.nc").stdout
    edit(out / "a.nc", run)
    assert "made from" not in command("info", out / "a.nc").stdout
    assert "source" not in result_of("info", out / "a.nc")


@pytest.mark.parametrize(
    ("shape", "stored", "asked", "want"),
    [
        ((50, 100, 120), (50, 2, 2), {"time": 1}, (1, 100, 120)),
        ((50, 100, 120), (1, 100, 120), {"lat": 20, "lon": 20}, (17, 20, 20)),
        ((2, 100, 120), (1, 100, 120), {"time": 1000}, (1000, 50, 60)),
    ],
)
def test_the_other_axes_adapt_to_the_lengths_asked_for(tmp_path, shape, stored, asked, want):
    source = write_netcdf(tmp_path / "a.nc", np.ones(shape, "f4"), "NETCDF4", chunksizes=stored)
    result = gridpress.compress_file(source, dry_run=True, chunks=asked)
    assert {tuple(v["chunks"]) for v in result["variables"] if v["name"] == "t"} == {want}


@pytest.mark.parametrize("megabytes", [800, 1800])
def test_a_limit_on_memory_is_not_blamed_on_the_file(tmp_path, source, megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    done = subprocess.run([COMMAND, "verify", source], capture_output=True, text=True, preexec_fn=limit)
    assert "damaged" not in done.stderr
    assert done.returncode == 0 or "ulimit -v" in done.stderr


def test_parts_are_disjoint_and_keep_hard_links_together(tmp_path, source):
    for i in range(12):
        source.with_name(f"{i}.txt").write_text(str(i))
        source.with_name(f"link{i}.nc").hardlink_to(source)
    jobs = [["compress", source.parent, tmp_path / "out", "--part", f"{i}/3", "--json"] for i in (1, 2, 3)]
    running = [subprocess.Popen([COMMAND, *job], stdout=subprocess.PIPE) for job in jobs]
    shares = [[Path(file["input"]).name for file in json.loads(job.communicate()[0])["files"]] for job in running]
    assert all(shares)
    assert sorted(name for share in shares for name in share) == sorted(contents(source.parent))
    assert (tmp_path / "out/a.nc").stat().st_nlink == 13
    checked = [gridpress.verify_file(source.parent, tmp_path / "out", part=f"{i}/3")["checked"] for i in (1, 2, 3)]
    assert checked == [len(share) for share in shares]
    assert_refused(tmp_path, "from 1 to N", "compress", "in", "other", "--part", "0/3", status=2)
    assert_refused(tmp_path, "one file", "compress", source, "b.nc", "--part", "1/3", status=2)
