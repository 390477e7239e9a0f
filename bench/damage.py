"""Flips one bit in each of many copies of some files, compresses them as folders, and counts how each ended.

python bench/damage.py FILES... [--copies 100]

It fails if a run does not finish, an error does not name its file, or a failed file leaves anything behind.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from gridpress._installation import ROOT

# Metadata gathers at the start of a file, so half the flips fall there.
HEAD = 8192


def outcome(file: dict[str, str]) -> str:
    """Sorts a file's result into a few kinds."""
    error = file.get("error", "")
    if error and Path(file["input"]).name not in error:
        raise SystemExit(f"the error does not name {file['input']}: {error}")
    if "made no progress" in error:
        return "library hung: error"
    return "library crashed: error" if "reading it ended" in error else file["status"]


def damage(source: Path, copies: int) -> Counter[str]:
    """Returns the outcomes for one file."""
    data = source.read_bytes()
    rng = random.Random(source.name)
    with tempfile.TemporaryDirectory() as folder:
        damaged = Path(folder, "in")
        damaged.mkdir()
        for _ in range(copies):
            at = rng.randrange(min(len(data), rng.choice([HEAD, len(data)])))
            bit = rng.randrange(8)
            copy = bytearray(data)
            copy[at] ^= 1 << bit
            (damaged / f"{at}-{bit}").write_bytes(copy)
        out = Path(folder, "out")
        done = subprocess.run(
            [ROOT / "bin/gridpress", "compress", damaged, out, "--json"], capture_output=True, check=False
        )
        files = json.loads(done.stdout)["files"]
        if {Path(file["output"]) for file in files if file["status"] != "failed"} != set(out.iterdir()):
            raise SystemExit(f"{source}: the outputs are not those of the files that succeeded")
    return Counter(map(outcome, files))


def main() -> None:
    """Prints a row for each file, and the totals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--copies", type=int, default=100)
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for source in arguments.files:
        counts = damage(source, arguments.copies)
        total += counts
        print(source.name, dict(counts), flush=True)
    print(total.total(), "files:", dict(total))


if __name__ == "__main__":
    main()
