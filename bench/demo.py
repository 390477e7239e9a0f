"""Stores each field of a file with gzip and with gridpress, reads it back, and prints sizes and speeds."""

import argparse
import io
import time
from pathlib import Path
from typing import Any

import h5py
import iris_sample_data
from inputs import Array, arrays

import gridpress

SAMPLES = ("ostia_monthly.nc", "A1B_north_america.nc", "hybrid_height.nc")
# A first run that is this short is mostly warming up, so it is repeated.
SHORT_SECONDS = 0.2
REPEATS = 4
SETTINGS: dict[str, dict[str, Any]] = {
    "gzip": {"compression": "gzip", "compression_opts": 4, "shuffle": True},
    **{f"gridpress {level}": gridpress.hdf5(level) for level in ("fast", "default", "max")},
}


def round_trip(values: Array, settings: dict[str, Any]) -> tuple[int, float, float]:
    """Returns the stored size, and the seconds to write and to read, through h5py."""
    memory = io.BytesIO()
    start = time.perf_counter()
    with h5py.File(memory, "w") as file:
        file.create_dataset("x", data=values, chunks=values.shape, **settings)
    written = time.perf_counter()
    with h5py.File(memory) as file:
        back = file["x"][...]
        size = file["x"].id.get_storage_size()
    done = time.perf_counter()
    if back.tobytes() != values.tobytes():
        raise SystemExit("the values that came back are different")
    return size, written - start, done - written


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("files", nargs="*", type=Path, help="netCDF, HDF5, GRIB or .npy (default: iris-sample-data)")
    files = flags.parse_args().files or [Path(iris_sample_data.path, name) for name in SAMPLES]
    for path in files:
        if not path.is_file():
            flags.error(f"there is no file {path}")
    fields = 0
    for name, values in arrays(files):
        fields += 1
        print(f"\n{name}: {values.dtype} {values.shape}, {values.nbytes:,} bytes")
        print(f"{'':20}{'bytes':>12}{'ratio':>8}{'write':>8}{'read':>8}  MB/s")
        for method, settings in SETTINGS.items():
            runs = [round_trip(values, settings)]
            _, write_seconds, read_seconds = runs[0]
            if write_seconds + read_seconds < SHORT_SECONDS:
                runs += [round_trip(values, settings) for _ in range(REPEATS)]
            size, *seconds = map(min, zip(*runs, strict=True))
            speeds = "".join(f"{values.nbytes / each / 1e6:8.0f}" for each in seconds)
            print(f"  {method:18}{size:12,}{values.nbytes / size:8.2f}{speeds}")
    print("\nEvery bit came back." if fields else "Found no numeric variable of 64 KB or more.")


if __name__ == "__main__":
    main()
