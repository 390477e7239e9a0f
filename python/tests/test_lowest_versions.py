"""Installs the lowest versions that pyproject.toml allows, and runs tests there: `make test-slow`."""

import re
import sys
import tomllib
from pathlib import Path

import pytest
from file_samples import write_netcdf

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[2]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
FIRST_ALLOWED_ZARR_3 = "zarr==3.1.3"


def lowest(*extras):
    """Returns the package's requirements with these extras, each pinned to its lower bound."""
    requirements = [*PROJECT["dependencies"], *(r for extra in extras for r in PROJECT["optional-dependencies"][extra])]
    bounds = [re.match(r"([\w\[\]-]+)>=([\w.]+)", requirement) for requirement in requirements]
    return {bound[1]: f"{bound[1]}=={bound[2]}" for bound in bounds if bound}


@pytest.fixture
def install(run):
    def make_environment(extras, pins):
        run(sys.executable, "-m", "venv", "lowest")
        run("lowest/bin/pip", "install", f"{CHECKOUT}[{extras}]", "pytest", "jsonschema", *pins, timeout=1800)
        return "lowest/bin/python"

    return make_environment


def test_the_accessor_and_the_codecs_with_the_lowest_xarray_and_zarr_3(install, run):
    pins = lowest("h5py", "xarray") | {"zarr": FIRST_ALLOWED_ZARR_3}
    python = install("dask", pins.values())
    tests = ["accessor", "test_zarr.py", "test_write.py", "test_docs.py", "test_store_command.py"]
    run(python, "-m", "pytest", "-p", "no:cacheprovider", *(CHECKOUT / "python/tests" / t for t in tests), timeout=1800)


def test_the_codec_with_zarr_2(install, run):
    python = install("zarr", lowest("zarr").values())
    assert "zarr 2.18" in run(python, CHECKOUT / "python/tests/programs/zarr2.py")


@pytest.fixture
def round_trip(run, tmp_path, field):
    """Takes a netCDF-3 and a netCDF-4 file through the command, which loads the libnetcdf that is given."""

    def with_library(library):
        command = ["env", f"GRIDPRESS_LIBNETCDF={library}", sys.executable, "-m", "gridpress"]
        for form in ("NETCDF3_CLASSIC", "NETCDF4"):
            source = write_netcdf(tmp_path / f"{form}.nc", field, form, zlib=True)
            run(*command, "compress", source, "small.nc", "--force")
            run(*command, "verify", source, "small.nc")
            run(*command, "decompress", "small.nc", "back.nc", "--force")
            assert (tmp_path / "back.nc").read_bytes() == source.read_bytes()
            run(*command, "decompress", "small.nc", "back.nc", "--force", "--values-only")
            run(*command, "verify", source, "back.nc")
            assert (tmp_path / "back.nc").read_bytes()[:4] == source.read_bytes()[:4]

    return with_library


@pytest.mark.parametrize("version", [lowest()["netCDF4"].partition("==")[2], "1.7.2", "1.7.3", "1.7.4"])
def test_the_command_with_wheels_whose_libraries_have_no_search_path(run, round_trip, tmp_path, version):
    options = ["--no-deps", "--only-binary", ":all:", "--target", "wheel"]
    run(sys.executable, "-m", "pip", "install", *options, f"netCDF4=={version}", timeout=600)
    (library,) = tmp_path.glob("wheel/*.libs/libnetcdf*")
    round_trip(library)


def test_the_command_with_libnetcdf_4_7(run, round_trip, tmp_path):
    run(
        "micromamba", "create", "-y", "-p", tmp_path / "old", "-c", "conda-forge", "libnetcdf=4.7.4=nompi*", timeout=900
    )
    round_trip(tmp_path / "old/lib/libnetcdf.so")
