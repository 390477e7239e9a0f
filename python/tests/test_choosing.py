"""Help in choosing a bound: suggest, requirements files, the published requirements, and the table of errors."""

import json
import shutil
import subprocess
import sys
import tomllib

import numpy as np
import pytest
import xarray as xr

import gridpress
import gridpress.xarray
from gridpress import lossy


@pytest.fixture
def model(tmp_path):
    """Output at full precision, in which the levels of a variable differ much."""
    random = np.random.default_rng(3)
    t, z, y, x = np.ogrid[:4, :5, :30, :40]
    waves = np.sin(y / 7 + t / 3) * np.cos(x / 9 + z) + random.normal(0, 0.02, (4, 5, 30, 40))
    fill = 280 + 5 * waves[:, 0]
    fill[:, :20] = -9e33  # a fill value that no attribute declares
    volume, plane = ("time", "level", "y", "x"), ("time", "y", "x")
    variables = {
        "t": (volume, 280 - 10 * z + waves * 10.0 ** (1 - z / 2), {"units": "K", "long_name": "a\nb = 1"}),
        "q": (volume, 10.0 ** (waves / 4 - 2 - z)),
        "rain": (plane, np.maximum(waves[:, 0], 0) ** 4),
        "odd name.1": (plane, fill),
        "classes": (plane, np.round(4 * waves[:, 0])),
        "lat": (plane, 50 + waves[:, 1], {"units": "degrees_north"}),
    }
    dataset = xr.Dataset(variables).astype(np.float32)
    dataset.to_netcdf(tmp_path / "model.nc")
    return dataset


@pytest.fixture
def command(tmp_path):
    def run(*words, status=0):
        done = subprocess.run([sys.executable, "-m", "gridpress", *words], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


def requirements_in(path, **options):
    dataset = xr.load_dataset(path, **options)
    return {name: v.attrs["gridpress_requirement"] for name, v in dataset.items() if "gridpress_requirement" in v.attrs}


def test_suggestions_keep_every_level_and_halve_the_size(model, command, tmp_path):
    text = command("suggest", "model.nc").stdout
    suggested = tomllib.loads(text)
    assert suggested.keys() == model.keys() and text.count("Expected ratio") == 4
    assert suggested["classes"] == suggested["lat"] == "lossless"
    assert suggested["q"].startswith("rel=") and suggested["rain"].startswith("rel=")

    (tmp_path / "model.toml").write_text(text)
    small = gridpress.compress_file(tmp_path / "model.nc", tmp_path / "small.nc", requirements=tmp_path / "model.toml")
    exact = gridpress.compress_file(tmp_path / "model.nc", tmp_path / "exact.nc")
    lost = [v["name"] for v in small["variables"] if "requirement" in v]
    sizes = [sum(v["stored_bytes"] for v in result["variables"] if v["name"] in lost) for result in (small, exact)]
    assert 2 * sizes[0] < sizes[1]
    got, original = xr.load_dataset(tmp_path / "small.nc"), model.where(model > -1e33).astype(np.float64)
    for name in model:
        error = np.sqrt(((got[name] - original[name]) ** 2).mean(("time", "y", "x")))
        assert (error <= 0.03 * original[name].std(("time", "y", "x"))).all(), name
    assert set(tomllib.loads(command("suggest", "small.nc").stdout).values()) == {"lossless"}


def test_one_file_serves_a_folder_and_the_accessor(model, command, tmp_path):
    text = '"*" = "rel=0.1%"\r\n"r*" = "rel=1%"\r\nt = "abs=0.001"\r\n"odd name.1" = "lossless"\r\n"z*" = "abs=1"\r\n'
    (tmp_path / "r.toml").write_text(text, encoding="utf-16", newline="")
    want = {"t": "abs=0.001", "q": "rel=0.001", "rain": "rel=0.01"}
    (tmp_path / "in").mkdir()
    shutil.copy(tmp_path / "model.nc", tmp_path / "in" / "all.nc")
    model[["q"]].to_netcdf(tmp_path / "in" / "q.nc")
    command("compress", "in", "out", "--requirements", "r.toml")
    assert requirements_in(tmp_path / "out" / "all.nc") == want
    assert requirements_in(tmp_path / "out" / "q.nc") == {"q": want["q"]}
    assert 'no variable "t"' in command("compress", "in/q.nc", "x.nc", "--requirements", "r.toml", status=1).stderr

    model.gridpress.to_netcdf(tmp_path / "a.nc", requirements=tmp_path / "r.toml")
    assert requirements_in(tmp_path / "a.nc") == want
    model.gridpress.to_zarr(tmp_path / "a.zarr", requirements=tmp_path / "r.toml", consolidated=False)
    assert requirements_in(tmp_path / "a.zarr", consolidated=False) == want


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t = abs=0.01", "line 1"),
        ("t = 0.01", "t has no requirement in quotes"),
        ('[t]\nabs = "0.01"', "t has no requirement in quotes"),
        ('t = "abs=1"\nt = "abs=2"', "line 2"),
        ('t = "abs=much"', "t: .*much"),
        ("# nothing", "names no variable"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(gridpress.Error, match=rf"r\.toml.*{cause}"):
        gridpress.compress_file("absent.nc", "out.nc", requirements=tmp_path / "r.toml")


def test_a_dry_run_marks_large_errors_first_and_lists_every_variable(model, command, tmp_path):
    words = "compress", "model.nc", "--dry-run", "--require", "t:abs=0.001", "--require", "rain:abs=0.3"
    rows = [line.split() for line in command(*words).stdout.splitlines()]
    assert rows[1][:2] == ["!", "rain"] and rows[2][0] == "t" and rows[3][:2] == ["q", "lossless"]
    assert [path.name for path in tmp_path.iterdir()] == ["model.nc"]

    result = json.loads(command("compress", "model.nc", "out.nc", "--require", "rain:abs=0.3", "--json").stdout)
    rain = next(v for v in result["variables"] if v["name"] == "rain")
    totals = [float(d.rain.astype(np.float64).sum()) for d in (model, xr.load_dataset(tmp_path / "out.nc"))]
    assert rain["relative_bias"] == pytest.approx(totals[1] / totals[0] - 1)
    command("report", "model.nc", "out.nc", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert page.count('<tr class="large">') == 1 and page.index(">rain<") < page.index(">t<")


def test_published_bounds_are_converted_or_refused(command, tmp_path, field):
    pytest.importorskip("compression_recommendations")
    units = {"t2m": "degC", "msl": "hPa", "tp": "mm", "tcc": "%", "ssrd": "W m-2"}
    dataset = xr.Dataset({name: (("time", "y", "x"), field / 7, {"units": unit}) for name, unit in units.items()})
    dataset.to_netcdf(tmp_path / "in.nc")
    warned = command("compress", "in.nc", "out.nc", "--require", "recommended").stderr
    assert "ssrd stays lossless: its published bound is in J m-2" in warned
    assert requirements_in(tmp_path / "out.nc") == {
        "t2m": "abs=0.01",
        "msl": "abs=0.01",
        "tp": "mean-abs=0.01,min=0",
        "tcc": "mean-abs=5,mean-rel=0.01,min=0,max=100",
    }
    with pytest.raises(gridpress.Error, match=r"ssrd.*W m-2"):
        lossy.resolve({"ssrd": lossy.Description("f4", "x", (9,), {"units": "W m-2"})}, "ssrd:recommended")
