"""A forecast run of one GRIB file a step, into a Zarr store: the command beside cfgrib, xarray and Blosc.

The run is made from the pressure levels of one real file. Each step has its fields shifted by some rows and columns
and packed again by ecCodes, so no step repeats another.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import eccodes
import numpy as np

WITH_CFGRIB = """
import sys, warnings, xarray
from zarr.codecs import BloscCodec
warnings.simplefilter("ignore")
options = {"combine": "nested", "concat_dim": "step", "coords": "different", "compat": "equals"}
run = xarray.open_mfdataset(sys.argv[1:-1], engine="cfgrib", indexpath="", **options)
blosc = {"compressors": BloscCodec(cname="zstd", clevel=5, shuffle="shuffle")}
run.to_zarr(sys.argv[-1], encoding=dict.fromkeys(run.data_vars, blosc))
"""


def on_shared_levels(source: Path, names: list[str]) -> list[int]:
    """Returns the messages of some parameters on the pressure levels that all have, since cfgrib needs that."""
    levels: dict[str, dict[int, int]] = {name: {} for name in names}
    with source.open("rb") as file:
        for message in iter(lambda: eccodes.codes_grib_new_from_file(file), None):
            name, kind, level = (eccodes.codes_get(message, key) for key in ("shortName", "typeOfLevel", "level"))
            if name in levels and kind == "isobaricInhPa":
                levels[name][level] = eccodes.codes_clone(message)
    shared = set.intersection(*map(set, levels.values()))
    return [levels[name][level] for name in names for level in sorted(shared)]


def write_run(messages: list[int], steps: int, folder: Path) -> list[Path]:
    paths = [folder / f"f{step:03}.grib2" for step in range(steps)]
    for step, path in enumerate(paths):
        with path.open("wb") as file:
            for message in messages:
                values = eccodes.codes_get_values(message).reshape(eccodes.codes_get(message, "Nj"), -1)
                shifted = eccodes.codes_new_from_message(eccodes.codes_get_message(message))
                eccodes.codes_set(shifted, "forecastTime", step)
                eccodes.codes_set_values(shifted, np.roll(values, (3 * step, 17 * step), (0, 1)).ravel())
                eccodes.codes_write(shifted, file)
                eccodes.codes_release(shifted)
    return paths


def measure(name: str, command: list[str], paths: list[Path], output: Path) -> None:
    began = time.perf_counter()
    child = subprocess.Popen([sys.executable, *command, *paths, output], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        sys.exit(f"{name} failed")
    size = sum(path.stat().st_size for path in [output, *output.rglob("*")] if path.is_file())
    busy = usage.ru_utime + usage.ru_stime
    print(
        f"{name:22}{len(paths):6}{seconds:9.2f}{busy:9.2f}{usage.ru_maxrss / 1e3:11.0f}{size / 1e6:10.1f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a GRIB 2 file on a regular grid")
    parser.add_argument("--names", nargs="+", default=["gh"], help="the short names of the parameters to take")
    parser.add_argument("--steps", type=int, nargs="+", default=[40, 400], help="cfgrib is timed on the first only")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = write_run(on_shared_levels(arguments.source, arguments.names), max(arguments.steps), folder)
        print(f"{paths[0].stat().st_size / 1e6:.2f} MB a file")
        print(f"{'':22}{'files':>6}{'seconds':>9}{'CPU s':>9}{'memory MB':>11}{'size MB':>10}")
        measure("cfgrib and Blosc", ["-c", WITH_CFGRIB], paths[: arguments.steps[0]], folder / "blosc.zarr")
        for steps in arguments.steps:
            for ending in ("zarr", "nc"):
                command = ["-m", "gridpress", "compress"]
                measure(f"gridpress to .{ending}", command, paths[:steps], folder / f"{steps}.{ending}")


if __name__ == "__main__":
    main()
