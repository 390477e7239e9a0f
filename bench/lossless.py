"""Lossless size and one-thread speed beside pcodec, gridpack, Blosc-zstd and gzip, through Go, Python and h5py."""

import argparse
import base64
import io
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import gridpack
import h5py
import hdf5plugin
import numcodecs
import numpy as np
from inputs import Array, arrays
from pcodec import ChunkConfig, standalone
from timing import best_times

import gridpress

Shape = tuple[int, ...]


@dataclass
class Result:
    size: int
    encode: float  # seconds
    decode: float

    def figures(self, plain_size: int) -> list[float]:
        """Returns the ratio, and the speeds of encoding and decoding in MB/s."""
        return [plain_size / self.size, plain_size / self.encode / 1e6, plain_size / self.decode / 1e6]


@dataclass
class Codec:
    encode: Callable[[Array], Any]
    decode: Callable[[Any, Array], Any]  # also takes the chunk, for codecs that do not record its type and shape


def python_codecs(levels: list[str]) -> dict[str, Codec]:
    def ours(level: str) -> Codec:
        return Codec(lambda x: gridpress.encode(x, level), lambda blob, _: gridpress.decode(blob))

    numcodecs.blosc.use_threads = False
    blosc = numcodecs.Blosc("zstd", 5, numcodecs.Blosc.SHUFFLE)
    zlib = numcodecs.Zlib(4)
    shuffle = numcodecs.Shuffle
    return {
        **{f"gridpress {level}": ours(level) for level in levels},
        "pcodec": Codec(
            lambda x: standalone.simple_compress(x.ravel(), ChunkConfig(enable_8_bit=True)),
            lambda blob, _: standalone.simple_decompress(blob),
        ),
        "gridpack": Codec(gridpack.encode_array, lambda blob, x: gridpack.decode_array(blob, x.shape, x.dtype)),
        "Blosc-zstd": Codec(blosc.encode, lambda blob, _: blosc.decode(blob)),
        "gzip": Codec(
            lambda x: zlib.encode(shuffle(x.itemsize).encode(x)),
            lambda blob, x: shuffle(x.itemsize).decode(zlib.decode(blob)),
        ),
    }


def through_python(chunks: list[Array], codec: Codec, rounds: int) -> Result:
    blobs = [codec.encode(chunk) for chunk in chunks]
    pairs = list(zip(blobs, chunks, strict=True))
    for blob, chunk in pairs:
        if memoryview(codec.decode(blob, chunk)).tobytes() != chunk.tobytes():
            raise ValueError("not bit-exact")
    calls = {
        "encode": lambda: [codec.encode(chunk) for chunk in chunks],
        "decode": lambda: [codec.decode(*pair) for pair in pairs],
    }
    return Result(sum(map(len, blobs)), **best_times(calls, rounds))


def through_go(chunks: list[Array], program: Path, level: str, rounds: int) -> Result:
    streams = json.dumps([base64.b64encode(gridpress.encode(chunk, "fast")).decode() for chunk in chunks])
    size, encode, decode = subprocess.check_output([program, level, str(rounds)], input=streams, text=True).split()
    return Result(int(size), float(encode), float(decode))


def h5py_filters(levels: list[str]) -> dict[str, dict[str, Any]]:
    return {
        **{f"gridpress {level}": gridpress.hdf5(level) for level in levels},
        "Blosc-zstd": dict(hdf5plugin.Blosc("zstd", 5, hdf5plugin.Blosc.SHUFFLE)),
        "gzip": {"compression": "gzip", "compression_opts": 4, "shuffle": True},
    }


def through_h5py(array: Array, chunk: Shape, options: dict[str, Any], rounds: int) -> Result:
    """Times whole files in memory, from opening to closing."""
    memory = io.BytesIO()

    def write() -> None:
        memory.truncate(0)
        with h5py.File(memory, "w") as file:
            file.create_dataset("x", data=array, chunks=chunk, **options)

    def read() -> tuple[Array, int]:
        with h5py.File(memory) as file:
            return file["x"][...], file["x"].id.get_storage_size()

    times = best_times({"encode": write, "decode": read}, rounds)
    values, size = read()
    if values.tobytes() != array.tobytes():
        raise ValueError("not bit-exact")
    return Result(size, **times)


def chunk_shape(array: Array, wanted: str) -> Shape:
    """`wanted` is "whole", "plane", a size such as "4096B", or lengths for the last axes, such as "24x64x64"."""
    if wanted.endswith("B"):  # as square a patch of a plane as fits
        count = int(wanted[:-1]) // array.itemsize
        columns = min(array.shape[-1], int(count**0.5) if array.ndim > 1 and array.shape[-2] > 1 else count)
        lengths = [count // columns, columns]
    else:
        named = {"whole": array.shape, "plane": array.shape[-2:]}
        lengths = list(named.get(wanted) or map(int, wanted.split("x")))
    lengths = ([1] * array.ndim + lengths)[-array.ndim :]
    return tuple(min(n, end) for n, end in zip(lengths, array.shape, strict=True))


def cut(array: Array, chunk: Shape) -> list[Array]:
    spans = ([slice(i, i + n) for i in range(0, end, n)] for n, end in zip(chunk, array.shape, strict=True))
    return [np.ascontiguousarray(array[region]) for region in product(*spans)]


def measure(array: Array, args: argparse.Namespace, go_program: Path) -> dict[tuple[str, str], Result]:
    chunk = chunk_shape(array, args.chunks)
    chunks = cut(array, chunk)
    results = {}
    for level in args.levels:
        results["Go", f"gridpress {level}"] = through_go(chunks, go_program, level, args.rounds)
    for name, codec in python_codecs(args.levels).items():
        if name not in args.without:
            results["Python", name] = through_python(chunks, codec, args.rounds)
    for name, options in h5py_filters(args.levels).items():
        if name not in args.without:
            results["h5py", name] = through_h5py(array, chunk, options, args.rounds)
    return results


def print_table(title: str, rows: dict[tuple[str, str], list[float]]) -> None:
    print(f"\n{title}\n{'':28}{'ratio':>9}{'encode':>9}{'decode':>9}  MB/s")
    for (interface, name), (ratio, encode, decode) in rows.items():
        print(f"{interface:8}{name:20}{ratio:9.2f}{encode:9.0f}{decode:9.0f}", flush=True)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("files", nargs="+", type=Path, help=".npy, netCDF, HDF5 or GRIB")
    flags.add_argument("--chunks", default="whole", help="whole, plane, 4096B, 24x64x64, ...")
    flags.add_argument("--levels", default=["fast", "default"], type=lambda text: text.split(","))
    flags.add_argument("--without", default=[], type=lambda text: text.split(","), help="peers to leave out")
    flags.add_argument("--rounds", default=3, type=int)
    args = flags.parse_args()

    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        go_program = Path(folder, "roundtrip")
        subprocess.run(["go", "build", "-o", go_program, "./roundtrip"], cwd=Path(__file__).parent, check=True)
        for name, array in arrays(args.files):
            rows = {key: result.figures(array.nbytes) for key, result in measure(array, args, go_program).items()}
            print_table(f"{name}: {array.dtype} {array.shape} in chunks of {chunk_shape(array, args.chunks)}", rows)
            for key, row in rows.items():
                figures[key].append(row)
    means = {key: [geometric_mean(column) for column in zip(*rows, strict=True)] for key, rows in figures.items()}
    print_table("Geometric means", means)


if __name__ == "__main__":
    main()
