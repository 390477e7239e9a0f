"""Times what it costs to keep and to rebuild a file's own bytes, beside --values-only and nccopy.

python bench/restoring.py FILES... [--repeats 3] [--folder /dev/shm]

nccopy keeps each variable's filters, so it deflates at the source's level. Each time is the least of the repeats.
"""

import argparse
import filecmp
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from gridpress._installation import ROOT
from gridpress._libnetcdf import libnetcdf

COMMAND = str(ROOT / "bin" / "gridpress")
QUIET = [(os.POSIX_SPAWN_OPEN, sys.stdout.fileno(), os.devnull, os.O_WRONLY, 0)]


@dataclass(order=True)
class Cost:
    """What one run of a program took."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(words: list[str | Path]) -> Cost:
    """Runs a program whose last word is its output: a file, which is removed first, or a new folder."""
    Path(words[-1]).unlink(missing_ok=True)
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ, file_actions=QUIET), 0)
    if status:
        raise SystemExit(f"{words} failed")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def measure(source: Path, folder: Path, repeats: int) -> None:
    """Prints a row for each way to handle one file."""
    values, small, back = folder / "values.nc", folder / "small.nc", folder / "back.nc"
    programs: dict[str, list[str | Path]] = {
        "nccopy": ["nccopy", source, folder / "copy.nc"],
        "compress --values-only": [COMMAND, "compress", "--values-only", source, values],
        "compress": [COMMAND, "compress", source, small],
        "decompress": [COMMAND, "decompress", small, back],
    }
    rounds = [{label: run(words) for label, words in programs.items()} for _ in range(repeats)]
    if not filecmp.cmp(source, back, shallow=False):
        raise SystemExit(f"{source} did not come back")
    added = small.stat().st_size / values.stat().st_size - 1
    print(f"{source.name}: {source.stat().st_size / 1e6:.0f} MB; the record adds {added:.3%} to the output")
    best = {label: min(costs[label] for costs in rounds) for label in programs}
    for label, cost in best.items():
        speed = best["nccopy"].seconds / cost.seconds
        row = f"{cost.seconds:6.2f} s {cost.cpu_seconds:6.2f} s CPU {cost.peak_megabytes:4.0f} MB {speed:5.2f}x nccopy"
        print(f"  {label:24}{row}", flush=True)


def main() -> None:
    """Measures each file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where the outputs go")
    arguments = parser.parse_args()
    os.environ["GRIDPRESS_LIBNETCDF"] = libnetcdf() or ""
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        for source in arguments.files:
            measure(source, Path(folder), arguments.repeats)


if __name__ == "__main__":
    main()
