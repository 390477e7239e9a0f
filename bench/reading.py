"""Times the reading of one large netCDF variable on one thread and on all, beside its gzip form.

python bench/reading.py FILE [--megabytes 400] [--chunks 24x64x64]

The variable is made from FILE's first field, moved sideways a little for each copy.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import xarray as xr
from inputs import Array, arrays
from timing import best_times

import gridpress
import gridpress.xarray


def tiled(field: Array, size: float) -> Array:
    planes = field.reshape(-1, *field.shape[-2:])
    return np.concatenate([np.roll(planes, 7 * copy, -1) for copy in range(int(size / planes.nbytes) + 1)])


def load(path: Path, engine: str, **options: int) -> None:
    xr.load_dataset(path, engine=engine, **options)


def load_with_dask(path: Path, engine: str, workers: int) -> None:
    with xr.open_dataset(path, engine=engine, chunks={}) as dataset:
        dataset.compute(scheduler="threads", num_workers=workers)


def read(path: Path, threads: int | None) -> None:
    with h5py.File(path) as file:
        _ = gridpress.read(file["v"], threads=threads) if threads else file["v"][...]


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("file", type=Path)
    flags.add_argument("--megabytes", type=float, default=400)
    flags.add_argument("--chunks", type=lambda text: tuple(map(int, text.split("x"))), help="default: gridpress's")
    flags.add_argument("--threads", type=int, default=2)
    flags.add_argument("--rounds", type=int, default=5)
    args = flags.parse_args()
    values = tiled(next(arrays([args.file]))[1], args.megabytes * 1e6)
    dataset = xr.Dataset({"v": (("time", "y", "x"), values)})

    with tempfile.TemporaryDirectory() as folder:
        ours, gzipped = Path(folder, "ours.nc"), Path(folder, "gzip.nc")
        dataset.gridpress.to_netcdf(ours, encoding={"v": {"chunksizes": args.chunks}} if args.chunks else None)
        with xr.open_dataset(ours, engine="gridpress") as written:
            chunks = written["v"].encoding["chunksizes"]
            if written["v"].values.tobytes() != values.tobytes():
                raise SystemExit("the values that came back are different")
        dataset.to_netcdf(gzipped, encoding={"v": {"zlib": True, "chunksizes": chunks}})

        calls: dict[str, Callable[[], object]] = {
            "netcdf4 engine, gzip": partial(load, gzipped, "netcdf4"),
            "netcdf4 engine": partial(load, ours, "netcdf4"),
            "h5py": partial(read, ours, None),
            f"netcdf4 engine, Dask on {args.threads}": partial(load_with_dask, ours, "netcdf4", args.threads),
        }
        for threads in (1, args.threads):
            calls[f"gridpress engine on {threads}"] = partial(load, ours, "gridpress", threads=threads)
            calls[f"gridpress engine, Dask on {threads}"] = partial(load_with_dask, ours, "gridpress", threads)
            calls[f"gridpress.read on {threads}"] = partial(read, ours, threads)
        print(f"{values.dtype} {values.shape} in chunks of {chunks}, MB/s")
        for name, seconds in best_times(calls, args.rounds).items():
            print(f"{name:32}{values.nbytes / seconds / 1e6:8.0f}")


if __name__ == "__main__":
    main()
