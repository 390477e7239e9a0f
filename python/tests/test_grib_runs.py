"""Runs of many GRIB files through the command, into netCDF and into Zarr stores that grow."""

import bz2
import gzip

import numpy as np
import pytest
import xarray as xr
from test_grib import DATA, PRODUCTS
from test_grib_command import command
from test_grib_sources import messages

import gridpress

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

# The ensemble, a temperature at 2 m, and precipitation over two windows.
CHOSEN = [message for index, message in enumerate(messages(PRODUCTS)) if index < 9 or index in (10, 13)]
HOUR_OFFSET = 32


def write_run(folder, hour, chosen=CHOSEN):
    """Writes a file for each message, some of them wrapped. The values differ from hour to hour."""
    folder.mkdir()
    for index, message in enumerate(map(bytearray, chosen)):
        message[HOUR_OFFSET] = hour
        message[message.index(b"\0\0\0\x15\5") + 13] ^= hour  # in the reference value
        (folder / f"f{index:02}").write_bytes((bytes, gzip.compress, bz2.compress)[index % 3](message))
    return sorted(folder.iterdir())


def check_holds(stored, files):
    want = gridpress.grib.open_datatree(files)
    assert set(stored.groups) == set(want.groups)
    for node in want.subtree:
        got = stored[node.path].to_dataset()
        if "time" in got.tp_window.dims:  # A store has room for other windows in each run.
            assert (got.tp_window == got.tp_window[0]).all()
            got = got.assign_coords(tp_window=got.tp_window.variable[0])
        narrowed = node.to_dataset().assign({name: node[name].astype(got[name].dtype) for name in node.data_vars})
        xr.testing.assert_equal(got.squeeze("time") if got.sizes.get("time") == 1 else got, narrowed)
        for name, variable in node.data_vars.items():
            np.testing.assert_equal(got[name].attrs, variable.attrs)


def open_store(path):
    return xr.open_datatree(path, engine="zarr", decode_coords="all", chunks=None)


def snapshot(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_runs_are_appended_along_time(zarr_format, tmp_path):
    first, second, store = write_run(tmp_path / "00", 0), write_run(tmp_path / "06", 6), tmp_path / "runs.zarr"
    gridpress.compress_file(first[::-1], store, zarr_format=zarr_format)
    check_holds(open_store(store), first)
    gridpress.compress_file(second, store, append=True)
    check_holds(open_store(store), first + second)
    assert gridpress.verify_file(first + second, store).ok


def test_a_run_that_does_not_continue_the_store_is_refused(tmp_path):
    store = tmp_path / "runs.zarr"
    gridpress.compress_file(write_run(tmp_path / "00", 0), store)
    before = snapshot(store)

    def changed(octet, value):
        return [message[:octet] + bytes([value]) + message[octet + 1 :] for message in CHOSEN]

    grid, product = CHOSEN[0].index(b"\0\0\0\x48\3"), CHOSEN[0].index(b"\0\0\0\x25\4")
    cases = {
        "is not after the store's last": (0, CHOSEN),
        "it lacks t2m": (6, CHOSEN[:8] + CHOSEN[9:]),
        "the store lacks u10": (6, [*CHOSEN, messages(PRODUCTS)[9]]),
        "number has other values": (
            6,
            [one[: product + 35] + b"\7" + one[product + 36 :] for one in CHOSEN[:4]] + CHOSEN[4:],
        ),
        "latitude has other values": (6, changed(grid + 47, 0x94)),
        "GRIB_generatingProcessIdentifier = 7": (6, changed(product + 13, 7)),
    }
    for number, (said, (hour, chosen)) in enumerate(cases.items()):
        with pytest.raises(ValueError, match=said):
            gridpress.compress_file(write_run(tmp_path / f"case{number}", hour, chosen), store, append=True)
    assert snapshot(store) == before


@pytest.mark.parametrize("name", ["products", pytest.param("edition1", marks=pytest.mark.slow)])
def test_a_store_of_many_groups_holds_every_field(name, tmp_path):
    gridpress.compress_file(DATA / f"{name}.grib", tmp_path / "all.zarr")
    stored = open_store(tmp_path / "all.zarr")
    for node in xr.open_datatree(DATA / f"{name}.grib", engine="gridpress").leaves:
        for key, want in node.variables.items():
            got = stored[node.path].variables[key].squeeze()
            if key in ("latitude", "longitude"):
                np.testing.assert_allclose(got, want.squeeze(), atol=7e-5, rtol=0)
            else:
                np.testing.assert_array_equal(got, want.squeeze().astype(got.dtype))


def test_a_run_becomes_one_netcdf_file(tmp_path):
    files, output = write_run(tmp_path / "00", 0), tmp_path / "run.nc"
    command("compress", *files[::-1], output)
    with xr.open_datatree(output, engine="netcdf4", decode_coords="all") as stored:
        check_holds(stored, files)
    command("verify", *files, output)
    assert 0 < gridpress.compress_file(files, dry_run=True)["output_bytes"] < output.stat().st_size
    with pytest.raises(gridpress.Error, match="t: "):
        gridpress.verify_file(files[1:], output)


def test_no_file_of_a_run_is_overwritten_when_the_output_is_forgotten(tmp_path):
    files = write_run(tmp_path / "00", 0)
    before = snapshot(tmp_path)
    for flags in ([], ["--force"], ["--replace"]):
        assert "is a GRIB file" in command("compress", *files, *flags, status=2).stderr
    assert "cannot be restored" in command("compress", files[1], "--replace", "--values-only", status=2).stderr
    assert snapshot(tmp_path) == before


def test_one_wrapped_file_is_read_as_it_is(tmp_path):
    wrapped = write_run(tmp_path / "00", 0)[2]
    assert "isobaricInhPa" in command("info", wrapped).stdout
    command("compress", wrapped, tmp_path / "one.nc")
    command("verify", wrapped, tmp_path / "one.nc")
