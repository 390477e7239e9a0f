"""The command's side of docs/lossy.md. The hosts' side is in test_write.py and test_xarray.py."""

import subprocess
import sys

import netCDF4
import numpy as np
import pytest
import xarray as xr
from samples import assert_same, max_error

import gridpress
import gridpress.xarray


@pytest.fixture
def command(tmp_path):
    def call(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "gridpress", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr if status else done.stdout

    return call


@pytest.fixture
def read(tmp_path):
    def values(file, name):
        """Returns what a reader sees: unpacked, with NaN where it masks."""
        with netCDF4.Dataset(tmp_path / file) as dataset:
            return np.ma.filled(dataset[name][...].astype(np.float64), np.nan)

    return values


@pytest.fixture(autouse=True)
def source(tmp_path, field):
    noisy = field + np.random.default_rng(3).normal(0, 0.01, field.shape).astype(np.float32)
    land = np.broadcast_to(np.arange(70) < 12, field.shape)
    with netCDF4.Dataset(tmp_path / "in.nc", "w") as file:
        for name, length in zip(("level", "y", "x"), field.shape, strict=True):
            file.createDimension(name, length)

        def add(name, values, dtype="f4", fill=None, **attributes):
            variable = file.createVariable(name, dtype, ("level", "y", "x")[-np.ndim(values) :], fill_value=fill)
            variable.setncatts(attributes)
            variable[...] = values

        add("x", np.linspace(0.1, 17.3, 70))
        add("place", noisy, units="degrees_north")
        add("area", noisy * 7)
        add("count", field * 64, "i4")
        add("t", noisy, cell_measures="area: area")
        add("sst", np.ma.masked_array(noisy, land), fill=-999.5)
        add("unset", np.ma.masked_array(noisy, land))
        add(
            "packed",
            np.ma.masked_array(noisy, land),
            "i2",
            -32767,
            scale_factor=np.float32(0.001),
            add_offset=np.float32(280),
        )
        add("ice", np.clip((noisy - 270) * 5, 0.2, 99.9), valid_range=np.float32([0.2, 99.9]))
        add("q", (noisy - 250) * 10.0 ** -np.arange(3, 9).reshape(6, 1, 1))


@pytest.mark.parametrize("options", [[], ["--portable"], ["--chunks", "level=4,y=32,x=32"]])
def test_attributes_are_translated_and_what_is_no_field_is_spared(command, read, options):
    command("compress", "in.nc", "out.nc", "--require", "ABS = 0.7", *options)
    for name in "x", "place", "area", "count":
        assert_same(read("out.nc", name), read("in.nc", name))
    for name in "t", "sst", "unset", "packed", "ice":
        before, after = read("in.nc", name), read("out.nc", name)
        assert 0.1 < max_error(after, before) <= 0.7, name
        assert_same(np.isnan(after), np.isnan(before))
    command("verify", "in.nc", "out.nc")


@pytest.mark.parametrize("require", ["range-rel=0.1%", "mean-abs=1e9"])
@pytest.mark.parametrize("options", [[], ["--portable"]])
def test_no_level_is_erased(command, read, require, options):
    command("compress", "in.nc", "out.nc", "--require", f"q:{require}", *options)
    for before, after in zip(read("in.nc", "q"), read("out.nc", "q"), strict=True):
        assert len(np.unique(after)) >= 16
        assert 0 < np.sqrt(np.mean((after - before) ** 2)) < before.std() / 4


def test_a_mean_holds_over_the_variable_and_counts_no_padding(command, read):
    command("compress", "in.nc", "out.nc", "--require", "sst:mean-abs=0.02", "--chunks", "level=4,y=48,x=64")
    assert 0.018 < np.nanmean(np.abs(read("out.nc", "sst") - read("in.nc", "sst"))) <= 0.02


def test_a_second_loss_is_refused_unless_forced(command, read, tmp_path):
    command("compress", "in.nc", "once.nc", "--require", "t:abs=0.1")
    assert "already lossy (abs=0.1)" in command("compress", "once.nc", "twice.nc", "--require", "abs=0.1", status=1)
    assert not (tmp_path / "twice.nc").exists()
    command("compress", "once.nc", "rechunked.nc", "--chunks", "level=2,y=20,x=20")
    command("decompress", "rechunked.nc", "plain.nc")
    assert_same(read("plain.nc", "t"), read("once.nc", "t"))
    assert "already lossy" in command("compress", "plain.nc", "twice.nc", "--require", "t:abs=0.3", status=1)
    command("compress", "plain.nc", "twice.nc", "--require", "t:abs=0.3", "--force")


def test_rewriting_parts_of_a_lossy_chunk_adds_no_error(command, read, tmp_path):
    command("compress", "in.nc", "out.nc", "--require", "t:abs=0.1")
    expected = read("out.nc", "t").astype(np.float32)
    for row in range(5):
        expected[0, row] = np.float32(1e-3) * np.arange(70)
        with netCDF4.Dataset(tmp_path / "out.nc", "a") as file:
            file["t"][0, row] = expected[0, row]
    assert_same(read("out.nc", "t").astype(np.float32), expected)


def test_a_small_difference_does_not_inherit_the_bound(command, read, run):
    command("compress", "in.nc", "out.nc", "--require", "t:abs=0.1")
    run("ncdiff", "-v", "t", "out.nc", "in.nc", "error.nc", plugin=True)
    assert_same(read("error.nc", "t"), read("out.nc", "t") - read("in.nc", "t"))


def test_verify_fails_where_the_recorded_requirement_is_broken(command, tmp_path):
    command("compress", "in.nc", "out.nc", "--require", "t:abs=0.1")
    with netCDF4.Dataset(tmp_path / "out.nc", "a") as file:
        file["t"][3, 4, 5] += 0.25
    assert "abs=0.1: broken at 1 points, first at [3 4 5]" in command("verify", "in.nc", "out.nc", status=1)


def test_a_plan_rebuilds_the_same_values(command, read, tmp_path):
    plan = command("compress", "in.nc", "out.nc", "--require", "mean-rel=0.01%", "--chunks", "level=3", "--json")
    (tmp_path / "plan.json").write_text(plan)
    command("compress", "in.nc", "again.nc", "--plan", "plan.json")
    for name in "t", "packed", "q":
        assert_same(read("again.nc", name), read("out.nc", name))


def test_keep_bits_is_recorded_as_cf_asks(command, read, tmp_path):
    command("compress", "in.nc", "out.nc", "--require", "t:keep-bits=9", "--portable")
    with netCDF4.Dataset(tmp_path / "out.nc") as file:
        assert (file[file["t"].getncattr("quantization")].algorithm, file["t"].quantization_nsb) == ("bitround", 9)
        assert file["t"].filters()["zlib"]
    assert_same(read("out.nc", "t"), gridpress.quantize(read("in.nc", "t"), "keep-bits=9"))


@pytest.mark.parametrize(
    ("require", "cause"),
    [("t:abs=0,01", "decimal point"), ("abs=-1", "negative"), ("tolerance=1", "unknown term"), ("T2:abs=1", "T2")],
)
def test_a_wrong_requirement_is_named_before_any_work(tmp_path, require, cause):
    arguments = [sys.executable, "-m", "gridpress", "compress", "in.nc", "out.nc", "--require", require]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.nc"]


@pytest.mark.parametrize("require", ["abs=0.05", "keep-bits=7", "keep-bits=7,abs=1", "t:mean-abs=0.01"])
def test_the_command_and_the_accessor_write_the_same_attributes(tmp_path, require):
    with netCDF4.Dataset(tmp_path / "in.nc", "a") as file:
        file["t"].setncatts({"actual_range": [260.0, 300.0], "quantization_nsd": np.int32(3)})
    gridpress.compress_file(tmp_path / "in.nc", tmp_path / "command.nc", require=require, force=True)
    with xr.open_dataset(tmp_path / "in.nc", decode_cf=False) as dataset:
        dataset.gridpress.to_netcdf(tmp_path / "accessor.nc", require=require, force=True)

    def attributes(name):
        """xarray gives every float a _FillValue, and the command notes how the source was stored."""
        ignored = {"_FillValue", "gridpress_source_storage"}
        with netCDF4.Dataset(tmp_path / name) as file:
            return {
                name: {key: repr(value) for key, value in vars(variable).items() if key not in ignored}
                for name, variable in file.variables.items()
            }

    written = attributes("command.nc")
    assert written == attributes("accessor.nc")
    assert "gridpress_requirement" in written["t"]
    assert not {"actual_range", "quantization_nsd"} & written["t"].keys()
    assert ("quantization_nsb" in written["t"]) == (require == "keep-bits=7")
    assert gridpress.verify_file(tmp_path / "in.nc", tmp_path / "command.nc").ok


def test_rounding_that_another_program_recorded_is_a_loss(tmp_path):
    with netCDF4.Dataset(tmp_path / "in.nc", "a") as file:
        file["t"].setncatts({"quantization": "info", "quantization_nsb": np.int32(9)})
    with pytest.raises(gridpress.Error, match=r"already lossy \(quantization_nsb = 9\)"):
        gridpress.compress_file(tmp_path / "in.nc", tmp_path / "out.nc", require="abs=0.1")


@pytest.mark.parametrize("writer", ["command", "accessor"])
def test_a_requirement_with_no_name_keeps_the_science(tmp_path, field, read, writer):
    dims = ("Time", "south_north", "west_east")
    noisy = field + np.random.default_rng(5).normal(0, 0.01, field.shape).astype(np.float32)
    rain = np.maximum(0, noisy - 285)
    coded = noisy.copy()
    coded[::2, 3, 4] = -9999
    dataset = xr.Dataset(
        {
            "XLAT_M": (dims, noisy / 7, {"units": "degrees latitude"}),
            "LANDMASK": (dims, (noisy > 280).astype(np.float32)),
            "QCLOUD": (dims, rain * np.float32(1e-5)),
            "RAINNC": (dims, rain.cumsum(0)),
            "T2": (dims, coded),
        }
    )
    dataset.to_netcdf(tmp_path / "wrf.nc")
    if writer == "command":
        gridpress.compress_file(tmp_path / "wrf.nc", tmp_path / "out.nc", require="abs=0.5", chunks={"Time": 1})
    else:
        encoding = {name: {"chunksizes": (1, 50, 70)} for name in dataset}
        dataset.chunk(Time=2).gridpress.to_netcdf(tmp_path / "out.nc", require="abs=0.5", encoding=encoding)

    with netCDF4.Dataset(tmp_path / "out.nc") as file:
        lossy = {name for name, variable in file.variables.items() if "gridpress_requirement" in variable.ncattrs()}
    assert lossy == {"QCLOUD", "RAINNC", "T2"}
    for name, variable in dataset.items():
        x, y = variable.values, read("out.nc", name)
        assert (x == y).all() == (name not in lossy)
        assert x.min() <= y.min() and y.max() <= x.max() and (y[x == 0] == 0).all()
        assert np.sqrt(np.mean((y - x) ** 2)) < x[x > -9999].std() / 4
    assert (np.diff(read("out.nc", "RAINNC"), axis=0) >= 0).all()
    assert ((read("out.nc", "T2") == -9999) == (coded == -9999)).all()


@pytest.mark.parametrize("writer", ["command", "accessor"])
def test_bounds_and_holes_hold_as_readers_see_unusual_attributes(tmp_path, field, read, writer):
    counts = np.round((field - 280) * 100).astype("i2")
    near_fill = np.maximum(-32768, counts.astype("i4") - 32000).astype("i2")
    near_fill[:, 5, :9] = -32767
    with netCDF4.Dataset(tmp_path / "odd.nc", "w") as file:
        dims = [file.createDimension(name, length) for name, length in zip("tyx", field.shape, strict=True)]
        file.createVariable("unfilled", "i2", dims, fill_value=False)[...] = near_fill
        file.createVariable("signed", "u2", dims, fill_value=40000)[...] = counts.view("u2")
        file.createVariable("shifted", "f4", dims)[...] = (field - 280) / 3
        file["signed"].setncattr("_Unsigned", "false")
        file["shifted"].add_offset = np.float32(101325)
    require = {"unfilled": "abs=20", "signed": "abs=20", "shifted": "abs=0.05"}
    if writer == "command":
        gridpress.compress_file(tmp_path / "odd.nc", tmp_path / "out.nc", require=require)
    else:
        with xr.open_dataset(tmp_path / "odd.nc") as dataset:
            dataset.gridpress.to_netcdf(tmp_path / "out.nc", require=require)

    assert np.array_equal(np.isnan(read("out.nc", "unfilled")), near_fill == -32767)
    with xr.open_dataset(tmp_path / "odd.nc") as before, xr.open_dataset(tmp_path / "out.nc") as after:
        for name, bound in {"unfilled": 20, "signed": 20, "shifted": 0.05}.items():
            assert 0 < np.abs(after[name].astype(float) - before[name]).max() <= bound
