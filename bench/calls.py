"""The time of one call on small and large chunks, through C and through Python, beside pcodec."""

import argparse
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
from inputs import Array, arrays
from lossless import chunk_shape
from pcodec import ChunkConfig, standalone

import gridpress
from gridpress._installation import ROOT

ROUNDS = 30
ROUND_BYTES = 1 << 19  # A small chunk is coded again and again, until a round is long enough to time.
CHUNK_BYTES = (1 << 12, 1 << 16, 1 << 22)


def measure(chunk: Array, program: Path) -> list[float]:
    """Returns microseconds to encode and to decode: through C, through Python, and with pcodec."""
    repeats = max(1, ROUND_BYTES // chunk.nbytes)
    config = ChunkConfig(enable_8_bit=True)
    ours = gridpress.encode(chunk)
    theirs = standalone.simple_compress(chunk.ravel(), config)
    calls: list[Callable[[], object]] = [
        lambda: gridpress.encode(chunk),
        lambda: gridpress.decode(ours),
        lambda: standalone.simple_compress(chunk.ravel(), config),
        lambda: standalone.simple_decompress(theirs),
    ]
    in_c = subprocess.check_output([program, str(ROUNDS), str(repeats)], input=ours).split()
    in_python = [1e6 * min(timeit.repeat(call, number=repeats, repeat=ROUNDS)) / repeats for call in calls]
    return [*map(float, in_c), *in_python]


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("files", nargs="+", type=Path, help="a chunk is cut from the middle of each field")
    fields = [array for _, array in arrays(flags.parse_args().files)]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "calls")
        library = [f"-L{ROOT}/lib", f"-Wl,-rpath,{ROOT}/lib", "-lgridpress"]
        source = Path(__file__).with_suffix(".c")
        subprocess.run(["cc", "-O2", source, f"-I{ROOT}/include", *library, "-o", program], check=True)
        print(f"microseconds to encode / decode, geometric means\n{'at most':>9}{'C':>20}{'Python':>20}{'pcodec':>20}")
        for size in CHUNK_BYTES:
            rows = []
            for array in fields:
                lengths = zip(chunk_shape(array, f"{size}B"), array.shape, strict=True)
                middle = tuple(slice((end - n) // 2, (end + n) // 2) for n, end in lengths)
                rows.append(measure(array[middle].copy(), program))
            means = np.exp(np.log(rows).mean(axis=0)).reshape(3, 2)
            print(f"{size >> 10:5} KiB", *(f"{encode:.1f} / {decode:.1f}".rjust(19) for encode, decode in means))


if __name__ == "__main__":
    main()
