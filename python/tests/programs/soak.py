"""Opens, writes, reads and closes through h5py, netCDF4 and Zarr, on new threads and in forked children."""

import multiprocessing
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import h5py
import netCDF4
import numpy as np
import psutil
import zarr

import gridpress

CHUNKS = (2, 64, 64)


def through_h5py(values, name):
    with h5py.File(f"{name}.h5", "w") as file:
        file.create_dataset("v", data=values, chunks=CHUNKS, shuffle=True, **gridpress.hdf5())
        gridpress.write(file.create_dataset_like("w", file["v"], shuffle=False, **gridpress.hdf5("fast")), values)
    with h5py.File(f"{name}.h5") as file:
        return np.array_equal(file["v"], values) and np.array_equal(file["w"], values)


def through_netcdf4(values, name):
    with netCDF4.Dataset(f"{name}.nc", "w") as file:
        dims = [file.createDimension(dim, n) for dim, n in zip("tyx", values.shape, strict=True)]
        gridpress.compress_variable(file.createVariable("v", values.dtype, dims, chunksizes=CHUNKS))
        file["v"][:] = values
    with netCDF4.Dataset(f"{name}.nc") as file:
        return np.array_equal(file["v"][:], values)


def through_zarr(values, name):
    codec = gridpress.zarr.Gridpress()
    zarr.create_array(f"{name}.zarr", data=values, serializer=codec, compressors=None, overwrite=True)
    return np.array_equal(zarr.open_array(f"{name}.zarr")[...], values)


def through_arrays(values, _):
    decoded = gridpress.decode(gridpress.encode(values, require="abs=0.5"))
    return gridpress.inspect(gridpress.encode(values))["shape"] == values.shape and abs(decoded - values).max() <= 0.5


def one_round(seed, name):
    random = np.random.default_rng(seed)
    values = random.normal(size=random.integers(CHUNKS, (6, 200, 200))).cumsum(2).astype("f4")
    hosts = (through_h5py, through_netcdf4, through_zarr, through_arrays)
    with ThreadPoolExecutor(len(hosts)) as pool:
        assert all(pool.map(lambda host: host(values, name), hosts))


process = psutil.Process()
samples = []
deadline = time.monotonic() + float(sys.argv[1])
while time.monotonic() < deadline:
    child = multiprocessing.get_context("fork").Process(target=one_round, args=(len(samples), "child"))
    child.start()
    one_round(len(samples), "parent")
    child.join(120)
    assert child.exitcode == 0
    samples.append((process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()))

_, early, _, late = (np.median(quarter, axis=0) for quarter in np.array_split(samples, 4))
print(f"{len(samples)} rounds; MB, threads and descriptors: {early} in the second quarter, {late} in the last")
# Go's runtime may start two more threads, and opens two descriptors for its poller whenever it first needs a timer.
assert (late <= early * 1.1 + [0, 2, 2]).all()
