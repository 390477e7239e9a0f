import os
from pathlib import Path

import h5netcdf
import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr
from outputs import packed, unreadable

import gridpress.xarray


def test_every_kind_of_variable_comes_back(out, weather, backed):
    dataset = weather.assign(
        count=(weather.t2m * 10).astype(">i4"),
        fortran=(weather.t2m.dims, np.asfortranarray(weather.t2m, np.float64)),
        land=weather.t2m > 280,
        holes=weather.t2m.where(weather.t2m < 290),
        height=2.0,
        station=("lat", [f"n{i}" for i in range(50)]),
        seen=weather.time.broadcast_like(weather.t2m),
        nothing=("none", np.zeros(0)),
    ).assign_coords(area=weather.lat * weather.lon)
    dataset = backed(dataset)
    before = dataset.copy(deep=True)
    out.save(dataset)
    xr.testing.assert_identical(out.load(), dataset)
    assert out.first_chunk("t2m")["type"] == "float32"
    assert all(v.encoding == before[k].encoding and v.attrs == before[k].attrs for k, v in dataset.variables.items())


def test_chunks_that_were_asked_for_are_used(out, weather, backed):
    out.save(backed(weather), encoding={"t2m": {out.chunks_key: (4, 16, 32)}}, level="fast")
    assert out.first_chunk("t2m")["shape"] == (4, 16, 32)
    weather.t2m.encoding[out.chunks_key] = (1, 50, 32)
    out.save(backed(weather))
    assert out.first_chunk("t2m")["shape"] == (1, 50, 32)
    xr.testing.assert_identical(out.load(), weather)


def test_level_max_takes_whole_planes_of_the_globe(out, backed):
    globe = xr.Dataset({"t2m": (("time", "lat", "lon"), np.zeros((1, 721, 1440)))})
    out.save(globe.chunk(lat=361) if backed(globe).chunks else globe, level="max")
    assert out.first_chunk("t2m")["shape"] == (1, 721, 1440)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_a_sources_compression_goes_and_its_fill_values_stay(out, weather, engine):
    weather.t2m[0, 0] = np.nan
    settings = {"zlib": True, "fletcher32": True, "chunksizes": (1, 7, 7), "_FillValue": 1e20, "missing_value": 1e20}
    weather.to_netcdf(out.folder / "in.nc", encoding={"t2m": settings}, unlimited_dims="time")
    with xr.open_dataset(out.folder / "in.nc", engine=engine) as source:
        out.save(source)
    assert out.first_chunk("t2m")["shape"][1:] == (50, 70)
    xr.testing.assert_identical(out.load(), weather)
    raw = out.load(mask_and_scale=False).t2m
    assert raw[0, 0, 0] == np.float32(raw.attrs["_FillValue"]) == np.float32(1e20)


@pytest.mark.parametrize("options", [{}, {"chunks": {}}, {"engine": "h5netcdf"}], ids=str)
def test_open_change_and_save_to_the_same_place(out, weather, options):
    if "engine" in options and out.name != "netcdf":
        return
    out.save(weather.assign(other=weather.t2m * 2))
    with xr.open_dataset(
        out.path, engine=options.get("engine", None if out.name == "netcdf" else "zarr"), chunks=options.get("chunks")
    ) as source:
        source["t2m"] = source.t2m.copy(data=source.t2m.data + 1)
        out.save(source.isel(time=slice(4)))
    again = out.load()
    xr.testing.assert_equal(again.t2m, weather.t2m[:4] + 1)
    xr.testing.assert_equal(again.other, weather.t2m[:4] * 2)
    assert [path.name for path in out.folder.iterdir()] == ["out"]


def test_plain_xarray_saves_what_it_opened(out, weather):
    out.save(weather)
    out.load().to_netcdf(out.folder / "again.nc")
    out.load().to_zarr(out.folder / "again.zarr", zarr_format=2 if out.name == "zarr2" else 3)
    for name in ("again.nc", "again.zarr"):
        xr.testing.assert_identical(xr.load_dataset(out.folder / name), weather)


def test_an_xarray_without_the_wrapped_class_does_not_stop_the_import(python):
    python("""
        import xarray.backends.h5netcdf_ as backend
        del backend.H5NetCDFStore
        import gridpress
        assert gridpress.decode(gridpress.encode([3])) == [3]
    """)


@pytest.mark.parametrize("imports", ["gridpress, xarray", "xarray, gridpress"])
def test_plain_xarray_saves_what_h5netcdf_opened(tmp_path, weather, python, imports):
    weather.gridpress.to_netcdf(tmp_path / "a.nc")
    python(f"""
        import {imports}
        for engine in ("netcdf4", "h5netcdf"):
            xarray.load_dataset("a.nc", engine="h5netcdf").to_netcdf(engine, engine=engine)
    """)
    for engine in ("netcdf4", "h5netcdf"):
        xr.testing.assert_identical(xr.load_dataset(tmp_path / engine, engine="netcdf4"), weather)


def test_the_h5netcdf_engine_is_changed_for_no_other_plugin(tmp_path, weather):
    hdf5plugin = pytest.importorskip("hdf5plugin")
    with h5netcdf.File(tmp_path / "a.nc", "w") as file:
        file.dimensions = {"x": 9000}
        for name, settings in (("ours", gridpress.hdf5()), ("theirs", hdf5plugin.LZ4())):
            file.create_variable(name, ("x",), data=np.arange(9000), **settings)
    dataset = xr.load_dataset(tmp_path / "a.nc", engine="h5netcdf")
    assert [dataset[name].encoding.get("compression") for name in ("ours", "theirs")] == [None, "unknown"]


@pytest.mark.parametrize("place", [str, zarr.storage.LocalStore])
def test_a_local_store_may_be_saved_over_itself_however_it_is_named(tmp_path, weather, place):
    path = tmp_path / "2020-01-01T00:00.zarr"
    weather.gridpress.to_zarr(place(path))
    (xr.open_zarr(path) + 1).gridpress.to_zarr(place(path), mode="w")
    xr.testing.assert_equal(xr.open_zarr(path), weather + 1)


def test_a_failure_leaves_nothing_behind(out, weather):
    for _ in ("new", "over an old one"):
        before = out.files()
        with pytest.raises(RuntimeError, match="no more"):
            out.save(unreadable(weather))
        assert out.files() == before
        out.save(weather)


def test_an_existing_store_is_not_overwritten_unasked(store, weather):
    store.save(weather)
    before = store.files()
    with pytest.raises(FileExistsError):
        weather.gridpress.to_zarr(store.path)
    assert store.files() == before


def test_a_group_that_fails_is_removed_and_its_neighbours_stay(tmp_path, weather):
    weather.gridpress.to_zarr(tmp_path / "s", group="good")
    with pytest.raises(RuntimeError, match="no more"):
        unreadable(weather).gridpress.to_zarr(tmp_path / "s", group="bad")
    assert not (tmp_path / "s/bad").exists()
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "s", group="good", engine="zarr"), weather)


def test_packing_stays_where_every_value_survives(out, weather, backed):
    source = packed(weather.where(weather.t2m < 295), out.folder)
    out.save(backed(source))
    assert out.first_chunk("t2m")["type"] == "int16"
    xr.testing.assert_identical(out.load(), source)


def test_files_packed_differently_are_joined_as_floats(out, weather, backed):
    limits = np.array([-32766, 32767], "i2")
    parts = [
        packed(weather.isel(time=slice(3)), out.folder, valid_range=limits),
        packed(weather.isel(time=slice(3, 6)) + 40000, out.folder, "b.nc"),
    ]
    joined = xr.concat(parts, "time")
    assert "scale_factor" in joined.t2m.encoding
    out.save(backed(joined))
    xr.testing.assert_equal(out.load(), joined)
    assert "valid_range" not in out.load().t2m.attrs


@pytest.mark.parametrize(
    ("values", "encoding"),
    [
        (np.array([0.1, 0.2]), {"dtype": "f4"}),
        (np.array([1, np.nan]), {"dtype": "i2"}),
        (np.array([1, -99.0]), {"dtype": "i2", "scale_factor": 1.0, "_FillValue": -99}),
        (np.array([1, 70000]), {"dtype": "i2"}),
        (np.array([1, 2**53 + 1]), {"dtype": "f8"}),
        (np.array([3, 7], "f4") * np.float32(0.1), {"dtype": "i2", "scale_factor": np.float32(0.1)}),
    ],
)
def test_no_inherited_encoding_changes_a_value(out, values, encoding):
    dataset = xr.Dataset(
        {"v": xr.Variable("x", values, encoding=encoding)}, {"x": xr.Variable("x", values, encoding=encoding)}
    )
    out.save(dataset)
    for name in ("v", "x"):
        assert str(out.load()[name].values.tolist()) == str(values.tolist())


SECONDS = np.datetime64("2020-01-01", "ns") + np.arange(3) * np.timedelta64(1, "s")


@pytest.mark.parametrize(
    ("values", "encoding"),
    [
        (SECONDS, {"units": "days since 1900-01-01", "dtype": "f4"}),
        (SECONDS - np.datetime64("1900-01-01"), {"units": "days", "dtype": "f4"}),
        (
            xr.date_range("2020", periods=3, freq="s", calendar="noleap").values,
            {"units": "days since 1900-01-01", "dtype": "f4"},
        ),
        (np.array(["Reading", "Oslo", ""], object), {"dtype": np.dtype("U4")}),
        (np.array([-0.0, 1, 2], "f4"), {"dtype": "i2"}),
    ],
)
@pytest.mark.filterwarnings("ignore:Time.* can't be serialized faithfully")
def test_times_text_and_signs_survive_an_inherited_type(out, values, encoding):
    out.save(xr.Dataset({"v": xr.Variable("x", values, encoding=encoding)}))
    assert str(out.load(decode_timedelta=True).v.values.tolist()) == str(values.tolist())


def test_an_inherited_time_encoding_stays_where_it_is_exact(out, weather):
    weather.time.encoding = {"units": "days since 1900-01-01", "dtype": np.dtype("f4")}
    out.save(weather)
    stored = out.load(decode_times=False).time
    assert (stored.dtype, stored.units, stored.values[0]) == ("f4", "days since 1900-01-01", 43829)


@pytest.mark.parametrize(
    ("first", "second", "encoding"),
    [
        ([2**53 + 1], [0.5], {}),
        ([0.5], [2**53 + 1], {}),
        (SECONDS[:1], SECONDS[1:], {"units": "days since 1900-01-01", "dtype": "f4"}),
    ],
)
def test_an_append_that_no_type_holds_is_refused(store, first, second, encoding):
    store.save(xr.Dataset({"v": ("time", first)}), encoding={"v": encoding})
    before = store.files()
    with pytest.raises((ValueError, TypeError), match=r"round|cannot hold"):
        store.append(xr.Dataset({"v": ("time", second)}))
    assert store.files() == before


def test_a_failed_append_is_taken_back(store, weather):
    store.save(weather)
    later = weather.assign_coords(time=weather.time + np.timedelta64(6, "D"))
    with pytest.raises(RuntimeError, match="no more"):
        store.append(unreadable(later))
    with pytest.raises(RuntimeError, match="no more"):
        unreadable(weather).rename(t2m="new").gridpress.to_zarr(store.path, mode="a")
    xr.testing.assert_identical(store.load(), weather)
    store.append(later)
    xr.testing.assert_identical(store.load(), xr.concat([weather, later], "time"))


def test_a_failed_first_append_leaves_nothing(store, weather):
    with pytest.raises(RuntimeError, match="no more"):
        store.save(unreadable(weather), mode="a")
    assert not store.files()


def fail_to_rename(path, target):
    raise OSError("no room")


def test_a_store_whose_successor_cannot_be_renamed_stays(store, weather, monkeypatch):
    store.save(weather)
    before, rename = store.files(), Path.replace
    monkeypatch.setattr(Path, "replace", lambda path, to: (fail_to_rename if path.is_dir() else rename)(path, to))
    with pytest.raises(OSError, match="no room"):
        store.save(weather[["t2m"]] + 1)
    assert store.files() == before


def test_the_longest_name_is_written(out, weather):
    out.path = out.folder / ("n" * 255)
    out.save(weather)
    xr.testing.assert_identical(out.load(), weather)


def test_what_is_read_only_is_not_replaced(out, weather, monkeypatch):
    out.save(weather)
    before = out.files()
    monkeypatch.setattr(os, "access", lambda path, mode: path != out.path)  # modes do not bind root
    with pytest.raises(PermissionError, match="may not be overwritten"):
        out.save(weather[["t2m"]] + 1)
    assert out.files() == before


def test_appends_and_regions(store, weather, backed):
    store.save(weather.isel(time=[0]), encoding={"t2m": {"chunks": (4, 50, 70)}})
    store.append(backed(weather.isel(time=slice(1, 6))))
    weather.t2m[2:4] += 1
    weather.isel(time=slice(2, 4)).gridpress.to_zarr(store.path, region="auto")
    weather[[]].assign(new=weather.t2m * 2).gridpress.to_zarr(store.path, mode="a")
    xr.testing.assert_identical(store.load(), weather.assign(new=weather.t2m * 2))
    assert store.first_chunk("new")["type"] == "float32"


def test_an_append_that_does_not_fit_the_packing_makes_floats(store, weather, backed):
    first = packed(weather.where(weather.t2m < 295).isel(time=slice(2)), store.folder)
    same = first.assign_coords(time=weather.time[2:4])
    warmer = packed(weather.isel(time=slice(4, 6)) + 30, store.folder)
    store.save(first)
    store.append(backed(same))
    assert store.first_chunk("t2m")["type"] == "int16"
    with pytest.raises(ValueError, match="int16 cannot hold"):
        warmer.drop_vars(["time", "lat", "lon"]).gridpress.to_zarr(store.path, region={"time": slice(2)})
    store.append(backed(warmer))
    assert store.first_chunk("t2m")["type"] == "float64"
    xr.testing.assert_identical(store.load(), xr.concat([first, same, warmer], "time"))


def test_appended_times_are_right_or_refused(store, weather):
    noon = weather.isel(time=[1]).assign_coords(time=weather.time[:1].values + np.timedelta64(12, "h"))
    store.save(weather.isel(time=[0]))
    store.append(noon)
    assert store.load().time[1] == noon.time[0]
    store.save(weather.isel(time=[0]), encoding={"time": {"units": "days since 2020-01-01", "dtype": "i4"}})
    with pytest.raises(ValueError, match="whole days"), pytest.warns(UserWarning, match="faithfully"):
        store.append(noon)
    assert store.load().sizes["time"] == 1


def test_a_template_is_filled_region_by_region(store, weather):
    template = weather.chunk(time=3)
    store.save(template, compute=False)
    assert store.load().t2m.isnull().all()
    for start in (3, 0):
        template.isel(time=slice(start, start + 3)).gridpress.to_zarr(store.path, region="auto")
    xr.testing.assert_identical(store.load(), weather)


def test_writing_may_be_delayed(out, weather):
    out.save(weather.chunk(time=2), compute=False).compute()
    xr.testing.assert_identical(out.load(), weather)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_zip_store(tmp_path, weather, backed):
    with zarr.storage.ZipStore(tmp_path / "a.zip", mode="w") as store:
        backed(weather).gridpress.to_zarr(store)
    with zarr.storage.ZipStore(tmp_path / "a.zip") as store:
        got = xr.load_dataset(store, engine="zarr")
    xr.testing.assert_identical(got, weather)
    assert got.t2m.encoding["serializer"] == gridpress.zarr.Gridpress()


def test_netcdf_replaces_only_ordinary_files(tmp_path, weather):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PermissionError, match="pipe"):
        weather.gridpress.to_netcdf(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


def test_shards(tmp_path, weather, backed):
    backed(weather).gridpress.to_zarr(tmp_path / "s", encoding={"t2m": {"chunks": (1, 25, 35), "shards": (3, 50, 70)}})
    assert zarr.open_array(tmp_path / "s/t2m").shards == (3, 50, 70)
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "s", engine="zarr"), weather)


def test_netcdf_groups_and_unlimited_dimensions(tmp_path, weather, backed):
    path, bare = tmp_path / "a.nc", weather.drop_vars("time")
    backed(bare).gridpress.to_netcdf(path, unlimited_dims=["time"])
    backed(weather).gridpress.to_netcdf(path, "a", group="a/b")
    with pytest.raises(ValueError, match="already has t2m"):
        bare.gridpress.to_netcdf(path, "a")
    xr.testing.assert_identical(xr.load_dataset(path, group="a/b"), weather)
    with netCDF4.Dataset(path, "a") as file:
        file["t2m"][7] = 1
    grown = xr.load_dataset(path)
    xr.testing.assert_identical(grown.isel(time=slice(6)), bare)
    assert grown.t2m[6].isnull().all()


def test_readers_need_no_import(tmp_path, weather, python):
    weather.gridpress.to_netcdf(tmp_path / "a.nc")
    weather.gridpress.to_zarr(tmp_path / "a.zarr")
    for opening in ("open_dataset('a.nc')", "open_zarr('a.zarr')"):
        python(f"""
            import xarray
            field = xarray.{opening}.t2m
            assert not field.variable._in_memory and field.max() == {float(weather.t2m.max())}
            assert xarray.open_dataset("a.nc", chunks={{"time": 2}}).t2m.max().compute() == field.max()
        """)


def test_info(weather):
    info = weather.gridpress.info()
    assert list(info) == ["t2m"] and info["t2m"]["lattice"].step == 1 / 64
    assert info["t2m"]["ratio"] == weather.t2m.nbytes / len(gridpress.encode(weather.t2m.values))


def test_worker_processes_read_and_write_netcdf(tmp_path, weather, python):
    weather.gridpress.to_netcdf(tmp_path / "a.nc")
    python("""
        import xarray
        from dask.distributed import Client

        if __name__ == "__main__":
            with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"):
                source = xarray.open_dataset("a.nc", chunks={"time": 2})
                assert source.t2m.max() > 280  # on workers that were sent nothing of ours
                import gridpress.xarray
                large = source.isel(time=list(range(6)) * 60).chunk(time=6)
                large.gridpress.to_netcdf("b.nc", require="range-rel=1%", encoding={"t2m": {"chunksizes": (6, 50, 70)}})
    """)
    got = xr.load_dataset(tmp_path / "b.nc").t2m.values
    assert gridpress.check(np.tile(weather.t2m, (60, 1, 1)), got, "range-rel=1%").ok
