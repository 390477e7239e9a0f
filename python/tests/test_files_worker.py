"""A file that crashes or hangs libhdf5 takes down only the child process that opened it."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import pytest
from file_samples import COMMAND, write_netcdf

import gridpress


def write_endless(path):
    """A heap whose first object is free space of no size, which HDF5 steps over for ever."""
    with h5py.File(path, "w") as f:
        f.attrs["words"] = "text"
    data = bytearray(path.read_bytes())
    first = data.index(b"GCOL") + 16
    data[first : first + 16] = bytes(16)
    path.write_bytes(data)
    return path


def status(pid):
    """The fields of /proc/PID/stat from the state on."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None


def spinning_worker(parent):
    """Waits until a child has worked for longer than it takes to start."""
    for _ in range(3000):
        for pid in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
            if (fields := status(pid)) and int(fields[1]) == parent and fields[0] != "Z" and int(fields[11]) > 20:
                return pid
        time.sleep(0.01)
    raise AssertionError("no worker is stuck")


def names(folder):
    return [path.name for path in folder.iterdir()]


@pytest.fixture
def folder(tmp_path, field):
    (root := tmp_path / "in").mkdir()
    write_endless(root / "a.h5")
    write_netcdf(root / "b.nc", field)
    return root


def test_a_hang_fails_one_file_of_a_folder(tmp_path, folder):
    done = subprocess.run([COMMAND, "compress", folder, tmp_path / "out"], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "a.h5: H5Aread made no progress" in done.stderr
    assert names(tmp_path / "out") == ["b.nc"]


def test_a_crash_is_an_error_in_python(tmp_path, folder):
    with ThreadPoolExecutor(1) as other:
        call = other.submit(gridpress.compress_file, folder, tmp_path / "out")
        os.kill(spinning_worker(os.getpid()), signal.SIGSEGV)
        with pytest.raises(gridpress.Error, match=r"a\.h5: the process that was reading it ended \(SIGSEGV"):
            call.result()
    assert names(tmp_path / "out") == ["b.nc"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stuck_worker_ends_with_its_parent(tmp_path, folder, stop):
    with subprocess.Popen([COMMAND, "compress", folder / "a.h5", tmp_path / "b.h5"], stderr=subprocess.PIPE) as run:
        worker = spinning_worker(run.pid)
        run.send_signal(stop)
        assert stop == signal.SIGKILL or run.stderr.read() == b"gridpress: interrupted\n"
    while (fields := status(worker)) and fields[0] != "Z":
        assert int(fields[11]) < 400  # ticks: it did not wait for its own watchdog
        time.sleep(0.01)
    assert stop == signal.SIGKILL or names(tmp_path) == ["in"]


def test_the_worker_has_the_environment_of_the_moment(tmp_path, field, monkeypatch):
    source = write_netcdf(tmp_path / "a.nc", field, "NETCDF4")
    gridpress.verify_file(source)
    with h5py.File(source, "r+"):
        with pytest.raises(gridpress.Error, match="open for writing"):
            gridpress.verify_file(source)
        monkeypatch.setenv("HDF5_USE_FILE_LOCKING", "FALSE")
        gridpress.verify_file(source)


def test_nohup_outlives_a_hangup(tmp_path, folder):
    command = ["nohup", COMMAND, "compress", folder, tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        worker = spinning_worker(run.pid)
        run.send_signal(signal.SIGHUP)
        os.kill(worker, signal.SIGKILL)
    assert names(tmp_path / "out") == ["b.nc"]


def test_a_descriptor_names_the_callers_file(tmp_path, field):
    source = write_netcdf(tmp_path / "a.nc", field, "NETCDF4")
    with source.open("rb") as file:
        subprocess.run([COMMAND, "compress", "/dev/stdin", tmp_path / "b.nc"], stdin=file, check=True)
        assert gridpress.verify_file(f"/proc/self/fd/{file.fileno()}", tmp_path / "b.nc").ok


def test_no_failures_come_back_as_an_empty_list(tmp_path, field):
    paths = write_netcdf(tmp_path / "a.nc", field), tmp_path / "b.nc"
    for result in (gridpress.compress_file(*paths, require="abs=0.1"), gridpress.verify_file(*paths)):
        assert {str(v["failures"]) for v in result["variables"] if "failures" in v} == {"[]"}
