"""Files of every kind of structure, and judges of whether two files hold the same."""

import json
import os
import re
import subprocess
from ctypes.util import find_library

import h5py
import netCDF4
import numpy as np
from samples import run_program

from gridpress._installation import ROOT
from gridpress._libnetcdf import libnetcdf

COMMAND = str(ROOT / "bin" / "gridpress")
if not find_library("netcdf"):  # then the command gets the wheel's libraries, as it does when pip has installed it
    os.environ["GRIDPRESS_LIBNETCDF"] = libnetcdf()


def command(*words, status=0, **options):
    """Runs the command on the system's libraries, with no plugin."""
    environment = {name: value for name, value in os.environ.items() if name != "HDF5_PLUGIN_PATH"}
    done = subprocess.run([COMMAND, *words], env=environment, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def result_of(*words, **options):
    return json.loads(command(*words, "--json", **options).stdout)


def statuses(*words, status=1):
    return [file["status"] for file in result_of(*words, status=status)["files"]]


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_refused(folder, message, *words, status=1, **options):
    before = contents(folder)
    error = command(*words, status=status, cwd=folder, **options).stderr
    assert message in error
    assert error.count("\n") == 1
    assert contents(folder) == before


def write_netcdf(path, field, form="NETCDF3_CLASSIC", **storage):
    with netCDF4.Dataset(path, "w", format=form) as f:
        f.title, f.empty, f.numbers = "é sample", "", np.array([1, 2], "i2")
        for name, length in zip(("time", "lat", "lon", "bare"), (None, *field.shape[1:], 3), strict=True):
            f.createDimension(name, length)
        t = f.createVariable("t", "f4", ("time", "lat", "lon"), fill_value=-999, **storage)
        t.units, t.long_name = "K", "temperature"
        t[:] = field
        f.createVariable("lon", "f8", ("lon",))[:] = np.arange(field.shape[2])
        f.createVariable("time", "i4", ("time",))[:] = np.arange(len(field))
        f["time"].units = "days since 2000-01-01"
        f.createVariable("packed", "i2", ("time", "lat", "lon"), **storage)[:] = (field * 64 - 18000).astype("i2")
        f.createVariable("scalar", "f8")[...] = 1.5
        f.createVariable("label", "S1", ("lon", "bare"))[:] = b"a"
    return path


def write_netcdf4_structure(path, field):
    write_netcdf(path, field, "NETCDF4", zlib=True, chunksizes=(1, 7, 9))
    with netCDF4.Dataset(path, "a") as f:
        f.setncattr_string("strings", ["a", "", "β"])
        g = f.createGroup("inner/deeper")
        g.createDimension("grows", None)
        pair = f.createCompoundType(np.dtype([("a", "i2"), ("b", "f8", (2,))]), "pair")
        g.createVariable("pairs", pair, ("bare",))[:] = np.ones(3, pair.dtype)
        g.createVariable("kind", g.createEnumType("u1", "kinds", {"sea": 0, "land": 1}), ("bare",), fill_value=0)[
            :2
        ] = 1
        g.createVariable("ragged", g.createVLType("i4", "rows"), ("bare",))[1] = np.arange(4, dtype="i4")
        g.createVariable("names", str, ("grows",))[:2] = np.array(["one", "två"], object)
        g.createVariable("big", ">f8", ("time", "lat", "lon"), endian="big", fletcher32=True)[:4] = field[:4]
    return path


def write_hdf5_structure(path, field):
    with h5py.File(path, "w", userblock_size=512) as f:
        f["type"] = np.dtype([("x", "i4"), ("s", h5py.string_dtype())])
        f["type"].attrs["note"] = 1
        f.create_dataset("a/records", data=np.array([(1, "é"), (2, "")], f["type"].dtype), dtype=f["type"])
        f.create_dataset("a/lzf", data=field, compression="lzf", shuffle=True, chunks=(2, 25, 70))
        f.create_dataset("a/half", data=field.astype(">f2"), maxshape=(9, 50, None), fillvalue=3)
        f.create_dataset("a/sparse", (10**6, 10**6), "f4", chunks=(50, 70), fillvalue=-1)[100:150, 700:770] = field[0]
        f.create_dataset("a/unwritten", (10**5, 10**5), "f4")
        f["a/complex"], f["a/null"], f["a/none"] = field * 1j, h5py.Empty("f4"), np.zeros((0, 3))
        f["hard"], f["a/loop"], f["soft"] = f["a/lzf"], f["a"], h5py.SoftLink("/nowhere")
        f["outside"] = h5py.ExternalLink("other.h5", "/x")
        f["references"] = np.array([f["a"].ref, f["hard"].ref], h5py.ref_dtype)
        f["x"] = np.arange(70.0)
        f["x"].make_scale("x")
        f["hard"].dims[2].attach_scale(f["x"])
        f.attrs["empty"], f.attrs["flag"], f.attrs["é"] = h5py.Empty("i2"), True, np.bytes_("fixed")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3")
    return path


def plain(value, file):
    """Returns a value of h5py's in a form that can be compared between files."""
    if isinstance(value, h5py.Reference):
        try:
            return file[value].name.replace("/hard", "/a/lzf")
        except (KeyError, ValueError):  # old files hold references that lead nowhere
            return None
    if isinstance(value, np.ndarray | np.void) and value.dtype.hasobject:
        items = value.ravel() if isinstance(value, np.ndarray) else value
        return [plain(item, file) for item in items]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.names:  # the bytes between fields mean nothing
            return str(value.dtype), [plain(value[name], file) for name in value.dtype.names]
        return str(value.dtype), value.shape, value.tobytes()
    return repr(value)


def as_h5py_sees(path, storage):
    seen, visited = {}, set()

    def visit(where, item):
        attributes = [name for name in item.attrs if storage or not name.startswith("gridpress")]
        seen[where] = [(name, item.attrs.get_id(name).dtype, plain(item.attrs[name], item.file)) for name in attributes]
        if isinstance(item, h5py.Dataset):
            values = item[()] if (item.size or 0) < 1e8 else item[90:160, 690:780]
            seen[where] += [item.dtype, item.shape, item.maxshape, plain(values, item.file)]
            if storage:
                seen[where] += [item.chunks, item.compression, item.compression_opts, item.shuffle, item.fletcher32]
        elif isinstance(item, h5py.Group) and item.id not in visited:
            visited.add(item.id)
            for name in item:
                link = item.get(name, getlink=True)
                seen[where].append((name, vars(link)))
                if isinstance(link, h5py.HardLink):
                    visit(f"{where}/{name}", item[name])

    with h5py.File(path) as f:
        visit("", f)
    return seen


def as_netcdf4_sees(path):
    def attributes(item):
        return [
            (name, plain(item.getncattr(name), None)) for name in item.ncattrs() if not name.startswith("gridpress")
        ]

    def group(g):
        g.set_auto_maskandscale(False)
        g.set_auto_chartostring(False)
        return (
            attributes(g),
            [(name, len(d), d.isunlimited()) for name, d in g.dimensions.items()],
            [(name, v.dimensions, attributes(v), plain(v[...], None)) for name, v in g.variables.items()],
            [(name, group(child)) for name, child in g.groups.items()],
        )

    with netCDF4.Dataset(path) as f:
        return group(f)


def as_ncdump_sees(path):
    """Returns the header with its storage settings, but for the file's name and the libraries' versions."""
    flags = "-hs" if h5py.is_hdf5(path) else "-h"  # some versions fail on the storage of CDF-5
    done = run_program("ncdump", flags, "-n", "x", path)
    assert done.returncode == 0, done.stderr
    with path.open("rb") as file:
        return file.read(4) + re.sub(rb".*_SuperblockVersion.*\n", b"", done.stdout)
