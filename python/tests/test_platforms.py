"""Builds for other machines, and runs what can be run here: `make test-slow`."""

import importlib
import os
import re
import shlex
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from samples import run_program

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[2]
SUITE = CHECKOUT / "testdata/suite"
AARCH64_LIBRARIES = Path("/usr/aarch64-linux-gnu")  # from Debian's libc6-arm64-cross
PASSED = "the C library passes its tests"
BUILD_SECONDS = 1800


@pytest.fixture
def platforms(monkeypatch):
    pytest.importorskip("ziglang")
    monkeypatch.syspath_prepend(CHECKOUT / "release")
    return importlib.import_module("platforms").PLATFORMS


@pytest.fixture
def release(platforms, run, tmp_path):
    """Returns the wheel for a processor, having checked its tag, and the folder that its tarball unpacks to."""

    def build(processor):
        script = CHECKOUT / "release/dist.py"
        run(sys.executable, script, f"--platform=linux-{processor}", "--output=dist", timeout=BUILD_SECONDS)
        (wheel,) = (tmp_path / "dist").glob("*.whl")
        assert min(map(int, re.findall(rf"manylinux_2_(\d+)_{processor}", wheel.name))) <= 28
        (tarball,) = (tmp_path / "dist").glob("*.tar.gz")
        with tarfile.open(tarball) as archive:
            archive.extractall(tmp_path, filter="data")
        return wheel, tmp_path / tarball.name.removesuffix(".tar.gz")

    return build


def test_the_wheel_and_the_tarball_work_without_compilers(release, run):
    wheel, unpacked = release(os.uname().machine)
    assert "klauspost/compress" in (unpacked / "share/doc/gridpress/NOTICES.txt").read_text()
    run(sys.executable, "-m", "venv", "clean")
    without_programs = ("env", "PATH=")
    run(*without_programs, "clean/bin/pip", "install", "--only-binary=:all:", f"{wheel}[demo]", timeout=900)
    assert "Every bit came back." in run(*without_programs, "clean/bin/python", CHECKOUT / "bench/demo.py")
    fields = CHECKOUT / "testdata/format1/fields.nc"
    run(*without_programs, "clean/bin/gridpress", "verify", fields)
    assert "lattice =" in run("ncdump", "-v", "lattice", fields, plugin=unpacked / "lib/gridpress/plugin")


def test_aarch64_under_qemu(platforms, release, run):
    if not AARCH64_LIBRARIES.is_dir():
        pytest.skip(f"needs glibc for aarch64 in {AARCH64_LIBRARIES}")
    _, unpacked = release("aarch64")
    shutil.copy(platforms["linux-aarch64"].build(target="test_capi") / "lib/test_capi", unpacked / "lib")
    qemu = ("qemu-aarch64", "-L", AARCH64_LIBRARIES)
    assert PASSED in run(*qemu, "-E", f"LD_LIBRARY_PATH={unpacked}/lib", unpacked / "lib/test_capi", SUITE, "--no-fork")
    assert "gridpress" in run(*qemu, unpacked / "bin/gridpress", "--help")


def test_windows_under_wine(platforms, run, tmp_path, monkeypatch):
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "wine"))
    monkeypatch.setenv("WINEDEBUG", "-all")
    monkeypatch.setenv("WINEDLLOVERRIDES", "mscoree,mshtml=")  # Wine would offer to download these.
    run("wineboot", "--init", timeout=600)
    windows = platforms["windows-x86_64"]
    missing = tmp_path / "wine/drive_c/windows/system32/bcryptprimitives.dll"
    if not missing.exists():
        source = CHECKOUT / "capi/test/wine/bcryptprimitives.c"
        run(
            *shlex.split(windows.environment()["CC"]),
            "-O2",
            "-shared",
            source,
            "-ladvapi32",
            "-o",
            missing,
            timeout=600,
        )
    assert PASSED in run("wine", windows.build(target="test_capi") / "lib/test_capi.exe", SUITE)
    run_program("wineserver", "--wait")


@pytest.mark.parametrize("name", ["macos-aarch64", "macos-x86_64"])
def test_macos_builds(platforms, name):
    mach_o = b"\xcf\xfa\xed\xfe"
    folder = platforms[name].build() / "lib"
    for library in ("libgridpress", "gridpress/libgridpress_go", "gridpress/plugin/libh5gridpress"):
        assert (folder / f"{library}.dylib").read_bytes().startswith(mach_o)
