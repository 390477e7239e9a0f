"""The accessor is never less safe than plain xarray, and deletes nothing until the new data is whole."""

import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import dask.array
import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr
from outputs import packed, unreadable

import gridpress.xarray


def later(weather):
    return weather.assign_coords(time=weather.time + np.timedelta64(6, "D"))


@pytest.mark.parametrize("separator", [".", "/"])
def test_saving_a_format_2_store_over_itself_twice_keeps_its_values_and_format(tmp_path, weather, separator):
    keys = {"chunk_key_encoding": {"name": "v2", "separator": separator}}
    weather.to_zarr(tmp_path / "s", zarr_format=2, encoding={"t2m": keys})
    opened = xr.open_zarr(tmp_path / "s")
    opened.gridpress.to_zarr(tmp_path / "s", mode="w")
    with pytest.raises(ValueError, match="open it again"):
        opened.gridpress.to_zarr(tmp_path / "s", mode="w")
    xr.open_zarr(tmp_path / "s").gridpress.to_zarr(tmp_path / "s", mode="w")
    xr.testing.assert_identical(xr.open_zarr(tmp_path / "s", zarr_format=2), weather)


@pytest.mark.parametrize("group", [None, "a/b"])
@pytest.mark.parametrize("kind", ["path", "link", "memory"])
def test_a_group_is_saved_over_itself_however_it_is_reached(tmp_path, weather, kind, group):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    store = {"path": tmp_path / "s", "link": f"file://{tmp_path}/link/s", "memory": zarr.storage.MemoryStore()}[kind]
    weather.gridpress.to_zarr(store, group=group)
    if group:
        weather.gridpress.to_zarr(store, group="a/bc")

    def read():
        return xr.open_zarr(store, group=group, chunks=None, consolidated=False).t2m.values + 1

    hidden = dask.array.from_delayed(dask.delayed(read)(), weather.t2m.shape, "f4")
    weather.assign(t2m=weather.t2m.copy(data=hidden)).gridpress.to_zarr(store, group=group, mode="w")
    xr.testing.assert_equal(xr.open_zarr(store, group=group), weather + 1)
    if group:
        xr.testing.assert_identical(xr.open_zarr(store, group="a/bc"), weather)
    assert not list(tmp_path.rglob(".*gridpress*"))


def test_a_template_does_not_replace_data(store, weather):
    store.save(weather)
    before = store.files()
    with pytest.raises(ValueError, match="delete it yourself"):
        store.save(store.open(chunks={}), compute=False)
    assert store.files() == before


def test_an_array_is_widened_under_its_reader(store, weather):
    source = packed(weather, store.folder)
    store.save(source)
    (store.open(chunks={}) * 3).gridpress.to_zarr(store.path, mode="a")
    xr.testing.assert_equal(store.load(), source * 3)


def test_a_failed_append_widens_nothing(store, weather, monkeypatch):
    store.save(packed(weather, store.folder))
    before = store.files()
    monkeypatch.setattr(gridpress.xarray.Plan, "fill", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        store.append(later(weather))
    assert store.files() == before


@pytest.mark.parametrize("name", ["t2m", "land"])
def test_a_dask_region_that_shares_a_chunk_is_refused_as_xarray_refuses_it(store, weather, name):
    dataset = weather.assign(land=weather.t2m > 280)[[name]]
    store.save(dataset, encoding={name: {"chunks": (6, 50, 70)}})
    before = store.files()
    part = dataset.isel(time=slice(2, 4)).roll(lat=1).chunk()
    with pytest.raises(ValueError, match="would overlap"):
        part.gridpress.to_zarr(store.path, region="auto")
    assert store.files() == before
    part.gridpress.to_zarr(store.path, region="auto", safe_chunks=False)
    xr.testing.assert_equal(store.load().isel(time=slice(2, 4)), part)


def test_regions_in_memory_that_share_a_chunk_all_arrive(store, weather):
    store.save(weather * 0, encoding={"t2m": {"chunks": (6, 50, 70)}})
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda step: weather.isel(time=[step]).gridpress.to_zarr(store.path, region="auto"), range(6)))
    xr.testing.assert_equal(store.load(), weather)


def test_every_variable_of_a_template_has_chunks_that_regions_can_fill(store, weather):
    template = weather.assign(land=weather.t2m > 280).chunk(time=2)
    store.save(template, compute=False)
    assert [store.open()[name].encoding["chunks"][0] for name in ("t2m", "land")] == [2, 2]


def test_a_region_inside_chunks_changes_only_itself(store, weather):
    store.save(weather, encoding={"t2m": {"chunks": (2, 16, 16)}})
    region = {"time": slice(1, 5), "lat": slice(5, 50), "lon": slice(16, 40)}
    weather.t2m[region] += 1
    weather.isel(region).transpose("lon", ...).gridpress.to_zarr(store.path, region=region)
    xr.testing.assert_identical(store.load(), weather)


def test_a_store_with_other_codecs_takes_appends(store, weather, backed):
    weather.to_zarr(store.path, zarr_format=int(store.name[-1]))
    store.append(backed(later(weather)))
    xr.testing.assert_identical(store.load(), xr.concat([weather, later(weather)], "time"))


def test_a_second_append_at_the_same_time_is_refused(store, weather):
    def append_meanwhile(block):
        with pytest.raises(gridpress.Error, match="under way"):
            store.append(later(weather))
        return block

    store.save(weather)
    busy = weather.t2m.chunk().data.map_blocks(append_meanwhile, meta=np.empty((0, 0, 0), "f4"))
    store.append(later(weather).assign(t2m=later(weather).t2m.copy(data=busy)))
    assert store.load().sizes["time"] == 12


def test_a_failed_group_is_not_in_the_consolidated_metadata(store, weather):
    store.save(weather)
    with pytest.raises(RuntimeError, match="no more"):
        store.save(unreadable(weather), group="bad")
    assert not xr.open_datatree(store.path, engine="zarr").children


def killed(write, weather):
    """Calls write in a child process, with a dataset whose last block ends that process."""

    def read(block, block_id):
        if block_id[0]:
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    def child():
        data = weather.t2m.chunk(time=3).data.map_blocks(read, meta=np.empty((0, 0, 0), "f4"))
        with dask.config.set(scheduler="synchronous"):
            write(weather.assign(t2m=weather.t2m.copy(data=data)))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def test_a_killed_write_changes_nothing_and_the_next_removes_its_draft(out, weather):
    out.save(weather)
    killed(out.save, weather + 1)
    xr.testing.assert_identical(out.load(), weather)
    assert len(list(out.folder.iterdir())) > 1
    out.save(weather)
    assert list(out.folder.iterdir()) == [out.path]


def test_a_killed_append_shows_nothing(store, weather):
    store.save(weather)
    killed(store.append, later(weather))
    for consolidated in (True, False):
        xr.testing.assert_identical(store.load(consolidated=consolidated), weather)
    store.append(later(weather))
    xr.testing.assert_identical(store.load(), xr.concat([weather, later(weather)], "time"))


def test_a_store_that_was_killed_between_its_two_renames_comes_back(store, weather):
    def save_until_the_rename(_):
        replace = Path.replace
        Path.replace = lambda path, to: os.kill(os.getpid(), signal.SIGKILL) if path.is_dir() else replace(path, to)
        store.save(weather + 1)

    store.save(weather)
    killed(save_until_the_rename, weather)
    store.append(later(weather))
    xr.testing.assert_identical(store.load(), xr.concat([weather, later(weather)], "time"))


def test_an_interrupted_copy_into_place_is_finished_by_the_next_write(weather, monkeypatch):
    store, put = zarr.storage.MemoryStore(), zarr.storage.MemoryStore.set

    async def fail_for_t2m(self, key, value):
        if key.startswith("t2m/"):
            raise OSError("no network")
        await put(self, key, value)

    weather.gridpress.to_zarr(store)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="no network"):
        patch.setattr(zarr.storage.MemoryStore, "set", fail_for_t2m)
        (weather + 1).gridpress.to_zarr(store, mode="w")
    with pytest.raises(FileExistsError):
        weather.gridpress.to_zarr(store)
    xr.testing.assert_equal(xr.open_zarr(store, consolidated=False), weather + 1)


@pytest.mark.parametrize("first_mode", ["w", "a"])
def test_delayed_netcdf_groups_that_are_computed_together_all_arrive(tmp_path, weather, first_mode):
    path = tmp_path / "a.nc"
    modes = {"a": first_mode, "b": "a", "c": "a"}
    dask.compute([weather.chunk(time=2).gridpress.to_netcdf(path, modes[g], group=g, compute=False) for g in modes])
    for group in modes:
        xr.testing.assert_identical(xr.load_dataset(path, group=group), weather)
    assert list(tmp_path.iterdir()) == [path]


def test_netcdf_groups_from_several_processes_all_arrive(tmp_path, weather):
    path = tmp_path / "a.nc"
    processes = [
        multiprocessing.get_context("fork").Process(target=weather.gridpress.to_netcdf, args=(path, "a"), kwargs=group)
        for group in ({"group": "a"}, {"group": "b"}, {"group": "c"})
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    with xr.open_datatree(path) as tree:
        assert [tree[group].to_dataset().identical(weather) for group in "abc"] == [True] * 3


def test_a_delayed_netcdf_file_may_replace_its_source(tmp_path, weather):
    weather.to_netcdf(tmp_path / "a.nc")
    with xr.open_dataset(tmp_path / "a.nc", chunks={"time": 2}) as source:
        delayed = (source + 1).gridpress.to_netcdf(tmp_path / "a.nc", compute=False)
        xr.testing.assert_identical(source, weather)
        delayed.compute()
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "a.nc"), weather + 1)


def test_saving_one_group_over_its_source_does_not_drop_the_others(out, weather):
    out.save(xr.DataTree.from_dict({"/": weather, "/kept": weather}))
    before = out.files()
    with out.open() as root:
        for dataset in (root, root + 1) if out.name == "netcdf" else (root,):
            with pytest.raises(ValueError, match="would delete its group /kept"):
                out.save(dataset)
    assert out.files() == before
    out.save(weather)  # A dataset from elsewhere replaces the whole, as mode="w" says.


def test_a_file_that_is_open_for_writing_is_not_replaced(tmp_path, weather):
    with netCDF4.Dataset(tmp_path / "a.nc", "w"), pytest.raises(PermissionError, match="open for writing"):
        weather.gridpress.to_netcdf(tmp_path / "a.nc")


def test_an_encoding_that_xarray_does_not_know_is_refused(out, weather):
    with pytest.raises(ValueError, match="chunk_size"):
        out.save(weather, encoding={"t2m": {"chunk_size": (1, 5, 5)}})
    assert not out.files()


def test_sibling_zarr_groups_are_written_at_the_same_time(store, weather):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda group: store.save(weather, group=group), ["x/a", "x/b", "x/c"]))
    for group in "abc":
        xr.testing.assert_identical(store.load(group=f"x/{group}", consolidated=False), weather)


def test_an_icechunk_session_takes_every_kind_of_write(weather, backed):
    icechunk = pytest.importorskip("icechunk")
    store = icechunk.Repository.create(icechunk.in_memory_storage()).writable_session("main").store
    (weather + 1).gridpress.to_zarr(store)
    weather.gridpress.to_zarr(store, mode="w")
    backed(later(weather)).gridpress.to_zarr(store, append_dim="time")
    (weather + 1).gridpress.to_zarr(store, group="a/b")
    weather.gridpress.to_zarr(store, group="a/b", region="auto")
    xr.testing.assert_identical(xr.open_zarr(store, consolidated=False), xr.concat([weather, later(weather)], "time"))
    xr.testing.assert_equal(xr.open_zarr(store, group="a/b", consolidated=False), weather)
