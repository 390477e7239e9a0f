"""compress, decompress, verify and info on Zarr stores."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import netCDF4
import numcodecs
import numpy as np
import pytest
import xarray as xr
import zarr
from samples import assert_same, awkward, max_error, run_program

import gridpress.xarray
from gridpress._store_command import recoding


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def weather(field):
    times = np.datetime64("2020-01-01", "ns") + np.arange(6) * np.timedelta64(1, "D")
    dims = ("time", "y", "x")
    return xr.Dataset(
        {"t2m": (dims, field, {"units": "K"}), "holes": (dims, np.where(field < 290, field, np.nan))},
        {"time": times, "y": np.arange(50.0), "station": ("y", [f"n{i}" for i in range(50)])},
        {"title": "météo"},
    )


@pytest.fixture(params=[pytest.param(2, marks=pytest.mark.slow), 3])
def store(request, weather):
    """A store as xarray writes it, with a group, a packed variable and a file that is no part of Zarr."""
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280, "_FillValue": -32767, "chunks": (2, 50, 70)}
    encoding = {"t2m": {"chunks": (1, 32, 70)}, "holes": packing}
    weather.to_zarr("a.zarr", zarr_format=request.param, encoding=encoding)
    weather[["t2m"]].to_zarr("a.zarr", zarr_format=request.param, group="more/deep")
    zarr.consolidate_metadata("a.zarr/more")
    for folder in ("a.zarr", "a.zarr/holes"):
        Path(folder, "README").write_text("Made for a test.")
    return Path("a.zarr")


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def listing():
    return sorted(path.name for path in Path().iterdir())


def groups(name, **options):
    return {path: data.load() for path, data in xr.open_groups(name, engine="zarr", **options).items()}


def assert_same_store(got, want):
    got, want = (groups(name, mask_and_scale=False) for name in (got, want))
    assert got.keys() == want.keys()
    for path in want:
        xr.testing.assert_identical(got[path], want[path])
        assert {k: v.dtype for k, v in got[path].items()} == {k: v.dtype for k, v in want[path].items()}


def first_chunk(array):
    return min(path for path in Path(array).rglob("[0-9]*") if path.is_file())


def command(*words, status=0):
    done = run_program(sys.executable, "-m", "gridpress", *words, text=True, timeout=120)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if "--json" in words else done.stdout + done.stderr


@pytest.mark.parametrize("store", [2, 3], indirect=True)
def test_a_store_is_compressed_and_restored(store):
    result = gridpress.compress_file(store, "b.zarr")
    assert result["status"] == "compressed" and result["ratio"] > 1.3
    assert_same_store("b.zarr", store)
    assert gridpress.inspect(first_chunk("b.zarr/t2m").read_bytes())["shape"] == (1, 32, 70)
    assert first_chunk("b.zarr/time").read_bytes() == first_chunk(store / "time").read_bytes()
    checks = {variable["name"]: variable["check"] for variable in gridpress.verify_file("b.zarr")["variables"]}
    assert (checks["more/deep/t2m"], checks["time"]) == ("checksums", "readable")
    gridpress.verify_file(store, "b.zarr")
    assert "gridpress" in str(zarr.open_consolidated("b.zarr/more")["deep/t2m"].metadata.to_dict())

    gridpress.decompress_file("b.zarr", "c.zarr")
    restored, original = files("c.zarr"), files(store)
    assert restored.keys() == original.keys()
    for key in original:
        if key.endswith(("zarr.json", ".zarray", ".zattrs", ".zgroup")) and "/" in key:
            got, want = (json.loads(side[key]) | {"consolidated_metadata": None} for side in (restored, original))
            assert json.dumps(got, sort_keys=True) == json.dumps(want, sort_keys=True)
    assert first_chunk("c.zarr/t2m").read_bytes() == first_chunk(store / "t2m").read_bytes()
    assert listing() == ["a.zarr", "b.zarr", "c.zarr"]


@pytest.mark.parametrize(
    "settings",
    [
        {"dtype": ">f8", "zarr_format": 2, "order": "F", "fill_value": None},
        {"dtype": "i2", "zarr_format": 2, "chunk_key_encoding": {"name": "v2", "separator": "/"}, "fill_value": -7},
        {"dtype": "f4", "shards": (4, 64, 64), "fill_value": np.nan},
        {"dtype": "f2", "compressors": zarr.codecs.BloscCodec()},
        {"dtype": "f4", "serializer": zarr.codecs.BytesCodec(endian="big")},
        {"dtype": ">i4", "zarr_format": 2, "fill_value": None},
        {"dtype": "M8[s]"},
        {"dtype": "?"},
    ],
    ids=str,
)
def test_a_bare_array_keeps_its_bits_its_fill_value_and_its_holes(settings):
    array = zarr.create_array(
        "a.zarr", shape=(9, 40, 50), chunks=(2, 32, 32), config={"write_empty_chunks": True}, **settings
    )
    array[:4] = np.resize(awkward(array.dtype), (4, 40, 50))
    gridpress.compress_file("a.zarr", "b.zarr")
    copy = zarr.open_array("b.zarr")
    assert_same(copy[...], array[...])
    assert (str(copy.fill_value), copy.shards) == (str(array.fill_value), array.shards)
    assert "gridpress" in str(copy.metadata.to_dict())
    assert array.fill_value is None or copy.nchunks_initialized <= array.nchunks_initialized
    gridpress.verify_file("a.zarr", "b.zarr")


def test_a_codec_that_rounds_is_not_run_again(field):
    zarr.create_array("a.zarr", data=field, zarr_format=2, filters=[numcodecs.Quantize(1, "f4")])
    gridpress.compress_file("a.zarr", "b.zarr")
    assert "quantize may change values" in gridpress.decompress_file("b.zarr", "c.zarr")["notes"][0]
    assert_same(zarr.open_array("c.zarr")[...], zarr.open_array("a.zarr")[...])


@pytest.mark.parametrize("options", [{}, {"portable": True}, {"chunks": {"time": 4, "y": 16}}], ids=str)
def test_loss_holds_and_is_recorded_and_verified(store, options):
    result = gridpress.compress_file(store, "b.zarr", require=["abs=0.2", "more/deep/t2m:keep-bits=12"], **options)
    got, want = groups("b.zarr"), groups(store)
    for name in ("t2m", "holes"):
        assert 0.05 < max_error(got["/"][name], want["/"][name]) <= 0.2
        assert got["/"][name].isnull().equals(want["/"][name].isnull())
    assert got["/"].t2m.gridpress_requirement == "abs=0.2"
    assert got["/more/deep"][got["/more/deep"].t2m.quantization].algorithm == "bitround"
    reported = {variable["name"]: variable.get("max_error") for variable in result["variables"]}
    assert reported["t2m"] == pytest.approx(max_error(got["/"].t2m, want["/"].t2m)) and reported["y"] is None
    gridpress.verify_file(store, "b.zarr")
    with pytest.raises(gridpress.Error, match="already lossy"):
        gridpress.compress_file("b.zarr", "c.zarr", require="abs=0.2")

    zarr.open_array("b.zarr/t2m")[3, 4, 5] += 1
    with pytest.raises(gridpress.Error, match=r"t2m: abs=0\.2"):
        gridpress.verify_file(store, "b.zarr")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-9])


def test_verify_finds_damage_and_differences(store):
    def change_attribute():
        zarr.open_array("c.zarr/t2m").attrs["units"] = "C"

    def change_value():
        zarr.open_array("c.zarr/t2m")[3, 4, 5] += 1

    gridpress.compress_file(store, "b.zarr")
    for damage, alone, compared in [
        (lambda: cut_short(first_chunk("c.zarr/t2m")), "t2m: the values from", "t2m: the values from"),
        (lambda: cut_short(first_chunk("c.zarr/y")), "y: the values from", "y: the values from"),
        (lambda: first_chunk("c.zarr/t2m").unlink(), "only 11 are there", "t2m: the values differ"),
        (lambda: shutil.rmtree("c.zarr/holes"), "lists holes", "lists holes"),
        (change_attribute, "consolidated metadata differs", 'units is "C"'),
        (change_value, None, r"first at \[3, 4, 5\]"),
        (lambda: Path("c.zarr/README").unlink(), None, "README"),
    ]:
        shutil.copytree("b.zarr", "c.zarr")
        damage()
        with pytest.raises(gridpress.Error, match=compared):
            gridpress.verify_file(store, "c.zarr")
        if alone:
            with pytest.raises(gridpress.Error, match=alone):
                gridpress.verify_file("c.zarr")
        shutil.rmtree("c.zarr")


@pytest.mark.parametrize("filters", [None, [numcodecs.Shuffle(1)]])
def test_a_damaged_source_is_refused_and_leaves_nothing(filters):
    noise = np.random.default_rng(0).integers(0, 2**32, 9000, "u4")  # Blosc stores this as it is, with no check.
    zarr.create_array("a.zarr", data=noise, zarr_format=2, compressors=numcodecs.Blosc(), filters=filters)
    cut_short(first_chunk("a.zarr"))
    with pytest.raises(gridpress.DamagedError, match="cut short"):
        gridpress.compress_file("a.zarr", "b.zarr")
    assert listing() == ["a.zarr"]


def test_only_a_store_is_overwritten_and_only_when_forced(store):
    gridpress.compress_file(store, "b.zarr")
    Path("papers").mkdir()
    Path("papers/thesis.tex").write_text("years of work")
    before = files(".")
    for output, options, cause in [
        ("b.zarr", {}, "--force"),
        ("papers", {"force": True}, "no Zarr store"),
        ("a.zarr", {"force": True}, "is the source"),
        ("a.zarr/inner.zarr", {}, "lies in the other"),
        ("c.zarr", {"chunks": {"tme": 1}}, "no dimension 'tme'"),
        ("c.zarr", {"checksum": "sha256"}, "does not apply"),
        ("c.zarr", {"require": "t:abs=1"}, '"t"'),
    ]:
        with pytest.raises(gridpress.Error, match=cause):
            gridpress.compress_file(store, output, **options)
    assert files(".") == before
    gridpress.compress_file(store, "b.zarr", force=True, level="fast")
    assert "fast" in str(zarr.open_array("b.zarr/t2m").metadata.to_dict())


def test_a_store_is_replaced_in_place_once(store):
    shutil.copytree(store, "kept.zarr")
    assert gridpress.compress_file(store, replace=True)["status"] == "compressed"
    assert gridpress.compress_file(store, replace=True)["status"] == "up to date"
    assert_same_store(store, "kept.zarr")
    assert gridpress.compress_file(store, replace=True, portable=True)["status"] == "unchanged"
    assert listing() == ["a.zarr", "kept.zarr"]


def test_a_store_that_is_written_meanwhile_is_not_replaced(store, monkeypatch):
    encode = recoding.encode_chunk

    def write_meanwhile(*arguments):
        zarr.open_array(store / "y")[0] = -1
        return encode(*arguments)

    monkeypatch.setattr(recoding, "encode_chunk", write_meanwhile)
    with pytest.raises(OSError, match="was changed while it was read"):
        gridpress.compress_file(store, replace=True, threads=1)
    assert zarr.open_array(store / "y")[0] == -1


def test_a_dry_run_writes_nothing_and_is_near(store):
    estimate = gridpress.compress_file(store, dry_run=True)
    assert estimate["status"] == "estimated" and listing() == ["a.zarr"]
    assert estimate["output_bytes"] == pytest.approx(gridpress.compress_file(store, "b.zarr")["output_bytes"], rel=0.1)


@pytest.fixture
def s3():
    """The options for a bucket on a server of the test's own."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    s3fs = pytest.importorskip("s3fs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server.start()
        options = {"endpoint_url": f"http://127.0.0.1:{server.get_host_and_port()[1]}", "key": "a", "secret": "b"}
        s3fs.S3FileSystem(**options).mkdirs("bucket", exist_ok=True)
        yield options
        s3fs.S3FileSystem(**options).rm("bucket", recursive=True)
        server.stop()


@pytest.mark.parametrize("require", [None, "mean-abs=0.05"])
@pytest.mark.parametrize("output", ["b.zarr", "memory://resumed/b.zarr"])
def test_an_interrupted_run_resumes_and_trusts_only_what_is_right(field, monkeypatch, output, require):
    source = zarr.create_array("a.zarr", data=np.tile(field, (1, 12, 10)), chunks=(1, 600, 700))
    encode, encoded = recoding.encode_chunk, []

    def count(target, loss, chunk, origin, interrupts_at=None):
        if origin[0] >= (interrupts_at or 6):
            raise KeyboardInterrupt
        encoded.append(origin[0])
        return encode(target, loss, chunk, origin)

    output = output.replace("resumed", f"resumed-{bool(require)}")
    monkeypatch.setattr(recoding, "encode_chunk", partial(count, interrupts_at=4))
    with pytest.raises(KeyboardInterrupt):
        gridpress.compress_file("a.zarr", output, threads=1, require=require)
    with pytest.raises(FileNotFoundError):
        zarr.open_array(output, mode="r")

    source[1] += 5
    encoded.clear()
    monkeypatch.setattr(recoding, "encode_chunk", count)
    assert "resumed" in gridpress.compress_file("a.zarr", output, threads=1, require=require)["notes"][0]
    assert encoded == [1, 4, 5]
    gridpress.verify_file("a.zarr", output)
    assert not [name for name in listing() if name.startswith(".")]


@pytest.mark.parametrize("zarr_format", [pytest.param(2, marks=pytest.mark.slow), 3])
def test_a_netcdf_file_becomes_a_store_and_a_file_again(weather, zarr_format):
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -32767}
    weather.to_netcdf("a.nc", encoding={"holes": packing, "t2m": {"_FillValue": None}})
    weather[["t2m"]].to_netcdf("a.nc", "a", group="more")
    with netCDF4.Dataset("a.nc", "a") as file:
        file.createVariable("flag", "S1", ("time",), fill_value=b"?")[:2] = [b"a", b"b"]
    gridpress.compress_file("a.nc", "a.zarr", zarr_format=zarr_format)
    assert gridpress.inspect(first_chunk("a.zarr/holes").read_bytes())["type"] == "int16"
    gridpress.verify_file("a.nc", "a.zarr")
    gridpress.compress_file("a.zarr", "b.nc")
    gridpress.decompress_file("a.zarr", "c.nc")
    gridpress.verify_file("a.zarr", "b.nc")
    for name in ("a.zarr", "b.nc", "c.nc"):
        with (
            xr.open_datatree(name, drop_variables="flag") as got,
            xr.open_datatree("a.nc", drop_variables="flag") as want,
        ):
            xr.testing.assert_identical(got, want)
    with netCDF4.Dataset("c.nc") as file:
        assert file["t2m"].filters()["zlib"] and "_FillValue" not in file["t2m"].ncattrs()
        assert file["flag"][:].tolist() == [b"a", b"b", *[None] * 4]


def test_a_netcdf_file_that_is_cut_short_makes_no_store(weather):
    weather.drop_vars("station").to_netcdf("a.nc", format="NETCDF3_64BIT")
    os.truncate("a.nc", 90000)
    with pytest.raises(gridpress.Error, match=r"a\.nc"):
        gridpress.compress_file("a.nc", "a.zarr")
    assert listing() == ["a.nc"]


def test_the_command_hands_stores_to_the_package(field):
    zarr.create_array("a.zarr", data=field, dimension_names=["t", "y", "x"])
    assert "abs=0.1" in command("compress", "a.zarr", "b.zarr", "--require", "abs=0.1")
    assert json.loads(command("info", "b.zarr", "--json"))["variables"][0]["method"] == "gridpress"
    assert "need a Zarr store" in command("verify", "a.nc", "--scheduler", "tcp://127.0.0.1:1", status=2)

    bare = run_program(Path(gridpress.__file__).parent / "bin/gridpress", "compress", "a.zarr", "c.zarr", text=True)
    assert bare.returncode == 1 and "pip install" in bare.stderr
    assert listing() == ["a.zarr", "b.zarr"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_command_stops_when_it_is_told_or_killed_and_then_resumes(field, ending):
    zarr.create_array("a.zarr", data=np.tile(field, (8, 12, 10)), chunks=(1, 600, 700))
    words = ["compress", "a.zarr", "b.zarr", "--level", "max", "--threads", "1"]
    with subprocess.Popen([sys.executable, "-m", "gridpress", *words], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(Path().glob(".*/new/c/1")):
            time.sleep(0.01)
        process.send_signal(ending)
        assert b"Traceback" not in process.stderr.read()  # This ends when the Python process has ended too.
    assert process.returncode != 0 and not Path("b.zarr").exists()
    assert "resumed" in command(*words)
    assert "the same as" in command("verify", "a.zarr", "b.zarr")
    assert "does not apply" in command("decompress", "b.zarr", "c.zarr", "--part", "1/2", status=2)
    assert listing() == ["a.zarr", "b.zarr"]


def test_a_cluster_of_two_workers_writes_what_threads_write(store):
    distributed = pytest.importorskip("distributed")
    gridpress.compress_file(store, "b.zarr", require="t2m:range-rel=1%")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    # Workers in this process still get their tasks through TCP, and start in a fraction of the time.
    with distributed.LocalCluster(processes=False, protocol="tcp", **settings) as cluster:
        gridpress.compress_file(store, "c.zarr", require="t2m:range-rel=1%", scheduler=cluster.scheduler_address)
        gridpress.verify_file(store, "c.zarr", scheduler=cluster.scheduler_address)
        assert all(worker.state.executed_count for worker in cluster.workers.values())
    assert files("c.zarr") == files("b.zarr")


def test_a_store_is_read_from_a_web_server(store):
    pytest.importorskip("aiohttp")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as server:
        threading.Thread(target=partial(server.serve_forever, poll_interval=0.01)).start()
        try:
            gridpress.compress_file(f"http://127.0.0.1:{server.server_port}/a.zarr", "b.zarr")
        finally:
            server.shutdown()
    assert_same_store("b.zarr", store)


@pytest.mark.slow
def test_a_bucket_is_source_and_target_for_the_command_on_a_real_cluster(store, s3, weather, monkeypatch):
    distributed = pytest.importorskip("distributed")
    for name, key in (("ENDPOINT_URL", "endpoint_url"), ("ACCESS_KEY_ID", "key"), ("SECRET_ACCESS_KEY", "secret")):
        monkeypatch.setenv(f"AWS_{name}", s3[key])
    gridpress.compress_file(store, "s3://bucket/a.zarr", portable=True, storage_options=s3)
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster:
        command("compress", "s3://bucket/a.zarr", "s3://bucket/b.zarr", "--scheduler", cluster.scheduler_address)
    assert "--force" in command("compress", "a.zarr", "s3://bucket/b.zarr", status=1)
    assert "smaller" in command("compress", "s3://bucket/a.zarr", "--replace")
    for name in ("a", "b"):
        gridpress.verify_file(store, f"s3://bucket/{name}.zarr", storage_options=s3)
    gridpress.decompress_file("s3://bucket/b.zarr", "c.zarr", storage_options=s3)
    assert_same_store("c.zarr", store)

    place = {"store": "s3://bucket/b.zarr", "storage_options": s3}
    (xr.open_zarr(**place)[["t2m"]] + 1).gridpress.to_zarr(**place, mode="w")
    weather[["t2m"]].gridpress.to_zarr(**place, append_dim="time")
    xr.testing.assert_equal(xr.open_zarr(**place).t2m, xr.concat([weather.t2m + 1, weather.t2m], "time"))
