import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from test_grib import DATA, GENERATED, PRODUCTS, real

import gridpress


def command(*arguments, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "gridpress", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def sample(*arguments):
    return list(csv.DictReader(io.StringIO(command("sample", *arguments).stdout)))


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.stem)
def test_a_converted_file_is_the_tree(path, tmp_path):
    command("compress", path, tmp_path / "out.nc")
    command("verify", path, tmp_path / "out.nc")
    source = xr.open_datatree(path, engine="gridpress")
    with xr.open_datatree(tmp_path / "out.nc", engine="netcdf4", decode_coords="all") as stored:
        assert stored.groups == source.groups
        for node in source.subtree:
            assert set(stored[node.path].data_vars) == set(node.data_vars)
            for name, want in node.variables.items():
                got = stored[node.path].variables[name]
                assert got.dims == want.dims
                np.testing.assert_equal(got.attrs, want.attrs)
                if name in ("latitude", "longitude"):
                    np.testing.assert_allclose(got, want, atol=7e-5, rtol=0)
                else:
                    np.testing.assert_array_equal(got, want.astype(got.dtype))


def test_float32_is_used_only_where_it_keeps_every_packed_integer(tmp_path):
    offsets = [field["offset"] for field in gridpress.grib.open(DATA / "packings.grib")]
    for index, dtype in ((2, "float32"), (3, "float64")):  # 16 and 25 bits
        (tmp_path / "one.grib").write_bytes((DATA / "packings.grib").read_bytes()[offsets[index] : offsets[index + 1]])
        command("compress", tmp_path / "one.grib", tmp_path / f"{index}.nc")
        assert xr.load_dataset(tmp_path / f"{index}.nc").t.dtype == dtype


def test_verify_finds_a_changed_value_and_a_missing_field(tmp_path):
    command("compress", PRODUCTS, tmp_path / "out.nc")
    data = bytearray(PRODUCTS.read_bytes())
    (tmp_path / "more.grib").write_bytes(data + (DATA / "scanning.grib").read_bytes())
    data[-10] ^= 1
    (tmp_path / "changed.grib").write_bytes(data)
    for name in ("more.grib", "changed.grib"):
        command("verify", tmp_path / name, tmp_path / "out.nc", status=1)


@pytest.mark.parametrize(("fault", "said"), [("cut", "offset"), ("template", "5.999")])
def test_a_message_that_cannot_be_converted_fails_the_whole_file(fault, said, tmp_path):
    data = PRODUCTS.read_bytes()
    packing = data.rindex(b"\0\0\0\x15\5") + 9
    path = tmp_path / "bad.grib"
    path.write_bytes(data[:-9] if fault == "cut" else data[:packing] + (999).to_bytes(2) + data[packing + 2 :])
    assert said in command("compress", path, tmp_path / "out.nc", status=1).stderr
    assert list(tmp_path.iterdir()) == [path]
    listing = command("info", path, status=int(fault == "cut"))
    assert "t2m" in listing.stdout
    assert said in listing.stdout + listing.stderr


def test_requirements_and_chunks_apply(tmp_path):
    path = real("era5_levels_members.grib1")
    command("compress", path, tmp_path / "out.nc", "--require", "t:abs=0.1", "--chunks", "latitude=20")
    command("verify", path, tmp_path / "out.nc")
    stored, source = xr.load_dataset(tmp_path / "out.nc"), xr.load_dataset(path, engine="gridpress")
    assert 0.01 < abs(stored.t - source.t).max() <= 0.1001
    assert stored.t.encoding["chunksizes"][-2] == 20


def test_a_large_projected_grid_has_its_places_once(tmp_path):
    message = real("hrrr_tmp_c3.grib2").read_bytes()
    surface = message.index(b"\0\0\0\x22\4") + 22
    (tmp_path / "two.grib2").write_bytes(message + message[:surface] + b"\7" + message[surface + 1 :])
    command("compress", tmp_path / "two.grib2", tmp_path / "out.nc")
    with xr.open_datatree(tmp_path / "out.nc") as tree:
        assert "latitude" not in tree["tropopause"].variables
        assert tree[tree["tropopause"].latitude_and_longitude_in].latitude.shape == (1059, 1799)


def test_info_lists_every_field():
    listing = json.loads(command("info", PRODUCTS, "--json").stdout)
    assert listing["fields"] == [field.keys for field in gridpress.grib.open(PRODUCTS)]
    assert sum(variable["fields"] for variable in listing["variables"]) == len(listing["fields"])


def test_sample_takes_southern_places_and_several_at_once():
    rows = sample(PRODUCTS, "--at", "-33.9,18.4", "59.76,-9.49", "--at=60,350", "--where", "shortName=2t")
    values = gridpress.grib.open(PRODUCTS, shortName="2t")[0].values()
    assert [row["value"] and float(row["value"]) for row in rows] == ["", values[1, 2], values[0, 0]]
    assert (rows[1]["name"], rows[1]["point_lat"], rows[1]["point_lon"]) == ("t2m", "59.75", "350.5")
    command("sample", PRODUCTS, "--at", "95,0", status=2)


def test_sample_says_where_winds_point_and_can_turn_them():
    path = real("nam_lambert_c3_many.grib2")
    u, v = gridpress.grib.open(path, shortName=["10u", "10v"])
    point = tuple(round(float(index)) for index in u.index(45, -120))
    for flags, axes, want in (
        ([], "grid", (u.values(), v.values())),
        (["--earth-winds"], "earth", gridpress.grib.earth_winds(u, v)),
    ):
        rows = [row for row in sample(path, "--at", "45,-120", *flags) if row["name"] in ("u10", "v10")]
        assert [(row["vector_axes"], float(row["value"])) for row in rows] == [(axes, one[point]) for one in want]
