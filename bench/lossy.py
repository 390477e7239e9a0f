"""Lossy size and one-thread speed beside SZ3, SPERR, ZFP and bit rounding, each at the loosest setting that passes."""

import argparse
import io
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import eccodes
import h5py
import hdf5plugin
import netCDF4
import numcodecs
import numpy as np
from inputs import SMALLEST, Array
from pcodec import ChunkConfig, standalone
from timing import best_times

import gridpress

FILTERS: dict[str, Callable[[float], Any]] = {
    "SZ3": lambda bound: hdf5plugin.SZ3(absolute=bound),
    "SPERR": lambda bound: hdf5plugin.Sperr(absolute=bound, swap=True),  # C order; it is far worse without
    "ZFP": lambda bound: hdf5plugin.Zfp(accuracy=bound),
}
CHUNK = 1 << 16  # values in an ordinary chunk
NARROWING = 8  # the factor by which a bound shrinks until a peer first passes
TIGHTEST = 1e-7  # the share of the range at which a peer has failed for good
BISECTIONS = 8  # leave a peer's bound within 1% of the loosest


def fields(paths: list[Path]) -> Iterator[tuple[str, str, Array]]:
    """Yields the file, name and values of each field, as float32 in physical units, with NaN where it is missing."""
    for path in paths:
        for name, values in read(path):
            values = np.squeeze(values).astype(np.float32)
            if values.ndim > 1 and values.nbytes >= SMALLEST and np.nanmax(values) > np.nanmin(values):
                yield path.stem, name, values.reshape(-1, *values.shape[-2:]) if values.ndim > 3 else values


def read(path: Path) -> Iterator[tuple[str, Array]]:
    if path.suffix == ".npy":
        yield "", np.load(path)
    elif path.suffix.startswith((".grib", ".grb")):
        planes = defaultdict(list)
        with eccodes.FileReader(path) as messages:
            for message in messages:
                planes[message["shortName"]].append(message.data.reshape(message["Nj"], -1))
        yield from ((name, np.stack(stack)) for name, stack in planes.items())
    else:
        with netCDF4.Dataset(path) as file:
            for name, variable in file.variables.items():
                if variable.ndim > 1 and np.dtype(variable.dtype).kind in "iuf":
                    yield name, np.ma.filled(variable[...].astype(np.float32), np.nan)


def write_filtered(values: Array, peer: str, bound: float) -> io.BytesIO:
    memory = io.BytesIO()
    with h5py.File(memory, "w") as file:
        file.create_dataset("x", data=values, chunks=values.shape, **FILTERS[peer](bound))
    return memory


def read_filtered(memory: io.BytesIO) -> tuple[Array, int]:
    with h5py.File(memory) as file:
        return file["x"][...], file["x"].id.get_storage_size()


@dataclass
class Case:
    """A field and its requirement. Peers get its holes filled, a zstd mask, and their results clipped to its range."""

    values: Array
    require: str

    def __post_init__(self) -> None:
        self.holes = np.isnan(self.values)
        self.low, self.high = float(np.nanmin(self.values)), float(np.nanmax(self.values))
        self.filled = np.where(self.holes, np.nanmean(self.values), self.values)
        self.mask_size = len(numcodecs.Zstd(19).encode(np.packbits(self.holes))) if self.holes.any() else 0

    def passes(self, decoded: Array) -> bool:
        restored = np.where(self.holes, self.values, decoded.clip(self.low, self.high))
        report = gridpress.check(self.values, restored, self.require)
        return report.ok and report.guard_ok

    def loosest(self, peer: str) -> tuple[float, int] | None:
        """Returns the widest absolute bound at which a peer meets the requirement, and its size there."""

        def size_at(bound: float) -> int | None:
            decoded, size = read_filtered(write_filtered(self.filled, peer, bound))
            return size + self.mask_size if self.passes(decoded) else None

        failing = self.high - self.low
        while True:
            bound = failing / NARROWING
            size = size_at(bound)
            if size is not None:
                break
            failing = bound
            if failing < TIGHTEST * (self.high - self.low):
                return None
        for _ in range(BISECTIONS):
            middle = math.sqrt(bound * failing)
            smaller = size_at(middle)
            if smaller is None:
                failing = middle
            else:
                bound = middle
                size = min(size, smaller)
        return bound, size

    def bit_rounded(self) -> int:
        for bits in range(24):
            rounded = numcodecs.BitRound(bits).encode(self.values.copy()).view(np.float32).reshape(self.values.shape)
            if self.passes(rounded):
                break
        return len(standalone.simple_compress(rounded.ravel(), ChunkConfig()))


def quantize_costs(values: Array, require: str) -> tuple[float, float]:
    """Returns the lossless size of quantized values over the grid families' own size, whole and in chunks."""
    rounded = gridpress.quantize(values, require)
    length = max(1, CHUNK * len(values) // values.size)
    whole = [slice(None)]
    chunks = [slice(start, start + length) for start in range(0, len(values), length)]
    costs = []
    for parts in (whole, chunks):
        # Naming a coder leaves only the grid families.
        own = sum(len(gridpress.encode(values[part], require=require, coder="rans")) for part in parts)
        costs.append(sum(len(gridpress.encode(rounded[part])) for part in parts) / own)
    return costs[0], costs[1]


def measure(case: Case, rounds: int) -> dict[str, float]:
    """Returns ratios, our gains over the best peer, what quantizing costs, and our speeds beside SZ3's."""
    x, require = case.values, case.require
    blobs = {level: gridpress.encode(x, level, require) for level in ("default", "max")}
    if not all(gridpress.check(x, gridpress.decode(blob), require).ok for blob in blobs.values()):
        raise SystemExit(f"{require} is broken")
    searched = {peer: case.loosest(peer) for peer in FILTERS}
    found = {peer: result for peer, result in searched.items() if result}
    sizes = {peer: size for peer, (_, size) in found.items()} | {"BitRound": case.bit_rounded()}
    row = {peer: x.nbytes / size for peer, size in sizes.items()}
    row |= {level: x.nbytes / len(blob) for level, blob in blobs.items()}
    row |= {f"{level} gain": min(sizes.values()) / len(blob) for level, blob in blobs.items()}
    row["quantize"], row["quantize in chunks"] = quantize_costs(x, require)
    if "SZ3" in found:
        memory = write_filtered(case.filled, "SZ3", found["SZ3"][0])
        calls: dict[str, Callable[[], object]] = {
            "encode": lambda: gridpress.encode(x, require=require),
            "decode": lambda: gridpress.decode(blobs["default"]),
            "peer encode": lambda: write_filtered(case.filled, "SZ3", found["SZ3"][0]),
            "peer decode": lambda: read_filtered(memory),
        }
        times = best_times(calls, rounds)
        row |= {f"{way} gain": times[f"peer {way}"] / times[way] for way in ("encode", "decode")}
    return row


AVERAGED = ("default gain", "max gain", "encode gain", "decode gain", "quantize", "quantize in chunks")
COLUMNS = (*FILTERS, "BitRound", "default", "max", *AVERAGED)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("files", nargs="+", type=Path, help=".npy, netCDF or GRIB")
    flags.add_argument("--require", action="append", required=True, help="for every field; may be repeated")
    flags.add_argument("--only", help="the one variable to take")
    flags.add_argument("--rounds", default=3, type=int)
    args = flags.parse_args()

    print_row("Field", "Requirement", *COLUMNS)
    print_row(*["---"] * (2 + len(COLUMNS)))
    rows = []
    for file, name, values in fields(args.files):
        for require in args.require:
            if args.only in (None, name):
                row = measure(Case(values, require), args.rounds)
                rows.append(row)
                cells = (f"{row[column]:.2f}" if column in row else "fails" for column in COLUMNS)
                print_row(f"{file} {name}".strip(), f"`{require}`".replace("|", r"\|"), *cells)
    means = (geometric_mean([row[column] for row in rows if column in row]) for column in AVERAGED)
    print_row("Geometric mean", *[""] * (1 + len(COLUMNS) - len(AVERAGED)), *(f"{mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
