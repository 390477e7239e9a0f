import numpy as np
import pytest
import xarray as xr
from outputs import Format


@pytest.fixture(params=["netcdf", "zarr3", "zarr2"])
def out(request, tmp_path):
    return Format(request.param, tmp_path)


@pytest.fixture(params=["zarr3", "zarr2"])
def store(request, tmp_path):
    return Format(request.param, tmp_path)


@pytest.fixture(params=[False, True], ids=["numpy", "dask"])
def backed(request):
    return lambda dataset: dataset.chunk(time=4, lon=35) if request.param else dataset


@pytest.fixture
def weather(field):
    times = np.datetime64("2020-01-01", "ns") + np.arange(6) * np.timedelta64(1, "D")
    coords = {"time": times, "lat": np.linspace(60.01, 40, 50), "lon": np.linspace(0.01, 30, 70)}
    return xr.Dataset({"t2m": (("time", "lat", "lon"), field, {"units": "K"})}, coords, {"title": "météo"})


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leaves to the slow tests the second Zarr format of those cases in which the format plays little part."""
    for item in items:
        if "zarr2" in item.name and item.path.stem in ("test_xarray_safety", "test_xarray_trees", "test_xarray_loss"):
            item.add_marker(pytest.mark.slow)
