"""Times folder runs that convert GRIB and give its bytes back, on one core and with AVX2 alone.

python bench/grib_restoring.py FOLDER [--large 40] [--repeats 3] [--folder /dev/shm]

Speeds are in MB of GRIB a second, over all bytes and the whole of each command. A file that would not get smaller is
copied, and counts all the same. With --large, each file of large fields is also repeated to that many MB and run by
itself. That shows the speed on an archive's files, but not their ratio.
"""

import argparse
import filecmp
import math
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from restoring import COMMAND, run

import gridpress
from gridpress._libnetcdf import libnetcdf

JPEG_2000 = "jpeg"
# A chunk would hold several smaller fields, and the codec would gain time by finding that they repeat.
MOST_SHARING_A_CHUNK = 2**19
# A smaller file of large fields is nearly constant, and would be repeated to many gigabytes of values.
LEAST_TO_REPEAT = 300_000


def packing_of(path: Path) -> str | None:
    """Returns the packing of most of a file's fields, or None if it is no GRIB file that can be read."""
    try:
        names = Counter(field["packingType"] for field in gridpress.grib.open(path))
    except gridpress.Error:
        return None
    name = names.most_common(1)[0][0]
    return name.removeprefix("grid_").removesuffix("_spatial_differencing")


def has_large_fields(path: Path) -> bool:
    fields = gridpress.grib.open(path)
    fill_chunks = all(field["numberOfPoints"] > MOST_SHARING_A_CHUNK for field in fields)
    return fill_chunks and path.stat().st_size >= LEAST_TO_REPEAT


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


def measure(label: str, paths: list[Path], scratch: Path, repeats: int, copies: int = 1) -> None:
    """Prints a row for a folder that holds some files."""
    source, small, back = folders = [scratch / name for name in ("source", "small", "back")]
    source.mkdir()
    for number, path in enumerate(paths):
        (source / f"{number}.grib").write_bytes(path.read_bytes() * copies)
    compressing, restoring = [], []
    for _ in range(repeats):
        for output in (small, back):
            shutil.rmtree(output, ignore_errors=True)
        compressing.append(run([COMMAND, "compress", "--grib", source, small]))
        restoring.append(run([COMMAND, "decompress", small, back]))
    if not all(filecmp.cmp(path, back / path.name, shallow=False) for path in source.iterdir()):
        raise SystemExit(f"{label} did not come back")
    megabytes = size_of(source) / 1e6
    converted = f"{len(list(small.glob('*.nc')))}/{len(paths)}"
    ratio = f"{size_of(source) / size_of(small):.3f}" if copies == 1 else "-"
    speeds = "".join(f"{megabytes / min(costs).seconds:11.1f}" for costs in (compressing, restoring))
    print(f"{label:46}{converted:>9}{megabytes:7.1f}{ratio:>7}{speeds}", flush=True)
    for folder in folders:
        shutil.rmtree(folder)


def main() -> None:
    """Measures the folder as a whole, and by packing."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, help="a folder of GRIB files")
    parser.add_argument("--large", type=int, metavar="MB")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where the outputs go")
    arguments = parser.parse_args()
    os.environ["GRIDPRESS_LIBNETCDF"] = libnetcdf() or ""
    os.environ["GODEBUG"] = "cpu.avx512f=off"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    packings = {path: packing_of(path) for path in sorted(arguments.files.rglob("*")) if path.is_file()}
    packings = {path: packing for path, packing in packings.items() if packing}
    groups = defaultdict(list)
    for path, packing in packings.items():
        groups[packing].append(path)
    groups["all but JPEG 2000"] = [path for path, packing in packings.items() if packing != JPEG_2000]
    groups["all"] = list(packings)
    print(f"{'':46}{'converted':>9}{'MB':>7}{'ratio':>7}{'compress':>11}{'decompress':>11}")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        for label, paths in groups.items():
            measure(label, paths, Path(scratch), arguments.repeats)
        for path, packing in packings.items():
            if arguments.large and has_large_fields(path):
                copies = math.ceil(arguments.large * 1e6 / path.stat().st_size)
                measure(f"{path.name} ({packing})", [path], Path(scratch), arguments.repeats, copies)


if __name__ == "__main__":
    main()
