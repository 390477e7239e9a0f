"""Recompresses a Zarr store with the command, beside xarray's copy of it into Blosc-zstd, and on a Dask cluster.

The store is made of the file's first field of the most dimensions, repeated along time and moved sideways at each
step. Every figure is the wall time of a whole process, with its imports.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
import zarr
from distributed import LocalCluster
from inputs import arrays
from timing import best_times

XARRAY_COPY = """
import sys, xarray, zarr
blosc = {"compressors": zarr.codecs.BloscCodec(cname="zstd", clevel=5, shuffle="shuffle")}
xarray.open_zarr(sys.argv[1]).to_zarr(sys.argv[2], encoding={"v": blosc})
"""


def make_store(path: Path, file: Path, megabytes: int) -> int:
    """Returns the size of the values. The codec is xarray's default for format 2, which most published stores have."""
    field = max((values for _, values in arrays([file])), key=np.ndim)
    field = field.reshape(-1, *field.shape[-2:])
    copies = max(1, megabytes * 10**6 // field.nbytes)
    values = np.concatenate([np.roll(field, 7 * step, -1) for step in range(copies)])
    blosc = zarr.codecs.BloscCodec(cname="lz4", clevel=5, shuffle="shuffle")
    dataset = xr.Dataset({"v": (("time", "y", "x"), values)})
    dataset.to_zarr(path, encoding={"v": {"chunks": field.shape, "compressors": blosc}})
    return values.nbytes


def run(folder: Path, output: str, program: list[str], *options: str) -> None:
    shutil.rmtree(folder / output, ignore_errors=True)
    words = [sys.executable, "-W", "ignore", *program, "in.zarr", output, *options]
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("file", type=Path)
    flags.add_argument("--megabytes", default=1000, type=int)
    flags.add_argument("--rounds", default=3, type=int)
    flags.add_argument("--cluster", action="store_true", help="compare one Dask worker with two")
    args = flags.parse_args()
    warnings.filterwarnings("ignore", "Consolidated metadata")
    command = ["-m", "gridpress", "compress"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain = make_store(folder / "in.zarr", args.file, args.megabytes)
        if args.cluster:
            seconds = {}
            for workers in (1, 2):
                with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as cluster:
                    call = partial(run, folder, f"{workers}-workers.zarr", command, "--scheduler")
                    calls = {f"{workers}-workers": partial(call, cluster.scheduler_address)}
                    seconds |= best_times(calls, args.rounds)
        else:
            calls = {
                "xarray": partial(run, folder, "xarray.zarr", ["-c", XARRAY_COPY]),
                "gridpress": partial(run, folder, "gridpress.zarr", command),
            }
            seconds = best_times(calls, args.rounds)
        for way, best in seconds.items():
            size = sum(path.stat().st_size for path in (folder / f"{way}.zarr").rglob("*") if path.is_file())
            print(f"{way:10} {best:6.2f} s {plain / best / 1e6:6.0f} MB/s, ratio {plain / size:.2f}")


if __name__ == "__main__":
    main()
