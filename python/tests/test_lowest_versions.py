"""Installs the lowest versions that pyproject.toml allows, and runs tests there: `make test-slow`."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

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
    tests = ["accessor", "test_zarr.py", "test_write.py", "test_docs.py"]
    run(python, "-m", "pytest", "-p", "no:cacheprovider", *(CHECKOUT / "python/tests" / t for t in tests), timeout=1800)


def test_the_codec_with_zarr_2(install, run):
    python = install("zarr", lowest("zarr").values())
    assert "zarr 2.18" in run(python, CHECKOUT / "python/tests/programs/zarr2.py")
