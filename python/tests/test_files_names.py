"""netCDF-3 files of other writers hold names that libnetcdf reads but will not write."""

import re

import netCDF4
import numpy as np
import pytest

import gridpress


def write_named(path, file_format="NETCDF3_CLASSIC", **names):
    """Each of the names has five bytes."""
    with netCDF4.Dataset(path, "w", format=file_format) as file:
        file.createDimension("DIMEN", 3000)
        variable = file.createVariable("VARIA", "f4", "DIMEN", fill_value=-1)
        variable[:] = np.arange(3000)
        file.ATTRI = variable.ATTRI = "text"
    data = path.read_bytes()
    for old, new in names.items():
        data = data.replace(old.encode(), new)
    path.write_bytes(data)
    return data


@pytest.mark.parametrize("file_format", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"])
@pytest.mark.parametrize(
    "names",
    [
        {"DIMEN": b"lats ", "VARIA": b"%rain", "ATTRI": b"(m/s)"},
        {"DIMEN": b"ann\xe9e", "VARIA": "e\u0301te".encode(), "ATTRI": b"a\tb c"},
    ],
)
def test_they_are_restored(tmp_path, file_format, names):
    original = write_named(tmp_path / "a.nc", file_format, **names)
    gridpress.compress_file(tmp_path / "a.nc", replace=True)
    gridpress.decompress_file(tmp_path / "a.nc", tmp_path / "b.nc")
    assert (tmp_path / "b.nc").read_bytes() == original


@pytest.mark.parametrize("kind", ["DIMEN", "VARIA"])
def test_one_that_is_a_path_is_refused_by_name(tmp_path, kind):
    original = write_named(tmp_path / "a.nc", **{kind: b"du/dx"})
    with pytest.raises(gridpress.Error, match=re.escape('cannot hold the name "du/dx"')):
        gridpress.compress_file(tmp_path / "a.nc", replace=True)
    assert (tmp_path / "a.nc").read_bytes() == original
