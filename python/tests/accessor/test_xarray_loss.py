"""Loss happens once, only where it is asked for, and its record stays true."""

import numpy as np
import pytest
import xarray as xr
import zarr
from outputs import packed, unreadable
from samples import max_error

import gridpress.xarray


@pytest.mark.parametrize("require", ["abs=0.2", "range-rel=1%", "mean-abs=0.1"])
def test_a_requirement_holds_and_spares_what_is_no_field(out, weather, backed, require):
    area = weather.lat * weather.lon
    dataset = weather.assign(count=(weather.t2m * 10).astype("i4")).assign_coords(area=area)
    out.save(backed(dataset), require=require, encoding={"t2m": {out.chunks_key: (4, 32, 32)}})
    got = out.load()
    assert gridpress.check(weather.t2m.values, got.t2m.values, require).ok and max_error(got.t2m, weather.t2m) > 0
    assert got.t2m.attrs["gridpress_requirement"] and "gridpress_requirement" not in dataset.t2m.attrs
    xr.testing.assert_identical(got.drop_vars("t2m"), dataset.drop_vars("t2m"))


def test_attributes_are_translated(out, weather):
    ice = ((weather.t2m - 270) * 5).clip(0, 100).where(weather.lon < 25).assign_attrs(valid_range=[0.0, 100.0])
    ice.encoding["_FillValue"] = 101.0
    source = packed(weather, out.folder).assign(ice=ice)
    out.save(source, require={"t2m": "abs=0.1", "ice": "abs=3.7"})
    got = out.load()
    assert out.first_chunk("t2m")["type"] == "int16" and 0.05 < max_error(got.t2m, source.t2m) <= 0.1
    assert 0 <= got.ice.min() <= got.ice.max() <= 100 and got.ice.isnull().equals(ice.isnull())


def test_keep_bits_writes_cf_quantization(out, weather):
    out.save(weather, require="keep-bits=9")
    got = out.load()
    assert got.t2m.attrs["quantization_nsb"] == 9 and not (got.t2m.values.view("u4") % 2**14).any()
    assert got[got.t2m.attrs["quantization"]].attrs["algorithm"] == "bitround"


def test_wrong_requirements_are_refused_before_any_writing(out, weather):
    for require, cause in (({"t": "abs=1"}, "t"), ("abs=-1", "-1"), ("near=1", "near")):
        with pytest.raises(ValueError, match=cause):
            out.save(weather, require=require)
    assert not out.files()


def test_open_rescale_and_save_loses_nothing_more(out, weather):
    out.save(weather, require="abs=0.5")
    rescaled = out.load()
    rescaled.t2m.values *= 1e-6
    rescaled.to_zarr(out.folder / "plain.zarr", zarr_format=2 if out.name == "zarr2" else 3)
    with pytest.raises(ValueError, match="t2m"):
        out.save(rescaled, require="abs=0.5")
    out.save(rescaled)
    for got in (out.load(), xr.load_dataset(out.folder / "plain.zarr")):
        xr.testing.assert_equal(got, rescaled)
    out.save(rescaled, require="rel=1%", force=True)
    assert 0 < max_error(out.load().t2m, rescaled.t2m) < 3e-6


def test_lossy_appends_leave_earlier_steps_alone(store, weather, backed):
    store.save(weather.isel(time=[0]), require="abs=0.2", encoding={"t2m": {"chunks": (6, 50, 70)}})
    first = store.load()
    for step in (1, 2):
        store.append(backed(weather.isel(time=[step])), require="abs=0.2")
    with pytest.raises(ValueError, match=r"stored to abs=0\.2"):
        store.append(weather.isel(time=[3]), require="abs=1")
    got = store.load()
    xr.testing.assert_identical(got.isel(time=[0]), first)
    assert 0.1 < max_error(got.t2m[1:], weather.t2m[1:3]) <= 0.2


def test_recommended_requirements(out, weather):
    pytest.importorskip("compression_recommendations")
    weather.t2m.attrs.update(GRIB_shortName="2t", GRIB_typeOfLevel="surface", units="K")
    with pytest.warns(UserWarning, match="mystery"):
        out.save(weather.assign(mystery=(weather.t2m.dims, weather.t2m.values / 3)), require="recommended")
    got = out.load()
    assert gridpress.check(weather.t2m.values, got.t2m.values, got.t2m.attrs["gridpress_requirement"]).ok
    assert max_error(got.mystery, weather.t2m / 3) == 0


def test_tools_that_copy_the_filter_lose_nothing(tmp_path, weather, run):
    weather.gridpress.to_netcdf(tmp_path / "a.nc", require="abs=0.5")
    once = xr.load_dataset(tmp_path / "a.nc")
    once.assign(t2m=once.t2m - np.float32(0.001)).to_netcdf(tmp_path / "b.nc")
    run("ncdiff", "a.nc", "b.nc", "difference.nc", plugin=True)
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "difference.nc").t2m, once.t2m - (once.t2m - np.float32(0.001)))
    run("h5repack", "-f", "SHUF", "-f", "UD=40721,0,1,0", "-l", "t2m:CHUNK=2x9x9", "a.nc", "c.nc", plugin=True)
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "c.nc"), once)


def test_packing_on_top_of_a_requirement_is_refused(out, weather):
    packing = {"t2m": {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}}
    with pytest.raises(ValueError, match="requirement would not hold"):
        out.save(weather, require="abs=0.3", encoding=packing)
    with pytest.raises(ValueError, match="requirement would not hold"):
        out.save(weather.assign(t2m=weather.t2m.assign_attrs(gridpress_requirement="abs=0.01")), encoding=packing)
    assert not out.files()


def test_data_that_was_already_lossy_is_recorded_or_refused(store, weather):
    def lossy_step(step, requirement):
        return weather.assign(t2m=weather.t2m.assign_attrs(gridpress_requirement=requirement)).isel(time=[step])

    store.save(weather.assign(t2m=weather.t2m.assign_attrs(actual_range=[1, 2])).isel(time=[0]))
    store.append(lossy_step(1, "abs=0.1"))
    assert store.load().t2m.attrs == {"units": "K", "gridpress_requirement": "abs=0.1"}
    with pytest.raises(ValueError, match=r"stored to abs=0\.1"):
        store.append(lossy_step(2, "abs=5"))
    assert store.load().sizes["time"] == 2


def test_a_lossy_region_is_recorded_and_a_failed_append_is_not(store, weather):
    store.save(weather)
    with pytest.raises(RuntimeError, match="no more"):
        store.append(unreadable(weather), require="abs=0.2")
    for consolidated in (True, False):
        assert "gridpress_requirement" not in store.load(consolidated=consolidated).t2m.attrs
    weather.isel(time=[2]).gridpress.to_zarr(store.path, region="auto", require="abs=0.2")
    for consolidated in (True, False):
        assert store.load(consolidated=consolidated).t2m.gridpress_requirement == "abs=0.2"
    errors = abs(store.load().t2m - weather.t2m).max(["lat", "lon"])
    assert 0.1 < errors[2] <= 0.2 and errors.sum() == errors[2]


def test_an_exact_append_ends_the_claim_that_every_value_is_rounded(store, weather):
    store.save(weather.isel(time=[0]), require="keep-bits=9")
    store.append(weather.isel(time=[1]), require="keep-bits=9")
    assert store.load().t2m.quantization_nsb == 9
    store.append(weather.isel(time=[2]))
    assert set(store.load().t2m.attrs) == {"units", "gridpress_requirement"}


@pytest.mark.parametrize("shards", [None, (4, 50, 70)])
def test_lossy_appends_and_shards_hold_the_streams_of_a_first_write(tmp_path, weather, backed, shards):
    def chunk_bytes(name):
        return sum(path.stat().st_size for path in (tmp_path / name / "t2m/c").rglob("*") if path.is_file())

    options = {"require": "abs=0.2", "encoding": {"t2m": {"chunks": (2, 50, 70)}}}
    weather.gridpress.to_zarr(tmp_path / "whole", **options)
    options["encoding"]["t2m"]["shards"] = shards
    weather.isel(time=slice(2)).gridpress.to_zarr(tmp_path / "parts", **options)
    backed(weather.isel(time=slice(2, 6))).gridpress.to_zarr(tmp_path / "parts", append_dim="time", require="abs=0.2")
    assert zarr.open_array(tmp_path / "parts/t2m").shards == shards
    assert max_error(xr.open_zarr(tmp_path / "parts").t2m, weather.t2m) <= 0.2
    index_bytes = 2 * (2 * 16 + 4) if shards else 0
    assert chunk_bytes("parts") == chunk_bytes("whole") + index_bytes


def test_the_fill_value_of_a_zarr_array_neither_becomes_data_nor_takes_any(tmp_path):
    values = np.random.default_rng(0).integers(-1003, -995, (2, 40, 40), "i2")
    dataset = xr.Dataset({"v": (("time", "y", "x"), values)})
    dataset.gridpress.to_zarr(tmp_path / "s", require="v:abs=2", encoding={"v": {"fill_value": -999}})
    dataset.gridpress.to_zarr(tmp_path / "s", require="v:abs=2", append_dim="time")
    stored, given = zarr.open_array(tmp_path / "s/v")[...], np.concatenate([values, values])
    assert np.array_equal(stored == -999, given == -999) and (stored != given).any()


@pytest.mark.parametrize("method", ["to_netcdf", "to_zarr"])
def test_a_postponed_write_postpones_its_survey(tmp_path, field, method):
    seen = []

    def noting(block):
        seen.append(block.size)
        return block

    rain = np.maximum(0, field - 285).cumsum(0) / np.float32(7)
    values = xr.DataArray(rain, dims=("time", "y", "x")).chunk(time=1).data.map_blocks(noting, meta=rain[:0])
    dataset = xr.Dataset({"rain": (("time", "y", "x"), values)})
    chunks = {"chunksizes" if method == "to_netcdf" else "chunks": (1, 50, 70)}
    write = getattr(dataset.gridpress, method)
    later = write(tmp_path / "out", require="abs=0.05", encoding={"rain": chunks}, compute=False)
    assert not seen
    later.compute(scheduler="synchronous")
    assert sum(seen) == 2 * rain.size  # Each block is read anew, and not held until the survey is done.
    with xr.open_dataset(tmp_path / "out", engine="netcdf4" if method == "to_netcdf" else "zarr") as written:
        assert 0 < np.abs(written.rain - rain).max() <= 0.05
        assert (written.rain.diff("time") >= 0).all() and written.rain.max() <= rain.max()
