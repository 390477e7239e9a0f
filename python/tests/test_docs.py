"""Runs the examples in the manual."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import gridpress

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language="python"):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    return "\n".join(blocks)


@pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")
@pytest.mark.parametrize("page", ["../README.md", "python.md", "hdf5.md", "zarr.md", "xarray.md", "lossy.md"])
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(examples(page), page, "exec"), {})


def test_c_example(tmp_path, run):
    (tmp_path / "example.c").write_text(examples("c.md", "c"))
    root = Path(gridpress.__file__).parent
    run(
        "cc",
        "example.c",
        f"-I{root}/include",
        f"-L{root}/lib",
        f"-Wl,-rpath,{root}/lib",
        "-lgridpress",
        "-o",
        "example",
    )
    assert "64800 bytes became" in run("./example")


def test_dask_recipe(tmp_path, field, run):
    (tmp_path / "recompress.py").write_text(examples("dask.md"))
    for day in range(3):
        packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0 + 400 * day, "_FillValue": -32767}
        dataset = xr.Dataset({"t2m": (("time", "y", "x"), field + 400 * day)}, {"time": np.arange(6) + 6 * day})
        dataset.to_netcdf(tmp_path / f"{day}.nc", encoding={"t2m": {"zlib": True, **packing}})
    run(sys.executable, "recompress.py", "0.nc", "1.nc", "2.nc", "a.zarr")
    run(sys.executable, "recompress.py", "a.zarr", "b.zarr")
    joined = xr.concat([xr.load_dataset(tmp_path / f"{day}.nc") for day in range(3)], "time")
    stored = xr.load_dataset(tmp_path / "b.zarr", engine="zarr")
    xr.testing.assert_identical(stored, joined)
    assert stored.t2m.encoding["serializer"] == gridpress.zarr.Gridpress()


def test_the_benchmarks_find_what_they_import():
    bench = DOCS.parent / "bench"
    imports = "import " + ", ".join(sorted(script.stem for script in bench.glob("*.py")))
    result = subprocess.run([sys.executable, "-c", imports], cwd=bench, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
