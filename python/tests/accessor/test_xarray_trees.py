"""DataTree and DataArray."""

import numpy as np
import pytest
import xarray as xr
from outputs import unreadable
from samples import max_error


@pytest.fixture
def tree(weather):
    bare = weather.drop_vars(["time", "lat", "lon"])
    nodes = {"/": weather.drop_vars("t2m"), "/run/a": bare, "/run/b": bare + 1, "/fixed": bare.isel(time=0)}
    return xr.DataTree.from_dict(nodes)


def load_tree(out):
    with xr.open_datatree(out.path, engine="netcdf4" if out.name == "netcdf" else "zarr") as opened:
        return opened.load()


def test_a_tree_comes_back(out, tree, backed):
    out.save(backed(tree), encoding={"/run/b": {"t2m": {out.chunks_key: (1, 50, 35)}}})
    xr.testing.assert_identical(load_tree(out), tree)
    assert out.first_chunk("run/b/t2m")["shape"] == (1, 50, 35)
    assert set(tree.gridpress.info()) == {"run/a/t2m", "run/b/t2m", "fixed/t2m"}


def test_a_requirement_names_a_variable_of_a_tree_by_its_path(out, tree):
    out.save(tree, require={"run/a/t2m": "abs=0.2"})
    got = load_tree(out)
    assert 0.1 < max_error(got["run/a/t2m"], tree["run/a/t2m"]) <= 0.2
    xr.testing.assert_identical(got["run/b"], tree["run/b"])


def test_a_tree_with_a_failing_node_leaves_nothing(out, weather):
    with pytest.raises(RuntimeError, match="no more"):
        out.save(xr.DataTree.from_dict({"good": weather, "bad": unreadable(weather)}))
    assert not out.files()


def test_a_tree_takes_appends_and_regions(store, tree):
    store.save(tree.isel(time=slice(2)))
    store.append(tree.isel(time=slice(2, 6)))
    xr.testing.assert_identical(load_tree(store), tree)
    tree["run/a/t2m"].values[3] = 0
    tree.isel(time=[3]).gridpress.to_zarr(store.path, region="auto")
    xr.testing.assert_identical(load_tree(store), tree)


@pytest.mark.parametrize("name", ["t2m", None, "lat"])
def test_an_array_comes_back_with_its_name(out, weather, name):
    array = xr.DataArray(weather.t2m.variable, weather.coords, name=name)
    out.save(array)
    got = xr.load_dataarray(out.path, engine="netcdf4" if out.name == "netcdf" else "zarr")
    xr.testing.assert_identical(got, array)
    assert out.first_chunk("t2m" if name == "t2m" else "__xarray_dataarray_variable__")["type"] == np.dtype("f4").name
