"""The library as a guest: under a process's limits it gives an error that names the limit, and never ends its host."""

import os
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tests read /proc")

# `attempt` prints how a round trip ended. The interpreter's survival is checked by the `python` fixture.
HOST = """
import os, resource, time
import numpy as np
import gridpress
from gridpress import decode, encode

MIB = 1 << 20
small = np.arange(1000, dtype="f4")

def used(name):
    status = dict(line.split(":") for line in open("/proc/self/status"))
    return int(status[name].split()[0]) * 1024

def limit(which, value):
    resource.setrlimit(which, (value, resource.getrlimit(which)[1]))

def attempt(values, **options):
    try:
        same = np.array_equal(decode(encode(values, **options)), values)
        print("works" if same else "wrong", flush=True)
    except gridpress.Error as error:
        print(error, flush=True)

def in_child(work):
    child = os.fork()
    if child == 0:
        work()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""


@pytest.mark.parametrize(
    ("resource", "usage", "spare", "option"),
    [("RLIMIT_AS", "VmSize", range(100, 2500, 150), "-v"), ("RLIMIT_DATA", "VmData", range(20, 400, 30), "-d")],
)
def test_a_limit_on_memory_is_named_or_enough(python, resource, usage, spare, option):
    outcomes = python(f"""{HOST}
def under(spare):
    limit(resource.{resource}, used("{usage}") + spare * MIB)
    attempt(small)

for spare in {spare}:
    in_child(lambda: under(spare))
""").splitlines()
    assert f"ulimit {option}" in outcomes[0]
    assert outcomes[-1] == "works"
    assert all(outcome == "works" or f"ulimit {option}" in outcome for outcome in outcomes)


def test_a_refused_load_succeeds_once_the_limit_is_raised(python):
    refused, raised = python(f"""{HOST}
limit(resource.RLIMIT_AS, 800 * MIB)
attempt(small)
limit(resource.RLIMIT_AS, resource.RLIM_INFINITY)
attempt(small)
""").splitlines()
    assert "limited to 800 MiB" in refused
    assert raised == "works"


def test_a_job_that_would_pass_the_limit_is_refused(python):
    large, small = python(f"""{HOST}
values = np.random.default_rng(0).normal(size=1 << 22)
encode(small)
limit(resource.RLIMIT_AS, used("VmSize") + 60 * MIB)
attempt(values)
attempt(small)
""").splitlines()
    assert "ulimit -v" in large
    assert small == "works"


def test_a_limit_on_threads_is_named_or_enough(python):
    if os.getuid() != 0:
        pytest.skip("the limit counts all of a user's processes, and only root can become a user who has none")
    outcomes = python(f"""{HOST}
import ctypes

def under(threads):
    unused = 54321
    os.setresuid(unused, unused, 0)
    ctypes.CDLL(None).setfsuid(0)  # The installation may be in a folder that only root can read.
    limit(resource.RLIMIT_NPROC, threads)
    attempt(np.arange(1 << 18, dtype="f4"), threads=4)

for threads in range(1, 10):
    in_child(lambda: under(threads))
""").splitlines()
    assert "ulimit -u" in outcomes[0]
    assert outcomes[-1] == "works"
    assert all(outcome == "works" or "ulimit -u" in outcome for outcome in outcomes)


def test_a_limit_on_open_files_is_named(python):
    assert "ulimit -n" in python(f"""{HOST}
limit(resource.RLIMIT_NOFILE, len(os.listdir("/proc/self/fd")))
attempt(small)
""")


def test_a_limit_on_file_size_is_named_after_a_fork(python):
    assert "ulimit -f" in python(f"""{HOST}
import signal

signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, but other hosts do not.
encode(small)
limit(resource.RLIMIT_FSIZE, MIB)
in_child(lambda: attempt(small))
""")


def test_the_filter_reports_a_limit_through_h5py(python):
    assert "ulimit -v" in python(f"""{HOST}
import h5py

limit(resource.RLIMIT_AS, used("VmSize") + 200 * MIB)
with h5py.File("a.h5", "w") as file:
    try:
        file.create_dataset("x", data=small, **gridpress.hdf5())
    except ValueError as error:
        print(error)
""")


@pytest.mark.slow
def test_memory_is_given_back_when_idle(python):
    python(f"""{HOST}
values = np.random.default_rng(0).normal(size=1 << 22)
encode(small)
before = used("VmRSS")
encode(values)
grown = used("VmRSS") - before
assert grown > 50 * MIB
deadline = time.monotonic() + 60
while used("VmRSS") - before > grown / 4:
    assert time.monotonic() < deadline
    time.sleep(0.1)
""")
