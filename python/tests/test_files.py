"""Whole files come back as they were, as judged by h5py, netCDF4, xarray and ncdump."""

import hashlib
import json
import multiprocessing
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from file_samples import (
    as_h5py_sees,
    as_ncdump_sees,
    as_netcdf4_sees,
    command,
    write_hdf5_structure,
    write_netcdf,
    write_netcdf4_structure,
)

import gridpress

CORPUS = Path(__file__).parents[2].parent / "shared" / "corpus"
FILTER = "40721"


def through_command(source, small, back):
    command("compress", source, small)
    command("verify", source, small)
    command("decompress", small, back)


def through_python(source, small, back):
    gridpress.compress_file(source, small)
    assert gridpress.verify_file(source, small).ok
    gridpress.decompress_file(small, back)


both_libraries = pytest.mark.parametrize("convert", [through_command, through_python])


def assert_survives(source, folder, convert):
    small, back = folder / "små l.nc", folder / "back.nc"
    convert(source, small, back)
    if h5py.is_hdf5(source):
        assert as_h5py_sees(small, storage=False) == as_h5py_sees(source, storage=False)
        assert as_h5py_sees(back, storage=True) == as_h5py_sees(source, storage=True)
    if source.suffix == ".nc":
        assert as_netcdf4_sees(small) == as_netcdf4_sees(back) == as_netcdf4_sees(source)
        assert as_ncdump_sees(back) == as_ncdump_sees(source)
    return small


def assert_same_in_xarray(source, small):
    with xarray.open_dataset(source, decode_times=False) as a, xarray.open_dataset(small, decode_times=False) as b:
        for item in (b, *b.variables.values()):
            item.attrs = {name: value for name, value in item.attrs.items() if not name.startswith("gridpress")}
        xarray.testing.assert_identical(a, b)


@both_libraries
@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC"])
def test_each_format_survives(tmp_path, field, form, convert):
    source = write_netcdf(tmp_path / "så urce.nc", field, form)
    small = assert_survives(source, tmp_path, convert)
    assert_same_in_xarray(source, small)
    with h5py.File(small) as f:
        assert [name for name in f if FILTER in f[name]._filters] == ["t", "packed"]
        assert f["t"].dims[2][0].name == "/lon"
        assert f.attrs["gridpress_source_sha256"].decode() == hashlib.sha256(source.read_bytes()).hexdigest()


@both_libraries
def test_netcdf4_structure_survives(tmp_path, field, convert):
    assert_survives(write_netcdf4_structure(tmp_path / "source.nc", field), tmp_path, convert)


@both_libraries
def test_hdf5_structure_survives(tmp_path, field, convert):
    small = assert_survives(write_hdf5_structure(tmp_path / "source.h5", field), tmp_path, convert)
    assert small.read_bytes().startswith(b"MATLAB 7.3")
    with h5py.File(small) as f:
        assert f["hard"] == f["a/lzf"]
        assert f["a/sparse"].id.get_num_chunks() == 1
    lossy = gridpress.compress_file(small, tmp_path / "lossy.h5", require="abs=0.1")
    assert [note.split()[0] for note in lossy["notes"]] == ["a/sparse", "a/unwritten"]
    assert gridpress.verify_file(small, tmp_path / "lossy.h5").ok


@both_libraries
def test_odd_netcdf3_survives(tmp_path, convert):
    with netCDF4.Dataset(source := tmp_path / "source.nc", "w", format="NETCDF3_CLASSIC") as f:
        for name, length in {"x": 3, "y": 2, "station": 2, "none": None}.items():
            f.createDimension(name, length)
        f.createVariable("x", "i2", ("y",))[:] = 1  # named as a dimension that it does not have
        f.createVariable("station", "S1", ("station", "x"))[:] = b"s"
        f.createVariable("no_records", "f4", ("none", "x"))
        f["x"].xFillValue = np.nan  # of the wrong type, which libnetcdf no longer writes
        f["station"].NAME = "reserved in netCDF-4"
    source.write_bytes(source.read_bytes().replace(b"xFillValue", b"_FillValue"))
    convert(source, tmp_path / "small.nc", tmp_path / "back.nc")
    assert as_ncdump_sees(tmp_path / "back.nc") == as_ncdump_sees(source)


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus beside the checkout")
@pytest.mark.filterwarnings("ignore")
@both_libraries
@pytest.mark.parametrize("source", sorted([*CORPUS.rglob("*.nc"), *CORPUS.rglob("*.h5")]), ids=lambda path: path.name)
def test_corpus_survives(tmp_path, source, convert):
    small = assert_survives(source, tmp_path, convert)
    # xarray cannot load or compare those two originals.
    if source.suffix == ".nc" and source.stem not in ("nc4_vlen", "nc4_enum_opaque_string"):
        assert_same_in_xarray(source, small)


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_cdo_and_nco_read_it(tmp_path, field, run, form):
    command("compress", write_netcdf(tmp_path / "a.nc", field, form), tmp_path / "b.nc")
    for tool in (["cdo", "-s", "outputf,%.9g", "-selname,t"], ["ncks", "-H", "--trd", "-C", "-v", "t", "-d", "lat,3"]):
        assert run(*tool, "b.nc", plugin=True) == run(*tool, "a.nc")
    assert "lon = 0, 1, 2" in run("ncdump", "-v", "lon", "b.nc")


def flip_a_bit(f):
    f["t"][3, 4, 5] = np.nextafter(f["t"][3, 4, 5], np.float32(0))


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (flip_a_bit, "t: the value at [3 4 5]"),
        (lambda f: f["t"].setncattr("units", "k"), "attribute units"),
        (lambda f: f.setncattr("numbers", np.array([1, 2], "i4")), "attribute numbers"),
        (lambda f: f["t"].delncattr("long_name"), "long_name is missing"),
        (lambda f: f.renameDimension("bare", "other"), "bare is missing"),
        (lambda f: f["time"].__setitem__(6, 6), "time"),
    ],
)
def test_verify_finds_one_change(tmp_path, field, form, change, message):
    source, small = write_netcdf(tmp_path / "a.nc", field, form), tmp_path / "b.nc"
    gridpress.compress_file(source, small)
    with netCDF4.Dataset(small, "a") as f:
        change(f)
    assert message in command("verify", source, small, status=1).stdout
    with pytest.raises(gridpress.Error):
        gridpress.verify_file(source, small)


def test_verify_alone_finds_damage(tmp_path, field):
    command("compress", write_netcdf(tmp_path / "a.nc", field), small := tmp_path / "b.nc")
    assert json.loads(command("verify", small, "--json").stdout)["ok"]
    with h5py.File(small) as f:
        chunk = f["t"].id.get_chunk_info(1)
    damaged = bytearray(small.read_bytes())
    damaged[chunk.byte_offset + chunk.size // 2] ^= 1
    small.write_bytes(damaged)
    assert "t: chunk at" in command("verify", small, status=1).stderr
    command("decompress", small, tmp_path / "c.nc", status=1)
    assert not (tmp_path / "c.nc").exists()


@pytest.mark.parametrize(
    ("stored", "flags", "want"),
    [
        ((2, 100, 100), [], (2, 100, 100)),
        ((8, 2, 2), [], (1, 100, 100)),
        ((2, 100, 100), ["--chunks", "time=8,lon=1000,lat=3"], (8, 3, 100)),
    ],
)
def test_chunks(tmp_path, stored, flags, want):
    values = np.random.default_rng(0).integers(270, 290, (8, 100, 100)).astype("f4")
    source = write_netcdf(tmp_path / "a.nc", values, "NETCDF4", chunksizes=stored)
    command("compress", source, tmp_path / "b.nc", *flags)
    with h5py.File(tmp_path / "b.nc") as f:
        assert f["t"].chunks == want
        assert np.array_equal(f["t"], values)


def test_bytes_do_not_depend_on_threads(tmp_path, field):
    source = write_netcdf(tmp_path / "a.nc", np.tile(field, (20, 1, 1)))
    for threads in "15":
        command("compress", source, tmp_path / threads, "--threads", threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "5").read_bytes()


def test_compressing_twice_still_restores_the_first_original(tmp_path, field):
    source = write_netcdf(tmp_path / "a.nc", field)
    command("compress", source, tmp_path / "b.nc", "--level", "fast")
    command("compress", tmp_path / "b.nc", "--replace", "--checksum", "sha256")
    command("decompress", tmp_path / "b.nc", tmp_path / "c.nc")
    assert (tmp_path / "c.nc").read_bytes()[:4] == b"CDF\x01"
    command("verify", source, tmp_path / "c.nc")


def test_records_that_another_program_carried_over_are_ignored(tmp_path, field):
    command("compress", write_netcdf(tmp_path / "a.nc", field), tmp_path / "b.nc")
    with xarray.open_dataset(tmp_path / "b.nc", engine="netcdf4") as ds:
        ds[["t"]].to_netcdf(derived := tmp_path / "c.nc", engine="netcdf4", encoding={"t": {"zlib": True}})
    assert gridpress.compress_file(derived, replace=True)["status"] == "compressed"
    gridpress.decompress_file(derived, tmp_path / "d.nc")
    with h5py.File(tmp_path / "d.nc") as f:
        assert f["t"].compression == "gzip"


@pytest.mark.parametrize("names", ["a", "abc"])
def test_many_short_records(tmp_path, names):
    with netCDF4.Dataset(source := tmp_path / "a.nc", "w", format="NETCDF3_CLASSIC") as f:
        f.createDimension("record", None)
        f.createDimension("three", 3)
        for i, v in enumerate([f.createVariable(name, "i2", ("record", "three")) for name in names]):
            v[:] = np.arange(i, 30000 + i).reshape(-1, 3)
    command("compress", source, tmp_path / "b.nc", "--chunks", "three=2")
    assert as_netcdf4_sees(tmp_path / "b.nc") == as_netcdf4_sees(source)


@pytest.mark.parametrize("flags", [[], ["--portable"]])
def test_requirement_is_met_recorded_and_rebuilt(tmp_path, field, flags):
    source, lossy = write_netcdf(tmp_path / "a.nc", field), tmp_path / "b.nc"
    printed = command("compress", source, lossy, "--require", "ABS = 1e-1", "--json", *flags).stdout
    assert [v["name"] for v in json.loads(printed)["variables"] if "max_error" in v] == ["t"]
    with h5py.File(lossy) as f:
        assert 0.01 < abs(f["t"][:] - field.astype("f8")).max() <= 0.1
        assert (FILTER in f["t"]._filters) != bool(flags)
    assert "max error" in command("verify", source, lossy).stdout
    (tmp_path / "plan.json").write_text(printed)
    command("compress", source, tmp_path / "c.nc", "--plan", tmp_path / "plan.json")
    assert (tmp_path / "c.nc").read_bytes() == lossy.read_bytes()
    with h5py.File(lossy, "a") as f:
        f["t"][1, 2, 3] = field[1, 2, 3] + 0.125
    assert "breaks its requirement" in command("verify", source, lossy, status=1).stderr


def test_info_bench_and_dry_run(tmp_path, field):
    source = write_netcdf(tmp_path / "a.nc", np.tile(field, (10, 1, 1)))
    estimate = json.loads(command("compress", source, "--dry-run", "--json").stdout)["output_bytes"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.nc"]
    assert estimate == pytest.approx(gridpress.compress_file(source, tmp_path / "b.nc")["output_bytes"], rel=0.2)
    for path in (source, tmp_path / "b.nc"):
        t = json.loads(command("info", path, "--json").stdout)["variables"][0]
        assert t["lattice"]["step"] == 1 / 64
        assert t["ratio"] * t["bits_per_value"] == pytest.approx(32)
    assert "lattice" in t["method"]
    ratios = {row["codec"]: row["ratio"] for row in json.loads(command("bench", source, "--json").stdout)["codecs"]}
    assert ratios["gridpress default"] > 1
    assert ratios["gzip 4"] > 1


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_converts_after_its_parent(tmp_path, field):
    source = write_netcdf(tmp_path / "a.nc", field)
    gridpress.compress_file(source, tmp_path / "b.nc")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply_async(gridpress.compress_file, (source, tmp_path / "c.nc")).get(60)
        assert pool.apply_async(as_netcdf4_sees, (tmp_path / "c.nc",)).get(60) == as_netcdf4_sees(source)


@pytest.mark.parametrize(("bits", "recorded"), [(9, True), (0, False), (24, False)])
def test_cf_quantization_is_recorded_only_where_cf_allows(tmp_path, field, bits, recorded):
    with netCDF4.Dataset(source := write_netcdf(tmp_path / "a.nc", field), "a") as f:
        f["t"].quantization_nsd = 6
    result = gridpress.compress_file(
        source, tmp_path / "b.nc", require=dict.fromkeys(("t", "packed"), f"keep-bits={bits}"), force=True
    )
    with netCDF4.Dataset(result["output"]) as f:
        assert "quantization" not in f["packed"].ncattrs()
        assert ("quantization_nsb" in f["t"].ncattrs()) == recorded
        assert "quantization_nsd" not in f["t"].ncattrs()
        if recorded:
            assert f[f["t"].getncattr("quantization")].implementation == f"gridpress version {gridpress.__version__}"


@pytest.mark.parametrize(("form", "size"), [("NETCDF3_CLASSIC", 4), ("NETCDF3_64BIT_DATA", 8)])
def test_a_streamed_file_has_the_records_that_its_length_tells(tmp_path, field, form, size):
    data = write_netcdf(tmp_path / "a.nc", field, form).read_bytes()
    (tmp_path / "streamed.nc").write_bytes(data[:4] + b"\xff" * size + data[4 + size :])
    gridpress.compress_file(tmp_path / "streamed.nc", tmp_path / "b.nc")
    gridpress.verify_file(tmp_path / "a.nc", tmp_path / "b.nc")
    (tmp_path / "streamed.nc").write_bytes(data[:4] + b"\xff" * size + data[4 + size : -100])
    with pytest.raises(gridpress.Error, match="truncated"):
        gridpress.compress_file(tmp_path / "streamed.nc", tmp_path / "c.nc")


@pytest.mark.parametrize("libraries", ["system", "wheel"])
def test_a_user_block_that_was_put_in_front_later(tmp_path, field, libraries):
    with h5py.File(source := tmp_path / "a.h5", "w") as f:
        f["t"] = field
    source.write_bytes(b"words".ljust(1024) + source.read_bytes())
    if libraries == "system":
        command("compress", source, tmp_path / "b.h5")
    else:
        gridpress.compress_file(source, tmp_path / "b.h5")
    with h5py.File(tmp_path / "b.h5") as f:
        assert np.array_equal(f["t"], field)
    assert (tmp_path / "b.h5").read_bytes().startswith(b"words".ljust(1024))


def test_small_variables_cost_little_and_leave_room_for_large_ones(tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format="NETCDF3_CLASSIC") as f:
        f.createDimension("x", 3000)
        for i in range(20):
            f.createVariable(f"v{i}", "f4", ("x",)).setncatts({f"a{j}": "text" for j in range(12)})
    assert gridpress.compress_file(tmp_path / "a.nc", tmp_path / "b.nc")["output_bytes"] < 20 * 4000
    with netCDF4.Dataset(tmp_path / "b.nc", "a") as f:
        f.createVariable("later", "i4", ("x",), chunksizes=(1,))[:] = np.arange(3000)
    with netCDF4.Dataset(tmp_path / "b.nc") as f:
        assert np.array_equal(f["later"][:], np.arange(3000))


def test_a_vast_sparse_array_of_strings_takes_the_time_of_what_was_written(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as f:
        f.create_dataset("s", (10**12,), h5py.string_dtype(), chunks=(100,))[10**9] = "word"
    command("compress", "a.h5", "b.h5", cwd=tmp_path)
    with h5py.File(tmp_path / "b.h5", "r+") as f:
        assert f["s"][10**9] == b"word"
        f["s"][5] = "more"
    assert "values differ" in command("verify", "a.h5", "b.h5", cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize(("libver", "count"), [("earliest", 5), ("v108", 5), ("v108", 20)])
def test_netcdf_shows_attributes_of_no_recorded_order_as_before(tmp_path, libver, count):
    with h5py.File(tmp_path / "a.nc", "w", libver=(libver, "v110")) as f:
        for i in range(count):
            f.require_group("g").attrs[f"name{i * 7 % 20:02}"] = i
    gridpress.compress_file(tmp_path / "a.nc", tmp_path / "b.nc")
    assert as_netcdf4_sees(tmp_path / "b.nc") == as_netcdf4_sees(tmp_path / "a.nc")


@pytest.mark.parametrize("portable", [False, True])
def test_a_damaged_index_does_not_turn_a_chunk_into_fill_values(tmp_path, field, portable):
    source = write_netcdf(tmp_path / "a.nc", field)
    gridpress.compress_file(source, tmp_path / "b.nc", chunks={"time": 2}, portable=portable)
    data = bytearray((tmp_path / "b.nc").read_bytes())
    second_key = 24 + 48 + 8
    data[data.rindex(b"TREE") + second_key] ^= 4
    (tmp_path / "b.nc").write_bytes(data)
    command("verify", tmp_path / "b.nc", status=1)
    command("decompress", tmp_path / "b.nc", tmp_path / "c.nc", status=1)


def test_an_unlimited_variable_can_be_appended_to(tmp_path, field, run):
    gridpress.compress_file(write_netcdf(tmp_path / "a.nc", field), tmp_path / "b.nc")
    with netCDF4.Dataset(tmp_path / "b.nc", "a") as f:
        f["t"][len(field) :] = field + 1
        f["packed"][len(field) :], f["time"][len(field) :] = f["packed"][: len(field)], np.arange(6, 12)
    run("ncrcat", "--rec_apn", "-v", "t", "a.nc", "b.nc", plugin=True)
    with netCDF4.Dataset(tmp_path / "b.nc") as f:
        assert np.array_equal(f["t"][:], np.concatenate([field, field + 1, field]))


@both_libraries
def test_every_kind_of_index_holds_its_chunks(tmp_path, field, convert):
    values = np.tile(field, (1, 4, 4))
    limits = [(6, 200, 280), (None, 200, 280), (6, None, 280), (6, 200, None), (None, None, 280), (9, 200, 300)]
    with h5py.File(source := tmp_path / "a.h5", "w") as f:
        for i, limit in enumerate(limits):
            f.create_dataset(f"v{i}", data=values, chunks=(3, 70, 100), maxshape=limit)
    assert_survives(source, tmp_path, convert)
