"""Speed through each host on one thread, beside gzip, Blosc-zstd and pcodec.

"share" is the time of bare encode or decode on the same chunks, over the host's time less its time with no
compression. It stops at 100%, where the glue costs nothing.

Each figure is the processor time, in all threads and the kernel, of a process of its own. In one process, whether
malloc has pages at hand depends on what ran before, and that changes a host's own time up to fourfold.
"""

import argparse
import multiprocessing
import resource
import shutil
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import netCDF4
import numcodecs
import numpy as np
import xarray as xr
import zarr
from inputs import Array, arrays
from lossless import Shape, cut
from timing import best_time
from zarr.codecs import numcodecs as wrapped

import gridpress
import gridpress.xarray

DIMS = ("time", "y", "x")
LARGE_CHUNK_BYTES = 1 << 22
SMALL_CHUNK_BYTES = 1 << 16
SMALL_CHUNK_ROWS = 128
GZIP = {"compression": "zlib", "complevel": 4, "shuffle": True}
BLOSC = {"compression": "blosc_zstd", "complevel": 5, "blosc_shuffle": 1}

Write = Callable[[Path, Array, Shape], object]
Read = Callable[[Path], Array]


def write_h5py(options: dict[str, Any], path: Path, values: Array, chunks: Shape) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=values, chunks=chunks, **options)


def read_h5py(path: Path) -> Any:
    with h5py.File(path) as file:
        return file["x"][...]


def write_netcdf4(options: dict[str, Any] | None, path: Path, values: Array, chunks: Shape) -> None:
    with netCDF4.Dataset(path, "w") as file:
        dims = [file.createDimension(name, n) for name, n in zip(DIMS, values.shape, strict=True)]
        variable = file.createVariable("v", values.dtype, dims, chunksizes=chunks, **(options or {}))
        if options is None:
            gridpress.compress_variable(variable)
        variable[...] = values


def read_netcdf4(path: Path) -> Any:
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        return file["v"][...]


def write_zarr(options: dict[str, Any], path: Path, values: Array, chunks: Shape) -> None:
    options = {"compressors": None, **options}
    array = zarr.create_array(path, shape=values.shape, dtype=values.dtype, chunks=chunks, overwrite=True, **options)
    array[...] = values


def read_zarr(path: Path) -> Any:
    return zarr.open_array(path)[...]


def write_xarray(engine: str, options: dict[str, Any] | None, path: Path, values: Array, chunks: Shape) -> None:
    dataset = xr.Dataset({"v": (DIMS, values)})
    encoding = {"v": {"chunks" if engine == "zarr" else "chunksizes": chunks, **(options or {})}}
    writer: Any = dataset.gridpress if options is None else dataset
    write = writer.to_zarr if engine == "zarr" else writer.to_netcdf
    write(path, mode="w", encoding=encoding, **({"threads": 1} if options is None else {}))


def read_xarray(engine: str, path: Path) -> Any:
    return xr.load_dataset(path, engine=engine)["v"].values


def hosts(itemsize: int) -> dict[str, tuple[Read, dict[str, Write]]]:
    """Returns each host's reader, and a writer for each codec. Options of None ask for gridpress's own call."""

    def writers(write: Any, **settings: Any) -> dict[str, Write]:
        return {name: partial(write, options) for name, options in settings.items()}

    zarr3 = {
        "gzip": {"compressors": [wrapped.Shuffle(elementsize=itemsize), zarr.codecs.GzipCodec(level=4)]},
        "blosc": {"compressors": zarr.codecs.BloscCodec(cname="zstd", clevel=5, shuffle="shuffle")},
        "pcodec": {"serializer": wrapped.PCodec(), "compressors": None},
    }
    zarr2 = {
        "none": {},
        "gridpress": {"compressors": gridpress.numcodecs.Gridpress()},
        "gzip": {"filters": [numcodecs.Shuffle(itemsize)], "compressors": numcodecs.Zlib(4)},
        "blosc": {"compressors": numcodecs.Blosc("zstd", 5)},
        "pcodec": {"compressors": numcodecs.PCodec()},
    }
    h5 = {"gzip": {"compression": "gzip", "shuffle": True}, "blosc": dict(hdf5plugin.Blosc("zstd", 5))}
    netcdf = {"none": {}, "gridpress": None, "gzip": GZIP, "blosc": BLOSC}
    return {
        "h5py": (read_h5py, writers(write_h5py, none={}, gridpress=gridpress.hdf5(), **h5)),
        "netCDF4": (read_netcdf4, writers(write_netcdf4, **netcdf)),
        "Zarr 2": (read_zarr, writers(write_zarr, **{k: {"zarr_format": 2, **v} for k, v in zarr2.items()})),
        "Zarr 3": (
            read_zarr,
            writers(write_zarr, none={}, gridpress={"serializer": gridpress.zarr.Gridpress()}, **zarr3),
        ),
        "xarray netCDF": (partial(read_xarray, "netcdf4"), writers(partial(write_xarray, "netcdf4"), **netcdf)),
        "xarray Zarr": (
            partial(read_xarray, "zarr"),
            writers(partial(write_xarray, "zarr"), none={"compressors": None}, gridpress=None, **zarr3),
        ),
    }


def alone(call: Callable[[], object], rounds: int) -> tuple[float, float]:
    """Returns a call's best time in a forked process, and the MB by which it raises that one's peak memory."""

    def measure() -> None:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        seconds = best_time(call, rounds + 1, time.process_time)  # The first round loads libraries.
        results.put((seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1e3))

    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=measure)
    child.start()
    child.join()
    if child.exitcode:
        raise SystemExit("a measurement failed")
    return results.get()


def check(read: Read, path: Path, values: Array) -> None:
    if read(path).tobytes() != values.tobytes():
        raise ValueError(f"{path.name}: not bit-exact")


def compare(values: Array, chunks: Shape, folder: Path, args: argparse.Namespace) -> None:
    pieces = cut(values, chunks)
    blobs = [gridpress.encode(piece) for piece in pieces]
    bare = {
        "write": lambda: [len(gridpress.encode(piece)) for piece in pieces],
        "read": lambda: [gridpress.decode(blob, out) for blob, out in zip(blobs, pieces, strict=True)],
    }
    print(f"\n{len(pieces)} chunks of {chunks}, {pieces[0].nbytes / 1e3:.0f} KB: write / read, MB/s; our memory, MB")
    for host, (read, writers) in hosts(values.itemsize).items():
        calls = {"bare": bare}
        for name in (name for name in writers if name not in args.without):
            path = folder / f"{host} {name}"
            calls[name] = {"write": partial(writers[name], path, values, chunks), "read": partial(read, path)}
        found = {name: [alone(call, args.rounds) for call in ways.values()] for name, ways in calls.items()}
        alone(partial(check, read, folder / f"{host} gridpress", values), 0)
        times = {name: np.array([seconds for seconds, _ in ways]) for name, ways in found.items()}
        shares = times["bare"] / np.maximum(times["gridpress"] - times["none"], times["bare"])
        cells = [f"{host:14}", "share {:.0%}/{:.0%}".format(*shares)]
        cells += [name + " {:.0f}/{:.0f}".format(*values.nbytes / each / 1e6) for name, each in times.items()]
        cells += ["memory {:.0f}/{:.0f}".format(*(memory for _, memory in found["gridpress"]))]
        print(*(f"{cell:19}" for cell in cells), flush=True)
        shutil.rmtree(folder)
        folder.mkdir()


def small_chunk(values: Array) -> Shape:
    """Returns a shape of about SMALL_CHUNK_BYTES, which takes in several planes only where they are smaller."""
    count = SMALL_CHUNK_BYTES // values.itemsize
    rows = min(SMALL_CHUNK_ROWS, values.shape[1])
    columns = min(count // rows, values.shape[2])
    return min(count // rows // columns, len(values)), rows, columns


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("files", nargs="+", type=Path, help="the first 4 MB of each field is one large chunk")
    flags.add_argument("--copies", default=8, type=int, help="large chunks in each array; they are coded apart")
    flags.add_argument("--rounds", default=5, type=int)
    flags.add_argument("--without", default=[], type=lambda text: text.split(","), help="peers to leave out")
    args = flags.parse_args()
    warnings.simplefilter("ignore", zarr.errors.ZarrUserWarning)
    zarr.config.set({"threading.max_workers": 1})
    numcodecs.blosc.use_threads = False
    for name, array in arrays(args.files):
        planes = np.atleast_2d(array)
        planes = planes.reshape(-1, *planes.shape[-2:])
        large = planes[: max(1, LARGE_CHUNK_BYTES // planes[0].nbytes)]
        print(f"\n{name}")
        for chunks, copies in ((large.shape, args.copies), (small_chunk(large), max(1, args.copies // 4))):
            with tempfile.TemporaryDirectory() as folder:
                compare(np.concatenate([large] * copies), chunks, Path(folder), args)


if __name__ == "__main__":
    main()
