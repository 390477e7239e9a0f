"""Nothing is lost when a run is refused, fails or is stopped; and folder runs."""

import json
import os
import resource
import signal
import struct
import subprocess
import tarfile
import time

import h5py
import numpy as np
import pytest
from file_samples import COMMAND, assert_refused, command, contents, statuses, write_netcdf

import gridpress


@pytest.fixture
def source(tmp_path, field):
    return write_netcdf(tmp_path / "a.nc", field)


@pytest.mark.parametrize(
    ("words", "message", "status"),
    [
        (["missing.nc", "b.nc"], "missing.nc: no such file", 1),
        (["text", "b.nc"], "not a netCDF, HDF5 or GRIB file", 1),
        (["a.nc", "text"], "--force", 1),
        (["a.nc", "./a.nc", "--force"], "--replace", 1),
        (["a.nc", "soft", "--force"], "--replace", 1),
        (["a.nc", "hard", "--force"], "--replace", 1),
        (["a.nc", "nowhere/b.nc"], "nowhere/b.nc: no such file", 1),
        (["a.nc"], "an output is needed", 2),
        (["a.nc", "b.nc", "--level", "best"], "best", 2),
        (["a.nc", "b.nc", "--chunks", "depth=1"], "depth", 1),
        (["a.nc", "b.nc", "--require", "abs=0,01"], "0,01", 2),
        (["a.nc", "b.nc", "--require", "t2m:abs=1"], "t2m", 1),
    ],
)
def test_refusals(tmp_path, source, words, message, status):
    (tmp_path / "text").write_text("words")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    assert_refused(tmp_path, message, "compress", *words, status=status)


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA", "NETCDF4"])
@pytest.mark.parametrize("end", [-1, 40000, 100])
def test_truncated_input(tmp_path, field, form, end):
    path = write_netcdf(tmp_path / "a.nc", field, form)
    path.write_bytes(path.read_bytes()[:end])
    assert_refused(tmp_path, "truncated", "compress", "a.nc", "b.nc")


def test_a_missing_library_says_what_to_install(tmp_path, source, monkeypatch):
    monkeypatch.setenv("GRIDPRESS_LIBNETCDF", str(tmp_path / "none.so"))
    assert_refused(tmp_path, "libnetcdf-dev", "compress", "a.nc", "b.nc")


def test_what_cannot_be_carried_is_refused_by_name(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as f:
        f.create_dataset("elsewhere", data=np.arange(4), external=[(tmp_path / "raw", 0, 32)])
    with h5py.File(tmp_path / "b.h5", "w") as f:
        f["x"] = np.arange(4)
        f.attrs["region"] = f["x"].regionref[1:]
    assert_refused(tmp_path, "elsewhere", "compress", "a.h5", "c.h5")
    assert_refused(tmp_path, "attribute region", "compress", "b.h5", "c.h5")


@pytest.mark.parametrize("room", [100, 12000, 30000])
@pytest.mark.parametrize("words", [("compress", "a.nc", "--replace"), ("decompress", "b.nc", "c.nc")])
def test_no_room(tmp_path, source, words, room):
    gridpress.compress_file(source, tmp_path / "b.nc")
    assert_refused(
        tmp_path, "too large", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_output(tmp_path, stop):
    source = write_netcdf(tmp_path / "a.nc", np.random.default_rng(0).random((200, 100, 100), "f4"))
    before = contents(tmp_path)
    with subprocess.Popen([COMMAND, "compress", source, tmp_path / "b.nc", "--level", "max", "--threads", "1"]) as run:
        while not list(tmp_path.glob(".*/output")):
            assert run.poll() is None
            time.sleep(0.001)
        run.send_signal(stop)
    assert run.returncode != 0
    assert not (tmp_path / "b.nc").exists()
    assert stop == signal.SIGKILL or contents(tmp_path) == before
    command("compress", source, tmp_path / "b.nc")
    assert sorted(contents(tmp_path)) == ["a.nc", "b.nc"]
    assert source.read_bytes() == before["a.nc"]


@pytest.fixture
def tree(tmp_path, field):
    (root := tmp_path / "in").joinpath("år 1").mkdir(parents=True)
    write_netcdf(root / "år 1/a.nc", field).chmod(0o640)
    (root / "bad.nc").write_bytes((root / "år 1/a.nc").read_bytes()[:5000])
    (root / "notes.txt").write_text("words")
    (root / "soft.nc").symlink_to("år 1/a.nc")
    (root / "ö.nc").hardlink_to(root / "år 1/a.nc")
    for name in ("år 1/a.nc", "notes.txt", "år 1"):
        os.utime(root / name, (1e9, 1e9))
    return root


def test_folder(tmp_path, tree, field):
    out = tmp_path / "out"
    assert statuses("compress", tree, out) == ["failed", "copied", "linked", "compressed", "linked"]
    assert [(out / name).stat().st_mtime for name in ("år 1/a.nc", "notes.txt", "år 1")] == [1e9] * 3
    assert (out / "år 1/a.nc").stat().st_mode & 0o777 == 0o640
    assert str((out / "soft.nc").readlink()) == "år 1/a.nc"
    assert (out / "ö.nc").samefile(out / "år 1/a.nc")
    (tree / "bad.nc").unlink()
    assert statuses("compress", tree, out, status=0) == ["up to date"] * 4
    assert statuses("compress", tree, out, "--require", "abs=1")[2] == "failed"
    write_netcdf(tree / "år 1/a.nc", field + 1)
    os.utime(tree / "år 1/a.nc", (1e9, 1e9))  # the same size and time
    (tree / "notes.txt").write_text("other")
    assert statuses("compress", tree, out, status=0) == ["copied", "up to date", "compressed", "linked"]
    command("decompress", out, tmp_path / "back")
    command("verify", tree, tmp_path / "back")
    command("verify", out)
    (out / "notes.txt").write_text("wrong")
    (out / "ö.nc").unlink()
    write_netcdf(tree / "år 1/a.nc", field)
    found = json.loads(command("verify", tree, out, "--json", status=1).stdout)["differences"]
    assert {line.split(":")[0] for line in found} == {str(out / name) for name in ("notes.txt", "år 1/a.nc", "ö.nc")}


def test_folder_keeps_a_file_that_it_did_not_write(tmp_path, tree):
    (tree / "bad.nc").unlink()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/notes.txt").write_text("mine")
    os.utime(tmp_path / "out/notes.txt", (1e8, 1e8))
    assert statuses("compress", tree, tmp_path / "out")[0] == "failed"
    assert (tmp_path / "out/notes.txt").read_text() == "mine"


def test_folder_in_place(tmp_path, tree):
    (tmp_path / "original.nc").write_bytes((tree / "ö.nc").read_bytes())
    assert_refused(tmp_path, "--replace", "compress", "in", "in/../in")
    assert_refused(tmp_path, "t2m", "compress", "in", "out", "--require", "t2m:abs=1")
    assert statuses("compress", tree, "--replace") == ["failed", "unchanged", "unchanged", "compressed", "linked"]
    assert h5py.is_hdf5(tree / "ö.nc")
    command("verify", tmp_path / "original.nc", tree / "soft.nc")
    assert statuses("compress", tree, "--replace")[3:] == ["up to date"] * 2


def test_plugin_commands(tmp_path):
    assert command("plugin-dir").stdout.strip() == os.path.realpath(gridpress.plugin_dir())
    for _ in range(2):
        command("install-plugin", tmp_path / "plugins")
    assert [path.resolve().parent for path in (tmp_path / "plugins").iterdir()] == [gridpress.plugin_dir().resolve()]


def test_a_tar_archive_is_not_taken_for_its_first_member(tmp_path, field):
    (tmp_path / "in").mkdir()
    with tarfile.open(tmp_path / "in/a.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(write_netcdf(tmp_path / "a.nc", field, "NETCDF4"), "a.nc")
    assert h5py.is_hdf5(tmp_path / "in/a.tar")
    assert_refused(tmp_path, "not a netCDF", "compress", "in/a.tar", "--replace")
    assert statuses("compress", tmp_path / "in", "--replace", status=0) == ["unchanged"]


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_bytes_after_the_end_are_kept_or_refused(tmp_path, field, form):
    data = write_netcdf(tmp_path / "a.nc", field, form).read_bytes()
    (tmp_path / "joined.nc").write_bytes(data * 2)
    assert_refused(tmp_path, "several files joined", "compress", "joined.nc", "--replace")
    (tmp_path / "signed.nc").write_bytes(data + b"signature")
    command("compress", "signed.nc", "b.nc", cwd=tmp_path)
    command("decompress", "b.nc", "c.nc", cwd=tmp_path)
    assert (tmp_path / "c.nc").read_bytes().endswith(b"signature")
    assert "after the end" in command("verify", "a.nc", "b.nc", cwd=tmp_path, status=1).stderr
    (tmp_path / "padded.nc").write_bytes(data + bytes(100_000))
    command("compress", "padded.nc", "--replace", cwd=tmp_path)


def test_a_plan_does_not_override_a_requirement(tmp_path, source):
    (tmp_path / "plan").write_text(
        command("compress", source, tmp_path / "b.nc", "--require", "abs=1", "--json").stdout
    )
    words = ("compress", "a.nc", "c.nc", "--plan", "plan", "--require")
    assert_refused(tmp_path, "settings of its own", *words, "abs=0.001", status=2)
    command(*words, "abs=1", cwd=tmp_path)


def test_an_earlier_loss_excuses_no_later_change(tmp_path, source):
    command("compress", "a.nc", "b.nc", "--require", "t:abs=1", cwd=tmp_path)
    command("compress", "b.nc", "c.nc", "--require", "packed:abs=2", cwd=tmp_path)
    command("compress", "b.nc", "d.nc", "--require", "t:abs=1", "--force", cwd=tmp_path)
    command("verify", "b.nc", "d.nc", cwd=tmp_path)
    with h5py.File(tmp_path / "c.nc", "r+") as f:
        f["t"][0, 0, 0] += 0.5
    assert "t: the value at [0 0 0]" in command("verify", "b.nc", "c.nc", cwd=tmp_path, status=1).stderr


def test_extended_attributes_and_access_lists_stay(source):
    # The owner may write, user 1234 may read, and the group may do nothing, though the mode's middle digit is 4.
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    kept = {"user.project": b"monsoon", "system.posix_acl_access": access}
    for name, value in kept.items():
        os.setxattr(source, name, value)
    command("compress", source, "--replace")
    assert {name: os.getxattr(source, name) for name in kept} == kept


def test_folder_keeps_an_output_that_was_edited(tmp_path, tree, field):
    statuses("compress", tree, tmp_path / "out")
    with h5py.File(tmp_path / "out/ö.nc", "r+") as f:
        f.attrs["note"] = "mine"
    write_netcdf(tree / "ö.nc", field + 1)
    assert "edited" in command("compress", tree, tmp_path / "out", status=1).stderr
    with h5py.File(tmp_path / "out/ö.nc") as f:
        assert f.attrs["note"] == "mine"


def test_restoring_a_folder_copies_what_was_never_compressed(tmp_path, field):
    (tmp_path / "in").mkdir()
    write_netcdf(tmp_path / "in/a.nc", field, "NETCDF4")
    assert statuses("decompress", tmp_path / "in", tmp_path / "out", status=0) == ["copied"]
    assert contents(tmp_path / "out") == contents(tmp_path / "in")
