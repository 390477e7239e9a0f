"""Recompresses many gzip netCDF files into one Zarr store, on one Dask worker process and on two."""

import argparse
import tempfile
import warnings
from functools import partial
from pathlib import Path

import xarray as xr
from distributed import Client, LocalCluster
from inputs import arrays
from timing import best_time

import gridpress.xarray  # noqa: F401


def recompress(folder: Path, level: str) -> None:
    with xr.open_mfdataset(sorted(folder.glob("*.nc")), combine="nested", concat_dim="time") as dataset:
        dataset.gridpress.to_zarr(folder / "out.zarr", mode="w", level=level)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("file", type=Path, help="its first field is copied to make the input")
    flags.add_argument("--files", default=48, type=int)
    flags.add_argument("--steps", default=4, type=int, help="copies in each file, each moved sideways")
    flags.add_argument("--level", default="default")
    args = flags.parse_args()
    warnings.filterwarnings("ignore", "Consolidated metadata")
    field = xr.DataArray(next(arrays([args.file]))[1]).squeeze()
    steps = xr.concat([field.roll({field.dims[-1]: 7 * step}) for step in range(args.steps)], "time")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        steps.to_dataset(name="v").to_netcdf(folder / "0.nc", encoding={"v": {"zlib": True}})
        for i in range(1, args.files):
            (folder / f"{i}.nc").write_bytes((folder / "0.nc").read_bytes())
        for workers in (1, 2):
            cluster = LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
            with cluster, Client(cluster):
                seconds = best_time(partial(recompress, folder, args.level), 3)
            print(f"{workers} worker(s): {steps.nbytes * args.files / seconds / 1e6:.0f} MB/s")


if __name__ == "__main__":
    main()
