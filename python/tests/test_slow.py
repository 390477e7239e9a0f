"""Checks that take minutes or gigabytes: `make test-slow`."""

import os
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

import gridpress

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[2]
USE = """
import netCDF4, numpy, gridpress
with netCDF4.Dataset("plain.nc", "w") as file:
    file.createVariable("v", "f4", [file.createDimension("x", 90000)])[:] = numpy.arange(90000)
gridpress.compress_file("plain.nc", "small.nc")
assert (netCDF4.Dataset("small.nc")["v"][:] == numpy.arange(90000)).all()
"""


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_a_clean_installation_compresses_and_reads_a_file(tmp_path, run, source):
    if source == "git":
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        run(sys.executable, "-m", "build", f"--{source}", "--outdir", "dist", CHECKOUT, timeout=900)
        (package,) = (tmp_path / "dist").iterdir()
    if source == "wheel":
        assert "-py3-none-" in package.name
        assert "gridpress/include/gridpress.h" in zipfile.ZipFile(package).namelist()
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", package, timeout=900)
    run("clean/bin/python", "-c", USE)
    assert (tmp_path / "small.nc").stat().st_size < (tmp_path / "plain.nc").stat().st_size / 10
    run("clean/bin/gridpress", "verify", "plain.nc", "small.nc")
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert version in run("clean/bin/gridpress", "--version")


def test_another_go_module_imports_the_library_without_cgo(tmp_path, run):
    module = "github.com/gridpress/gridpress"
    (tmp_path / "main.go").write_text(f"""package main
        import ("fmt"; "{module}"; _ "{module}/grib2")
        func main() {{
            blob, _ := gridpress.Encode([]float32{{1, 2.5}}, []int{{2}}, gridpress.Options{{}})
            fmt.Println(gridpress.Decode[float32](blob))
        }}""")
    shutil.copy(CHECKOUT / "go.sum", tmp_path)
    run("go", "mod", "init", "elsewhere")
    run("go", "mod", "edit", f"-require={module}@v0.0.0", f"-replace={module}={CHECKOUT}")
    assert run("env", "CGO_ENABLED=0", "go", "run", "-mod=mod", ".", timeout=900) == "[1 2.5] [2] <nil>\n"


def test_an_array_of_over_two_gibibytes(tmp_path):
    random = np.random.default_rng(0)
    values = np.empty((520, 1024, 1024), np.float32)
    noise = random.integers(0, 64, values.shape[1:]) / 64
    for step, plane in enumerate(values):
        plane[...] = np.roll(noise, step * 1031) + step
    assert values.nbytes > 2**31
    out = gridpress.decode(gridpress.encode(values, threads=2), threads=2)
    assert np.array_equal(out, values)

    with h5py.File(tmp_path / "a.h5", "w") as file:  # as one chunk, through the filter
        file.create_dataset("t", data=values, chunks=values.shape, **gridpress.hdf5("fast"))
    out[...] = 0
    with h5py.File(tmp_path / "a.h5") as file:
        file["t"].read_direct(out)
        assert file["t"].id.get_storage_size() < values.nbytes / 2
    assert np.array_equal(out, values)

    bits = values.reshape(-1).view(np.uint64)  # and a stream of that size
    for part in np.array_split(bits, 64):
        part[...] = random.integers(0, 2**64, part.size, np.uint64)
    blob = gridpress.encode(bits, "fast", threads=2)
    assert len(blob) > 2**31
    assert np.array_equal(gridpress.decode(blob, out.reshape(-1).view(np.uint64), threads=2), bits)


def test_a_soak_keeps_memory_flat(run):
    seconds = float(os.environ.get("SOAK_SECONDS", 600))
    print(run(sys.executable, Path(__file__).parent / "programs/soak.py", str(seconds), timeout=seconds + 300))
