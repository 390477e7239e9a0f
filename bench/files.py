"""Times the command on whole files beside nccopy, and measures its peak memory.

python bench/files.py FOLDER [--gigabytes 2] [--source FILE VARIABLE]

The files are made in FOLDER from one global field, shifted and perturbed so that no two steps repeat.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path

import netCDF4
import numpy as np
from numpy.typing import NDArray

from gridpress._installation import ROOT

COMMAND = str(ROOT / "bin" / "gridpress")
STEP = 2.0**-9  # about ERA5's precision for temperatures


def first_field(source: list[str] | None) -> NDArray[np.float32]:
    """Returns a plane of a real variable, or a made-up one."""
    if source:
        with netCDF4.Dataset(source[0]) as f:
            values = np.asarray(f[source[1]][...], np.float32)
        return values.reshape(-1, *values.shape[-2:])[0]  # type: ignore[no-any-return]
    y, x = np.ogrid[:721, :1440]
    noise = np.random.default_rng(0).normal(0, 0.05, (721, 1440)).cumsum(axis=1)
    return np.asarray(280 + 20 * np.sin(y / 90) * np.cos(x / 70) + noise, np.float32)


def write_steps(path: Path, field: NDArray[np.float32], size: float) -> None:
    """Writes a netCDF-3 file of about so many bytes."""
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as f:
        for name, length in zip(("time", "lat", "lon"), (None, *field.shape), strict=True):
            f.createDimension(name, length)
        t = f.createVariable("t", "f4", ("time", "lat", "lon"))
        for step in range(int(size / field.nbytes) + 1):
            t[step] = np.round(np.roll(field, 37 * step, axis=1) * np.float32((1 + step * 1e-5) / STEP)) * STEP


def write_variables(path: Path, count: int) -> None:
    """Writes a netCDF-3 file of many small variables."""
    with netCDF4.Dataset(path.with_suffix(".nc4"), "w") as f:
        f.createDimension("x", 100)
        variables = [f.createVariable(f"v{i}", "f4", ("x",)) for i in range(count)]
        for i, v in enumerate(variables):
            v.units = "K"
            v[:] = np.arange(100) + i
    subprocess.run(["nccopy", "-k", "classic", path.with_suffix(".nc4"), path], check=True)


def measure(label: str, size: int, output: Path | None, *words: str | Path) -> float:
    """Runs a program, prints a row and returns its seconds."""
    report = Path(words[-1]).with_name("usage")
    began = time.perf_counter()
    subprocess.run(["time", "-o", report, "-f", "%U %S %M", *words], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    user, system, peak = map(float, report.read_text().split())
    ratio = f"{size / output.stat().st_size:5.2f}x" if output else ""
    speed = f"{size / seconds / 1e6:6.0f} MB/s"
    print(f"{label:34} {seconds:6.2f} s {speed} {user + system:6.2f} s CPU {peak / 1024:4.0f} MiB {ratio}", flush=True)
    return seconds


def time_arrays(folder: Path, field: NDArray[np.float32], size: float) -> None:
    """Times a plain file and its gzipped copy. Speeds and ratios are of the plain size."""
    plain, gzipped, small, other = (folder / f"{name}.nc" for name in ("plain", "gzipped", "small", "other"))
    write_steps(plain, field, size)
    size = plain.stat().st_size
    print(f"{size / 1e6:.0f} MB")
    os.sync()
    for source, copy in ((plain, gzipped), (gzipped, other)):
        peer = measure(f"{source.stem}: nccopy -d4 -s", size, copy, "nccopy", "-d4", "-s", source, copy)
        os.sync()
        ours = measure(f"{source.stem}: compress", size, small, COMMAND, "compress", "--force", source, small)
        print(f"{peer / ours:.1f} times as fast")
        measure(f"{source.stem}: verify", size, None, COMMAND, "verify", source, small)
        measure(f"{source.stem}: decompress", size, other, COMMAND, "decompress", "--force", small, other)
    lossy = ("compress", "--force", "--require", "abs=0.05")
    measure("plain: compress abs=0.05", size, small, COMMAND, *lossy, plain, small)
    for path in (plain, gzipped, small, other):
        path.unlink()


def main() -> None:
    """Prints a row for each run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--source", nargs=2, metavar=("FILE", "VARIABLE"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for share in (0.1, 1):
        time_arrays(arguments.folder, first_field(arguments.source), share * arguments.gigabytes * 1e9)
    for count in (500, 5000):
        classic = arguments.folder / "many.nc3"
        write_variables(classic, count)
        for source in (classic, classic.with_suffix(".nc4")):
            small = arguments.folder / "small.nc"
            label = f"{count} variables, {source.suffix[1:]}: compress"
            measure(label, source.stat().st_size, small, COMMAND, "compress", "--force", source, small)


if __name__ == "__main__":
    main()
