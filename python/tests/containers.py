"""Makes the netCDF file and the Zarr stores of testdata/format1. Released ones are never made again."""

import hashlib
import sys
import warnings
from pathlib import Path

import h5py
import numpy as np
import xarray as xr

import gridpress.xarray

CONTAINERS = ("fields.nc", "fields-2.zarr", "fields-3.zarr", "envelopes.h5")
REQUIRE = {"grid": "abs=0.02", "loose": "abs=1", "relative": "rel=0.1%", "mean": "mean-abs=0.05"}


def digests(folder):
    """Returns a line for each variable, with the SHA-256 of its stored values."""
    lines = []
    for container in CONTAINERS:
        engine = "zarr" if container.endswith(".zarr") else "netcdf4"
        for name, variable in sorted(xr.load_dataset(folder / container, engine=engine, decode_cf=False).items()):
            values = variable.values.astype(variable.dtype.newbyteorder("<"))
            lines.append(f"{hashlib.sha256(values.tobytes()).hexdigest()}  {container}:{name}")
    return lines


def make(folder):
    t, y, x = np.ogrid[:2, :30, :40]
    smooth = 280 + 20 * np.sin(y / 17 + t / 9) * np.cos(x / 23)
    lattice = (np.round(smooth * 64) / 64).astype("f4")
    fields = {
        "lattice": lattice,
        "floats": smooth.astype("f4"),
        "masked": np.where(smooth > 295, np.nan, lattice).astype("f8"),
        "packed": np.round((smooth - 280) * 1000).astype("i2"),
        **dict.fromkeys(REQUIRE, smooth.astype("f4")),
    }
    dataset = xr.Dataset({name: (("t", "y", "x"), values) for name, values in fields.items()})

    def chunked(key):  # the second chunk is partial
        return {"require": REQUIRE, "encoding": {name: {key: (2, 30, 32)} for name in fields}}

    dataset.gridpress.to_netcdf(folder / "fields.nc", **chunked("chunksizes"))
    dataset.gridpress.to_zarr(folder / "fields-2.zarr", mode="w", zarr_format=2, level="fast", **chunked("chunks"))
    sharded = chunked("chunks")
    sharded["encoding"]["lattice"]["shards"] = (2, 30, 64)
    dataset.gridpress.to_zarr(folder / "fields-3.zarr", mode="w", zarr_format=3, level="max", **sharded)

    with h5py.File(folder / "envelopes.h5", "w") as file:
        for order in (["shuffle"], ["fletcher32"], ["shuffle", "fletcher32"], ["fletcher32", "shuffle"]):
            creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            creation.set_chunk(lattice.shape)
            for name in order:
                getattr(creation, f"set_{name}")()
            creation.set_filter(gridpress.FILTER_ID, h5py.h5z.FLAG_MANDATORY, ())
            file.create_dataset("_".join(order), data=lattice.astype(">f4"), dcpl=creation)
    (folder / "containers.sha256").write_text("\n".join(digests(folder)) + "\n")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Consolidated metadata")
    make(Path(sys.argv[1]))
