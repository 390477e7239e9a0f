"""GRIB beside ecCodes, gribberish and cfgrib: unpacking, opening in xarray, and the size after conversion."""

import argparse
import logging
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import cfgrib
import eccodes
import gribberish
import h5py
import xarray
from timing import best_time, best_times

import gridpress

LARGE = 100_000  # points; smaller fields time the headers
MANY = 100  # fields


def with_gridpress(path: Path, threads: int = 1) -> int:
    return sum(field.values(threads=threads).size for field in gridpress.grib.open(path))


def with_eccodes(path: Path) -> int:
    count = 0
    eccodes.codes_grib_multi_support_on()
    with path.open("rb") as file:
        eccodes.codes_grib_multi_support_reset_file(file)
        while (message := eccodes.codes_grib_new_from_file(file)) is not None:
            count += eccodes.codes_get_values(message).size
            eccodes.codes_release(message)
    return count


def with_gribberish(path: Path, offsets: list[int]) -> int:
    data = path.read_bytes()
    return sum(gribberish.parse_grib_array(data, offset).size for offset in offsets)


def reads_all(call: Callable[[], int], count: int) -> bool:
    """A reader that fails on a file, or leaves out some of its fields, is not timed on it."""
    try:
        return call() == count
    except BaseException as error:  # a Rust panic is no Exception
        if isinstance(error, KeyboardInterrupt):
            raise
        return False


def unpacking(paths: list[Path], rounds: int) -> None:
    readers = "".join(f"{name:>11}" for name in ("gridpress", "2 threads", "ecCodes", "gribberish"))
    print(f"{'million values a second':40}{'packing':9}{readers}")
    leads = defaultdict(list)
    for path in paths:
        fields = gridpress.grib.open(path)
        count = with_gridpress(path)
        packing = fields[0]["packingType"].split("_")[1]
        calls = {
            "gridpress": partial(with_gridpress, path),
            "2 threads": partial(with_gridpress, path, 2),
            "ecCodes": partial(with_eccodes, path),
            "gribberish": partial(with_gribberish, path, [field["offset"] for field in fields]),
        }
        times = best_times({name: call for name, call in calls.items() if reads_all(call, count)}, rounds)
        cells = "".join(f"{count / times[name] / 1e6:11.1f}" if name in times else f"{'fails':>11}" for name in calls)
        print(f"{path.name:40}{packing:9}{cells}")
        for peer in times.keys() & {"ecCodes", "gribberish"}:
            kind = packing if fields[0]["numberOfPoints"] >= LARGE else "small fields"
            leads[kind, peer].append(times[peer] / times["gridpress"])
    for (kind, peer), ratios in sorted(leads.items()):
        print(f"{kind}: {geometric_mean(ratios):.1f}x {peer}, at least {min(ratios):.1f}x, on {len(ratios)} files")


def opening(paths: list[Path], rounds: int) -> None:
    print(f"\n{'milliseconds to open':40}{'fields':>7}{'gridpress':>11}{'cfgrib':>11}{'lead':>8}")
    for path in paths:
        ours = partial(xarray.open_datatree, path, engine="gridpress")
        # Without an index file every open is a first one. open_datasets is cfgrib's only way to all of a mixed file.
        whole = partial(cfgrib.open_datasets, str(path), backend_kwargs={"indexpath": ""})
        single = partial(xarray.open_dataset, path, engine="cfgrib", indexpath="")
        theirs = whole if ours().children else single
        our_time = best_time(ours, 3 * rounds)
        their_time = best_time(theirs, 1 if theirs is whole else rounds)
        count = len(gridpress.grib.open(path))
        print(f"{path.name:40}{count:7}{our_time * 1e3:11.1f}{their_time * 1e3:11.0f}{their_time / our_time:7.0f}x")


def stored_size(path: Path) -> int:
    """Returns the bytes that the GRIB fields take in a converted file, without coordinates and metadata."""
    names: list[str] = []
    with h5py.File(path) as file:
        file.visit(names.append)
        return sum(file[name].id.get_storage_size() for name in names if "GRIB_shortName" in file[name].attrs)


def conversion(paths: list[Path], level: str) -> None:
    print(f"\n{'times smaller than GRIB':40}{'variables':>11}{'whole file':>11}{'seconds':>9}")
    ratios = []
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "out.nc")
            seconds = best_time(partial(gridpress.compress_file, path, out, level=level), 1)
            ratios.append((path.stat().st_size / stored_size(out), path.stat().st_size / out.stat().st_size))
        print(f"{path.name:40}{ratios[-1][0]:11.2f}{ratios[-1][1]:11.2f}{seconds:9.2f}")
    print(f"{'geometric mean':40}" + "".join(f"{geometric_mean(column):11.2f}" for column in zip(*ratios, strict=True)))


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("files", nargs="+", type=Path)
    flags.add_argument("--only", choices=["unpacking", "opening", "conversion"])
    flags.add_argument("--rounds", type=int, default=5)
    flags.add_argument("--level", default="default")
    args = flags.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    fields = {path: gridpress.grib.open(path) for path in args.files}
    if args.only in (None, "unpacking"):
        unpacking(args.files, args.rounds)
    if args.only in (None, "opening"):
        opening([path for path in args.files if len(fields[path]) >= MANY], args.rounds)
    if args.only in (None, "conversion"):
        conversion([path for path in args.files if fields[path][0]["numberOfPoints"] >= LARGE], args.level)


if __name__ == "__main__":
    main()
