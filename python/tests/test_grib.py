import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from test_docs import examples

import gridpress

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "testdata" / "grib"
PRODUCTS = DATA / "products.grib"
GENERATED = sorted(DATA.glob("*.grib"))
REAL = ROOT.parent / "shared" / "grib"


def real(name):
    if not REAL.is_dir():
        pytest.skip("no real files in ../shared/grib")
    return REAL / name


def dataset(path=PRODUCTS, **keys):
    return xr.open_dataset(path, engine="gridpress", filter_by_keys=keys)


def hours(array):
    return (array / np.timedelta64(1, "h")).values.tolist()


def planes(tree, sizes):
    """Every field of a tree that has any value."""
    for node in tree.subtree:
        for variable in node.data_vars.values():
            for plane in variable.values.reshape(-1, variable.attrs["GRIB_numberOfPoints"]):
                assert plane.size in sizes
                if not np.isnan(plane).all():
                    yield plane


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.stem)
def test_the_tree_has_every_field_once(path):
    want = [field.values().ravel() for field in gridpress.grib.open(path)]
    got = planes(xr.open_datatree(path, engine="gridpress"), {plane.size for plane in want})
    assert sorted(plane.tobytes() for plane in got) == sorted(plane.tobytes() for plane in want)


def test_a_field():
    (field,) = gridpress.grib.open(PRODUCTS, shortName="t", level=500, number=1, step=6)
    assert (field.shape, field["units"], field.step) == ((4, 5), "K", timedelta(hours=6))
    assert field.time == datetime(2007, 3, 23, 12)
    values = field.values()
    np.testing.assert_array_equal(field.values("float32"), values.astype("f4"), strict=True)
    np.testing.assert_array_equal(field.sample([59.76, 0], [-9.49, 0]), [values[1, 2], np.nan])
    np.testing.assert_allclose(field.index(59.875, 350.25), (0.5, 1))
    with pytest.raises(ValueError, match="shape"):
        field.values(out=np.empty((5, 4)))
    with pytest.raises(ValueError, match="float32 or float64"):
        field.values("int32")


def test_a_mixed_file_says_which_filters_open_it():
    with pytest.raises(ValueError, match="open_datatree") as caught:
        dataset()
    filters = [eval(line.split("=")[1]) for line in str(caught.value).splitlines()[1:]]
    tree = xr.open_datatree(PRODUCTS, engine="gridpress")
    for keys, (name, node) in zip(filters, tree.children.items(), strict=True):
        xr.testing.assert_identical(dataset(**keys), node.to_dataset())
        xr.testing.assert_identical(xr.open_dataset(PRODUCTS, engine="gridpress", group=name), node.to_dataset())


def test_a_filter_that_selects_nothing_says_what_there_is():
    with pytest.raises(ValueError, match=r"shortName is one of .*2t.*; no field has the key typo"):
        dataset(shortName="x", typo=1)


def test_members_steps_and_levels_are_dimensions():
    t = dataset(productDefinitionTemplateNumber=1).t
    assert t.dims == ("number", "step", "isobaricInhPa", "latitude", "longitude")
    for field in gridpress.grib.open(PRODUCTS, productDefinitionTemplateNumber=1):
        cell = t.sel(number=field["number"], step=field.step, isobaricInhPa=field["level"])
        np.testing.assert_array_equal(cell, field.values())
        assert cell.valid_time == np.datetime64(field.time + field.step)
    key = {"step": [1, 0], "latitude": [3, 1], "longitude": slice(None, None, -2), "number": 1}
    xr.testing.assert_identical(t.isel(key), t.compute().isel(key))


def test_windows_percentiles_thresholds_and_layers_stay_apart():
    rain = dataset(shortName="tp", productDefinitionTemplateNumber=8)
    assert (hours(rain.step), hours(rain.tp_window), hours(rain.tp_2_window)) == ([6, 12], [6, 12], 6)
    assert dataset(typeOfLevel="theta").percentileValue.values.tolist() == [10, 90]
    assert [one.GRIB_scaledValueOfUpperLimit for one in dataset(probabilityType=1).values()] == [2, 7]
    assert dataset(typeOfLevel="depthBelowLandLayer").depthBelowLandLayer_bottom.values.tolist() == [1, 3]


def test_files_that_are_joined_keep_their_own_windows(tmp_path):
    data, fields = PRODUCTS.read_bytes(), gridpress.grib.open(PRODUCTS)
    for name, index in (("6.grib", 10), ("12.grib", 13)):
        (tmp_path / name).write_bytes(data[fields[index]["offset"] : fields[index + 1]["offset"]])
    options = {"combine": "nested", "concat_dim": "step", "coords": "different", "compat": "equals"}
    rain = xr.open_mfdataset([tmp_path / "6.grib", tmp_path / "12.grib"], engine="gridpress", **options).tp
    assert hours(rain.tp_window) == [6, 12]
    assert not any("window" in name.lower() for name in rain.attrs)


def test_no_height_seems_to_hold_for_another_variable():
    near_ground = dataset(typeOfLevel="heightAboveGround")
    assert (near_ground.heightAboveGround_t2m, near_ground.heightAboveGround_u10) == (2, 10)
    assert "heightAboveGround" not in near_ground.coords


def test_local_parameters_have_names_of_their_own():
    assert list(dataset(centre=161)) == ["param_0_200_200", "param_0_200_201"]


def test_steps_in_minutes_are_kept():
    assert hours(dataset(typeOfLevel="sigma").step) == [0.25, 0.5, 1.25]


def test_expver_and_hybrid_coefficients_are_kept():
    expver = dataset(typeOfLevel="meanSea").t_expver
    assert (expver.dims, expver.values.tolist(), expver.flag_meanings) == (("time",), [0, 1], "0001 0005")
    assert dataset(typeOfLevel="hybrid").t.GRIB_pv.tolist() == [0, 2000, 0, 0, 0.5, 1]


def test_nothing_is_written_beside_the_data_and_nothing_read_before_it_is_needed(tmp_path):
    path = Path(shutil.copy(PRODUCTS, tmp_path))
    tree = xr.open_datatree(path, engine="gridpress")
    assert list(tmp_path.iterdir()) == [path]
    path.write_bytes((DATA / "packings.grib").read_bytes())
    with pytest.raises(gridpress.DamagedError, match="changed since it was opened"):
        tree.load()


def test_longitudes_run_on_across_the_meridian_in_either_direction():
    east, west = (gridpress.grib.open(DATA / "grids.grib")[0], gridpress.grib.open(DATA / "scanning.grib")[8])
    np.testing.assert_allclose(east.latlons()[1][0], 179 + np.arange(7) / 4)
    np.testing.assert_allclose(west.latlons()[1][0], 351 - np.arange(5) / 4)


def test_damage_names_the_message_and_partial_gives_all_the_others(tmp_path):
    offset, path = gridpress.grib.open(PRODUCTS)[3]["offset"], tmp_path / "cut.grib"
    path.write_bytes(PRODUCTS.read_bytes()[: offset + 50] + (DATA / "scanning.grib").read_bytes())
    with pytest.raises(gridpress.DamagedError, match=f"cut.grib: the message at offset {offset}"):
        gridpress.grib.open(path)
    assert len(gridpress.grib.open(path, partial=True)) == 3 + 16
    with pytest.raises(FileNotFoundError):
        gridpress.grib.open(tmp_path / "absent")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_other_processes_read_lazy_data():
    lazy = xr.open_dataset(PRODUCTS, engine="gridpress", group="theta_grid1", chunks={}).t
    assert lazy.chunks == ((1, 1), (4,), (5,))
    script = "import pickle, sys; print(float(pickle.load(sys.stdin.buffer).sum()))"
    elsewhere = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(lazy), capture_output=True, check=True, cwd=os.sep
    )
    assert float(elsewhere.stdout) == float(lazy.sum())
    field = gridpress.grib.open(PRODUCTS)[0]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(field.values).get(30), field.values())


def test_a_file_without_an_extension_needs_no_engine(tmp_path):
    assert "t2m" in xr.open_dataset(shutil.copy(PRODUCTS, tmp_path / "gfs.f000"), filter_by_keys={"shortName": "2t"})


def test_a_dataset_can_be_saved(tmp_path):
    original = dataset(typeOfLevel="isobaricInhPa")
    original.to_netcdf(tmp_path / "saved.nc")
    with xr.open_dataset(tmp_path / "saved.nc", decode_coords="all") as saved:
        xr.testing.assert_equal(saved, original)


def check_against_proj(one):
    pyproj = pytest.importorskip("pyproj")
    crs = pyproj.CRS.from_cf(one.crs.attrs)
    plain = crs.source_crs if crs.is_geographic else crs.geodetic_crs
    lons, lats = pyproj.Transformer.from_crs(crs, plain, always_xy=True).transform(*np.meshgrid(one.x[::3], one.y[::3]))
    lats, lons = (np.where(np.isinf(angles), np.nan, angles) for angles in (lats, lons))  # beside the Earth
    np.testing.assert_allclose(one.latitude[::3, ::3], lats, atol=1e-6)
    np.testing.assert_allclose((one.longitude[::3, ::3] - lons + 180) % 360, 180 + 0 * lons, atol=1e-6)


def test_parts_of_two_dimensional_coordinates():
    latitude = dataset(DATA / "grids.grib", gridType="mercator").latitude
    for key in ((3, 2), (slice(None, None, -2), [4, 1]), ([4, 2], 0), (slice(0), 1)):
        np.testing.assert_array_equal(latitude[key], latitude.compute()[key])


@pytest.mark.parametrize(
    ("name", "count"), [("grids.grib", 8), pytest.param("projections.grib", 11, marks=pytest.mark.slow)]
)
def test_proj_reads_the_grid_mappings_alike(name, count):
    projected = [node for node in xr.open_datatree(DATA / name, engine="gridpress").leaves if "x" in node.dims]
    assert len(projected) == count
    for node in projected:
        check_against_proj(node)


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("gfswave_arctic.grib2", None, None),
        ("rap_native_c3_a.grib2", (-10.590603, -139.0858), (46.591937, 22.661014)),
        ("refused/ukv_space_view.grib2", (47.381109, 5.177337), (61.954201, 343.053217)),
    ],
)
def test_grids_that_eccodes_cannot_place(name, first, last):
    one = dataset(real(name))
    check_against_proj(one)
    if first:
        corners = [(one.latitude[i, i], one.longitude[i, i]) for i in (0, -1)]
        np.testing.assert_allclose(corners, [first, last], atol=1e-4)


def test_a_file_whose_increment_contradicts_its_last_latitude_is_placed_as_eccodes_does():
    latitude = dataset(real("gefs_chem_aerosol_c3.grib2")).latitude
    assert latitude[[0, 1, -2, -1]].values.tolist() == [40, 39.75, -39.5, -40]


def test_relative_winds_are_labelled_and_can_be_turned():
    path = real("nam_lambert_c3_many.grib2")
    assert dataset(path, typeOfLevel="isobaricInhPa").u.standard_name == "x_wind"
    u, v = gridpress.grib.open(path, shortName=["u", "v"], level=500)
    angle = np.sin(np.radians(25)) * np.radians(u.latlons()[1] - 265)
    east, north = gridpress.grib.earth_winds(u, v)
    np.testing.assert_allclose(east + 1j * north, (u.values() + 1j * v.values()) * np.exp(-1j * angle), atol=1e-9)


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PRODUCTS, "forecast.grib2")
    Path("run").mkdir()
    shutil.copy(PRODUCTS, "run/f000.grib2")
    exec(examples("grib.md"), {})
